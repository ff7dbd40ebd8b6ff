//! A mixture's density and its logarithm on a block of points.

use std::f64::consts::{PI, TAU};

use mixcert_model::NamedKernel;
use wide::f64x4;

use super::{Component, Distribution};
use crate::{Shape, lanes};

impl Distribution {
    /// `values` starts as zeros.
    pub(super) fn fill_pdf(&self, points: &[f64], values: &mut [f64]) {
        let mut standard = points.to_vec();
        for &Component { weight, location, scale } in &self.components {
            let inverse = 1.0 / scale;
            // A kernel's formula need not be defined at infinity.
            standard
                .iter_mut()
                .zip(points)
                .for_each(|(z, x)| *z = ((x - location) * inverse).clamp(-1e300, 1e300));
            self.kernel.values(&mut standard);
            values
                .iter_mut()
                .zip(&standard)
                .for_each(|(sum, value)| *sum = value.mul_add(weight * inverse, *sum));
        }
        values
            .iter_mut()
            .zip(points)
            .for_each(|(value, x)| *value = if x.is_nan() { *x } else { value.max(0.0) });
    }

    /// One logarithm serves a point unless the kernel's values there may have lost digits to underflow.
    pub(super) fn fill_log_pdf(&self, points: &[f64], values: &mut [f64]) {
        self.fill_pdf(points, values);
        let tallest = self.components.iter().map(|c| c.weight / c.scale).fold(1.0, f64::max);
        let far: Vec<usize> = (0..points.len()).filter(|&index| values[index] < 1e-280 * tallest).collect();
        lanes::map_in_place(values, f64x4::ln);
        if !far.is_empty() {
            let points: Vec<f64> = far.iter().map(|&index| points[index]).collect();
            far.into_iter().zip(self.log_sum(&points)).for_each(|(index, value)| values[index] = value);
        }
    }

    /// Sums the components relative to the greatest at each point.
    fn log_sum(&self, points: &[f64]) -> Vec<f64> {
        let logs = |c: &Component| {
            let mut logs: Vec<f64> = points.iter().map(|x| (x - c.location) / c.scale).collect();
            log_values(&self.kernel, &mut logs);
            let height = c.weight.ln() - c.scale.ln();
            logs.iter_mut().for_each(|log| *log += height);
            logs
        };
        let mut greatest = vec![f64::MIN; points.len()];
        for component in &self.components {
            greatest
                .iter_mut()
                .zip(logs(component))
                .for_each(|(greatest, log)| *greatest = greatest.max(log));
        }
        let mut sums = vec![0.0; points.len()];
        for component in &self.components {
            let mut terms = logs(component);
            terms.iter_mut().zip(&greatest).for_each(|(term, greatest)| *term -= greatest);
            lanes::map_in_place(&mut terms, f64x4::exp);
            sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += term);
        }
        sums.iter().zip(greatest).map(|(sum, greatest)| sum.ln() + greatest).collect()
    }
}

/// Replaces each z by log φ(z).
fn log_values(kernel: &Shape, points: &mut [f64]) {
    let mut replace = |log: fn(f64) -> f64| points.iter_mut().for_each(|z| *z = log(*z));
    match kernel {
        Shape::Named(NamedKernel::Gaussian) => replace(|z| -0.5 * z * z - 0.5 * TAU.ln()),
        Shape::Named(NamedKernel::Laplace) => replace(|z| -z.abs() - 2.0_f64.ln()),
        Shape::Named(NamedKernel::Logistic) => replace(|z| -z.abs() - 2.0 * (-z.abs()).exp().ln_1p()),
        Shape::Named(NamedKernel::Cauchy) => replace(|z| -2.0 * z.hypot(1.0).ln() - PI.ln()),
        _ => {
            replace(|z| z.clamp(-1e300, 1e300));
            kernel.values(points);
            points.iter_mut().for_each(|value| *value = value.max(0.0).ln());
        }
    }
}
