//! Tables of densities for tests, made without the interval crate.
#![allow(dead_code, reason = "each test binary uses its own part")]

use std::f64::consts::PI;

use mixcert_model::{Formula, Piece, Profile};

/// Knots for a smooth density on the whole line, with its features near the origin.
pub const LINE: [f64; 3] = [f64::NEG_INFINITY, 0.0, f64::INFINITY];

const TERMS: usize = 16;

/// [`profile`] of a formula.
pub fn profile_of(formula: &str, knots: &[f64]) -> Profile {
    let formula: Formula = formula.parse().unwrap();
    profile(|x| formula.at(&[x]), knots)
}

/// The normalised table of `density`, whose own mass should be within a few powers of ten of 1.
///
/// The increasing `knots` are the ends of the support, which may be infinite, and every kink, jump and
/// singular point, with at least one finite. A peak far narrower than its gap needs knots around it.
pub fn profile(density: impl Fn(f64) -> f64, knots: &[f64]) -> Profile {
    let finite: Vec<f64> = knots.iter().copied().filter(|knot| knot.is_finite()).collect();
    let (first, last) = (finite[0], finite[finite.len() - 1]);
    let mut pieces = Vec::new();
    for gap in finite.windows(2) {
        refine(&density, gap[0], gap[1], &mut pieces);
    }
    let unit = if last > first { last - first } else { 1.0 };
    for (end, start) in [(knots[0], first), (knots[knots.len() - 1], last)] {
        if end.is_infinite() {
            follow_tail(&density, start, unit.copysign(end), &mut pieces);
        }
    }
    pieces.retain(|piece| piece.mass() > 0.0);
    pieces.sort_by(|a, b| a.lo.total_cmp(&b.lo));
    let mass: f64 = pieces.iter().map(Piece::mass).sum();
    pieces.iter_mut().flat_map(|piece| &mut piece.coefficients).for_each(|coefficient| *coefficient /= mass);
    Profile { pieces }
}

fn follow_tail(density: &impl Fn(f64) -> f64, mut start: f64, mut step: f64, pieces: &mut Vec<Piece>) {
    while step.abs() < 1e300 {
        let (known, end) = (pieces.len(), start + step);
        refine(density, start.min(end), start.max(end), pieces);
        if pieces[known..].iter().map(Piece::mass).sum::<f64>() < 1e-15 {
            break;
        }
        (start, step) = (end, 2.0 * step);
    }
}

fn refine(density: &impl Fn(f64) -> f64, lo: f64, hi: f64, pieces: &mut Vec<Piece>) {
    let series = chebyshev(density, lo, hi);
    let error = series[TERMS - 3..].iter().map(|term| term.abs()).sum::<f64>();
    // Far from the origin the nodes themselves are rounded.
    let noise = f64::EPSILON * lo.abs().max(hi.abs()) / (hi - lo);
    if error <= 1e-13 * series[0].abs() + 8.0 * noise * series[1].abs() {
        pieces.push(Piece { lo, hi, coefficients: monomials(&series) });
    } else if series[0].abs() * (hi - lo) < 1e-17 || noise > 1e-3 {
        pieces.push(Piece { lo, hi, coefficients: vec![series[0]] });
    } else {
        refine(density, lo, lo.midpoint(hi), pieces);
        refine(density, lo.midpoint(hi), hi, pieces);
    }
}

fn chebyshev(density: &impl Fn(f64) -> f64, lo: f64, hi: f64) -> [f64; TERMS] {
    let mut series = [0.0; TERMS];
    for angle in (0..TERMS).map(|node| PI * (node as f64 + 0.5) / TERMS as f64) {
        let value = density(lo.midpoint(hi) + 0.5 * (hi - lo) * angle.cos());
        assert!(value.is_finite(), "the density is {value} between {lo} and {hi}");
        for (order, term) in series.iter_mut().enumerate() {
            *term += value * (order as f64 * angle).cos() * if order == 0 { 1.0 } else { 2.0 } / TERMS as f64;
        }
    }
    series
}

fn monomials(series: &[f64; TERMS]) -> Vec<f64> {
    let mut sum = vec![0.0; TERMS];
    // T₋₁ = T₁ starts the recurrence.
    let (mut previous, mut current) = ([0.0; TERMS], [0.0; TERMS]);
    (previous[1], current[0]) = (1.0, 1.0);
    for term in series {
        sum.iter_mut().zip(current).for_each(|(sum, coefficient)| *sum += term * coefficient);
        let shifted = |power: usize| if power == 0 { 0.0 } else { 2.0 * current[power - 1] };
        (previous, current) = (current, std::array::from_fn(|power| shifted(power) - previous[power]));
    }
    sum
}
