//! The fit finds the optimum, for every norm and kernel and for awkward targets.

use mixcert_fast::Shape;
use mixcert_model::NamedKernel;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use crate::measure::*;
use crate::support::{LINE, profile, profile_of};

const INFINITY: f64 = f64::INFINITY;

#[test]
fn each_norm_is_least_for_the_fit_that_asked_for_it() {
    let exponents = [1.0, 1.5, 2.0, 4.0, 30.0, INFINITY];
    for target in [log_chi_squared(), profile_of("dlaplace(x)", &LINE)] {
        let fits = exponents.map(|p| checked_fit(&target, &GAUSSIAN, 5, &with_p(p)).components);
        for (own, p) in exponents.into_iter().enumerate() {
            let errors = fits.each_ref().map(|rows| error_of(&target, &GAUSSIAN, rows, p));
            assert!(
                (0..errors.len()).all(|other| other == own || errors[own] < errors[other]),
                "{p}: {errors:?}"
            );
        }
    }
}

#[test]
fn no_small_change_improves_a_fit() {
    let target = profile_of("dgumbel(x)", &LINE);
    for kernel in NamedKernel::ALL.map(Shape::Named) {
        for p in [1.0, 2.0, INFINITY] {
            let rows = checked_fit(&target, &kernel, 3, &with_p(p)).components;
            let least = error_of(&target, &kernel, &rows, p);
            for (index, column, step) in
                (0..18).map(|n| (n / 6, n / 2 % 3, if n % 2 == 0 { 0.03 } else { -0.03 }))
            {
                let mut changed = rows.clone();
                changed[index][column] += step * rows[index][if column == 0 { 0 } else { 2 }];
                assert!(
                    error_of(&target, &kernel, &changed, p) > 0.995 * least,
                    "{kernel:?}, p = {p}: {changed:?}"
                );
            }
        }
    }
}

#[test]
fn boxes_reach_the_known_optimum_for_a_triangle() {
    // With m nested boxes each side is a staircase of steps 2/(2m + 1), which has a little too little mass.
    let (target, boxes) = (profile_of("1-abs(x)", &[-1.0, 0.0, 1.0]), Shape::Named(NamedKernel::Uniform));
    for m in [10, 30] {
        let step = 2.0 / (2 * m + 1) as f64;
        for (p, optimum) in [(1.0, step / 2.0), (2.0, step / 6.0_f64.sqrt()), (INFINITY, step / 2.0)] {
            let ratio = checked_fit(&target, &boxes, m, &with_p(p)).estimated_error / optimum;
            assert!((0.99..1.07).contains(&ratio), "m = {m}, p = {p}: {ratio}");
        }
    }
}

#[test]
fn a_mixture_of_any_kernel_is_recovered_with_its_own_digits() {
    let rows = [[0.25, -1.5, 0.75], [0.75, 0.25, 1.5]];
    let skewed = Shape::Table(profile_of("x^2*exp(-x)", &HALF_LINE));
    for kernel in NamedKernel::ALL.map(Shape::Named).into_iter().chain([skewed]) {
        let mut knots = vec![-INFINITY, 0.0, INFINITY];
        knots.extend(rows.iter().flat_map(|row| [-1.0, 0.0, 1.0].map(|z| row[1] + z * row[2])));
        knots.sort_by(f64::total_cmp);
        let target = profile(|x| rows.iter().map(|[w, at, s]| w / s * kernel.at((x - at) / s)).sum(), &knots);
        assert_eq!(checked_fit(&target, &kernel, 2, &with_p(2.0)).components, rows);
    }
}

