//! Estimating a density from a sample in 2 to 10 dimensions. See `docs/estimating.md`.

mod bumps;
mod cloud;
mod em;
mod ensemble;
mod fewer;
mod frame;
mod merges;
mod moments;
mod one_scale;
mod shrinkage;
mod splits;

use mixcert_model::{Component, Sample};
use nalgebra::{DMatrix, DVector};

use self::cloud::MAX_CELL_DIMENSION;
pub use self::ensemble::Ensemble;
use self::frame::Frame;
use self::one_scale::{Atom, Detail, Problem};
use super::Form;
use super::part::{Part, normalised};
use crate::EstimateError;
use crate::estimate::weights::energy_and_pull;
use crate::estimate::{GAP, check_limits};

/// The most atoms of a one-scale fit, with cells and without.
const MAX_ATOMS: [usize; 2] = [2500, 600];
/// No finer scale is tried after one whose rough fit has more atoms than this. The second number is for a fit
/// that only joins an average.
const MANY_ATOMS: [usize; 2] = [120, 20];
/// The risk is the criterion plus twice the covariance between the fit and the data. The rough fit's atoms
/// understate that, since they cannot move.
const VARIANCE_PRICE: f64 = 3.0;
/// The most rows of a one-scale fit, where cells cannot stand for them.
const MAX_ROWS: usize = 8192;

/// A least-squares fit of Gaussians with one scale for each axis.
pub struct LeastSquares {
    /// The heaviest first.
    pub components: Vec<Component>,
    /// The scale on each axis.
    pub scales: Vec<f64>,
    /// Whether the limit on their number was binding.
    pub is_capped: bool,
    /// In standard units.
    parts: Vec<Part>,
    form: Form,
}

/// The Gaussian estimators of one sample. No result depends on the number of threads.
pub struct Estimator<'a> {
    frame: Frame<'a>,
}

impl<'a> Estimator<'a> {
    /// Refuses constant and collinear columns, on which there is no density.
    pub fn new(sample: &'a Sample) -> Result<Self, EstimateError> {
        Frame::new(sample).map(|frame| Self { frame })
    }

    /// Fits the mixtures that [`average`](Self::average) takes.
    pub fn ensemble(&self) -> Ensemble {
        Ensemble::new(&self.frame)
    }

    /// Averages the ensemble, with a one-scale fit if there is one, and keeps at most `most` components.
    pub fn average(
        &self,
        ensemble: &Ensemble,
        one_scale: Option<&LeastSquares>,
        most: Option<usize>,
    ) -> Result<Vec<Component>, EstimateError> {
        check_limits(None, most)?;
        let one_scale = one_scale.map_or(&[][..], |fit| &fit.parts);
        let parts = ensemble.reduce(&self.frame, one_scale, most.unwrap_or(usize::MAX));
        self.restored(parts.into_iter().map(|part| part.stretched(&self.frame.units)), Form::Covariance)
    }

    /// The components of parts that have the data's units, but not yet their origin.
    fn restored(
        &self,
        parts: impl Iterator<Item = Part>,
        form: Form,
    ) -> Result<Vec<Component>, EstimateError> {
        let mut parts = normalised(
            parts.map(|part| Part { location: part.location + &self.frame.centre, ..part }).collect(),
        );
        parts.sort_by(|a, b| b.weight.total_cmp(&a.weight));
        parts.iter().map(|part| part.component(form).ok_or(EstimateError::Range)).collect()
    }

