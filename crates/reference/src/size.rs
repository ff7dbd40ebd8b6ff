//! Rough nonnegative magnitudes, for errors and tolerances.

use std::iter::Sum;
use std::ops::{Add, AddAssign, Div, Mul};

use rug::Float;

/// A magnitude held as its binary logarithm, so that it neither overflows nor underflows.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub(crate) struct Size(pub f64);

impl Size {
    pub const ZERO: Self = Self(f64::NEG_INFINITY);
    pub const ONE: Self = Self(0.0);
    pub const INFINITE: Self = Self(f64::INFINITY);

    /// |value|, which is infinite for NaN.
    pub fn of(value: &Float) -> Self {
        let (mantissa, exponent) = value.to_f64_exp();
        Self::of_f64(mantissa).doubled(if value.is_normal() { exponent.into() } else { 0.0 })
    }

    /// |value| within a factor √2, which is much quicker.
    pub fn roughly(value: &Float) -> Self {
        value.get_exp().map_or_else(|| Self::of(value), |exponent| Self(f64::from(exponent) - 0.5))
    }

    pub fn of_f64(value: f64) -> Self {
        if value.is_nan() { Self::INFINITE } else { Self(value.abs().log2()) }
    }

    pub fn to_f64(self) -> f64 {
        self.0.exp2()
    }

    pub fn doubled(self, times: f64) -> Self {
        Self(self.0 + times)
    }

    pub fn halved(self, times: u32) -> Self {
        Self(self.0 - f64::from(times))
    }

    pub fn pow(self, exponent: f64) -> Self {
        if exponent == 0.0 { Self::ONE } else { Self(self.0 * exponent) }
    }

    pub fn max(self, other: Self) -> Self {
        Self(self.0.max(other.0))
    }

    pub fn min(self, other: Self) -> Self {
        Self(self.0.min(other.0))
    }
}

impl Add for Size {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        let (larger, gap) = (self.max(other), (self.0 - other.0).abs());
        if gap < 16.0 {
            // log₂(1 + r) to within 0.02.
            let ratio = (-gap).exp2();
            larger.doubled(ratio * (1.44 - 0.44 * ratio))
        } else {
            larger
        }
    }
}

impl AddAssign for Size {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Mul for Size {
    type Output = Self;

    /// Zero times anything is zero.
    fn mul(self, other: Self) -> Self {
        if self == Self::ZERO || other == Self::ZERO { Self::ZERO } else { self.doubled(other.0) }
    }
}

impl Div for Size {
    type Output = Self;

    fn div(self, other: Self) -> Self {
        self.mul(other.pow(-1.0))
    }
}

impl Sum for Size {
    fn sum<I: Iterator<Item = Self>>(sizes: I) -> Self {
        sizes.fold(Self::ZERO, Add::add)
    }
}
