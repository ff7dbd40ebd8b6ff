//! The norm of a mixture minus a target, by the first method that reaches the width.

use mixcert_model::{Exponent, Mixture};

use super::cubature::{Cubature, Placed, Tails};
use super::gaussian::{Gaussians, normal_height};
use super::radial::Radial;
use super::term::Term;
use super::tile::MAX_AXES;
use super::{ASK_FOR_A_BOX, Body, Space, Sums, integral};
use crate::arithmetic::Interval;
use crate::curve::Curve;
use crate::density::{FLOOR, Measured, Quantity, Refusal};
use crate::measure::{Bump, Goal, Integrand, Measure, Shape};
use crate::taylor::Power;

/// The default relative width of what only cubature can enclose.
pub const CUBATURE_WIDTH: f64 = 1e-3;
/// The width of a density's own norms from cubature. It leaves room for padding and for the powers in ν*_m.
pub(super) const NORM_WIDTH: f64 = 1e-4;

/// `sign` times a sum of copies of one radial density.
#[derive(Clone, Copy)]
pub(super) struct Group<'a, R> {
    pub sign: f64,
    pub radial: &'a Radial<R>,
    pub terms: &'a [Term<R>],
}

/// Some groups, minus a target that is not one, if there is such.
pub(super) struct Difference<'a, R> {
    pub dimension: usize,
    pub groups: Vec<Group<'a, R>>,
    pub other: Option<&'a Space<R>>,
    pub p: Exponent,
}

impl<R: Sums> Group<'_, R> {
    /// The norms of the terms, of which the greatest and the sum enclose the group's norm if none is negative.
    pub fn norms(
        &self,
        p: Exponent,
        width: f64,
    ) -> Result<impl Iterator<Item = Interval<R>> + Clone, Refusal> {
        let (unit, inverse) = (self.radial.norm(0, p, width)?.value, Power::<R>::new(p).inverse);
        Ok(self.terms.iter().map(move |term| unit * term.norm_factor(inverse)))
    }

    fn rough_norm(&self, p: Exponent) -> Result<Interval<R>, Refusal> {
        let norms = self.norms(p, 1e-3)?;
        let least = if self.radial.distance.sign_doubt.is_none() {
            Power::new(p).join(norms.clone())
        } else {
            Interval::ZERO
        };
        Ok(least.hull(norms.sum()))
    }
}

impl<'a, R: Sums> Difference<'a, R> {
    fn terms(&self) -> impl Iterator<Item = (usize, &Group<'a, R>, &'a Term<R>)> {
        self.groups
            .iter()
            .enumerate()
            .flat_map(|(index, group)| group.terms.iter().map(move |term| (index, group, term)))
    }

    fn is_gaussian(&self) -> bool {
        self.p == Exponent::two() && self.groups.iter().all(|group| group.radial.is_gaussian)
    }

    fn is_concentric(&self) -> bool {
        let centre = self.terms().next().map(|(.., term)| &term.centre);
        self.other.is_none()
            && self.terms().all(|(.., term)| {
                term.scale.is_some() && centre.is_some_and(|centre| term.is_centred_at(centre))
            })
    }

    /// Whether a method without cubature applies.
    pub fn is_exact(&self) -> bool {
        let is_separable = match self.other.map(|other| &other.body) {
            Some(body) => matches!(body, Body::Product(_)) && self.terms().all(|(.., term)| term.is_diagonal),
            None => true,
        };
        self.is_concentric() || (self.is_gaussian() && is_separable)
    }

    fn in_closed_form(&self, goal: Goal) -> Result<Option<Interval<R>>, Refusal> {
        let terms = self.terms().map(|(_, group, term)| (Interval::point(group.sign), term));
        let Some(gaussians) = self.is_gaussian().then(|| Gaussians::new(self.dimension, terms)) else {
            return Ok(None);
        };
        Ok(match self.other {
            None => gaussians.norm(|norm| goal.is_met(norm, norm.hi())),
            Some(other @ Space { body: Body::Product(factors), .. }) => {
                gaussians.distance_to_product(factors, other.norm(self.p, 1e-14)?.enclosure.cast())
            }
            Some(_) => None,
        })
    }

