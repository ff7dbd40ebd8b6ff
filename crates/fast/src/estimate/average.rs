//! The average of many mixtures by their evidence, and its reduction to few components.

use mixcert_model::{NamedKernel, Profile};

use super::em::{Row, bell};
use super::ladder::{Candidate, MAX_SIZE, PATIENCE, climb, density};
use super::summary::Summary;
use crate::tabulate::{Resolution, tabulate};
use crate::{FitError, FitOptions, Fitter, MAX_FIT_COMPONENTS, Shape};

/// The weight of the one-scale fit is this over the cube root of n, and at most the second number.
const ONE_SCALE_SHARE: [f64; 2] = [0.9, 0.25];
/// Scores are divided by this times the best mixture's size, since more parts leave more doubt.
const TEMPERATURE: f64 = 1.15;
/// The squared error that the reduction may add, as a share of the estimate's variance.
const REDUCTION: f64 = 0.25;

const GAUSSIAN: Shape = Shape::Named(NamedKernel::Gaussian);

/// The weighted components of mixtures of free scales and of a common scale.
pub struct Ensemble {
    rows: Vec<Row>,
    /// About the integrated variance of the best of them.
    variance: f64,
    size: f64,
    /// ‖f‖² − 2P_n f of the best of them, if it is as large as they may be.
    criterion_if_full: Option<f64>,
}

impl Ensemble {
    pub(super) fn new(summary: &Summary) -> Self {
        let (free, tied) = rayon::join(|| climb(summary, false), || climb(summary, true));
        let candidates = [free, tied].concat();
        let best =
            candidates.iter().max_by(|a, b| a.score.total_cmp(&b.score)).expect("one Gaussian always fits");
        let temperature = TEMPERATURE * best.rows.len() as f64;
        let odds = |candidate: &Candidate| ((candidate.score - best.score) / temperature).exp();
        let likely = || candidates.iter().filter(|candidate| odds(candidate) > 1e-2);
        let total: f64 = likely().map(odds).sum();
        let weighted = |candidate: &Candidate| reweighted(&candidate.rows, odds(candidate) / total);
        // The fitted mean and scale of one Gaussian have an integrated variance of 7/(16·√π·scale·n).
        let variance =
            best.rows.iter().map(|[weight, _, scale]| 0.25 * weight / scale).sum::<f64>() / summary.size;
        let criterion_if_full =
            (best.rows.len() + PATIENCE > MAX_SIZE[0]).then(|| criterion(summary, &best.rows));
        Self { rows: likely().flat_map(weighted).collect(), variance, size: summary.size, criterion_if_full }
    }

    /// Whether it ran out of components, and a fit with this risk is better.
    pub(super) fn is_outdone(&self, risk: f64) -> bool {
        self.criterion_if_full.is_some_and(|criterion| risk < criterion)
    }

    /// The fewest components, and at most `most`, that are indistinguishable from the average with `one_scale`.
    pub(super) fn reduce(
        &self,
        one_scale: &[Row],
        is_alone: bool,
        most: usize,
    ) -> Result<Vec<Row>, FitError> {
        let share =
            if is_alone { 1.0 } else { (ONE_SCALE_SHARE[0] / self.size.cbrt()).min(ONE_SCALE_SHARE[1]) };
        let rows = [reweighted(&self.rows, 1.0 - share), reweighted(one_scale, share)].concat();
        let mut fitter = Fitter::new(&table(&self.without_dust(rows)), &GAUSSIAN, &FitOptions::default())?;
        Ok(fitter
            .fewest((REDUCTION * self.variance).sqrt(), 1..=most.min(MAX_FIT_COMPONENTS), &|_| {})?
            .components)
    }

    /// Drops the lightest components, as long as neither their mass nor their height could be seen in the noise.
    fn without_dust(&self, mut rows: Vec<Row>) -> Vec<Row> {
        rows.sort_by(|a, b| a[0].total_cmp(&b[0]));
        let mut dropped = 0.0;
        rows.retain(|&[weight, _, scale]| {
            let is_dust =
                dropped + weight < 0.05 / self.size.sqrt() && weight * weight / scale < 1e-4 * self.variance;
            dropped += if is_dust { weight } else { 0.0 };
            !is_dust
        });
        reweighted(&rows, (1.0 - dropped).recip())
    }
}

fn criterion(summary: &Summary, rows: &[Row]) -> f64 {
    let overlap = |a: &Row, b: &Row| bell([a[0] * b[0], a[1], a[2].hypot(b[2])])(b[1].into()).to_array()[0];
    let energy: f64 = rows.iter().flat_map(|a| rows.iter().map(move |b| overlap(a, b))).sum();
    let heights = density(summary, rows.iter().copied());
    let pull: f64 =
        heights.iter().zip(&summary.counts).map(|(height, count)| (*height * *count).reduce_add()).sum();
    energy - 2.0 * pull / summary.size
}

fn reweighted(rows: &[Row], factor: f64) -> Vec<Row> {
    rows.iter().map(|&[weight, location, scale]| [weight * factor, location, scale]).collect()
}

fn table(rows: &[Row]) -> Profile {
    // Each component is flanked by seeds on a dyadic grid, which its neighbours share.
    let seeds = |&[_, location, scale]: &Row| {
        let step = (2.0 * scale).log2().ceil().exp2();
        [-4.0, -1.0, 0.0, 1.0, 4.0].map(|offset| ((location / step).round() + offset) * step)
    };
    let density = |anchor: f64, offset: f64| {
        let term = |&[weight, location, scale]: &Row| {
            let z = ((anchor - location) + offset) / scale;
            if z.abs() < 9.0 { weight / scale * (-0.5 * z * z).exp() } else { 0.0 }
        };
        rows.iter().map(term).sum::<f64>() / std::f64::consts::TAU.sqrt()
    };
    // The nominal width lets the table stop at an error of 1e-9.
    tabulate(rows.iter().flat_map(seeds).collect(), Resolution { width: 1e-6, blur: 0.0 }, density)
}
