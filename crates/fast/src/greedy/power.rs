//! sgn(x)|x|^a for a > 0, where most of the greedy's time goes at p ≠ 2.

use std::f64::consts::{LN_2, LOG2_E};

use wide::{f64x4, u64x4};

use crate::table::horner;

/// To rounding.
#[inline]
pub(crate) fn power(x: f64x4, a: f64) -> f64x4 {
    signed((x.abs().max(f64x4::splat(f64::MIN_POSITIVE)).ln() * a).exp(), x)
}

/// Within a share (5 + 2a)·1e-5 of the result, which saturates at 2^±900.
#[inline(always)]
pub(super) fn rough_power(x: f64x4, a: f64) -> f64x4 {
    // The doubles from here to twice this are the integers, and their low bits are the excess.
    const INTEGERS: f64 = (1u64 << 52) as f64;
    let bits = x.abs().to_bits();
    let exponent = f64x4::from_bits((bits >> 52) | u64x4::splat(INTEGERS.to_bits())) - (INTEGERS + 1023.0);
    let mantissa = f64x4::from_bits(((bits << 12) >> 12) | u64x4::splat(1f64.to_bits()));
    // ln m = 2 artanh((m − 1)/(m + 1)).
    let t = (mantissa - 1.0) / (mantissa + 1.0);
    let [series] = horner(&[1.0, 1.0 / 3.0, 1.0 / 5.0, 1.0 / 7.0], [t * t]);
    let log2 = (series.mul_add(t * (2.0 * LOG2_E), exponent) * a)
        .fast_max(f64x4::splat(-900.0))
        .fast_min(f64x4::splat(900.0));
    let biased = log2 + (INTEGERS + 1023.0);
    let rest = (log2 - (biased - (INTEGERS + 1023.0))) * LN_2;
    let [fraction] = horner(&[1.0, 1.0, 1.0 / 2.0, 1.0 / 6.0, 1.0 / 24.0, 1.0 / 120.0], [rest]);
    signed(fraction * f64x4::from_bits(biased.to_bits() << 52), x)
}

#[inline]
fn signed(size: f64x4, x: f64x4) -> f64x4 {
    x.simd_eq(f64x4::ZERO).select(x, size.copysign(x))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn powers_are_as_accurate_as_stated() {
        for a in [0.01, 0.5, 3.0, 499.0] {
            for step in -2000..=2000 {
                let x = (f64::from(step) * 0.3 / f64::max(a, 1.0)).exp();
                let (points, exact) = (f64x4::from([x, -x, 0.0, 1.0]), [x.powf(a), -x.powf(a), 0.0, 1.0]);
                for (found, share) in
                    [(power(points, a), 1e-12), (rough_power(points, a), (5.0 + 2.0 * a) * 1e-5)]
                {
                    for (found, exact) in found.to_array().into_iter().zip(exact) {
                        assert!(
                            (found - exact).abs() <= share * exact.abs(),
                            "{x}^{a}: {found}, not {exact}"
                        );
                    }
                }
            }
        }
    }
}
