//! EM's maximisation, with each covariance shrunk towards a simpler one as far as the data suggest.

use nalgebra::{DMatrix, DVector};

use super::frame::Frame;
use super::moments::Moments;
use crate::space::Form;
use crate::space::part::{Part, normalised};

/// A component is at least this many times as wide, in variance, as the cells whose stand-ins it takes.
const BLUR: f64 = 2.0;
/// Each point of a component lowers the logarithm of the width that it borrows by this much.
const TRUST_PER_POINT: f64 = 0.4;

/// What a covariance is shrunk towards.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Goal {
    /// Its own diagonal.
    Diagonal,
    /// A multiple of a shape that all the components share.
    Shared,
}

/// The data of each component, with a covariance that makes no spike, and the goal of that covariance.
pub(super) struct Shrinkage {
    goal: Goal,
    moments: Vec<Moments>,
    goals: Vec<DMatrix<f64>>,
}

/// Raises a covariance in the directions in which it is below the grain of the data or the blur of their cells.
fn raise(frame: &Frame, Moments { mean, covariance, blur, .. }: &mut Moments) {
    let mut least = &*blur * BLUR;
    for axis in 0..mean.len() {
        let variance = covariance[(axis, axis)];
        least[(axis, axis)] += frame.least_variance(axis, mean[axis], variance).max(1e-13 * variance);
    }
    if (&*covariance - &least).cholesky().is_none()
        && let Some(factor) = least.cholesky().map(|factor| factor.unpack())
    {
        let mut eigen = whitened(&factor, covariance).symmetric_eigen();
        eigen.eigenvalues.apply(|value| *value = value.max(1.0));
        *covariance = &factor * eigen.recompose() * factor.transpose();
    }
}

/// A covariance in the coordinates in which the one with this Cholesky factor is the identity.
fn whitened(factor: &DMatrix<f64>, covariance: &DMatrix<f64>) -> DMatrix<f64> {
    factor.solve_lower_triangular_unchecked(&factor.solve_lower_triangular_unchecked(covariance).transpose())
}

/// Tyler's shape: a mean in which no component weighs more for being wide. Each gets the multiple that fits it.
fn shared_shapes(moments: &[Moments]) -> Option<Vec<DMatrix<f64>>> {
    let d = moments[0].mean.len();
    let (mut shape, mut inverse) = (DMatrix::zeros(d, d), DMatrix::identity(d, d));
    for _ in 0..3 {
        shape.fill(0.0);
        for part in moments {
            let factor = part.count / inverse.dot(&part.covariance);
            shape.zip_apply(&part.covariance, |sum, entry| *sum += factor * entry);
        }
        inverse = shape.clone().cholesky()?.inverse();
    }
    Some(moments.iter().map(|part| &shape * (inverse.dot(&part.covariance) / d as f64)).collect())
}

impl Shrinkage {
    pub fn new(frame: &Frame, mut moments: Vec<Moments>, goal: Goal) -> Self {
        moments.iter_mut().for_each(|part| raise(frame, part));
        // A component on a few points, however heavy, gets a typical width.
        let total: f64 = moments.iter().map(|part| part.count).sum();
        let logarithms =
            |part: &Moments| part.covariance.map_diagonal(|variance| variance.ln() * part.count / total);
        let typical = moments.iter().map(logarithms).sum::<DVector<f64>>().map(f64::exp);
        for part in moments.iter_mut().filter(|part| part.count < total) {
            let doubt = ((1.0 - part.points) * TRUST_PER_POINT).exp();
            typical
                .iter()
                .enumerate()
                .for_each(|(axis, variance)| part.covariance[(axis, axis)] += doubt * variance);
        }
        let shared = (goal == Goal::Shared && moments.len() > 1).then(|| shared_shapes(&moments)).flatten();
        let goal = if shared.is_some() { Goal::Shared } else { Goal::Diagonal };
        let diagonal = |part: &Moments| DMatrix::from_diagonal(&part.covariance.diagonal());
        let goals = shared.unwrap_or_else(|| moments.iter().map(diagonal).collect());
        Self { goal, moments, goals }
    }

    /// The number of entries of a covariance, and how many numbers per component the goals take from the data.
    fn freedoms(&self) -> [f64; 2] {
        let d = self.moments[0].mean.len() as f64;
        let entries = d * (d + 1.0) / 2.0;
        [
            entries,
            if self.goal == Goal::Shared { 1.0 + (entries - 1.0) / self.moments.len() as f64 } else { d },
        ]
    }

    /// The number of observations that a goal is worth, by the restricted likelihood under a Wishart prior.
    pub fn best_strength(&self) -> f64 {
        let (d, [_, fitted]) = (self.moments[0].mean.len(), self.freedoms());
        let ratios = |(part, goal): (&Moments, &DMatrix<f64>)| {
            let factor = goal.clone().cholesky()?.unpack();
            Some((part.count, whitened(&factor, &part.covariance).symmetric_eigenvalues()))
        };
        let ratios: Vec<(f64, DVector<f64>)> =
            self.moments.iter().zip(&self.goals).filter_map(ratios).collect();
        let evidence = |strength: f64| {
            let freedom = strength + d as f64 + 1.0;
            let gamma =
                |freedom: f64| (0..d).map(|axis| libm::lgamma((freedom - axis as f64) / 2.0)).sum::<f64>();
            let term = |(count, ratios): &(f64, DVector<f64>)| {
                let volume =
                    ratios.iter().map(|ratio| 1.0 + count * ratio.max(0.0) / strength).product::<f64>().ln();
                let restriction = fitted * (count / freedom).ln_1p();
                gamma(freedom + count)
                    + 0.5 * (restriction - (freedom + count) * volume - count * d as f64 * strength.ln())
            };
            ratios.iter().map(term).sum::<f64>() - ratios.len() as f64 * gamma(freedom)
        };
        // A search on a grid of octaves, from coarse to fine.
        let mut best = (4.0, evidence(16.0));
        for step in [8.0, 8.0, 4.0, 2.0, 1.0, 0.5] {
            for octave in [best.0 - step, best.0 + step].into_iter().filter(|octave| *octave <= 20.0) {
                let value = evidence(f64::exp2(octave));
                best = if value > best.1 { (octave, value) } else { best };
            }
        }
        f64::exp2(best.0)
    }

    pub fn parts(&self, strength: f64) -> Vec<Part> {
        let part = |(part, goal): (&Moments, &DMatrix<f64>)| {
            let trust = part.count / (part.count + strength);
            let covariance = part.covariance.zip_map(goal, |own, goal| trust * own + (1.0 - trust) * goal);
            Part::with_covariance(part.count, part.mean.clone(), covariance, Form::Covariance)
        };
        normalised(self.moments.iter().zip(&self.goals).map(part).collect())
    }

    /// The effective number of parameters of each component, and its count.
    pub fn parameters(&self, strength: f64) -> impl Iterator<Item = [f64; 2]> {
        let (d, [entries, fitted]) = (self.moments[0].mean.len() as f64, self.freedoms());
        self.moments.iter().map(move |&Moments { count, .. }| {
            let trust = count / (count + strength);
            [1.0 + d + fitted + (entries - fitted) * trust, count]
        })
    }
}
