//! The sample in standard units, and how finely it resolves each axis.

use mixcert_model::Sample;
use nalgebra::{DMatrix, DVector};
use rayon::prelude::*;

use super::cloud::{Cloud, Rows};
use crate::EstimateError;
use crate::estimate::grain::{Standardised, rounding};
use crate::space::points::{Shares, TILE, ZEROS, tiled};

/// At most this many rows stand for a column's distribution.
const MARGINAL_ROWS: usize = 8192;
/// A column is collinear if the earlier ones leave less than this share of its square unexplained.
const COLLINEAR: f64 = 1e-12;
/// The least standard deviation of a component, in grains. A comb of such components ripples by 0.2%.
const LEAST_WIDTH: f64 = 0.6;
/// The number of repeated rows that are asked whether they have neighbours.
const PROBES: usize = 63;

struct Marginal {
    data: Standardised,
    /// The count, and the count times the squared grain, up to each point. They are summed outward from the
    /// median, so that an outlier does not swamp them.
    totals: Vec<[f64; 2]>,
}

impl Marginal {
    fn new(sample: &Sample, axis: usize, picks: &[(usize, f64)]) -> Option<Self> {
        let column = |rows: &mut dyn Iterator<Item = (usize, f64)>| {
            let value = |row: usize| sample.values()[row * sample.dimension() + axis];
            let (values, weights): (Vec<f64>, Vec<f64>) =
                rows.map(|(row, weight)| (value(row), weight)).unzip();
            Sample::from_rows(&values, 1, Some(&weights)).ok()
        };
        let all = || column(&mut sample.weights().iter().copied().enumerate());
        let data = Standardised::new(&column(&mut picks.iter().copied()).or_else(all)?);
        let middle = data.points.partition_point(|point| point.place < 0.0);
        let mut totals = vec![[0.0; 2]; data.points.len() + 1];
        let terms = |index: usize| {
            [0, 2].map(|power| data.points[index].count * data.points[index].grain.powi(power))
        };
        for index in middle..data.points.len() {
            totals[index + 1] = [0, 1].map(|kind| totals[index][kind] + terms(index)[kind]);
        }
        for index in (0..middle).rev() {
            totals[index] = [0, 1].map(|kind| totals[index + 1][kind] - terms(index)[kind]);
        }
        Some(Self { data, totals })
    }

    /// The mean squared grain of the values within `reach` of `centre`, or else of the two around it.
    fn squared_grain(&self, centre: f64, reach: f64) -> f64 {
        let points = &self.data.points;
        let [mut first, mut end] =
            [centre - reach, centre + reach].map(|x| points.partition_point(|p| p.place < x));
        if first == end {
            (first, end) = (first.saturating_sub(1), points.len().min(end + 1));
        }
        let [count, sum] = [0, 1].map(|kind| self.totals[end][kind] - self.totals[first][kind]);
        (sum / count).max(0.0)
    }
}

pub(super) struct Frame<'a> {
    pub sample: &'a Sample,
    marginals: Vec<Marginal>,
    shares: Shares,
    /// The number of independent observations that the sample is worth.
    pub size: f64,
    pub centre: DVector<f64>,
    pub units: DVector<f64>,
}

/// At most `most` rows, evenly spread by weight, and the weight that each gets.
fn pick(sample: &Sample, shares: &Shares, most: usize) -> Vec<(usize, f64)> {
    if sample.weights().len() <= most {
        return sample.weights().iter().copied().enumerate().collect();
    }
    shares.spread(most, 0.5).chunk_by(|a, b| a == b).map(|run| (run[0], run.len() as f64)).collect()
}

impl<'a> Frame<'a> {
    pub fn new(sample: &'a Sample) -> Result<Self, EstimateError> {
        let shares = Shares::new(sample.weights().iter().copied()).expect("a sample has positive weights");
        let (d, picks) = (sample.dimension(), pick(sample, &shares, MARGINAL_ROWS));
        let marginals: Vec<_> =
            (0..d).into_par_iter().map(|axis| Marginal::new(sample, axis, &picks)).collect();
        let constant: Vec<usize> = (0..d).filter(|&axis| marginals[axis].is_none()).collect();
        if !constant.is_empty() {
            return Err(EstimateError::Constant(constant));
        }
        let marginals: Vec<Marginal> = marginals.into_iter().flatten().collect();
        let centre = DVector::from_fn(d, |axis, _| marginals[axis].data.centre);
        let units = DVector::from_fn(d, |axis, _| marginals[axis].data.unit);
        let mut frame = Self { sample, marginals, shares, size: sample.size(), centre, units };
        // A few rows usually prove that the columns are independent.
        let all = || frame.collinear(0..sample.weights().len());
        if let Some(axes) = frame.collinear(picks.iter().map(|pick| pick.0)).and_then(|_| all()) {
            return Err(EstimateError::Collinear(axes));
        }
        if frame.has_copies() {
            frame.size = sample.weights().len() as f64;
        }
        Ok(frame)
    }

    pub fn dimension(&self) -> usize {
        self.units.len()
    }