    fn on_a_ray(&self, shapes: &[Shape<R>], goal: Goal) -> Result<Measured, Refusal> {
        let (power, count) = (Power::new(self.p), self.terms().count() as f64);
        let bump = |(index, group, term): (usize, &Group<R>, &Term<R>)| {
            let scale = term.scale?;
            let stretch = scale.abs_pow(power.inverse * Interval::point((self.dimension - 1) as f64));
            let height = Interval::point(group.sign)
                * term.weight
                * term.inverse_volume
                * stretch
                * group.radial.norm_scale(&power);
            Some(Bump { shape: &shapes[index], height, location: 0.into(), scale, share: count.recip() })
        };
        let (curve, bumps) = (&Curve::zero([None, None]), self.terms().filter_map(bump).collect());
        let measured =
            Integrand { curve, factor: Interval::ZERO, bumps }.measure(&Measure::Norm(power.clone()), goal);
        measured.map(Measured::from).map_err(|failure| {
            Refusal::of(failure, "the target", &curve.program.formula, Quantity::Norm(self.p))
        })
    }

    /// Cubature, again with a sharper mass for as long as the mass is what blurs the result.
    fn by_cubature(&self, shapes: &[Shape<R>], goal: Goal) -> Result<Measured, Refusal> {
        let mut mass = self.other.map(|other| other.mass);
        let improvable =
            self.other.filter(|other| matches!(other.body, Body::General) && other.mass_shortfall.is_none());
        loop {
            let measured = self.with_mass(mass, shapes, goal)?;
            let is_blurred = measured.shortfall.is_some()
                && mass.is_some_and(|mass| mass.lo() < mass.hi() * (1.0 - 1e-12));
            let Some((general, rough)) = improvable.filter(|_| is_blurred).and_then(Space::general).zip(mass)
            else {
                return Ok(measured);
            };
            let width = 1.0 - rough.lo() / rough.hi();
            let sharper = integral(&general, (width * 1e-3).max(1e-13))?.value;
            if 1.0 - sharper.lo() / sharper.hi() >= width / 4.0 {
                return Ok(measured);
            }
            mass = Some(sharper);
        }
    }

    fn with_mass(
        &self,
        mass: Option<Interval<R>>,
        shapes: &[Shape<R>],
        goal: Goal,
    ) -> Result<Measured, Refusal> {
        if self.dimension > MAX_AXES {
            return Err(Refusal(format!(
                "no closed form applies, and cubature stops at {MAX_AXES} dimensions"
            )));
        }
        let (power, general) = (Power::new(self.p), self.other.and_then(Space::general));
        let mut formula = None;
        if let Some(((other, general), mass)) = self.other.zip(general.as_ref()).zip(mass) {
            let tails = match &other.body {
                Body::Product(factors) => {
                    let norms = factors.iter().map(|factor| Ok(factor.norm(0, self.p, 1e-3)?.value));
                    Tails::Factors(factors, norms.collect::<Result<_, Refusal>>()?)
                }
                _ => general.rays(&power).ok_or_else(|| Refusal(ASK_FOR_A_BOX.into()))?,
            };
            formula = Some((general, -mass.recip(), tails));
        }
        let place = |(index, group, term): (usize, &Group<'a, R>, &'a Term<R>)| {
            let unit =
                if group.radial.is_gaussian { normal_height(self.dimension) } else { group.radial.factor };
            Placed {
                term,
                radial: group.radial,
                shape: &shapes[index],
                height: Interval::point(group.sign) * term.weight * term.inverse_volume * unit,
            }
        };
        let cubature = Cubature {
            dimension: self.dimension,
            formula,
            terms: self.terms().map(place).collect(),
            power: Some(power),
        };
        let cubed = cubature.measure(goal).map_err(|failure| {
            let formula =
                general.as_ref().map_or(&shapes[0].curve.program.formula, |general| &general.program.formula);
            Refusal::of(failure, "the target", formula, Quantity::Norm(self.p))
        })?;
        Ok(Measured { enclosure: cubed.value.cast(), shortfall: cubed.shortfall })
    }

