//! The mass of a Gaussian mixture outside a box. See `proofs-notes/duality-gap.md`.

use mixcert_model::{Component, Function, Mixture, Range, Spread};

use super::{Real, require_gaussian};
use crate::Enclosure;
use crate::density::{Refusal, support_of};

/// The mass outside a box with one range per axis. It is sharp unless correlated axes leak together.
pub fn mass_outside_box(mixture: &Mixture, ranges: &[Range]) -> Result<Enclosure, Refusal> {
    require_gaussian(mixture)?;
    let sides = ranges.iter().map(|range| Ok(support_of(range)?.map(|end| end.map(|end| end.value))));
    let sides: Vec<[Option<Real>; 2]> = sides.collect::<Result<_, Refusal>>()?;
    let outside = |Component { weight, location, spread }: &Component| {
        let leak = |axis: usize| {
            let variance = match spread {
                Spread::Scale(scale) => Real::from(*scale).square(),
                Spread::Axes(scales) => Real::from(scales[axis]).square(),
                Spread::Covariance(rows) => Real::from(rows[axis][axis]),
            };
            let unit = (variance + variance).abs_pow(Real::ONE.half());
            let tail = |(end, side): (&Option<Real>, f64)| {
                let distance = (end.as_ref().copied()? - location[axis].into()) * Real::point(side) / unit;
                Some(distance.call(Function::Erfc).map_or(Real::UNIT, Real::half))
            };
            sides[axis].iter().zip([-1.0, 1.0]).filter_map(tail).sum::<Real>()
        };
        let either = |a: Real, b: Real| match spread {
            Spread::Covariance(_) => a.max(b).hull(a + b).min(Real::ONE),
            _ => a + (Real::ONE - a) * b,
        };
        Real::from(*weight) * (0..sides.len()).map(leak).fold(Real::ZERO, either)
    };
    Ok(mixture.components().iter().map(outside).sum::<Real>().max(Real::ZERO).cast())
}