    fn row(&self, index: usize) -> impl Iterator<Item = f64> {
        let values = &self.sample.values()[index * self.dimension()..];
        let axes = self.centre.as_slice().iter().zip(self.units.as_slice());
        values.iter().zip(axes).map(|(value, (centre, unit))| ((value - centre) / unit).clamp(-1e60, 1e60))
    }

    /// The rows, or at most `most` that stand for them, and counts that add up to what they are worth.
    fn thinned(&self, most: usize) -> (Vec<usize>, Vec<f64>) {
        let picks = pick(self.sample, &self.shares, most);
        let size =
            if picks.len() < self.sample.weights().len() { self.size.min(most as f64) } else { self.size };
        let per_weight = size / picks.iter().map(|pick| pick.1).sum::<f64>();
        picks.into_iter().map(|(row, weight)| (row, weight * per_weight)).unzip()
    }

    fn places(&self, rows: &[usize]) -> Vec<f64> {
        let mut places = Vec::with_capacity(rows.len() * self.dimension());
        rows.iter().for_each(|&row| places.extend(self.row(row)));
        places
    }

    /// At most `most` rows that stand for the sample.
    pub fn rows(&self, most: usize) -> Rows {
        let (rows, counts) = self.thinned(most);
        Rows { places: self.places(&rows), counts, blurs: Vec::new() }
    }

    /// The same as a cloud, without a copy between.
    pub fn cloud(&self, most: usize) -> Cloud {
        let (dimension, (rows, counts)) = (self.dimension(), self.thinned(most));
        let mut points = vec![ZEROS; dimension * rows.len().div_ceil(TILE)];
        let runs = points.par_chunks_mut(dimension).zip(rows.par_chunks(TILE));
        runs.for_each(|(tiles, rows)| tiles.copy_from_slice(&tiled(&self.places(rows), dimension)));
        Cloud { dimension, points, counts: tiled(&counts, 1), blurs: Vec::new(), size: counts.iter().sum() }
    }

    /// The least variance on an axis of a component with this mean and variance there.
    pub fn least_variance(&self, axis: usize, mean: f64, variance: f64) -> f64 {
        let grain = self.marginals[axis].squared_grain(mean, variance.max(0.0).sqrt());
        (LEAST_WIDTH * LEAST_WIDTH * grain).max(1e-26 * mean * mean).max(1e-26)
    }

    /// The least scale on each axis, in standard units, at which ties make no spikes.
    pub fn least_scales(&self) -> DVector<f64> {
        DVector::from_fn(self.dimension(), |axis, _| {
            LEAST_WIDTH * self.marginals[axis].data.least_scale() / self.units[axis]
        })
    }

    /// The first set of columns of which a combination is constant on these rows.
    fn collinear(&self, rows: impl Iterator<Item = usize>) -> Option<Vec<usize>> {
        let d = self.dimension();
        let (mut gram, mut point) = (DMatrix::zeros(d + 1, d + 1), DVector::zeros(d + 1));
        for index in rows {
            point.iter_mut().zip([1.0].into_iter().chain(self.row(index))).for_each(|(entry, x)| *entry = x);
            // Each row gets length 1, or a far outlier alone would make the columns look collinear.
            gram.ger(point.norm_squared().recip(), &point, &point, 1.0);
        }
        (1..=d).find_map(|last| {
            let products = gram.view((0, last), (last, 1));
            let slopes = gram.view((0, 0), (last, last)).cholesky()?.solve(&products);
            let residual = gram[(last, last)] - slopes.dot(&products);
            let is_lost =
                self.units[last - 1] * (residual / gram[0]).abs().sqrt() < rounding(self.centre[last - 1]);
            let is_involved = |axis: &usize| {
                slopes[axis + 1].powi(2) * gram[(axis + 1, axis + 1)] > 1e-8 * gram[(last, last)]
            };
            (is_lost || residual < COLLINEAR * gram[(last, last)])
                .then(|| (0..last - 1).filter(is_involved).chain([last - 1]).collect())
        })
    }

    /// Whether most repeated rows have no neighbour, so that they are copies and not the work of rounding.
    fn has_copies(&self) -> bool {
        let weights = self.sample.weights();
        let Some(repeats) =
            self.sample.is_counted().then(|| Shares::new(weights.iter().map(|w| w - 1.0))).flatten()
        else {
            return false;
        };
        let is_alone = |&index: &usize| {
            let reach = |(place, marginal): (f64, &Marginal)| {
                [place, 1.5 * marginal.squared_grain(place, 1e-9).sqrt()]
            };
            let sides: Vec<[f64; 2]> = self.row(index).zip(&self.marginals).map(reach).collect();
            let is_near = |other: usize, axes: usize| {
                self.row(other).zip(&sides[..axes]).all(|(x, [place, reach])| (x - place).abs() <= *reach)
            };
            let before = (0..index).rev().take_while(|&other| is_near(other, 1));
            let after = (index + 1..weights.len()).take_while(|&other| is_near(other, 1));
            !before.chain(after).any(|other| is_near(other, sides.len()))
        };
        2 * repeats.spread(PROBES, 0.5).into_iter().filter(is_alone).count() > PROBES
    }
}
