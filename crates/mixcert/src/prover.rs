//! A checked problem, with the densities that the trusted core has proved valid.

use mixcert_fast::Shape;
use mixcert_interval::{Density, Enclosure as Interval, Engine, Measured, Theorem, constant, distance};
use mixcert_model::{Formula, Kernel};

use crate::enclosure::COMPUTED_SHARE;
use crate::error::{Error, Result, refuse};
use crate::{Enclosure, Mixture, Problem};

/// The relative width of values that only steer or annotate.
pub(crate) const COARSE_WIDTH: f64 = 1e-3;
/// No error is promised to a width below this share of the target's norm.
pub(crate) const WIDTH_FLOOR: f64 = 1e-12;
/// A bound is a product of several integrals, whose widths add up.
const INTEGRALS_PER_BOUND: f64 = 4.0;

pub(crate) struct Prover<'a> {
    pub problem: &'a Problem,
    pub kernel: Kernel,
    pub kernel_density: Density,
    pub target_density: Density,
    pub target_norm: Interval,
    pub alpha: Option<Formula>,
}

pub(crate) fn shape(kernel: &Kernel, density: &Density) -> Shape {
    match kernel {
        Kernel::Named(named) => Shape::Named(*named),
        Kernel::Formula(_) => Shape::Table(density.profile()),
    }
}

impl<'a> Prover<'a> {
    /// Takes the problem's kernel, or else the Gaussian.
    pub fn new(problem: &'a Problem) -> Result<Self> {
        Self::with_kernel(problem, problem.kernel.clone().unwrap_or(Kernel::GAUSSIAN), Engine::Fast)
    }

    pub fn for_mixture(problem: &'a Problem, mixture: &Mixture, engine: Engine) -> Result<Self> {
        let (own, target) = (mixture.dimension(), problem.target.dimension());
        if own != target {
            refuse!("the mixture has {own} dimension(s), but the target has {target}");
        }
        let kernel = crate::files::agreed_kernel(Some(mixture.kernel().clone()), problem.kernel.as_ref())?;
        Self::with_kernel(problem, kernel, engine)
    }

    fn with_kernel(problem: &'a Problem, kernel: Kernel, engine: Engine) -> Result<Self> {
        if let Some(width) = problem.width.filter(|width| !(*width > 0.0 && *width < 1.0)) {
            refuse!("the relative width must be above 0 and below 1, but it is {width}");
        }
        let dimension = problem.target.checked_dimension()?;
        if let Some(own) = matches!(kernel, Kernel::Formula(_))
            .then(|| kernel.formula().dimension())
            .filter(|own| *own.max(&1) != dimension)
        {
            refuse!("the kernel has {own} dimension(s), but the target has {dimension}");
        }
        let alpha = problem.alpha.as_deref().map(parse_alpha).transpose()?;
        let target_density = Density::of_target(&problem.target.model, engine)?;
        let target_norm = target_density.norm(problem.p, COARSE_WIDTH)?.enclosure;
        let kernel_density = Density::of_kernel_in(&kernel, dimension, engine)?;
        if let Kernel::Formula(_) = kernel {
            kernel_density.norm(problem.p, COARSE_WIDTH)?;
        }
        Ok(Self { problem, kernel, kernel_density, target_density, target_norm, alpha })
    }

    /// The kernel as the searches see it.
    pub fn shape(&self) -> Shape {
        shape(&self.kernel, &self.kernel_density)
    }

    /// The relative width that is promised where no mixture is measured.
    pub fn width(&self) -> f64 {
        self.problem
            .width
            .or_else(|| self.theorem(Problem::DEFAULT_WIDTH).cubature_width())
            .unwrap_or(Problem::DEFAULT_WIDTH)
    }

    /// The relative width that is promised in a certificate of this mixture.
    pub fn width_for(&self, mixture: &Mixture) -> f64 {
        self.problem.width.unwrap_or_else(|| self.default_width_for(mixture))
    }

    pub fn default_width_for(&self, mixture: &Mixture) -> f64 {
        mixcert_interval::default_width(
            &mixture.model,
            &self.kernel_density,
            &self.target_density,
            self.problem.p,
        )
    }

    /// Theorem 1, for constants that are promised to the relative width `width`.
    pub fn theorem(&self, width: f64) -> Theorem<'_> {
        let width = width * COMPUTED_SHARE / INTEGRALS_PER_BOUND;
        Theorem::new(&self.target_density, &self.kernel_density, self.problem.p, width)
    }

    /// The error before padding, for an enclosure that is promised to the relative width `width`.
    pub fn distance(&self, mixture: &Mixture, width: f64) -> Result<Measured> {
        let width = width * COMPUTED_SHARE;
        Ok(distance(&mixture.model, &self.kernel_density, &self.target_density, self.problem.p, width)?)
    }

    /// The error as it is issued, and the reason if it is wider than promised.
    pub fn error(&self, mixture: &Mixture, width: f64) -> Result<(Enclosure, Option<String>)> {
        let Measured { enclosure, shortfall } = self.distance(mixture, width)?;
        let promised = (width * enclosure.hi()).max(WIDTH_FLOOR * self.target_norm.lo());
        let error = Enclosure::of_size(enclosure, promised);
        let is_narrow = error.hi().is_finite() && error.width() <= promised;
        Ok((error, (!is_narrow).then(|| shortfall.unwrap_or_else(|| "rounding errors are too large".into()))))
    }

    /// ‖f_m‖ + ‖f₀‖, which no error exceeds, to a coarse width.
    pub fn trivial_bound(&self, mixture: &Mixture) -> Result<Interval> {
        let (p, width) = (self.problem.p, COARSE_WIDTH * COMPUTED_SHARE);
        let mixture_norm = mixcert_interval::mixture_norm(&mixture.model, &self.kernel_density, p, width)?;
        Ok(mixture_norm.enclosure + self.target_density.norm(p, width)?.enclosure)
    }

    /// The mixture's mass outside the target's support, unless that is the whole line.
    pub fn mass_outside(&self, mixture: &Mixture) -> Option<Interval> {
        mixcert_interval::mass_outside(&mixture.model, &self.kernel_density, &self.target_density)
    }
}

pub(crate) fn parse_alpha(text: &str) -> Result<Formula> {
    let alpha: Formula = text.parse().map_err(|error| Error::input(error).at("in alpha"))?;
    if alpha.dimension() > 0 {
        refuse!("alpha must be a constant, but it is {text}");
    }
    let value = constant(&alpha).map_err(|error| Error::input(error).at("in alpha"))?;
    if value.lo() <= 0.0 || value.lo() > 2.0 {
        refuse!("alpha must be above 0 and at most 2, but it is {text}");
    }
    Ok(alpha)
}

/// Refuses a number of components outside `1..=limit`.
pub(crate) fn require_components(m: usize, limit: usize, subject: &str) -> Result<()> {
    if !(1..=limit).contains(&m) {
        refuse!("{subject} takes from 1 to {limit} components, but m is {m}");
    }
    Ok(())
}