#[test]
fn random_mixtures_are_recovered() {
    let mut generator = Xoshiro256PlusPlus::seed_from_u64(1);
    for round in 0..18 {
        let mut uniform = || generator.random_range(0.0..3.0_f64);
        let row = |_| [(-uniform()).exp(), 2.0 * uniform(), (-uniform()).exp()];
        let rows: Vec<[f64; 3]> = (0..3 + round / 3).map(row).collect();
        let error = gaussian_error(&gaussians(&rows), rows.len(), [1.0, 2.0, INFINITY][round % 3]);
        assert!(error < 1e-10, "{rows:?}: {error:e}");
    }
}

#[test]
fn narrow_and_far_peaks_are_found() {
    for rows in [
        [[0.5, 0.0, 1.0], [0.3, 1e5, 0.5], [0.2, -3e3, 40.0]],
        [[0.9, 0.0, 1.0], [0.0999, 0.5, 1e-3], [1e-4, 0.0, 1e-7]],
        [[0.98, 0.0, 1.0], [0.01, 50.0, 0.01], [0.01, 0.0, 1e4]],
    ] {
        for p in [1.0, 2.0] {
            let error = gaussian_error(&gaussians(&rows), 3, p);
            assert!(error < 1e-9, "{rows:?}, p = {p}: {error:e}");
        }
    }
}

#[test]
fn a_distant_exact_part_does_not_hold_the_rest_back() {
    let knots = [-INFINITY, 0.0, 10.0, 999.0, 1000.0, 1001.0, INFINITY];
    let (both, alone) =
        (profile_of("dnorm(x)+dlogis(x,1000,0.01)", &knots), profile_of("dlogis(x,0,0.01)", &LINE));
    for p in [1.0, 2.0, INFINITY] {
        assert!(gaussian_error(&both, 7, p) < 0.51 * gaussian_error(&alone, 6, p), "p = {p}");
    }
}

#[test]
fn the_error_falls_for_jumps_poles_and_heavy_tails() {
    for (formula, knots, p, fall) in [
        ("1", &[0.0, 1.0][..], 2.0, 0.3),
        ("x^(-0.3)*exp(-x)", &HALF_LINE, 2.0, 0.4),
        ("1/sqrt(x*(1-x))", &[0.0, 1.0], 1.0, 0.3),
        ("dcauchy(x)", &LINE, 1.0, 0.02),
        ("x^(-1.5)*exp(-1/(2*x))", &HALF_LINE, 2.0, 0.1),
        ("1-abs(x)", &[-1.0, 0.0, 1.0], INFINITY, 0.2),
    ] {
        let target = profile_of(formula, knots);
        let [few, many] = [5, 16].map(|m| gaussian_error(&target, m, p));
        assert!(many < fall * few, "{formula}: {few:e}, then {many:e}");
    }
}

#[test]
fn smooth_targets_go_past_the_accuracy_of_the_normal_equations() {
    assert!(gaussian_error(&profile_of("dlogis(x)", &LINE), 13, 2.0) < 1e-11);
}

#[test]
fn units_and_offset_do_not_matter() {
    let target = log_chi_squared();
    let plain = checked_fit(&target, &GAUSSIAN, 6, &with_p(2.0));
    for (offset, unit) in [(0.0, 1e-120), (0.0, 1e120), (1e7, 1.0), (-3e-4, 1e-9), (17.0, 0.3)] {
        let mut moved = target.clone();
        for piece in &mut moved.pieces {
            (piece.lo, piece.hi) = (offset + unit * piece.lo, offset + unit * piece.hi);
            piece.coefficients.iter_mut().for_each(|coefficient| *coefficient /= unit);
        }
        let found = checked_fit(&moved, &GAUSSIAN, 6, &with_p(2.0));
        assert!((found.estimated_error * unit.sqrt() / plain.estimated_error - 1.0).abs() < 1e-4);
        for (ours, theirs) in found.components.iter().zip(&plain.components) {
            let restored = [ours[0], (ours[1] - offset) / unit, ours[2] / unit];
            assert!(
                (0..3).all(|column| (restored[column] - theirs[column]).abs() < 0.01),
                "{ours:?} {theirs:?}"
            );
        }
    }
}
