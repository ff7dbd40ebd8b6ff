//! Densities on R^d for d > 1. Whatever has structure is reduced to the line or to closed forms, and the
//! rest goes to cubature. See `proofs-notes/space.md`.

mod cubature;
mod distance;
mod field;
mod gaussian;
mod radial;
mod recognise;
mod seminorm;
mod term;
mod tile;

use mixcert_model::{Formula, Kernel, NamedKernel, Range, Target};

pub use distance::CUBATURE_WIDTH;
pub use tile::Sums;
#[cfg(test)]
pub use tile::{Basis, Tile, Tiles};

use self::cubature::{Cubature, Cubed, General, describe};
use self::radial::Radial;
use self::term::Term;
use self::tile::MAX_AXES;
use crate::arithmetic::Interval;
use crate::curve::Support;
use crate::density::{Normalised, Quantity, Refusal, mass_of, support_of};
use crate::exact::Known;
use crate::measure::Goal;
use crate::taylor::Power;

/// The relative width of a mass from cubature, in two and in three dimensions. A small error narrows it.
const MASS_WIDTHS: [f64; 2] = [1e-6, 1e-5];

/// A target or a kernel on R^d, divided by its mass.
pub struct Space<R> {
    /// "the target" or "the kernel".
    pub subject: &'static str,
    pub dimension: usize,
    /// The integral of the formula as written, or the sum of a mixture's weights.
    pub mass: Interval<R>,
    /// Why the mass is less sharp than it should be.
    mass_shortfall: Option<String>,
    /// Where the formula could not be proved nonnegative.
    pub sign_doubt: Option<String>,
    /// The target as given, or `None` for a kernel.
    target: Option<Target>,
    body: Body<R>,
}

enum Body<R> {
    /// A sum of copies of one radial density, with weights that add up to 1.
    Terms(Box<Radial<R>>, Vec<Term<R>>),
    /// One density for each axis.
    Product(Vec<Normalised<R>>),
    /// Any formula.
    General,
}

fn radial_kernel<R: Sums>(kernel: &Kernel, dimension: usize) -> Result<Radial<R>, Refusal> {
    let formula = match kernel {
        Kernel::Named(named) => named.radial_formula(dimension),
        Kernel::Formula(formula) => {
            let radial = (formula.dimension() == dimension)
                .then(|| recognise::radial::<R>(formula, dimension))
                .flatten();
            let advice = || {
                Refusal(format!(
                    "in {dimension} dimensions, a kernel's formula must be a function of x1^2+...+x{dimension}^2"
                ))
            };
            radial.filter(|(centre, _)| centre.iter().all(Known::is_zero)).ok_or_else(advice)?.1
        }
    };
    Radial::new("the kernel", formula, dimension, *kernel == Kernel::GAUSSIAN)
}

fn supports<R: Sums>(ranges: &[Range], dimension: usize) -> Result<Vec<Support<R>>, Refusal> {
    if !ranges.is_empty() && ranges.len() != dimension {
        return Err(Refusal(format!(
            "the target has {dimension} dimensions, so it needs that many supports, one for each axis, not {}",
            ranges.len()
        )));
    }
    (0..dimension).map(|axis| support_of(&ranges.get(axis).cloned().unwrap_or_default())).collect()
}

impl<R: Sums> Space<R> {
    fn of_terms(subject: &'static str, mass: Interval<R>, radial: Radial<R>, terms: Vec<Term<R>>) -> Self {
        let (mass_shortfall, sign_doubt) =
            (radial.distance.mass_shortfall.clone(), radial.distance.sign_doubt.clone());
        let (dimension, body) = (radial.dimension, Body::Terms(radial.into(), terms));
        Self { subject, dimension, mass, mass_shortfall, sign_doubt, target: None, body }
    }

