//! The free fit, and the search for the fewest components.

use mixcert_fast::{FitOptions, Fitter, MAX_FIT_COMPONENTS, MeanAndVariance, MomentMatch, Scales};
use mixcert_interval::{Density, Moment, Moments, Variant};
use mixcert_model::Number;

use super::{Builder, Candidate};
use crate::error::{Error, Result, refuse};
use crate::{Mixture, Progress};

/// The fitter's estimate of the error is good to about 1%, so fits that close are worth a certificate.
const ESTIMATE_SLACK: f64 = 1.01;
/// How many fits may fail their certificates without a new best, as they do once rounding dominates.
const PATIENCE: usize = 8;

impl Builder<'_> {
    pub(super) fn fit(&self, m: usize) -> Result<Candidate> {
        let progress = self.progress;
        let report = |done| progress(Progress { stage: "fitting components", done, total: Some(m) });
        let fit = self.fitter()?.fit(m, &report).map_err(Error::input)?;
        Ok(Candidate { mixture: self.unless_greedy_is_better(self.mixture(fit.components)?)?, nu: None })
    }

    /// The first fit that is certified within the tolerance, or else the best.
    pub(super) fn fewest_fitted(&self, tolerance: Number) -> Result<Candidate> {
        let progress = self.progress;
        let report = |done| progress(Progress { stage: "fitting components", done, total: None });
        let (mut fitter, aim) = (self.fitter()?, ESTIMATE_SLACK * tolerance.value());
        let (mut least_m, mut misses) = (1, 0);
        let mut closest: Option<(f64, Mixture)> = None;
        let mixture = loop {
            let fit = fitter.fewest(aim, least_m..=MAX_FIT_COMPONENTS, &report).map_err(Error::input)?;
            least_m = least_m.max(fit.components.len()) + 1;
            let mixture = self.mixture(fit.components)?;
            let (is_met, error) = self.meets(&mixture, tolerance)?;
            if is_met {
                break mixture;
            }
            let earlier = closest.filter(|(least, _)| *least <= error);
            misses = if earlier.is_some() { misses + 1 } else { 0 };
            let best = earlier.unwrap_or((error, mixture));
            if fit.estimated_error > aim || least_m > MAX_FIT_COMPONENTS || misses == PATIENCE {
                break best.1;
            }
            closest = Some(best);
        };
        Ok(Candidate { mixture: self.unless_greedy_is_better(mixture)?, nu: None })
    }

    fn fitter(&self) -> Result<Fitter> {
        let (prover, search) = (self.prover, self.search);
        let moments = || -> Result<MomentMatch> {
            Ok(MomentMatch {
                target: mean_and_variance(&prover.target_density, "target")?,
                kernel: mean_and_variance(&prover.kernel_density, "kernel")?,
            })
        };
        let options = FitOptions {
            p: prover.problem.p.value(),
            scales: search
                .scale
                .map(Scales::Fixed)
                .or(search.max_scale.map(Scales::AtMost))
                .unwrap_or(Scales::Free),
            symmetric: search.symmetric,
            moments: search.match_moments.then(moments).transpose()?,
        };
        Fitter::new(&self.profile, &self.shape, &options).map_err(Error::input)
    }

    /// A fit can end in a poor local optimum. The greedy cannot, so it keeps a free fit within Theorem 1.
    fn unless_greedy_is_better(&self, fitted: Mixture) -> Result<Mixture> {
        if self.search.constraint().is_some() {
            return Ok(fitted);
        }
        let m = fitted.components().len();
        let rows = self.best_nu(Variant::Paper, m).and_then(|nu| self.greedy_rows(nu, m));
        let Ok(greedy) = rows.and_then(|rows| self.mixture(rows)) else { return Ok(fitted) };
        let is_better = self.coarse_error(&greedy)?.hi() < self.coarse_error(&fitted)?.lo();
        Ok(if is_better { greedy } else { fitted })
    }
}

fn mean_and_variance(density: &Density, subject: &str) -> Result<MeanAndVariance> {
    match density.moments() {
        Moments { mean: Moment::Finite(mean), variance: Moment::Finite(variance) } => {
            Ok(MeanAndVariance { mean: mean.midpoint(), variance: variance.midpoint() })
        }
        Moments { variance: Moment::Infinite, .. } => {
            refuse!("the moments cannot be matched, since the {subject} has no finite variance")
        }
        _ => refuse!("the moments cannot be matched, since the {subject}'s variance is not proved finite"),
    }
}
