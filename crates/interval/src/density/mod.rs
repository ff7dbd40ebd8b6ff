//! Targets and kernels, and what can be measured of them, on either engine.

mod distance;
mod moments;
mod normalised;
mod refusal;
mod rescale;

use mixcert_model::{Exponent, Formula, Kernel, Mixture, Profile, Target};

pub use moments::{Moment, Moments};
pub use refusal::Refusal;

pub(crate) use normalised::{Normalised, Source, known_constant};

use crate::Enclosure;
use crate::arithmetic::{Fast, Inari, Rounding};
use crate::measure::Measurement;

/// The arithmetic that a computation runs on. Both give true enclosures.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Engine {
    /// SIMD, with rounding errors bounded in advance.
    Fast,
    /// inari and MPFR alone: the same algorithms, some tens of times slower.
    Inari,
}

/// An enclosure that was asked for at some width.
#[derive(Clone, Debug)]
pub struct Measured {
    /// It holds the true value in any case.
    pub enclosure: Enclosure,
    /// Why it is wider than asked, if it is.
    pub shortfall: Option<String>,
}

impl<R: Rounding> From<Measurement<R>> for Measured {
    fn from(measurement: Measurement<R>) -> Self {
        Self { enclosure: measurement.value.cast(), shortfall: measurement.shortfall }
    }
}

/// A target or a kernel on the line, divided by its mass, which is proved finite and positive.
pub struct Density(pub(crate) OnEngine);

pub(crate) enum OnEngine {
    Fast(Normalised<Fast>),
    Inari(Normalised<Inari>),
}

/// Runs the same generic code on whichever engine the densities were made for.
macro_rules! on_engine {
    ($($density:ident),+ => $body:expr) => {
        match ($(&$density.0,)+) {
            ($($crate::density::OnEngine::Fast($density),)+) => $body,
            ($($crate::density::OnEngine::Inari($density),)+) => $body,
            #[allow(unreachable_patterns)]
            _ => panic!("densities made for different engines cannot be combined"),
        }
    };
}
pub(crate) use on_engine;

impl Density {
    /// Encloses a target's mass. It refuses a formula that is undefined, negative or not integrable.
    pub fn of_target(target: &Target, engine: Engine) -> Result<Self, Refusal> {
        Ok(Self(match engine {
            Engine::Fast => OnEngine::Fast(Normalised::of_target(target)?),
            Engine::Inari => OnEngine::Inari(Normalised::of_target(target)?),
        }))
    }

    /// The same for a kernel. A named one costs nothing, as its mass is 1.
    pub fn of_kernel(kernel: &Kernel, engine: Engine) -> Result<Self, Refusal> {
        Ok(Self(match engine {
            Engine::Fast => OnEngine::Fast(Normalised::of_kernel(kernel)?),
            Engine::Inari => OnEngine::Inari(Normalised::of_kernel(kernel)?),
        }))
    }

    /// The integral of the formula as written, or the sum of a mixture's weights.
    pub fn mass(&self) -> Enclosure {
        let density = self;
        on_engine!(density => density.mass_as_written().cast())
    }

    /// An accurate but uncertified table of the density.
    pub fn profile(&self) -> Profile {
        let density = self;
        on_engine!(density => density.profile())
    }

    /// The L^p norm, to a relative width.
    pub fn norm(&self, p: Exponent, width: f64) -> Result<Measured, Refusal> {
        let density = self;
        on_engine!(density => density.norm(0, p, width).map(Measured::from))
    }

    /// The mean and the variance.
    pub fn moments(&self) -> Moments {
        let density = self;
        on_engine!(density => density.moments())
    }
}

/// ‖mixture − target‖_p over the whole line. `kernel` is the mixture's, on the target's engine.
///
/// Unless there is a shortfall, the width is at most `width` times the upper end or 2.5e-13·‖target‖_p.
pub fn distance(
    mixture: &Mixture,
    kernel: &Density,
    target: &Density,
    p: Exponent,
    width: f64,
) -> Result<Measured, Refusal> {
    on_engine!(kernel, target => distance::between(mixture, kernel, target, p, width).map(Measured::from))
}

/// ‖mixture‖_p, with the weights as written.
pub fn mixture_norm(
    mixture: &Mixture,
    kernel: &Density,
    p: Exponent,
    width: f64,
) -> Result<Measured, Refusal> {
    on_engine!(kernel => distance::norm(mixture, kernel, p, width).map(Measured::from))
}

/// The mixture's mass beyond the outermost points past which the target is proved zero, if it has any.
pub fn mass_outside(mixture: &Mixture, kernel: &Density, target: &Density) -> Option<Enclosure> {
    on_engine!(kernel, target => distance::mass_outside(mixture, kernel, target).map(|mass| mass.cast()))
}

/// The sum of the weights as written.
pub fn weight_sum(mixture: &Mixture) -> Enclosure {
    normalised::weight_sum::<Inari>(mixture)
}

/// The value of a formula without x.
pub fn constant(formula: &Formula) -> Result<Enclosure, Refusal> {
    known_constant::<Inari>(formula).map(|known| known.value)
}