    /// Least squares at the scales that have the least estimated risk, and at which ties make no spikes.
    ///
    /// Their proportions are those of the ensemble's roughness along each axis. Unless the fit `is_alone`, and
    /// not for an average, the scales stay wide enough for it to be small.
    pub fn best_least_squares(
        &self,
        ensemble: &Ensemble,
        is_alone: bool,
        most: Option<usize>,
    ) -> Result<LeastSquares, EstimateError> {
        check_limits(None, most)?;
        let (d, least) = (self.frame.dimension(), self.frame.least_scales());
        let many = MANY_ATOMS[usize::from(!is_alone)];
        let roughness = |part: &Part| {
            let inverse = part.factor.solve_lower_triangular(&DMatrix::identity(d, d))?;
            Some(DVector::from_fn(d, |axis, _| -part.weight * inverse.column(axis).norm().ln()))
        };
        let widths = ensemble.best.parts.iter().filter_map(roughness).sum::<DVector<f64>>().map(f64::exp);
        let trial = |factor: f64, before: Option<&Trial>| {
            let scales = (&widths * factor).sup(&least);
            let problem = Problem::new(&ensemble.rows, &scales, Detail::Rough);
            let atoms =
                problem.solve(before.into_iter().flat_map(|trial| trial.places(&scales)), 1e-2, 2 * many);
            let [energy, pull] = energy_and_pull(&problem, &atoms);
            let variance = (atoms.iter().map(|atom| atom.pull).sum::<f64>() - pull) / self.frame.size;
            Trial {
                risk: (energy - 2.0 * pull + VARIANCE_PRICE * variance) / scales.product(),
                factor,
                scales,
                atoms,
            }
        };
        // A thin ridge would take too many atoms at its own width.
        let mut best = trial((0.3 / widths.max()).max(1.3), None);
        for step in [0.8, 1.25] {
            let first = best.factor;
            for _ in 0..32 {
                let is_allowed = step > 1.0 || best.atoms.len() <= many;
                let next = is_allowed.then(|| trial(step * best.factor, Some(&best)));
                let Some(next) = next.filter(|next| next.risk < best.risk) else { break };
                best = next;
            }
            if best.factor != first {
                break;
            }
        }
        let scales = best.scales.component_mul(&self.frame.units);
        Ok(self.fit(&scales, best.places(&best.scales), most, Form::Axes, Detail::Fine)?.0)
    }

    /// Least squares with the same scale on every axis.
    pub fn least_squares(&self, scale: f64, most: Option<usize>) -> Result<LeastSquares, EstimateError> {
        check_limits(Some(scale), most)?;
        let scales = DVector::from_element(self.frame.dimension(), scale);
        match self.fit(&scales, std::iter::empty(), most, Form::Scale, Detail::Fine)? {
            (fit, limit) if limit.is_none() || fit.is_capped => Ok(fit),
            (_, limit) => Err(EstimateError::TooMany(scale, limit.unwrap_or_default())),
        }
    }

    /// A slower search from a fit whose proved gap is larger than it found.
    pub fn refined(&self, fit: &LeastSquares, most: Option<usize>) -> Result<LeastSquares, EstimateError> {
        let start = fit.parts.iter().map(|part| part.location.component_div(&part.factor.diagonal()));
        Ok(self.fit(&DVector::from_column_slice(&fit.scales), start, most, fit.form, Detail::Finest)?.0)
    }

    /// The fit, and the limit on its atoms if that cut the search short.
    fn fit(
        &self,
        scales: &DVector<f64>,
        start: impl Iterator<Item = DVector<f64>>,
        most: Option<usize>,
        form: Form,
        detail: Detail,
    ) -> Result<(LeastSquares, Option<usize>), EstimateError> {
        let has_cells = scales.len() <= MAX_CELL_DIMENSION;
        let (limit, standard) = (MAX_ATOMS[usize::from(!has_cells)], scales.component_div(&self.frame.units));
        let problem =
            Problem::new(&self.frame.rows(if has_cells { usize::MAX } else { MAX_ROWS }), &standard, detail);
        let tolerance = if detail == Detail::Finest { GAP / 2.0 } else { GAP };
        let atoms = problem.solve(start, tolerance, limit);
        let is_cut_short = atoms.len() > limit;
        let atoms = if is_cut_short { atoms } else { problem.join_twins(atoms, 1.3 * tolerance) };
        let binding = most.filter(|&most| most < atoms.len());
        let atoms = if let Some(most) = binding { problem.cap(atoms, most) } else { atoms };
        let parts = |scales: &DVector<f64>| {
            let factor = DMatrix::from_diagonal(scales);
            let part = |atom: &Atom| Part {
                weight: atom.weight,
                location: atom.place.component_mul(scales),
                factor: factor.clone(),
            };
            atoms.iter().map(part).collect::<Vec<Part>>()
        };
        let components = self.restored(parts(scales).into_iter(), form)?;
        let fit = LeastSquares {
            components,
            scales: scales.as_slice().into(),
            is_capped: binding.is_some(),
            parts: parts(&standard),
            form,
        };
        Ok((fit, is_cut_short.then_some(limit)))
    }
}

/// A rough fit at some scales, in standard units.
struct Trial {
    factor: f64,
    scales: DVector<f64>,
    atoms: Vec<Atom>,
    risk: f64,
}

impl Trial {
    /// The atoms' places in units of other scales.
    fn places(&self, scales: &DVector<f64>) -> impl Iterator<Item = DVector<f64>> + use<'_> {
        let ratios = self.scales.component_div(scales);
        self.atoms.iter().map(move |atom| atom.place.component_mul(&ratios))
    }
}
