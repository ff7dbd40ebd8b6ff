//! The mass that a mixture puts outside a target's support.

use mixcert_model::{Builder, Exponent, Function, Mixture, Target};
use rayon::prelude::*;

use super::cubature::{Cubature, General, Placed};
use super::term::Term;
use super::tile::MAX_AXES;
use super::{Body, NORM_WIDTH, Space, Sums, supports};
use crate::arithmetic::{Interval, Rounding};
use crate::curve::Support;
use crate::exact::Known;
use crate::measure::Goal;

/// A Gaussian's probability outside a box, given each axis's mean and standard deviation.
///
/// It is sharp for independent axes, and otherwise unless several of them leak.
pub fn gaussian_outside<R: Rounding>(
    support: &[Support<R>],
    marginal: impl Fn(usize) -> (Known<R>, Interval<R>),
    is_independent: bool,
) -> Interval<R> {
    let leak = |(axis, ends): (usize, &Support<R>)| {
        let (mean, deviation) = marginal(axis);
        let unit = deviation * Interval::point(2.0).abs_pow(Interval::point(0.5));
        let tail = |(end, side): (&Option<Known<R>>, f64)| {
            let distance = (end.as_ref()? - &mean).value * Interval::point(side);
            Some((distance / unit).call(Function::Erfc).map_or(Interval::UNIT, Interval::half))
        };
        ends.iter().zip([-1.0, 1.0]).filter_map(tail).sum::<Interval<R>>()
    };
    let either = |a: Interval<R>, b: Interval<R>| {
        if is_independent { a + (Interval::ONE - a) * b } else { a.max(b).hull(a + b).min(Interval::ONE) }
    };
    support.iter().enumerate().map(leak).fold(Interval::ZERO, either)
}

impl<R: Sums> Space<R> {
    /// A box outside which the target is proved zero, unless that is the whole space.
    fn proved_support(&self) -> Option<Vec<Support<R>>> {
        let support = match (&self.body, self.target.as_ref()?) {
            (Body::Product(factors), _) => {
                factors.iter().map(|factor| factor.curve().proved_support()).collect()
            }
            (_, Target::Formula { support, .. }) => supports(support, self.dimension).ok()?,
            (_, Target::Mixture(_)) => return None,
        };
        support.as_flattened().iter().any(Option::is_some).then_some(support)
    }

    /// The mass of a mixture of this kernel outside the box that holds a target, if a method applies.
    pub fn mass_outside(&self, mixture: &Mixture, target: &Self) -> Option<Interval<R>> {
        let (support, radial) = (target.proved_support()?, self.radial());
        let terms = Term::of_mixture(mixture, Interval::ONE).ok()?;
        let mass = if radial.is_gaussian && terms.iter().all(|term| term.is_diagonal) {
            let outside = |term: &Term<R>| {
                gaussian_outside(&support, |axis| (term.centre[axis].clone(), term.extent(axis)), true)
                    * term.weight
            };
            terms.par_iter().map(outside).collect::<Vec<_>>().into_iter().sum()
        } else {
            let (shape, mut builder) = (radial.shape(Exponent::one()).ok()?, Builder::new("1"));
            let one = builder.literal(1);
            let hole = (self.dimension <= MAX_AXES).then(|| General::plain(builder.finish(one), support))?;
            let terms = terms.iter().map(|term| Placed::new(1.0, term, radial, &shape)).collect();
            let cubature =
                Cubature { dimension: self.dimension, formula: None, terms, hole: Some(&hole), power: None };
            cubature.measure(Goal { relative: NORM_WIDTH, absolute: 1e-14 }).ok()?.value
        };
        Some(if self.sign_doubt.is_none() { mass.max(Interval::ZERO) } else { mass })
    }
}
