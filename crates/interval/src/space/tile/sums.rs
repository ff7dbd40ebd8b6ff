//! Long sums of products on either engine: doubles with a bound proved in advance, or inari's intervals.

use crate::arithmetic::{Fast, Inari, Interval, Rounding, Up};

pub trait Sums: Rounding {
    /// A value under way.
    type Running: Copy;

    fn start(value: f64) -> Self::Running;
    /// `sum + a·b`.
    fn fused(sum: Self::Running, a: Self::Running, b: Self::Running) -> Self::Running;
    fn divided(a: Self::Running, divisor: f64) -> Self::Running;
    /// Doubles, and a bound on the sum of their errors. `roundings` bounds the sum, over the exact
    /// expansion's terms, of each term's size times the number of roundings that it passes through.
    fn finish(values: Vec<Self::Running>, roundings: f64) -> (Vec<f64>, Up<Self>);
    /// A bound on the sum of the absolute values of at most a hundred numbers.
    fn size(values: &[f64]) -> Up<Self>;
}

impl Sums for Fast {
    type Running = f64;

    #[inline]
    fn start(value: f64) -> f64 {
        value
    }

    #[inline]
    fn fused(sum: f64, a: f64, b: f64) -> f64 {
        a.mul_add(b, sum)
    }

    #[inline]
    fn divided(a: f64, divisor: f64) -> f64 {
        a / divisor
    }

    fn finish(values: Vec<f64>, roundings: f64) -> (Vec<f64>, Up<Self>) {
        // Twice the unit roundoff leaves room for second-order terms and for rounding the bound.
        (values, Up::of(roundings.mul_add(f64::EPSILON, f64::MIN_POSITIVE)))
    }

    #[inline]
    fn size(values: &[f64]) -> Up<Self> {
        Up::of(values.iter().map(|value| value.abs()).sum::<f64>() * (1.0 + 64.0 * f64::EPSILON))
    }
}

impl Sums for Inari {
    type Running = Interval<Self>;

    fn start(value: f64) -> Interval<Self> {
        Interval::point(value)
    }

    fn fused(sum: Interval<Self>, a: Interval<Self>, b: Interval<Self>) -> Interval<Self> {
        sum + a * b
    }

    fn divided(a: Interval<Self>, divisor: f64) -> Interval<Self> {
        a / Interval::point(divisor)
    }

    fn finish(values: Vec<Interval<Self>>, _: f64) -> (Vec<f64>, Up<Self>) {
        let error = values.iter().fold(Up::ZERO, |error, value| error + value.reach_from(value.midpoint()));
        (values.into_iter().map(Interval::midpoint).collect(), error)
    }

    fn size(values: &[f64]) -> Up<Self> {
        values.iter().fold(Up::ZERO, |sum, value| sum + Up::of(*value))
    }
}