    pub fn of_kernel(kernel: &Kernel, dimension: usize) -> Result<Self, Refusal> {
        let radial = radial_kernel::<R>(kernel, dimension)?;
        let mass = if matches!(kernel, Kernel::Named(_)) { Interval::ONE } else { radial.factor.recip() };
        Ok(Self::of_terms("the kernel", mass, radial, vec![Term::unit(vec![Known::ZERO; dimension])]))
    }

    pub fn of_target(target: &Target) -> Result<Self, Refusal> {
        let dimension = target.dimension();
        let space = match target {
            Target::Formula { formula, support } => Self::of_formula(formula, supports(support, dimension)?)?,
            Target::Mixture(mixture) => {
                let mass = mass_of::<R>(mixture)?;
                Self::of_terms(
                    "the target",
                    mass,
                    radial_kernel(mixture.kernel(), dimension)?,
                    Term::of_mixture(mixture, mass.recip())?,
                )
            }
        };
        Ok(Self { target: Some(target.clone()), ..space })
    }

    fn of_formula(formula: &Formula, support: Vec<Support<R>>) -> Result<Self, Refusal> {
        let (subject, dimension, is_whole) =
            ("the target", support.len(), support.as_flattened().iter().all(Option::is_none));
        if let Some(mut terms) = is_whole.then(|| recognise::gaussians::<R>(formula, dimension)).flatten() {
            let mass: Interval<R> = terms.iter().map(|term| term.weight).sum();
            let is_alone = terms.len() == 1;
            terms
                .iter_mut()
                .for_each(|term| term.weight = if is_alone { Interval::ONE } else { term.weight / mass });
            return Ok(Self::of_terms(
                subject,
                mass,
                radial_kernel(&Kernel::Named(NamedKernel::Gaussian), dimension)?,
                terms,
            ));
        }
        if let Some((centre, formula)) = is_whole.then(|| recognise::radial(formula, dimension)).flatten() {
            let radial = Radial::<R>::new(subject, formula, dimension, false)?;
            return Ok(Self::of_terms(subject, radial.factor.recip(), radial, vec![Term::unit(centre)]));
        }
        match Self::of_factors(formula, &support) {
            Some(Ok(product)) => Ok(product),
            // Two negative factors make a density too.
            Some(Err(refusal)) => {
                Self::of_general(General::new(formula.clone(), support)).map_err(|_| refusal)
            }
            None => Self::of_general(General::new(formula.clone(), support)),
        }
    }

    fn of_factors(formula: &Formula, support: &[Support<R>]) -> Option<Result<Self, Refusal>> {
        let factor = |(axis, (formula, support)): (usize, (Formula, &Support<R>))| {
            let along = |Refusal(reason)| Refusal(format!("with x for x{}, {reason}", axis + 1));
            Normalised::of_formula("the target", &formula, support.clone()).map_err(along)
        };
        let factors =
            recognise::factors(formula, support.len())?.into_iter().zip(support).enumerate().map(factor);
        Some(factors.collect::<Result<_, _>>().map(Self::of_product))
    }

    /// A formula such as `dnorm(x1)*dnorm(x2,x1^2)`, which has the mass and the sign of a product.
    fn of_sheared_product(general: &General<R>) -> Option<Self> {
        let whole_axes =
            (0..general.support.len()).filter(|axis| general.support[*axis].iter().all(Option::is_none));
        let unshear = |formula: Formula, axis| recognise::unsheared(&formula, axis).unwrap_or(formula);
        let straight =
            whole_axes.clone().rev().chain(whole_axes).fold(general.program.formula.clone(), unshear);
        // The rays also prove that the shifts are defined, as each is constant along a whole axis.
        let is_sheared = straight != general.program.formula && general.rays(&Power::ONE).is_some();
        let product = is_sheared.then(|| Self::of_factors(&straight, &general.support))??.ok()?;
        (product.mass.is_bounded() && product.mass.lo() > 1e-250)
            .then_some(Self { body: Body::General, ..product })
    }

