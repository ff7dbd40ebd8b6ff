//! The exponent p of an L^p norm.

use std::fmt;
use std::str::FromStr;

use crate::{Number, NumberError};

/// A real number p ≥ 1, or infinity.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Exponent(Option<Number>);

/// Why a value is not an [`Exponent`].
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum ExponentError {
    /// The text is not a number.
    #[error("p must be a number of at least 1, or inf: {0}")]
    Number(#[from] NumberError),
    /// Below 1 there is no norm.
    #[error("p must be at least 1, but it is {0}")]
    BelowOne(Number),
    /// The decimal rounds to 1 but may lie on either side of it.
    #[error("p is too close to 1 to be told from it; write 1")]
    NearlyOne,
}

impl Exponent {
    /// The supremum norm.
    pub const INFINITY: Self = Self(None);

    /// The exponent `p`, which may be infinite.
    pub fn new(p: f64) -> Result<Self, ExponentError> {
        if p == f64::INFINITY { Ok(Self::INFINITY) } else { Self::checked(Number::new(p)?) }
    }

    /// p = 1.
    pub fn one() -> Self {
        Self(Some(1.into()))
    }

    /// p = 2.
    pub fn two() -> Self {
        Self(Some(2.into()))
    }

    fn checked(p: Number) -> Result<Self, ExponentError> {
        if p.value() < 1.0 {
            Err(ExponentError::BelowOne(p))
        } else if p.value() == 1.0 && p.radius() > 0.0 {
            Err(ExponentError::NearlyOne)
        } else {
            Ok(Self(Some(p)))
        }
    }

    /// p, unless it is infinite.
    pub fn finite(self) -> Option<Number> {
        self.0
    }

    /// The nearest double, which may be infinite.
    pub fn value(self) -> f64 {
        self.0.map_or(f64::INFINITY, Number::value)
    }
}

impl FromStr for Exponent {
    type Err = ExponentError;

    fn from_str(text: &str) -> Result<Self, ExponentError> {
        match text.trim().to_lowercase().as_str() {
            "inf" | "infinity" | "∞" => Ok(Self::INFINITY),
            _ => Self::checked(text.trim().parse()?),
        }
    }
}

impl fmt::Display for Exponent {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Some(p) => p.fmt(formatter),
            None => formatter.write_str("inf"),
        }
    }
}
