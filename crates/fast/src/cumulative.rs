//! The distribution function of a table, and its inverse.

use mixcert_model::{Piece, Profile};

/// The distribution function and the quantiles of a [`Profile`], good to about 1e-15 in probability.
#[derive(Clone, Debug)]
pub struct Cumulative<'a> {
    pieces: &'a [Piece],
    /// The mass to the left of each piece, then the whole mass.
    before: Vec<f64>,
}

impl<'a> Cumulative<'a> {
    /// Adds up the pieces.
    pub fn new(profile: &'a Profile) -> Self {
        let mut before = vec![0.0];
        for piece in &profile.pieces {
            before.push(before[before.len() - 1] + piece.mass().max(0.0));
        }
        Self { pieces: &profile.pieces, before }
    }

    fn total(&self) -> f64 {
        self.before[self.pieces.len()]
    }

    /// The share of the mass that lies to the left of `x`.
    pub fn cdf(&self, x: f64) -> f64 {
        let index = self.pieces.partition_point(|piece| piece.hi <= x);
        let inside =
            self.pieces.get(index).filter(|piece| piece.lo < x).map_or(0.0, |piece| mass_to(piece, x));
        ((self.before[index] + inside) / self.total()).clamp(0.0, 1.0)
    }

    /// The least point with `probability` to its left. It lies in a piece, and is NaN if there is none.
    pub fn quantile(&self, probability: f64) -> f64 {
        let mass = (probability.clamp(0.0, 1.0) * self.total()).max(f64::MIN_POSITIVE);
        let index = self.before[1..].partition_point(|&through| through < mass);
        self.pieces.get(index).map_or(f64::NAN, |piece| invert(piece, mass - self.before[index]))
    }
}

/// The integral from the piece's left end to `x`.
fn mass_to(piece: &Piece, x: f64) -> f64 {
    let tau = ((x - piece.lo) + (x - piece.hi)) / (piece.hi - piece.lo);
    // The antiderivative's divided difference between −1 and τ, which does not cancel near the left end.
    let (mut at_left, mut quotient) = (0.0, 0.0);
    for (power, coefficient) in piece.coefficients.iter().enumerate().rev() {
        at_left = coefficient / (power + 1) as f64 - at_left;
        quotient = tau.mul_add(quotient, at_left);
    }
    (x - piece.lo) * quotient
}

/// Newton's method, which bisects whenever it would leave its bracket.
fn invert(piece: &Piece, mass: f64) -> f64 {
    let (mut lo, mut hi) = (piece.lo, piece.hi);
    let mut x = lo + (hi - lo) * (mass / piece.mass()).clamp(0.0, 1.0);
    for _ in 0..100 {
        let excess = mass_to(piece, x) - mass;
        if excess.abs() <= 2.0 * f64::EPSILON * mass {
            break;
        }
        *(if excess < 0.0 { &mut lo } else { &mut hi }) = x;
        let newton = x - excess / piece.at(x);
        let next = if lo <= newton && newton <= hi { newton } else { lo.midpoint(hi) };
        if next == x {
            break;
        }
        x = next;
    }
    x
}
