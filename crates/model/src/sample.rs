//! Observations on the line or in space.

use rayon::prelude::*;

/// The most observations that a sample may have.
const MAX_OBSERVATIONS: usize = 100_000_000;

/// Values and weights stay below this size, and the range above its inverse, so that squares are doubles.
const LARGEST: f64 = 1e100;

/// The empirical measure P_n of at least two different observations.
///
/// Whole values and whole weights below 2⁵³ are exact, unless the sample is marked as [`rounded`](Self::rounded). Any
/// other also stands for every decimal that rounds to it.
#[derive(Clone, Debug, PartialEq)]
pub struct Sample {
    dimension: usize,
    values: Vec<f64>,
    weights: Vec<f64>,
    weight_error: f64,
    size: f64,
    is_rounded: bool,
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
    /// There are too many.
    #[error("there are more than {MAX_OBSERVATIONS} observations, which is the limit")]
    TooLarge,
    /// A value is NaN, infinite or huge.
    #[error("observation {} holds {value:e}, but values must be finite and at most 1e100 in size", index + 1)]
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
    /// The numbers of observations and of weights differ.
    #[error("there are {0} observations but {1} weights")]
    Lengths(usize, usize),
    /// There is no column, or there are too many.
    #[error("the data have {0} columns, but a density is estimated in 1 to {most} dimensions", most = Sample::MAX_DIMENSION)]
    Dimension(usize),
    /// The values do not fill their last row.
    #[error("{0} values do not make rows of {1}")]
    Ragged(usize, usize),
    /// So few rows always lie in a hyperplane.
    #[error("there are {0} different observation(s), and a density in {1} dimensions needs more than {1}")]
    Few(usize, usize),
}

impl Sample {
    /// The most coordinates that an observation may have.
    pub const MAX_DIMENSION: usize = 10;

    /// Observations of equal weight on the line.
    pub fn new(mut values: Vec<f64>) -> Result<Self, SampleError> {
        check(&values, 1)?;
        values.par_sort_unstable_by(f64::total_cmp);
        let size = values.len() as f64;
        let weights = values.chunk_by(|a, b| a == b).map(|ties| ties.len() as f64).collect();
        values.dedup();
        Self { dimension: 1, values, weights, weight_error: 0.0, size, is_rounded: false }.with_spread()
    }

    /// Observations by rows. Whole weights count repeats. Any others are relative, and only their ratios matter.
    pub fn from_rows(values: &[f64], dimension: usize, weights: Option<&[f64]>) -> Result<Self, SampleError> {
        if dimension == 1 && weights.is_none() {
            return Self::new(values.to_vec());
        }
        check(values, dimension)?;
        let count = values.len() / dimension;
        weights.map(|weights| check_weights(weights, count)).transpose()?;
        let row = |index: usize| &values[index * dimension..][..dimension];
        let weight = |index: usize| weights.map_or(1.0, |weights| weights[index]);
        // Adding zero makes −0 equal to 0. Ties are sorted by weight, so that no sum depends on the rows' order.
        let key = |index: usize| row(index)[1..].iter().map(|value| value + 0.0).chain([weight(index)]);
        let kept = (0..count).filter(|&index| weight(index) > 0.0);
        let mut order: Vec<(f64, usize)> = kept.map(|index| (row(index)[0] + 0.0, index)).collect();
        order.par_sort_unstable_by(|a, b| {
            a.0.total_cmp(&b.0).then_with(|| key(a.1).partial_cmp(key(b.1)).expect("all are finite"))
        });
        let (mut distinct, mut sums, mut longest) = (Vec::with_capacity(values.len()), Vec::new(), 0);
        for ties in order.chunk_by(|a, b| a.0 == b.0 && row(a.1) == row(b.1)) {
            distinct.extend(row(ties[0].1).iter().map(|value| value + 0.0));
            sums.push(ties.iter().map(|tie| weight(tie.1)).sum::<f64>());
            longest = longest.max(ties.len());
        }
        let total: f64 = sums.iter().sum();
        let are_counts = total < 2f64.powi(53) && (0..count).all(|index| weight(index).fract() == 0.0);
        let kish = || order.iter().map(|tie| (weight(tie.1) / total).powi(2)).sum::<f64>().recip();
        // A sum of k rounded positive numbers is within 2k roundings of the true one.
        let (weight_error, size) =
            if are_counts { (0.0, total) } else { (longest as f64 * f64::EPSILON, kish()) };
        Self { dimension, values: distinct, weights: sums, weight_error, size, is_rounded: false }
            .with_spread()
    }

    /// The same sample, from decimals of which some have a fraction that their doubles have lost.
    pub fn rounded(self) -> Self {
        Self { is_rounded: true, ..self }
    }

    fn with_spread(self) -> Result<Self, SampleError> {
        match self.values[..] {
            [] => Err(SampleError::Empty),
            _ if self.dimension > 1 && self.weights.len() > self.dimension => Ok(self),
            _ if self.dimension > 1 => Err(SampleError::Few(self.weights.len(), self.dimension)),
            [value] if self.size == 1.0 => Err(SampleError::Single(value)),
            [value] => Err(SampleError::Constant(value)),
            [lo, .., hi] if hi - lo < (64.0 * f64::EPSILON * hi.abs()).max(LARGEST.recip()) => {
                Err(SampleError::Narrow(lo, hi))
            }
            _ => Ok(self),
        }
    }

    /// The number of coordinates of an observation.
    pub fn dimension(&self) -> usize {
        self.dimension
    }

    /// The different observations by rows, in increasing and so lexicographic order.
    pub fn values(&self) -> &[f64] {
        &self.values
    }

    /// How far from a value the number meant may be.
    pub fn radius(&self, value: f64) -> f64 {
        if !self.is_rounded && value.fract() == 0.0 && value.abs() < 2f64.powi(53) {
            0.0
        } else {
            crate::number::rounding_radius(value)
        }
    }

    /// The positive weight of each observation. They are not divided by their sum.
    pub fn weights(&self) -> &[f64] {
        &self.weights
    }

    /// A bound on the relative error of each weight. It is zero for exact counts.
    pub fn weight_error(&self) -> f64 {
        self.weight_error.max(if self.is_rounded { f64::EPSILON } else { 0.0 })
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

fn check(values: &[f64], dimension: usize) -> Result<(), SampleError> {
    if !(1..=Sample::MAX_DIMENSION).contains(&dimension) {
        return Err(SampleError::Dimension(dimension));
    } else if !values.len().is_multiple_of(dimension) {
        return Err(SampleError::Ragged(values.len(), dimension));
    } else if values.len() / dimension > MAX_OBSERVATIONS {
        return Err(SampleError::TooLarge);
    }
    let wrong = values.iter().position(|value| !(-LARGEST..=LARGEST).contains(value));
    wrong.map_or(Ok(()), |index| Err(SampleError::Value { index: index / dimension, value: values[index] }))
}

fn check_weights(weights: &[f64], count: usize) -> Result<(), SampleError> {
    if weights.len() != count {
        return Err(SampleError::Lengths(count, weights.len()));
    }
    let wrong = weights.iter().position(|weight| *weight != 0.0 && !(1e-300..=LARGEST).contains(weight));
    wrong.map_or(Ok(()), |index| Err(SampleError::Weight { index, weight: weights[index] }))
}
