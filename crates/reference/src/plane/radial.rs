//! Radial kernels on the plane, and their mixtures.

use std::f64::consts::PI;
use std::sync::Arc;

use mixcert_model::{Component, Formula, Kernel, Mixture, Spread};

use super::formula::restricted;
use super::{PRECISION, Surface};
use crate::cuts::{Cut, Cuts, Kind};
use crate::size::Size;
use crate::{Density, Estimate, ReferenceError, absolute_moment};

/// A kernel as a function of the distance from its centre, with mass 1 on the plane.
#[derive(Clone)]
pub(super) struct Radial {
    formula: Formula,
    mass: f64,
    /// The radii at which integrals are split, with their kinds and widths. The last may be infinite.
    rings: Vec<(f64, Kind, Size)>,
}

/// A component, as x₁ = centre₁ + across·u and x₂ = centre₂ + shear·u + along·v.
#[derive(Clone, Copy)]
struct Ellipse {
    weight: f64,
    centre: [f64; 2],
    across: f64,
    shear: f64,
    along: f64,
}

impl Ellipse {
    /// The Cholesky factor of the spread, unless it is not positive definite.
    fn new(component: &Component) -> Option<Self> {
        let (across, shear, along) = match &component.spread {
            Spread::Scale(scale) => (scale.value(), 0.0, scale.value()),
            Spread::Axes(scales) => (scales[0].value(), 0.0, scales[1].value()),
            Spread::Covariance(rows) => {
                let across = rows[0][0].value().sqrt();
                let shear = rows[1][0].value() / across;
                (across, shear, (rows[1][1].value() - shear * shear).sqrt())
            }
        };
        let centre = [0, 1].map(|axis| component.location[axis].value());
        (along > 0.0).then_some(Self { weight: component.weight.value(), centre, across, shear, along })
    }

    /// u, and the x₂ at which v is zero.
    fn line(&self, x1: f64) -> (f64, f64) {
        let u = (x1 - self.centre[0]) / self.across;
        (u, self.centre[1] + self.shear * u)
    }
}

impl Radial {
    pub fn new(kernel: &Kernel) -> Result<Self, ReferenceError> {
        let formula = match kernel {
            Kernel::Named(named) => named.radial_formula(2),
            Kernel::Formula(formula) if formula.dimension() == 2 => restricted(formula, 0, 0.0),
            Kernel::Formula(formula) => return Err(ReferenceError::Dimension(formula.dimension())),
        };
        let line = Density::of_kernel(&Kernel::Formula(formula.clone()), 44)?;
        let mass = PI * (line.mass() * &absolute_moment(&line, 1.0)).to_f64();
        let rings = line.cuts.with_widths().map(|(cut, width)| (cut.at.to_f64(), cut.kind, width));
        Ok(Self { formula, mass, rings: rings.filter(|ring| ring.0 >= 0.0).collect() })
    }

    pub fn at(&self, radius: f64) -> f64 {
        let value = self.formula.at(&[radius]) / self.mass;
        if value.is_nan() { 0.0 } else { value }
    }

    /// The cuts along a line that passes each component at a distance, in the component's own units.
    fn cuts(&self, crossings: impl Iterator<Item = (f64, f64, f64)>) -> Cuts {
        let mut points = Vec::new();
        for (distance, middle, scale) in crossings.filter(|crossing| crossing.1.is_finite()) {
            for &(radius, kind, width) in &self.rings {
                let (half_chord, kind) = match radius >= distance.abs() {
                    true => ((radius * radius - distance * distance).sqrt(), kind),
                    false if radius == 0.0 => (0.0, Kind::Landmark),
                    false => continue,
                };
                let cut =
                    |side: f64| Cut { at: PRECISION.position(middle + side * half_chord * scale), kind };
                let sides = [-1.0, 1.0].into_iter().filter(|_| !half_chord.is_nan());
                points.extend(sides.map(|side| (cut(side), width * Size::of_f64(scale))));
            }
        }
        Cuts::thinned(points, PRECISION)
    }

    pub fn mixture(&self, mixture: &Mixture) -> Result<Surface, ReferenceError> {
        let parts = mixture.components().iter().map(Ellipse::new).collect::<Option<Arc<[Ellipse]>>>();
        let fault = "a covariance is not positive definite".into();
        let parts = parts.ok_or(ReferenceError::NotADensity { formula: "the mixture".into(), fault })?;
        let outer = self.cuts(parts.iter().map(|part| (0.0, part.centre[0], part.across)));
        let mass = Estimate::from(parts.iter().map(|part| part.weight).sum::<f64>());
        let (kernel, crossed) = (self.clone(), parts.clone());
        let inner =
            move |x1| kernel.cuts(crossed.iter().map(|part| (part.line(x1).0, part.line(x1).1, part.along)));
        let kernel = self.clone();
        let function = move |[x1, x2]: [f64; 2]| {
            let term = |part: &Ellipse| {
                let (u, middle) = part.line(x1);
                part.weight / (part.across * part.along) * kernel.at(u.hypot((x2 - middle) / part.along))
            };
            parts.iter().map(term).sum()
        };
        Ok(Surface { function: Arc::new(function), outer, inner: Arc::new(inner), mass })
    }
}
