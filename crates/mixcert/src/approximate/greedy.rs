//! The greedy of Lemma 7 at the theorem's scale.

use mixcert_fast::{Cumulative, MAX_GREEDY_COMPONENTS, greedy};
use mixcert_interval::Variant;
use mixcert_model::Number;

use super::{Builder, Candidate, Nu};
use crate::Progress;
use crate::error::{Error, Result};

/// The search for m stops when it is known to one part in this many.
const RESOLUTION: usize = 100;

impl Builder<'_> {
    pub(super) fn greedy(&self, m: usize) -> Result<Candidate> {
        let nu = match self.search.nu {
            Some(Nu::Value(nu)) => Some(nu),
            Some(Nu::Paper) => Some(self.best_nu(Variant::Paper, m)?),
            Some(Nu::Sharp) => Some(self.best_nu(Variant::Sharp, m)?),
            None => self.best_nu(Variant::Paper, m).ok(),
        };
        let nu = nu.unwrap_or_else(|| self.rule_of_thumb(m));
        let mixture = self.mixture(self.greedy_rows(nu, m)?)?;
        let rounded_scale =
            mixture.rows().next().map(|[_, _, scale]| scale.value()).filter(|scale| *scale != nu.recip());
        Ok(Candidate { nu: Some(Number::new(rounded_scale.map_or(nu, f64::recip))?), mixture })
    }

    pub(super) fn best_nu(&self, variant: Variant, m: usize) -> Result<f64> {
        let bound = self.theorem.bound(variant, m, self.prover.alpha.as_ref());
        Ok(bound
            .map_err(|reason| Error::input(reason).at("Theorem 1 gives no nu, so give --nu a number"))?
            .nu
            .midpoint())
    }

    /// Where the theorem gives no ν: match the interquartile ranges, then narrow at the rate for α = 1, p = 2.
    fn rule_of_thumb(&self, m: usize) -> f64 {
        let (target, [lo, hi]) = (Cumulative::new(&self.profile), self.shape.reach(0.25));
        (m as f64).cbrt() * (hi - lo) / (target.quantile(0.75) - target.quantile(0.25))
    }

    pub(super) fn greedy_rows(&self, nu: f64, m: usize) -> Result<Vec<[f64; 3]>> {
        let (scale, progress) = (nu.recip(), self.progress);
        let report = |done| progress(Progress { stage: "placing components", done, total: Some(m) });
        let locations = greedy(&self.profile, &self.shape, scale, self.prover.problem.p.value(), m, &report);
        Ok(locations
            .map_err(Error::input)?
            .into_iter()
            .map(|location| [(m as f64).recip(), location, scale])
            .collect())
    }

    /// Doubles m until the tolerance is met, then bisects. Failing that, it gives the best that it tried.
    pub(super) fn fewest_greedy(&self, tolerance: Number) -> Result<Candidate> {
        let (mut too_few, mut enough) = (0, 1);
        let mut closest: Option<(f64, Candidate)> = None;
        let mut found = loop {
            let candidate = self.greedy(enough)?;
            let (is_met, error) = self.meets(&candidate.mixture, tolerance)?;
            if is_met {
                break candidate;
            }
            let best = closest.filter(|(least, _)| *least <= error).unwrap_or((error, candidate));
            if enough == MAX_GREEDY_COMPONENTS {
                return Ok(best.1);
            }
            (closest, too_few, enough) = (Some(best), enough, MAX_GREEDY_COMPONENTS.min(2 * enough));
        };
        while enough - too_few > (enough / RESOLUTION).max(1) {
            let m = too_few.midpoint(enough);
            let candidate = self.greedy(m)?;
            if self.meets(&candidate.mixture, tolerance)?.0 {
                (found, enough) = (candidate, m);
            } else {
                too_few = m;
            }
        }
        Ok(found)
    }
}
