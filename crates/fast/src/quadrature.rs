//! Gauss–Legendre rules.

use std::f64::consts::PI;

/// The rule on [−1, 1] that is exact up to degree `2 * count - 1`, as `[node, weight]` from left to right.
pub fn gauss_legendre(count: usize) -> Vec<[f64; 2]> {
    let point = |index: usize| {
        let mut node = -(PI * (index as f64 + 0.75) / (count as f64 + 0.5)).cos();
        // Newton's method doubles the digits of a guess that starts with two.
        for _ in 0..5 {
            let [value, slope] = legendre(count, node);
            node -= value / slope;
        }
        let [_, slope] = legendre(count, node);
        [node, 2.0 / ((1.0 - node) * (1.0 + node) * slope * slope)]
    };
    (0..count).map(point).collect()
}

/// A Legendre polynomial and its derivative, inside (−1, 1).
fn legendre(degree: usize, x: f64) -> [f64; 2] {
    let (mut previous, mut value) = (0.0, 1.0);
    for order in (0..degree).map(|order| order as f64) {
        (previous, value) = (value, ((2.0 * order + 1.0) * x * value - order * previous) / (order + 1.0));
    }
    [value, degree as f64 * (previous - x * value) / ((1.0 - x) * (1.0 + x))]
}
