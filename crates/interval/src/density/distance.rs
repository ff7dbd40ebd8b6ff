//! A mixture against a target.

use mixcert_model::{Exponent, Mixture};

use super::normalised::{Normalised, Source};
use super::refusal::{Quantity, Refusal};
use crate::arithmetic::{Interval, Rounding};
use crate::curve::Curve;
use crate::measure::{Goal, Integrand, Measure, Measurement, Patch};
use crate::taylor::Power;

/// The least width that an error is enclosed to, as a part of the target's norm.
pub(crate) const FLOOR: f64 = 2.5e-13;

/// About ‖f‖_p, from below, by Jensen's inequality on each patch. It only says when to stop refining.
fn rough_norm(outline: &[Patch], p: f64) -> f64 {
    let mass: f64 = outline.iter().map(|patch| patch.mass.max(0.0)).sum();
    let norms = outline.iter().map(|patch| patch.mass.max(0.0) / mass * patch.length.powf(p.recip() - 1.0));
    let greatest = norms.clone().fold(0.0, f64::max);
    let norm = greatest * norms.map(|norm| (norm / greatest).powf(p)).sum::<f64>().powf(p.recip());
    if norm.is_finite() { norm } else { 0.0 }
}

fn measure_norm<R: Rounding>(
    integrand: &Integrand<R>,
    p: Exponent,
    goal: Goal,
) -> Result<Measurement<R>, Refusal> {
    let formula = &integrand.curve.program.formula;
    let measured = integrand.measure(&Measure::Norm(Power::new(p)), goal);
    measured.map_err(|failure| Refusal::of(failure, "the target", formula, Quantity::Norm(p)))
}

pub(super) fn between<R: Rounding>(
    mixture: &Mixture,
    kernel: &Normalised<R>,
    target: &Normalised<R>,
    p: Exponent,
    width: f64,
) -> Result<Measurement<R>, Refusal> {
    let mut difference = target.integrand(0, -Interval::ONE);
    difference.bumps.extend(kernel.bumps(mixture, 0, Interval::ONE));
    let goal = Goal { relative: width, absolute: FLOOR * rough_norm(target.outline(), p.value()) };
    let mut error = measure_norm(&difference, p, goal)?;
    for density in [kernel, target] {
        let mass_width = 1.0 - density.mass.lo() / density.mass.hi();
        if let Some((shortfall, reason)) = error.shortfall.as_mut().zip(density.mass_shortfall.as_ref())
            && mass_width > FLOOR
        {
            *shortfall =
                format!("the mass of {} is known only to {mass_width:.1e}: {reason}", density.subject);
        }
    }
    Ok(error)
}

pub(super) fn norm<R: Rounding>(
    mixture: &Mixture,
    kernel: &Normalised<R>,
    p: Exponent,
    width: f64,
) -> Result<Measurement<R>, Refusal> {
    let bumps = kernel.bumps(mixture, 0, Interval::ONE);
    let alone = Integrand { curve: &Curve::zero([None, None]), factor: Interval::ZERO, bumps };
    measure_norm(&alone, p, Goal { relative: width, absolute: 0.0 })
}

pub(super) fn mass_outside<R: Rounding>(
    mixture: &Mixture,
    kernel: &Normalised<R>,
    target: &Normalised<R>,
) -> Option<Interval<R>> {
    let support = target.curve().proved_support();
    if matches!(target.source, Source::Mixture(..)) || support.iter().all(Option::is_none) {
        return None;
    }
    let bumps = kernel.bumps(mixture, 0, Interval::ONE);
    let alone = Integrand { curve: &Curve::zero(support), factor: Interval::ZERO, bumps };
    let mass = alone.measure(&Measure::IntegralOutside, Goal { relative: 1e-7, absolute: 1e-16 }).ok()?.value;
    Some(if kernel.sign_doubt.is_none() { mass.max(Interval::ZERO) } else { mass })
}
