//! The distribution function and the draws of a kernel at location 0 and scale 1.

use std::f64::consts::{FRAC_1_SQRT_2, PI, TAU};

use mixcert_model::NamedKernel::{self, *};

use crate::{Cumulative, Shape};

pub(super) enum Standard<'a> {
    Named(NamedKernel),
    Table(Cumulative<'a>),
}

impl<'a> Standard<'a> {
    pub fn new(kernel: &'a Shape) -> Self {
        match kernel {
            Shape::Named(named) => Self::Named(*named),
            Shape::Table(table) => Self::Table(Cumulative::new(table)),
        }
    }

    /// The probability to the left of `z` if `side` is 1, and to its right if −1.
    pub fn tail(&self, z: f64, side: f64) -> f64 {
        match self {
            Self::Named(kernel) if side * z <= 0.0 => beyond(*kernel, z.abs()),
            Self::Named(kernel) => 1.0 - beyond(*kernel, z.abs()),
            Self::Table(table) if side > 0.0 => table.cdf(z),
            Self::Table(table) => 1.0 - table.cdf(z),
        }
    }

    /// An interval that leaves at most `tail` on each side.
    pub fn reach(&self, tail: f64) -> [f64; 2] {
        match self {
            Self::Named(kernel) => Shape::Named(*kernel).reach(tail),
            Self::Table(table) => [table.quantile(tail), table.quantile(1.0 - tail)],
        }
    }

    /// One draw, from uniform numbers in (0, 1). libm gives the same digits on every platform.
    pub fn draw(&self, uniform: &mut impl FnMut() -> f64) -> f64 {
        match self {
            Self::Table(table) => table.quantile(uniform()),
            Self::Named(Gaussian) => (-2.0 * libm::log(uniform())).sqrt() * libm::cos(TAU * uniform()),
            Self::Named(Laplace) => libm::log(uniform() / uniform()),
            Self::Named(Logistic) => libm::log(1.0 / uniform() - 1.0),
            Self::Named(Cauchy) => libm::tan(PI * (uniform() - 0.5)),
            Self::Named(Triangular) => uniform() - uniform(),
            Self::Named(Uniform) => median::<1>(uniform),
            Self::Named(Epanechnikov) => median::<3>(uniform),
            Self::Named(Biweight) => median::<5>(uniform),
            Self::Named(Triweight) => median::<7>(uniform),
        }
    }
}

/// The median of 2k + 1 uniform numbers on [−1, 1] has a density proportional to (1 − z²)^k.
fn median<const COUNT: usize>(uniform: &mut impl FnMut() -> f64) -> f64 {
    let mut draws: [f64; COUNT] = std::array::from_fn(|_| uniform());
    draws.sort_unstable_by(f64::total_cmp);
    2.0 * draws[COUNT / 2] - 1.0
}

/// The probability beyond `distance` ≥ 0 on one side, in forms that do not cancel when it is small.
fn beyond(kernel: NamedKernel, distance: f64) -> f64 {
    let t = (1.0 - distance).max(0.0) / 2.0;
    match kernel {
        Gaussian => libm::erfc(distance * FRAC_1_SQRT_2) / 2.0,
        Laplace => (-distance).exp() / 2.0,
        Logistic => 1.0 / (1.0 + distance.exp()),
        Cauchy => 1.0_f64.atan2(distance) / PI,
        Uniform => t,
        Triangular => 2.0 * t * t,
        Epanechnikov => t * t * (3.0 - 2.0 * t),
        Biweight => t.powi(3) * (10.0 - t * (15.0 - 6.0 * t)),
        Triweight => t.powi(4) * (35.0 - t * (84.0 - t * (70.0 - 20.0 * t))),
    }
}
