//! Fits with their errors measured by a quadrature that shares nothing with the fit's own.

use mixcert_fast::{Distribution, Fit, FitOptions, Shape, fit};
use mixcert_model::{NamedKernel, Profile};

use crate::support::{LINE, profile, profile_of};

pub const GAUSSIAN: Shape = Shape::Named(NamedKernel::Gaussian);
pub const HALF_LINE: [f64; 2] = [0.0, f64::INFINITY];

pub fn log_chi_squared() -> Profile {
    profile_of("exp((x-exp(x))/2)", &LINE)
}

pub fn with_p(p: f64) -> FitOptions {
    FitOptions { p, ..FitOptions::default() }
}

/// The table of a Gaussian mixture.
pub fn gaussians(rows: &[[f64; 3]]) -> Profile {
    let mut knots = vec![f64::NEG_INFINITY, f64::INFINITY];
    knots.extend(rows.iter().flat_map(|[_, location, scale]| [-8.0, 0.0, 8.0].map(|z| location + z * scale)));
    knots.sort_by(f64::total_cmp);
    knots.dedup();
    profile(
        |x| rows.iter().map(|[w, mean, sd]| w / sd * (-0.5 * ((x - mean) / sd).powi(2)).exp()).sum(),
        &knots,
    )
}

/// The L^p error by the midpoint rule, between the target's knots and points all over each component.
pub fn error_of(target: &Profile, kernel: &Shape, rows: &[[f64; 3]], p: f64) -> f64 {
    let mut marks: Vec<f64> = (-24..=24).map(|step| (f64::from(step) / 2.0).sinh()).collect();
    marks.extend(kernel.kinks());
    let mut cuts: Vec<f64> = target.pieces.iter().flat_map(|piece| [piece.lo, piece.hi]).collect();
    cuts.extend(rows.iter().flat_map(|[_, location, scale]| marks.iter().map(move |z| location + z * scale)));
    cuts.sort_by(f64::total_cmp);
    let is_wide = |gap: &&[f64]| gap[1] - gap[0] > 1e-13 * if kernel.kinks().is_empty() { 0.0 } else { 1.0 };
    let cells = |gap: &[f64]| {
        let (lo, step) = (gap[0], (gap[1] - gap[0]) / 48.0);
        (0..48).map(move |index| (lo + (f64::from(index) + 0.5) * step, step))
    };
    let (points, steps): (Vec<f64>, Vec<f64>) = cuts.windows(2).filter(is_wide).flat_map(cells).unzip();
    let values = Distribution::new(kernel.clone(), rows).unwrap().pdf(&points);
    let misses: Vec<f64> =
        points.iter().zip(values).map(|(&x, value)| (value - target.at(x)).abs()).collect();
    let peak = misses.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
    let sum: f64 = misses.iter().zip(steps).map(|(miss, step)| (miss / peak).powf(p) * step).sum();
    if p.is_finite() { peak * sum.powf(1.0 / p) } else { peak }
}

/// A fit that has been checked to be a mixture of `m` components with the error that it claims.
pub fn checked_fit(target: &Profile, kernel: &Shape, m: usize, options: &FitOptions) -> Fit {
    let found = fit(target, kernel, m, options, &|_| {}).unwrap();
    let rows = &found.components;
    assert_eq!(rows.len(), m);
    assert!(
        rows.iter().all(|&[weight, location, scale]| weight >= 0.0 && location.is_finite() && scale > 0.0)
    );
    assert!(rows.is_sorted_by_key(|row| row[1]));
    assert!((rows.iter().map(|row| row[0]).sum::<f64>() - 1.0).abs() < 4e-15, "{rows:?}");
    let (measured, claimed) = (error_of(target, kernel, rows, options.p), found.estimated_error);
    assert!(
        (measured - claimed).abs() < 0.02 * measured + 1e-11,
        "{options:?}, m = {m}: {measured:e}, not {claimed:e}"
    );
    found
}

/// The error of [`checked_fit`] with the Gaussian kernel.
pub fn gaussian_error(target: &Profile, m: usize, p: f64) -> f64 {
    checked_fit(target, &GAUSSIAN, m, &with_p(p)).estimated_error
}
