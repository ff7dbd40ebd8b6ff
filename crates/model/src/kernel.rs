//! Kernels: the shapes that a mixture shifts and scales.

use std::fmt;
use std::str::FromStr;
use std::sync::OnceLock;

use crate::{Formula, FormulaError};

/// A kernel with a name. The first four are in standard form, and the others live on [−1, 1].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum NamedKernel {
    Gaussian,
    Laplace,
    Logistic,
    Cauchy,
    Uniform,
    Triangular,
    Epanechnikov,
    Biweight,
    Triweight,
}

impl NamedKernel {
    /// Every named kernel.
    pub const ALL: [Self; 9] = [
        Self::Gaussian,
        Self::Laplace,
        Self::Logistic,
        Self::Cauchy,
        Self::Uniform,
        Self::Triangular,
        Self::Epanechnikov,
        Self::Biweight,
        Self::Triweight,
    ];

    /// The name, the density on the line, and its variance where that is finite.
    fn definition(self) -> (&'static str, &'static str, Option<&'static str>) {
        match self {
            Self::Gaussian => ("gaussian", "dnorm(x)", Some("1")),
            Self::Laplace => ("laplace", "dlaplace(x)", Some("2")),
            Self::Logistic => ("logistic", "dlogis(x)", Some("pi^2/3")),
            Self::Cauchy => ("cauchy", "dcauchy(x)", None),
            Self::Uniform => ("uniform", "dunif(x,-1,1)", Some("1/3")),
            Self::Triangular => ("triangular", "max(0,1-abs(x))", Some("1/6")),
            Self::Epanechnikov => ("epanechnikov", "3/4*max(0,1-x^2)", Some("1/5")),
            Self::Biweight => ("biweight", "15/16*max(0,1-x^2)^2", Some("1/7")),
            Self::Triweight => ("triweight", "35/32*max(0,1-x^2)^3", Some("1/9")),
        }
    }

    /// The name that files and the command line use.
    pub fn name(self) -> &'static str {
        self.definition().0
    }

    /// The density on the line. It is even, nonincreasing in |x|, and has mass exactly 1.
    #[doc(hidden)]
    pub fn formula(self) -> Formula {
        static PARSED: [OnceLock<Formula>; NamedKernel::ALL.len()] = [const { OnceLock::new() }; _];
        let parse = || self.definition().1.parse().expect("the kernels' formulas are tested");
        PARSED[self as usize].get_or_init(parse).clone()
    }

    /// A formula to which the kernel in `dimension` dimensions is proportional, with x for the distance
    /// from the origin. It is the formula on the line, but for the Cauchy kernel: the multivariate t₁.
    #[doc(hidden)]
    pub fn radial_formula(self, dimension: usize) -> Formula {
        match self {
            Self::Cauchy => format!("(1+x^2)^(-{}/2)", dimension + 1).parse().expect("the formula is valid"),
            _ => self.formula(),
        }
    }

    /// The variance on the line as a constant formula, unless it is infinite.
    #[doc(hidden)]
    pub fn variance(self) -> Option<Formula> {
        self.definition().2.map(|text| text.parse().expect("the kernels' variances are tested"))
    }

    /// Whether the kernel vanishes outside [−1, 1].
    #[doc(hidden)]
    pub fn is_compact(self) -> bool {
        !matches!(self, Self::Gaussian | Self::Laplace | Self::Logistic | Self::Cauchy)
    }
}

/// The density φ of which every component is a shifted and scaled copy.
#[derive(Clone, Debug, PartialEq)]
pub enum Kernel {
    /// A built-in kernel, radial in more than one dimension.
    Named(NamedKernel),
    /// The density proportional to a formula on the whole space. It is made by `parse`.
    Formula(Formula),
}

impl Kernel {
    /// The default kernel.
    pub const GAUSSIAN: Self = Self::Named(NamedKernel::Gaussian);

    /// A formula to which the kernel on the line is proportional.
    #[doc(hidden)]
    pub fn formula(&self) -> Formula {
        match self {
            Self::Named(named) => named.formula(),
            Self::Formula(formula) => formula.clone(),
        }
    }
}

impl FromStr for Kernel {
    type Err = FormulaError;

    fn from_str(text: &str) -> Result<Self, FormulaError> {
        let word = text.trim().to_lowercase();
        if let Some(named) = NamedKernel::ALL.into_iter().find(|named| named.name() == word) {
            return Ok(Self::Named(named));
        }
        text.parse().map(Self::Formula).map_err(|mut error| {
            if word.chars().all(char::is_alphabetic) {
                let names = NamedKernel::ALL.map(NamedKernel::name).join(", ");
                error.message = format!("unknown kernel; give a formula in x or one of {names}");
            }
            error
        })
    }
}

impl fmt::Display for Kernel {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Named(named) => named.name(),
            Self::Formula(formula) => formula.text(),
        })
    }
}
