//! Smooth stand-ins for the L^p norm, and their quadratic models.

use wide::f64x4;

/// `base` ≥ 0 to a power, without a logarithm where there is a shorter way.
#[inline]
pub(super) fn power(base: f64x4, exponent: f64) -> f64x4 {
    match exponent {
        0.0 => f64x4::ONE,
        1.0 => base,
        2.0 => base * base,
        0.5 => base.sqrt(),
        -0.5 => 1.0 / base.sqrt(),
        3.0 => base * base * base,
        4.0 => (base * base) * (base * base),
        _ => (base.max(f64x4::splat(1e-300)).ln() * exponent).max(f64x4::splat(-600.0)).exp(),
    }
}

fn vectors(values: &[f64]) -> impl Iterator<Item = f64x4> + Clone {
    values.as_chunks().0.iter().map(|&four| f64x4::from(four))
}

/// The norm `(∫ (r² + ε²)^(p/2))^(1/p)`, where ε is `blur` times the root mean square of r on the panel.
///
/// Near p = 1 the blur rounds the corner of |r| at each root, on the residual's own local scale.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Loss {
    pub p: f64,
    pub blur: f64,
}

/// A loss's relative change is about `pulls · s + |s|²/2`, where s is `roots` times the residual's change.
pub(super) struct Model {
    pub roots: Vec<f64>,
    pub pulls: Vec<f64>,
}

impl Loss {
    pub fn exact(p: f64) -> Self {
        Self { p, blur: 0.0 }
    }

    /// ε² on a panel, for a residual that is multiplied by `inverse`.
    fn floor(&self, weights: &[f64], residual: &[f64], inverse: f64) -> f64 {
        if self.blur == 0.0 {
            0.0
        } else {
            self.blur.powi(2) * mean(weights, vectors(residual).map(|r| power(r * inverse, 2.0))) + 1e-200
        }
    }

    /// The norm of a residual on panels of `slots` nodes. It is infinite if the residual holds a NaN.
    pub fn norm(&self, weights: &[f64], residual: &[f64], slots: usize) -> f64 {
        let sum = |terms: &mut dyn Iterator<Item = f64x4>| terms.sum::<f64x4>().reduce_add();
        let norm = if self.p == 2.0 {
            vectors(weights)
                .zip(vectors(residual))
                .map(|(weight, r)| weight * r * r)
                .sum::<f64x4>()
                .reduce_add()
                .sqrt()
        } else if sum(&mut vectors(residual)).is_nan() {
            f64::NAN
        } else {
            let peak = vectors(residual).map(f64x4::abs).fold(f64x4::splat(1e-300), f64x4::max).reduce_max();
            let inverse = 1.0 / peak;
            let panel = |(weights, residual): (&[f64], &[f64])| -> f64x4 {
                let floor = self.floor(weights, residual, inverse);
                let term = |(weight, r): (f64x4, f64x4)| {
                    weight * power(power(r * inverse, 2.0) + floor, self.p / 2.0)
                };
                vectors(weights).zip(vectors(residual)).map(term).sum()
            };
            match self.p {
                f64::INFINITY => peak,
                p => {
                    peak * sum(&mut weights.chunks(slots).zip(residual.chunks(slots)).map(panel))
                        .powf(1.0 / p)
                }
            }
        };
        if norm.is_nan() { f64::INFINITY } else { norm }
    }

    /// The model at a residual whose norm is `norm`.
    pub fn model(&self, weights: &[f64], residual: &[f64], slots: usize, norm: f64) -> Model {
        let inverse = 1.0 / norm;
        let (mut roots, mut pulls) = (Vec::with_capacity(weights.len()), Vec::with_capacity(weights.len()));
        let mut gains = Vec::with_capacity(slots / 4);
        for (weights, residual) in weights.chunks(slots).zip(residual.chunks(slots)) {
            let floor = self.floor(weights, residual, inverse);
            gains.clear();
            gains.extend(
                vectors(residual).map(|r| power(power(r * inverse, 2.0) + floor, self.p / 2.0 - 1.0)),
            );
            let shared =
                if floor > 0.0 { self.blur.powi(2) * mean(weights, gains.iter().copied()) } else { 0.0 };
            for ((weight, r), gain) in vectors(weights).zip(vectors(residual)).zip(&gains) {
                let r = r * inverse;
                // Newton's curvature over that of reweighted least squares, kept away from zero near p = 1.
                let bend = match floor {
                    0.0 => f64x4::splat(self.p - 1.0),
                    _ => ((r * r * (self.p - 1.0) + floor) / (r * r + floor)).max(f64x4::splat(0.2)),
                };
                let root = (weight * (*gain + shared) * bend).sqrt();
                roots.extend((root * inverse).to_array());
                pulls.extend((root * r / bend).to_array());
            }
        }
        Model { roots, pulls }
    }
}

fn mean(weights: &[f64], values: impl Iterator<Item = f64x4>) -> f64 {
    let sum: f64x4 = vectors(weights).zip(values).map(|(weight, value)| weight * value).sum();
    sum.reduce_add() / vectors(weights).sum::<f64x4>().reduce_add()
}