    /// `known` encloses the norm already, and stands if no method does better.
    pub fn norm(&self, known: Interval<R>, goal: Goal) -> Result<Measured, Refusal> {
        let closed = self.in_closed_form(goal)?;
        let known = closed.map_or(known, |closed| closed.meet(known));
        if known.is_bounded() && goal.is_met(known, known.hi()) {
            return Ok(Measured { enclosure: known.cast(), shortfall: None });
        }
        let shapes =
            self.groups.iter().map(|group| group.radial.shape(self.p)).collect::<Result<Vec<_>, _>>()?;
        let measured =
            if self.is_concentric() { self.on_a_ray(&shapes, goal) } else { self.by_cubature(&shapes, goal) };
        let Measured { enclosure, shortfall } = match measured {
            Err(refusal) if !known.is_bounded() => return Err(refusal),
            Err(_) if closed.is_some() => Measured {
                enclosure: known.cast(),
                shortfall: Some("the closed form cancels beyond the precision at hand".into()),
            },
            Err(Refusal(reason)) => Measured {
                enclosure: known.cast(),
                shortfall: Some(format!("only the triangle inequality bounds it: {reason}")),
            },
            Ok(measured) => measured,
        };
        let enclosure = enclosure.meet(known.cast());
        Ok(Measured { enclosure, shortfall: shortfall.filter(|_| !goal.is_met(enclosure, enclosure.hi())) })
    }
}

impl<R: Sums> Space<R> {
    pub(super) fn difference<'a>(&'a self, mut groups: Vec<Group<'a, R>>, p: Exponent) -> Difference<'a, R> {
        let mut other = Some(self);
        if let Body::Terms(radial, terms) = &self.body {
            groups.push(Group { sign: -1.0, radial, terms });
            other = None;
        }
        Difference { dimension: self.dimension, groups, other, p }
    }

    /// An enclosure of the norm that takes no cubature. It refuses what is proved not to be in L^p.
    fn rough_norm(&self, p: Exponent, width: f64) -> Result<Interval<R>, Refusal> {
        match &self.body {
            Body::Terms(radial, terms) if terms.len() == 1 => {
                Ok(Group { sign: 1.0, radial, terms }.norms(p, width / 2.0)?.sum())
            }
            Body::Terms(radial, terms) => Group { sign: 1.0, radial, terms }.rough_norm(p),
            Body::Product(factors) => {
                let width = width / (2 * factors.len()) as f64;
                factors
                    .iter()
                    .try_fold(Interval::ONE, |norm, factor| Ok(norm * factor.norm(0, p, width)?.value))
            }
            Body::General => Ok(Interval::NONNEGATIVE),
        }
    }

    pub fn norm(&self, p: Exponent, width: f64) -> Result<Measured, Refusal> {
        let (known, alone) = (self.rough_norm(p, width)?, self.difference(Vec::new(), p));
        if matches!(self.body, Body::Product(_)) {
            return Ok(Measured { enclosure: known.cast(), shortfall: self.mass_shortfall.clone() });
        }
        alone.norm(
            known,
            Goal { relative: if alone.is_exact() { width } else { width.max(NORM_WIDTH) }, absolute: 0.0 },
        )
    }

    /// The norm of a mixture of this kernel.
    pub fn mixture_norm(&self, mixture: &Mixture, p: Exponent, width: f64) -> Result<Measured, Refusal> {
        let group =
            Group { sign: 1.0, radial: self.radial(), terms: &Term::of_mixture(mixture, Interval::ONE)? };
        let alone = Difference { dimension: self.dimension, groups: vec![group], other: None, p };
        alone.norm(group.rough_norm(p)?, Goal { relative: width, absolute: 0.0 })
    }

    /// Whether the distance from a mixture of this kernel to a target takes cubature.
    pub fn needs_cubature(&self, mixture: &Mixture, target: &Self, p: Exponent) -> bool {
        let is_exact = |terms: Vec<_>| {
            target.difference(vec![Group { sign: 1.0, radial: self.radial(), terms: &terms }], p).is_exact()
        };
        !Term::of_mixture(mixture, Interval::ONE).is_ok_and(is_exact)
    }

    /// The distance from a mixture of this kernel to a target.
    pub fn distance(
        &self,
        mixture: &Mixture,
        target: &Self,
        p: Exponent,
        width: f64,
    ) -> Result<Measured, Refusal> {
        let group =
            Group { sign: 1.0, radial: self.radial(), terms: &Term::of_mixture(mixture, Interval::ONE)? };
        let (own, others) = (group.rough_norm(p)?, target.rough_norm(p, 1e-3)?);
        let known = Interval::of([(own - others).abs().lo(), (own + others).hi()]);
        let mut error = target
            .difference(vec![group], p)
            .norm(known, Goal { relative: width, absolute: FLOOR * others.lo() })?;
        if let Some((shortfall, reason)) = error.shortfall.as_mut().zip(target.mass_shortfall.as_ref()) {
            *shortfall = format!(
                "the mass of the target is known only to {:.1e}: {reason}",
                1.0 - target.mass.lo() / target.mass.hi()
            );
        }
        Ok(error)
    }
}
