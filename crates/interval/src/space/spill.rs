//! The mass that a mixture puts outside a target's support.

use mixcert_model::{Builder, Exponent, Function, Mixture, Target};
use rayon::prelude::*;

use super::cubature::{Cubature, General, Placed};
use super::term::Term;
use super::tile::MAX_AXES;
use super::{Body, NORM_WIDTH, Space, Sums, supports};
use crate::arithmetic::Interval;
use crate::curve::Support;
use crate::measure::Goal;

/// The mass of a Gaussian without correlations outside a box.
fn of_gaussian<R: Sums>(term: &Term<R>, support: &[Support<R>]) -> Option<Interval<R>> {
    let mut outside = Interval::ZERO;
    for (axis, ends) in support.iter().enumerate() {
        let unit = term.extent(axis) * Interval::point(2.0).sqrt()?;
        let mut tails = Interval::ZERO;
        for (end, side) in ends.iter().zip([-1.0, 1.0]).filter_map(|(end, side)| Some((end.as_ref()?, side)))
        {
            let distance = (end - &term.centre[axis]).value * Interval::point(side);
            tails = tails + (distance / unit).call(Function::Erfc)?.half();
        }
        outside = outside + tails * (Interval::ONE - outside);
    }
    Some(outside * term.weight)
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
            let masses: Option<Vec<_>> = terms.par_iter().map(|term| of_gaussian(term, &support)).collect();
            masses?.into_iter().sum()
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
