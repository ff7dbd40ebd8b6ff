//! Observations on the line.

/// The most observations that a sample may have.
pub const MAX_OBSERVATIONS: usize = 100_000_000;

/// Values and weights stay below this size, and the range above its inverse, so that squares are doubles.
const LARGEST: f64 = 1e100;

/// The empirical measure P_n of at least two different values.
///
/// Whole values and whole weights below 2⁵³ are exact. Any other also stands for every decimal that rounds to it.
#[derive(Clone, Debug, PartialEq)]
pub struct Sample {
    values: Vec<f64>,
    weights: Vec<f64>,
    weight_error: f64,
    size: f64,
}

/// Why observations do not form a [`Sample`].
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum SampleError {
    /// There is no observation with a positive weight.
    #[error("there are no observations, so there is no density to estimate")]
    Empty,
    /// There is one observation.
    #[error("there is a single observation, {0}, and a density needs at least two different values")]
    Single(f64),
    /// All observations are equal.
    #[error("the data are constant: every value is {0}, and a density needs at least two different values")]
    Constant(f64),
    /// The values differ by no more than rounding.
    #[error("the data are constant but for rounding: they range from {0:e} to {1:e}")]
    Narrow(f64, f64),
    /// There are more than [`MAX_OBSERVATIONS`].
    #[error("there are more than {MAX_OBSERVATIONS} observations, which is the limit")]
    TooLarge,
    /// A value is NaN, infinite or huge.
    #[error("observation {} is {value:e}, but values must be finite and at most 1e100 in size", index + 1)]
    Value {
        /// Its position, from zero.
        index: usize,
        /// The value.
        value: f64,
    },
    /// A weight is negative, NaN, tiny or huge.
    #[error("observation {} has the weight {weight:e}, but weights must be 0 or from 1e-300 to 1e100", index + 1)]
    Weight {
        /// Its position, from zero.
        index: usize,
        /// The weight.
        weight: f64,
    },
    /// The numbers of values and of weights differ.
    #[error("there are {0} values but {1} weights")]
    Lengths(usize, usize),
}

impl Sample {
    /// Observations of equal weight.
    pub fn new(mut values: Vec<f64>) -> Result<Self, SampleError> {
        check(&values)?;
        values.sort_unstable_by(f64::total_cmp);
        let size = values.len() as f64;
        let weights = values.chunk_by(|a, b| a == b).map(|ties| ties.len() as f64).collect();
        values.dedup();
        Self { values, weights, weight_error: 0.0, size }.with_spread()
    }

    /// Whole weights count repeats of their value. Any others are relative, and only their ratios matter.
    pub fn weighted(values: &[f64], weights: &[f64]) -> Result<Self, SampleError> {
        check(values)?;
        if values.len() != weights.len() {
            return Err(SampleError::Lengths(values.len(), weights.len()));
        }
        if let Some(index) = weights.iter().position(|w| *w != 0.0 && !(1e-300..=LARGEST).contains(w)) {
            return Err(SampleError::Weight { index, weight: weights[index] });
        }
        let mut rows: Vec<[f64; 2]> =
            values.iter().zip(weights).filter(|(_, weight)| **weight > 0.0).map(|(x, w)| [*x, *w]).collect();
        rows.sort_unstable_by(|a, b| a[0].total_cmp(&b[0]).then(a[1].total_cmp(&b[1])));
        let total: f64 = weights.iter().sum();
        let are_counts = total < 2f64.powi(53) && weights.iter().all(|weight| weight.fract() == 0.0);
        let kish = || weights.iter().map(|weight| (weight / total).powi(2)).sum::<f64>().recip();
        let ties = || rows.chunk_by(|a, b| a[0] == b[0]);
        let longest = ties().map(<[_]>::len).max().unwrap_or(0);
        let (values, weights) =
            ties().map(|ties| (ties[0][0], ties.iter().map(|row| row[1]).sum::<f64>())).unzip();
        // A sum of k rounded positive numbers is within 2k roundings of the true one.
        let (weight_error, size) =
            if are_counts { (0.0, total) } else { (longest as f64 * f64::EPSILON, kish()) };
        Self { values, weights, weight_error, size }.with_spread()
    }

    fn with_spread(self) -> Result<Self, SampleError> {
        match self.values[..] {
            [] => Err(SampleError::Empty),
            [value] if self.size == 1.0 => Err(SampleError::Single(value)),
            [value] => Err(SampleError::Constant(value)),
            [lo, .., hi] if hi - lo < (64.0 * f64::EPSILON * hi.abs()).max(LARGEST.recip()) => {
                Err(SampleError::Narrow(lo, hi))
            }
            _ => Ok(self),
        }
    }

    /// The different values, in increasing order.
    pub fn values(&self) -> &[f64] {
        &self.values
    }

    /// How far from a value the number meant may be.
    pub fn radius(value: f64) -> f64 {
        if value.fract() == 0.0 && value.abs() < 2f64.powi(53) {
            0.0
        } else {
            crate::number::rounding_radius(value)
        }
    }

    /// The positive weight of each value. They are not divided by their sum.
    pub fn weights(&self) -> &[f64] {
        &self.weights
    }

    /// A bound on the relative error of each weight. It is zero for counts.
    pub fn weight_error(&self) -> f64 {
        self.weight_error
    }

    /// Whether the weights count observations.
    pub fn is_counted(&self) -> bool {
        self.weight_error == 0.0
    }

    /// The number n of observations, or Kish's effective number (Σw)²/Σw² if the weights are relative.
    pub fn size(&self) -> f64 {
        self.size
    }
}

fn check(values: &[f64]) -> Result<(), SampleError> {
    if values.len() > MAX_OBSERVATIONS {
        return Err(SampleError::TooLarge);
    }
    let wrong = values.iter().position(|value| !(-LARGEST..=LARGEST).contains(value));
    wrong.map_or(Ok(()), |index| Err(SampleError::Value { index, value: values[index] }))
}
