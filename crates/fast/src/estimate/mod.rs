//! Estimating a density from a sample. See `docs/estimating.md`.

mod average;
mod em;
pub(crate) mod grain;
mod grid;
mod ladder;
mod scale;
mod solver;
mod stencil;
mod summary;
pub(crate) mod weights;

use mixcert_model::Sample;
use wide::f64x4;

pub use self::average::Ensemble;
use self::grain::Standardised;
use self::grid::{Detail, Grid};
use self::stencil::Stencil;
use self::summary::Summary;
use crate::{FitError, Shape};

/// The most widths of a component that the data may cover.
const MAX_WIDTHS: usize = 100_000;
/// In a larger sample than this, the one-scale fit is less than 2.5% of the average.
const LARGE: f64 = 5e4;
/// The atoms that are enough for that fit, in a small sample and in a large one.
const ENOUGH_ATOMS: [usize; 2] = [240, 60];
/// The duality gap that the search allows itself, as a share of ‖f‖². The rest of 1e-3 is for the proof.
pub(crate) const GAP: f64 = 4e-4;

/// Why there is no estimate.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum EstimateError {
    /// The scale is not a positive number of a usable size.
    #[error("the scale must be from 1e-100 to 1e100, but it is {0}")]
    Scale(f64),
    /// The scale is so small that the estimate would be a comb.
    #[error(
        "the scale {0:e} is too small for these data, which cover more than {MAX_WIDTHS} widths of a component"
    )]
    TooFine(f64),
    /// In space, the scale is so small that the fit needs more components than the search keeps.
    #[error("the scale {0:e} is too small for these data, whose fit would take more than {1} components")]
    TooMany(f64, usize),
    /// These axes, counted from zero, have a single value.
    #[error("some columns are constant")]
    Constant(Vec<usize>),
    /// A combination of these axes is constant.
    #[error("some columns are collinear")]
    Collinear(Vec<usize>),
    /// A parameter of the estimate is not finite.
    #[error("the data span too many orders of magnitude for their estimate to be held in doubles")]
    Range,
    /// No component is allowed.
    #[error("a mixture needs at least one component")]
    NoComponents,
    /// The average could not be reduced.
    #[error(transparent)]
    Fit(#[from] FitError),
}

/// A least-squares fit at one scale.
#[derive(Clone, Debug, PartialEq)]
pub struct LeastSquares {
    /// Rows of weight, location and scale, by location.
    pub components: Vec<[f64; 3]>,
    /// Whether the limit on their number was binding.
    pub is_capped: bool,
    trial: scale::Trial,
}

/// The estimators of one sample with one bounded kernel. No result depends on the number of threads.
pub struct Estimator<'a> {
    sample: &'a Sample,
    data: Standardised,
    stencil: Stencil<'a>,
}

impl<'a> Estimator<'a> {
    /// Prepares the sample and the kernel.
    pub fn new(sample: &'a Sample, kernel: &'a Shape) -> Self {
        Self { sample, data: Standardised::new(sample), stencil: Stencil::new(kernel) }
    }

    /// The scale at which the least-squares fit has the least estimated risk, and at which ties make no spikes.
    pub fn best_scale(&self) -> f64 {
        scale::choose(self.sample, &self.data, &self.stencil, usize::MAX)
    }

    /// The scale of the fit that joins an average. That fit has a small share, so its scale stays wide enough
    /// for it to be cheap, unless the ensemble may have to give way to it.
    pub fn scale_for(&self, ensemble: &Ensemble) -> f64 {
        let is_full = ensemble.is_outdone(f64::NEG_INFINITY);
        let most = if is_full { usize::MAX } else { ENOUGH_ATOMS[usize::from(self.data.size > LARGE)] };
        scale::choose(self.sample, &self.data, &self.stencil, most)
    }

    /// Nearly minimises ‖f‖² − 2P_n f at one scale.
    ///
    /// Unless `most` binds, the duality gap is about 4e-4·‖f‖² or less.
    pub fn least_squares(&self, scale: f64, most: Option<usize>) -> Result<LeastSquares, EstimateError> {
        check_limits(Some(scale), most)?;
        let grid = Grid::new(self.sample, &self.stencil, scale, Detail::Fine)?;
        let tolerance = if self.stencil.has_jumps() { GAP / 2.0 } else { GAP / 4.0 };
        let atoms = solver::join_twins(
            &grid,
            solver::solve(&grid, tolerance),
            (4.0 / self.sample.size()).clamp(GAP / 2.0, GAP),
        );
        let binding = most.filter(|&most| most < atoms.len());
        let atoms = if let Some(most) = binding { solver::cap(&grid, atoms, most) } else { atoms };
        Ok(LeastSquares {
            components: atoms.iter().map(|atom| [atom.weight, atom.place, scale]).collect(),
            is_capped: binding.is_some(),
            trial: scale::Trial::of(&grid, &atoms, self.data.size),
        })
    }

    /// Fits the Gaussian mixtures that [`average`](Self::average) takes.
    pub fn ensemble(&self) -> Ensemble {
        Ensemble::new(&Summary::new(&self.data))
    }

    /// Averages a Gaussian `start` with the ensemble, and keeps at most `most` components.
    ///
    /// Where the data have more modes than the ensemble can follow, the result is `start` alone.
    pub fn average(
        &self,
        ensemble: &Ensemble,
        start: &LeastSquares,
        most: Option<usize>,
    ) -> Result<Vec<[f64; 3]>, EstimateError> {
        check_limits(None, most)?;
        let Standardised { centre, unit, .. } = self.data;
        let (most, scale::Trial { risk, variance, .. }) = (most.unwrap_or(usize::MAX), start.trial);
        let is_alone = ensemble.is_outdone((risk + 2.0 * variance) * unit);
        if is_alone && start.components.len() <= most {
            return Ok(start.components.clone());
        }
        let standard =
            |&[weight, location, scale]: &[f64; 3]| [weight, (location - centre) / unit, scale / unit];
        let start: Vec<[f64; 3]> = start.components.iter().map(standard).collect();
        let rows = ensemble.reduce(&start, is_alone, most)?;
        Ok(rows
            .into_iter()
            .map(|[weight, location, scale]| [weight, location.mul_add(unit, centre), scale * unit])
            .collect())
    }
}

pub(crate) fn check_limits(scale: Option<f64>, most: Option<usize>) -> Result<(), EstimateError> {
    match scale.filter(|scale| !(1e-100..=1e100).contains(scale)) {
        Some(scale) => Err(EstimateError::Scale(scale)),
        None if most == Some(0) => Err(EstimateError::NoComponents),
        None => Ok(()),
    }
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    let ((a_vectors, a_rest), (b_vectors, b_rest)) = (a.as_chunks::<4>(), b.as_chunks::<4>());
    let products = a_vectors.iter().zip(b_vectors);
    let sum = products.fold(f64x4::ZERO, |sum, (a, b)| f64x4::from(*a).mul_add(f64x4::from(*b), sum));
    a_rest.iter().zip(b_rest).fold(sum.reduce_add(), |sum, (a, b)| a.mul_add(*b, sum))
}
