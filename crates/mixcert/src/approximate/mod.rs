//! From a target to a certified mixture.

mod fit;
mod greedy;
mod rounding;
mod search;

use mixcert_fast::Shape;
use mixcert_interval::Theorem;
use mixcert_model::{Number, Profile};

use crate::certify::{check_tolerance, issue};
use crate::error::{Result, refuse};
use crate::prover::{COARSE_WIDTH, Prover};
use crate::running::Observer;
use crate::{Certificate, Enclosure, Mixture, Problem, Progress, Tolerance, Verdict};

pub use search::{Method, Nu, Search};

/// Builds a mixture for the target and certifies it. `progress` may be called from any thread.
///
/// ```
/// use mixcert::{Problem, Search, approximate};
///
/// let problem = Problem::new("exp((x-exp(x))/2)".parse()?);
/// let certificate = approximate(&problem, &Search::with_components(3), &|_| {})?;
/// assert!(certificate.error.hi() < 0.0125);
/// # Ok::<(), mixcert::Error>(())
/// ```
pub fn approximate(
    problem: &Problem,
    search: &Search,
    progress: &(dyn Fn(Progress) + Sync),
) -> Result<Certificate> {
    check_tolerance(problem)?;
    search.check(problem)?;
    let goal = match (search.components, problem.tolerance) {
        (Some(m), _) => Goal::Components(m),
        (None, Some(Tolerance::Error(tolerance))) => Goal::Error(tolerance),
        (None, Some(bound)) => refuse!("the {bound} bound depends on the number of components, so give -m"),
        (None, None) => refuse!("give the number of components with -m, or a tolerance with --tol"),
    };
    let prover = Prover::new(problem)?;
    let (theorem, profile, shape) =
        (prover.theorem(problem.width), prover.target_density.profile(), prover.shape());
    let builder = Builder { prover: &prover, theorem: &theorem, search, profile, shape, progress };
    let Candidate { mixture, nu } = match (search.method, goal) {
        (Method::Fit, Goal::Components(m)) => builder.fit(m)?,
        (Method::Fit, Goal::Error(tolerance)) => builder.fewest_fitted(tolerance)?,
        (Method::Greedy, Goal::Components(m)) => builder.greedy(m)?,
        (Method::Greedy, Goal::Error(tolerance)) => builder.fewest_greedy(tolerance)?,
    };
    progress(Progress { stage: "certifying", done: 0, total: Some(1) });
    let mut certificate =
        Certificate { method: Some(search.method), ..issue(&prover, &theorem, mixture, nu)? };
    if search.components.is_none()
        && certificate.tolerance.is_some_and(|check| check.verdict != Verdict::Within)
    {
        let rounding = search.digits.map_or(String::new(), |digits| format!(" at {digits} decimal place(s)"));
        let reason = format!(
            "the search, whose limit is {} components, did not reach the tolerance{rounding}; this is the best found",
            search.method.limit()
        );
        certificate.shortfall =
            Some(certificate.shortfall.map_or(reason.clone(), |width| format!("{reason}; {width}")));
        certificate.is_exhausted = true;
    }
    Ok(certificate)
}

#[derive(Clone, Copy)]
enum Goal {
    Components(usize),
    Error(Number),
}

/// A mixture before its certificate.
struct Candidate {
    mixture: Mixture,
    /// The inverse scale, where the greedy was asked for.
    nu: Option<Number>,
}

/// What both methods work from.
struct Builder<'a> {
    prover: &'a Prover<'a>,
    theorem: &'a Theorem<'a>,
    search: &'a Search,
    profile: Profile,
    shape: Shape,
    progress: Observer<'a>,
}

impl Builder<'_> {
    /// The mixture with these rows, rounded as asked.
    fn mixture(&self, mut rows: Vec<[f64; 3]>) -> Result<Mixture> {
        if let Some(places) = self.search.digits {
            rounding::round(&mut rows, places, self.search);
        }
        Mixture::new(self.prover.kernel.clone(), rows)
    }

    fn coarse_error(&self, mixture: &Mixture) -> Result<Enclosure> {
        Ok(self.prover.error(mixture, COARSE_WIDTH)?.0)
    }

    /// Whether the certificate will be within the tolerance, and an upper bound on the error.
    fn meets(&self, mixture: &Mixture, tolerance: Number) -> Result<(bool, f64)> {
        let width = self.prover.problem.width;
        let mut error = self.prover.error(mixture, width.max(COARSE_WIDTH))?.0;
        if error.contains(tolerance.value()) && width < COARSE_WIDTH {
            error = self.prover.error(mixture, width)?.0;
        }
        Ok((error.is_at_most(tolerance.into()) == Some(true), error.hi()))
    }
}
