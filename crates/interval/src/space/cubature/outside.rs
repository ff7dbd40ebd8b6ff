//! Bounds on a target outside a box that grows with a level. See `proofs-notes/cubature.md`.

use super::General;
use crate::arithmetic::{Interval, Up};
use crate::curve::End;
use crate::density::Normalised;
use crate::envelope::{Series, Tail};
use crate::exact::Known;
use crate::space::tile::{MAX_AXES, Sums};
use crate::taylor::Power;

/// How many times a face may be halved when its envelope has no finite norm.
const MAX_HALVINGS: usize = 8;
/// The level at which the box's proportions are chosen.
const TRIAL_LEVEL: i32 = 32;

/// How a formula's tails are bounded.
pub enum Tails<'a, R> {
    /// By envelopes along curved rays. The box reaches 2^(level·pace) along each axis, with its own pace.
    Rays([i32; MAX_AXES]),
    /// By the tails of its factors, whose L^p norms are given.
    Factors(&'a [Normalised<R>], Vec<Interval<R>>),
}

impl<R: Sums> General<R> {
    /// Paces for which the tails have a finite norm, if there are any. A ridge that bends away like
    /// x2 = x1² leaves through the sides of a box that grows faster along x2.
    pub fn rays<'a>(&self, power: &Power<R>) -> Option<Tails<'a, R>> {
        let paces = [
            [1, 1, 1],
            [1, 3, 1],
            [3, 1, 1],
            [1, 5, 1],
            [5, 1, 1],
            [1, 1, 3],
            [1, 3, 3],
            [3, 1, 3],
            [3, 3, 1],
            [1, 3, 7],
        ];
        let tried = &paces[..[1, 5, 10][self.support.len() - 1]];
        let first_for = |powers: &[&Power<R>]| {
            let is_finite =
                |paces| powers.iter().all(|power| self.beyond_rays(paces, TRIAL_LEVEL, power).is_some());
            tried.iter().copied().find(|paces| is_finite(*paces))
        };
        // A supremum may be finite without shrinking, so paces that also bound the mass come first.
        first_for(&[&Power::ONE, power]).or_else(|| first_for(&[power])).map(Tails::Rays)
    }

    /// Where the rays start along an axis, and the directions in which they leave.
    fn hub(&self, axis: usize) -> (Known<R>, [f64; 2]) {
        match &self.support[axis] {
            [Some(lo), None] => (lo.clone(), [0.0, 1.0]),
            [None, Some(hi)] => (hi.clone(), [-1.0, 0.0]),
            [None, None] => (Known::ZERO, [-1.0, 1.0]),
            _ => (Known::ZERO, [0.0, 0.0]),
        }
    }

    fn is_finite(&self, axis: usize) -> bool {
        self.support[axis].iter().all(Option::is_some)
    }

    fn beyond_rays(&self, paces: [i32; MAX_AXES], level: i32, power: &Power<R>) -> Option<Up<R>> {
        let (axes, tail) = (0..self.support.len(), Tail::new(level, 4));
        let open_axes = || axes.clone().filter(|axis| !self.is_finite(*axis));
        let jacobian = f64::from(open_axes().map(|axis| paces[axis]).sum::<i32>() - 1);
        let across = |axis| if self.is_finite(axis) { self.bounds(axis)[0] } else { self.hub(axis).1 };
        let mut parts = Vec::new();
        for (face, side) in open_axes()
            .flat_map(|axis| self.hub(axis).1.map(|side| (axis, side)))
            .filter(|(_, side)| *side != 0.0)
        {
            let mut pending = vec![(
                axes.clone()
                    .map(|axis| if axis == face { [side; 2] } else { across(axis) })
                    .collect::<Vec<_>>(),
                0,
            )];
            while let Some((piece, halvings)) = pending.pop() {
                let coordinate = |axis: usize| match Known::within(Interval::of(piece[axis])) {
                    place if self.is_finite(axis) => Series::constant(place),
                    direction => Series::line(&self.hub(axis).0, &direction, paces[axis].into()),
                };
                let length = |axis: usize| Interval::point(piece[axis][1]) - Interval::point(piece[axis][0]);
                let others = || axes.clone().filter(|axis| *axis != face);
                let area =
                    others().fold(Interval::point(paces[face].into()), |area, axis| area * length(axis));
                let series =
                    self.majorant.as_ref().unwrap_or(&self.program).run_in_space(&tail, coordinate).ok();
                match series
                    .and_then(|series| tail.norm(&series.value, jacobian, power).ok())
                    .filter(|norm| norm.is_bounded())
                {
                    Some(norm) => parts.push(norm * area.abs_pow(power.inverse)),
                    None => {
                        let axis = others().cycle().nth(halvings).filter(|_| halvings < MAX_HALVINGS)?;
                        let middle = Interval::<R>::of(piece[axis]).midpoint();
                        pending.extend(super::cut(&piece, axis, middle).map(|half| (half, halvings + 1)));
                    }
                }
            }
        }
        Some(power.join(parts.into_iter()).magnitude())
    }
}

impl<R: Sums> Tails<'_, R> {
    /// The box's extent along an axis.
    pub(super) fn side(&self, general: &General<R>, axis: usize, level: i32) -> [f64; 2] {
        let power_of_two = |octave: i32| Interval::<R>::point(2f64.powi(octave));
        let [lo, hi] = match self {
            _ if general.is_finite(axis) => return general.bounds(axis)[0],
            Self::Rays(paces) => {
                let (hub, directions) = general.hub(axis);
                directions.map(|side| hub.value + Interval::point(side) * power_of_two(level * paces[axis]))
            }
            Self::Factors(factors, _) => {
                let anchors = &factors[axis].curve().anchors;
                [
                    anchors[0].at.value - power_of_two(level),
                    anchors[anchors.len() - 1].at.value + power_of_two(level),
                ]
            }
        };
        [lo.lo(), hi.hi()]
    }

    /// A bound on the norm of `factor` times the formula outside the box.
    pub(super) fn norm(
        &self,
        general: &General<R>,
        factor: Interval<R>,
        level: i32,
        power: &Power<R>,
    ) -> Up<R> {
        let (factors, norms) = match self {
            Self::Rays(paces) => {
                return general
                    .beyond_rays(*paces, level, power)
                    .map_or(Up::of(f64::INFINITY), |norm| norm * factor.magnitude());
            }
            Self::Factors(factors, norms) => (factors, norms),
        };
        let mut total = Interval::ZERO;
        for (axis, own) in factors.iter().enumerate() {
            let (density, last) = (own.integrand(0, Interval::ONE), own.curve().charts.len() - 1);
            let ends = [0, last].map(|chart| density.norm_on_end(chart, End::Far(level), power));
            let others = norms.iter().enumerate().filter(|(other, _)| *other != axis);
            total = total + others.fold(ends[0] + ends[1], |product, (_, norm)| product * *norm);
        }
        factors.iter().fold(total * factor, |total, own| total * own.mass_as_written()).magnitude()
    }
}
