//! The constants of Theorem 1, without a mixture.

use mixcert_model::{Exponent, Kernel};
use serde::Serialize;

use crate::error::Result;
use crate::files::json;
use crate::prover::{Prover, WIDTH_FLOOR, require_components};
use crate::{Bound, Enclosure, MissingBounds, Outcome, Problem, Report, Target, bounds};

/// No mixture is built, so m only has to be exact as a double on every platform.
const MAX_M: usize = u32::MAX as usize;

/// What Theorem 1 promises for a target, a kernel, p and m.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Constants {
    format: &'static str,
    /// The density f₀.
    pub target: Target,
    /// The kernel φ.
    #[serde(serialize_with = "json::as_text")]
    pub kernel: Kernel,
    /// The exponent of the norm.
    #[serde(with = "json::exponent")]
    pub p: Exponent,
    /// The number of components.
    pub m: usize,
    /// The relative width that was asked for.
    pub width: f64,
    /// Which constant is wider than that.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shortfall: Option<String>,
    /// The integral of the target as written, by which it is divided.
    pub mass: Enclosure,
    /// The paper's constants, where their hypotheses are proved.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub paper: Option<Bound>,
    /// The sharper constants, where their hypotheses are proved.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sharp: Option<Bound>,
    /// Why a bound is absent.
    #[serde(skip_serializing_if = "MissingBounds::is_empty")]
    pub missing_bounds: MissingBounds,
}

/// Proves the hypotheses of Theorem 1 and encloses its constants for `m` components.
pub fn constants(problem: &Problem, m: usize) -> Result<Constants> {
    problem.require_inner_p("Theorem 1")?;
    require_components(m, MAX_M, "Theorem 1")?;
    let (prover, width) = (Prover::new(problem)?, problem.width);
    let ([paper, sharp], missing_bounds) =
        bounds::both(&prover, &prover.theorem(width), m, |proved| Bound::new(proved, width));
    let too_wide = |bound: &Bound| {
        let promised = width.max(WIDTH_FLOOR);
        let is_wide = |value: Enclosure| value.hi().is_infinite() || value.width() > promised * value.hi();
        let (name, _) = bound.constants().into_iter().find(|(_, value)| is_wide(*value))?;
        Some(format!("the width {promised:e} was not reached for {name}"))
    };
    Ok(Constants {
        format: "mixcert-constants-1",
        target: problem.target.clone(),
        p: problem.p,
        m,
        width,
        shortfall: paper.iter().chain(&sharp).find_map(too_wide),
        mass: Enclosure::of_constant(prover.target_density.mass(), width),
        kernel: prover.kernel,
        paper,
        sharp,
        missing_bounds,
    })
}

impl Report for Constants {
    fn outcome(&self) -> Outcome {
        let has_bound = self.paper.is_some() || self.sharp.is_some();
        if has_bound && self.shortfall.is_none() { Outcome::Done } else { Outcome::Undecided }
    }
}
