//! Gaussian mixtures of greatest likelihood, by accelerated EM.

use std::f64::consts::TAU;

use wide::f64x4;

use super::summary::Summary;

/// A weight, a location and a standard deviation.
pub(super) type Row = [f64; 3];

/// A point that no component explains costs no more than this density would.
const LEAST_DENSITY: f64 = 1e-250;

/// A mixture and the log-likelihood that it had one step of EM earlier.
#[derive(Clone)]
pub(super) struct Fitted {
    pub rows: Vec<Row>,
    pub likelihood: f64,
}

/// EM for some components while the others stay as they are.
pub(super) struct Em<'a> {
    pub summary: &'a Summary,
    /// The density of the others at each point, and their weight.
    pub others: &'a [f64x4],
    pub other_weight: f64,
    /// Whether the components share one scale.
    pub is_tied: bool,
}

#[inline]
pub(super) fn bell([weight, location, scale]: Row) -> impl Fn(f64x4) -> f64x4 {
    let (height, inverse) = (weight / (scale * TAU.sqrt()), scale.recip());
    move |place| {
        let z = (place - location) * inverse;
        let exponent = z * z * -0.5;
        // Most components are far from most points.
        let is_near = exponent.simd_gt(f64x4::splat(-200.0));
        if is_near.any() { is_near.select(exponent.exp() * height, f64x4::ZERO) } else { f64x4::ZERO }
    }
}

impl Em<'_> {
    fn step(&self, rows: &[Row]) -> Fitted {
        let Summary { places, counts, floors, size } = self.summary;
        let mut likelihood = f64x4::ZERO;
        let (mut terms, mut sums) = (vec![f64x4::ZERO; rows.len()], vec![[f64x4::ZERO; 4]; rows.len()]);
        let bells: Vec<_> = rows.iter().copied().map(bell).collect();
        for (((&place, &count), &floor), &other) in places.iter().zip(counts).zip(floors).zip(self.others) {
            let mut density = other + LEAST_DENSITY;
            for (term, bell) in terms.iter_mut().zip(&bells) {
                *term = bell(place);
                density += *term;
            }
            let ratio = count / density;
            likelihood = count.mul_add(density.ln(), likelihood);
            for (([mass, first, second, least], &term), row) in sums.iter_mut().zip(&terms).zip(rows) {
                let (share, offset) = (term * ratio, place - row[1]);
                *mass += share;
                *first = share.mul_add(offset, *first);
                *second = (share * offset).mul_add(offset, *second);
                *least = share.mul_add(floor, *least);
            }
        }
        let sums: Vec<[f64; 4]> = sums.iter().map(|sums| sums.map(f64x4::reduce_add)).collect();
        let total: f64 = sums.iter().map(|sums| sums[0]).sum();
        let scatter = |[mass, first, second, least]: [f64; 4]| (second - first * (first / mass)).max(least);
        let pooled = sums.iter().copied().map(scatter).sum::<f64>() / total;
        let update = |(row, &sums): (&Row, &[f64; 4])| {
            let [mass, first, ..] = sums;
            let variance = if self.is_tied { pooled } else { scatter(sums) / mass };
            let weight = (1.0 - self.other_weight) * mass / total;
            if mass > 1e-12 * size.min(1e6) {
                [weight, row[1] + first / mass, variance.sqrt()]
            } else {
                [1e-200, row[1], row[2]]
            }
        };
        Fitted { rows: rows.iter().zip(&sums).map(update).collect(), likelihood: likelihood.reduce_add() }
    }

    /// Runs Varadhan and Roland's SQUAREM until a cycle of three steps gains less than `tolerance`.
    pub fn run(&self, rows: &[Row], cycles: usize, tolerance: f64) -> Fitted {
        let (mut fit, mut longest) = (self.step(rows), 4.0);
        for _ in 0..cycles {
            mixcert_model::checkpoint();
            let once = self.step(&fit.rows);
            let twice = self.step(&once.rows);
            let leap = self.step(&self.extrapolate([&fit.rows, &once.rows, &twice.rows], longest));
            let is_gain = leap.likelihood >= twice.likelihood;
            longest = if is_gain { 2.0 * longest } else { (longest / 8.0).max(2.0) };
            let before = std::mem::replace(&mut fit, if is_gain { leap } else { twice }).likelihood;
            if is_gain && fit.likelihood - before < tolerance || fit.likelihood <= before {
                break;
            }
        }
        fit
    }

    fn extrapolate(&self, [start, once, twice]: [&[Row]; 3], longest: f64) -> Vec<Row> {
        let differences = |index: usize| {
            let [weight, location, scale] = start[index];
            let moved =
                |row: Row| [(row[0] / weight).ln(), (row[1] - location) / scale, (row[2] / scale).ln()];
            let (first, second) = (moved(once[index]), moved(twice[index]));
            [0, 1, 2].map(|axis| [first[axis], second[axis] - 2.0 * first[axis]])
        };
        let differences: Vec<[[f64; 2]; 3]> = (0..start.len()).map(differences).collect();
        let length = |order: usize| {
            let squares = |(row, axes): (&Row, &[[f64; 2]; 3])| {
                row[0] * axes.iter().map(|axis| axis[order].powi(2)).sum::<f64>()
            };
            start.iter().zip(&differences).map(squares).sum::<f64>().sqrt()
        };
        let stride = (length(0) / length(1)).min(longest).max(1.0);
        let leap = |(&[weight, location, scale], axes): (&Row, &[[f64; 2]; 3])| {
            let [a, b, c] =
                axes.map(|[slope, bend]| (stride * (2.0 * slope + stride * bend)).clamp(-2.0, 2.0));
            [weight * a.exp(), location + b * scale, scale * c.exp()]
        };
        let mut rows: Vec<Row> = start.iter().zip(&differences).map(leap).collect();
        let factor = (1.0 - self.other_weight) / rows.iter().map(|row| row[0]).sum::<f64>();
        rows.iter_mut().for_each(|row| row[0] *= factor);
        rows
    }
}
