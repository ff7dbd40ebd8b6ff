//! The mean and variance of the mixture beside those of the target.

use mixcert_interval::{self as proved, Enclosure as Interval};
use serde::{Deserialize, Serialize};

use crate::prover::Prover;
use crate::{Enclosure, Mixture};

/// A mean or a variance.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Moment {
    /// It exists and lies in the enclosure.
    Finite(Enclosure),
    /// Its integral diverges.
    Infinite,
    /// Neither is proved, as is always so in more than one dimension.
    Unknown,
}

/// The mean and variance of a density.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Moments {
    /// The mean.
    pub mean: Moment,
    /// The variance.
    pub variance: Moment,
}

/// The moments of both sides, which an L^p error does not control.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct MomentComparison {
    /// Those of the mixture, with its weights divided by their sum.
    pub mixture: Moments,
    /// Those of the target.
    pub target: Moments,
}

impl MomentComparison {
    pub(crate) fn new(prover: &Prover, mixture: &Mixture, width: f64) -> Self {
        Self {
            mixture: Moments::new(prover.kernel_density.moments().of_mixture(&mixture.model), width),
            target: Moments::new(prover.target_density.moments(), width),
        }
    }
}

impl Moments {
    /// A mean may be zero, so its width is relative to the standard deviation, or to 1 where there is none.
    fn new(proved::Moments { mean, variance }: proved::Moments, width: f64) -> Self {
        let issue = |moment, pad: &dyn Fn(Interval) -> Enclosure| match moment {
            proved::Moment::Finite(value) => Moment::Finite(pad(value)),
            proved::Moment::Infinite => Moment::Infinite,
            proved::Moment::Unknown => Moment::Unknown,
        };
        let unit =
            if let proved::Moment::Finite(variance) = variance { variance.lo().max(0.0).sqrt() } else { 1.0 };
        Self {
            mean: issue(mean, &|mean| Enclosure::padded(mean, width * unit)),
            variance: issue(variance, &|variance| Enclosure::of_constant(variance, width)),
        }
    }
}