    fn of_product(factors: Vec<Normalised<R>>) -> Self {
        Self {
            subject: "the target",
            dimension: factors.len(),
            mass: factors.iter().fold(Interval::ONE, |mass, factor| mass * factor.mass_as_written()),
            mass_shortfall: factors.iter().find_map(|factor| factor.mass_shortfall.clone()),
            sign_doubt: factors.iter().find_map(|factor| factor.sign_doubt.clone()),
            target: None,
            body: Body::Product(factors),
        }
    }

    fn of_general(general: General<R>) -> Result<Self, Refusal> {
        let (subject, dimension) = ("the target", general.support.len());
        if dimension > MAX_AXES {
            return Err(Refusal(format!(
                "in {dimension} dimensions the target must be a mixture, a sum of Gaussians, a product of densities in one variable each, \
                 or a function of the distance from a point; other formulas are taken in up to {MAX_AXES}"
            )));
        }
        if let Some(sheared) = Self::of_sheared_product(&general) {
            return Ok(sheared);
        }
        let mass = integral(&general, MASS_WIDTHS[dimension - 2])?;
        let unsigned =
            mass.cells.iter().filter(|cell| cell.formula_range.lo() < 0.0).map(|cell| cell.sides.clone());
        let is_boxed = general.support.as_flattened().iter().all(Option::is_some);
        let sign_doubt =
            match (!general.is_plainly_nonnegative()).then(|| general.doubt_of_sign(unsigned.collect())) {
                Some(Err(negative)) => {
                    return Err(Refusal(format!(
                        "{subject} is negative {}, so it is not a density",
                        describe(&negative)
                    )));
                }
                Some(Ok(Some(doubted))) => Some(describe(&doubted)),
                Some(Ok(None)) if !is_boxed => Some("far from the origin".into()),
                _ => None,
            };
        if mass.value.lo() <= 1e-250 {
            return Err(Refusal(format!("the mass of {subject} cannot be told from zero")));
        }
        let body = Body::General;
        Ok(Self {
            subject,
            dimension,
            mass: mass.value,
            mass_shortfall: mass.shortfall,
            sign_doubt,
            target: None,
            body,
        })
    }

    /// The target's formula and support, if it has them and cubature can take them.
    fn general(&self) -> Option<General<R>> {
        let Some(Target::Formula { formula, support }) =
            self.target.as_ref().filter(|_| self.dimension <= MAX_AXES)
        else {
            return None;
        };
        let mut general = General::new(formula.clone(), supports(support, self.dimension).ok()?);
        if let Body::Product(factors) = &self.body {
            for (edges, factor) in general.edges.iter_mut().zip(factors) {
                let breaks = factor.curve().anchors.iter().filter(|anchor| anchor.is_sharp);
                edges.extend(breaks.flat_map(|anchor| anchor.at.value.ends()));
            }
        }
        Some(general)
    }

    /// The integral of |x|^alpha against a kernel.
    pub fn absolute_moment(&self, alpha: &Formula, width: f64) -> Result<crate::Enclosure, Refusal> {
        self.radial().distance.absolute_moment(alpha, width)
    }

    /// A kernel's radial density.
    fn radial(&self) -> &Radial<R> {
        let Body::Terms(radial, _) = &self.body else { panic!("a target cannot stand for a kernel") };
        radial
    }
}

const ASK_FOR_A_BOX: &str =
    "the target's tails cannot be bounded; give a box as its support, one range for each axis";

/// The integral of a formula over its support.
fn integral<R: Sums>(general: &General<R>, width: f64) -> Result<Cubed<R>, Refusal> {
    let tails = general.rays(&Power::ONE).ok_or_else(|| Refusal(ASK_FOR_A_BOX.into()))?;
    let cubature = Cubature {
        dimension: general.support.len(),
        formula: Some((general, Interval::ONE, tails)),
        terms: Vec::new(),
        power: None,
    };
    let measured = cubature.measure(Goal { relative: width, absolute: 1e-280 });
    measured.map_err(|failure| Refusal::of(failure, "the target", &general.program.formula, Quantity::Mass))
}
