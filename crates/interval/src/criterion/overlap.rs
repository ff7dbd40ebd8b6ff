//! The kernel's overlap with itself, A(t) = ∫φ(z)φ(z + t)dz.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

use mixcert_model::{Exponent, NamedKernel};

use super::cluster::Cluster;
use super::field::{Field, Term};
use super::{Bounded, first_power_of_two};
use crate::arithmetic::{Interval, Radius, Rounding, Up};
use crate::curve::Curve;
use crate::density::Source;
use crate::measure::Shape;
use crate::taylor::Model;

/// No tile is narrower than this share of the kernel's width.
const FINEST: f64 = 1e-8;

/// A in closed form. That of the logistic kernel is 0/0 at the origin.
fn closed_form(kernel: NamedKernel) -> Option<&'static str> {
    Some(match kernel {
        NamedKernel::Gaussian => "exp(-x^2/4)/sqrt(4*pi)",
        NamedKernel::Laplace => "(1+abs(x))*exp(-abs(x))/4",
        NamedKernel::Logistic => return None,
        NamedKernel::Cauchy => "2/pi/(4+x^2)",
        NamedKernel::Uniform => "max(0,2-abs(x))/4",
        NamedKernel::Triangular => "(max(0,2-abs(x))^3-4*max(0,1-abs(x))^3)/6",
        NamedKernel::Epanechnikov => "3/160*max(0,2-abs(x))^3*(x^2+6*abs(x)+4)",
        NamedKernel::Biweight => "5/3584*max(0,2-abs(x))^5*(x^4+10*abs(x)^3+36*x^2+40*abs(x)+16)",
        NamedKernel::Triweight => {
            "35/1757184*max(0,2-abs(x))^7*(5*x^6+70*abs(x)^5+404*x^4+1176*abs(x)^3+1616*x^2+1120*abs(x)+320)"
        }
    })
}

pub(super) enum Overlap<'a, R> {
    Closed(Shape<R>),
    Tiled(Tiles<'a, R>),
}

/// A by quadrature, on overlapping tiles whose half-widths are powers of two. Each is made when first needed.
pub(super) struct Tiles<'a, R> {
    kernel: &'a Bounded<'a, R>,
    allowance: f64,
    /// The quadrature covers |z| up to this, and leaves out at most `rest`.
    extent: f64,
    rest: Up<R>,
    bend: Option<Bend<R>>,
    made: Mutex<HashMap<[u64; 2], Model<R>>>,
}

/// Bounds on A″ for a kernel with jumps, where quadrature on a whole tile would only be of first order.
struct Bend<R> {
    /// On its density.
    smooth: Interval<R>,
    /// On the sum of its point masses, and the places where they may be.
    sharp: Interval<R>,
    corners: Vec<Interval<R>>,
}

impl<R: Rounding> Bend<R> {
    fn new(kernel: &Bounded<R>) -> Option<Self> {
        let jump = kernel.density.total_jump(0).ok().filter(|jump| !jump.is_zero())?;
        let norm = |p| kernel.density.norm(1, p, 1e-2).ok().map(|norm| norm.value);
        let smooth = norm(Exponent::INFINITY)? * (norm(Exponent::one())? + jump + jump);
        let anchors = kernel.density.curve().anchors.iter().map(|anchor| anchor.at.value);
        let corners = anchors.clone().flat_map(|a| anchors.clone().map(move |b| a - b)).collect();
        Some(Self { smooth, sharp: jump.square(), corners })
    }

    /// How far A may be from its chord within `half` of `centre`.
    fn sag(&self, centre: f64, half: Interval<R>) -> Up<R> {
        let has_corner =
            self.corners.iter().any(|corner| (*corner - Interval::point(centre)).abs().lo() <= half.hi());
        let sharp = if has_corner { self.sharp } else { Interval::ZERO };
        ((self.smooth * half + sharp) * half).half().magnitude()
    }
}

impl<'a, R: Rounding> Overlap<'a, R> {
    /// Its models on short intervals are good to a few times `allowance`.
    pub fn new(kernel: &'a Bounded<'a, R>, allowance: f64) -> Self {
        if let Source::Named(named) = kernel.density.source
            && let Some(text) = closed_form(named)
        {
            let formula = text.parse().expect("the closed forms are tested");
            return Self::Closed(Shape::new(Curve::new(formula, [None, None], &[]), false));
        }
        Self::Tiled(Tiles::new(kernel, allowance))
    }

    pub fn model(&self, from: Interval<R>, to: Interval<R>) -> Model<R> {
        match self {
            Self::Closed(shape) => shape.model(from, to),
            Self::Tiled(tiles) => tiles.model(from, to),
        }
        .within(Interval::NONNEGATIVE)
    }
}

impl<'a, R: Rounding> Tiles<'a, R> {
    fn new(kernel: &'a Bounded<'a, R>, allowance: f64) -> Self {
        let rest = |extent: f64| {
            kernel.tails(extent).into_iter().fold(Up::ZERO, |sum, tail| sum + tail.mass)
                * kernel.height.magnitude()
        };
        let extent = first_power_of_two(|extent| rest(extent).get() <= allowance / 2.0);
        Self {
            kernel,
            allowance,
            extent,
            rest: rest(extent),
            bend: Bend::new(kernel),
            made: Mutex::default(),
        }
    }

    fn quadrature(&self, ends: [f64; 2]) -> Model<R> {
        let shape = self.kernel.density.shape(0);
        let term = Term {
            function: &|from, to| shape.model(from, to),
            factor: self.kernel.factor.square(),
            cluster: Cluster::of_curve(shape, 0.0, self.extent),
        };
        let field = Field { terms: vec![term], scale: Interval::ONE, allowance: self.allowance / 8.0 };
        field.on(ends).model.add(&Model::coarse(Interval::up_to(self.rest)))
    }

    /// A within `half` of `centre`, where both ends are doubles.
    fn tile(&self, centre: f64, half: f64) -> Model<R> {
        let (key, made) =
            ([centre, half].map(f64::to_bits), || self.made.lock().unwrap_or_else(PoisonError::into_inner));
        if let Some(model) = made().get(&key) {
            return *model;
        }
        let ends = [centre - half, centre + half];
        let mut model = self.quadrature(ends);
        if let Some(sag) = self.bend.as_ref().map(|bend| bend.sag(centre, Interval::point(half)))
            && sag.get().max(self.allowance) < model.radius.total.get()
        {
            let [left, right] = ends.map(|end| self.quadrature([end, end]).range);
            let chord = Model::line(left, right);
            model = Model::new(chord.poly, chord.radius + Radius::truncation(sag), model.range);
        }
        made().insert(key, model);
        model
    }

    /// Reads the widest tile that holds the interval and is accurate, or else the narrowest that holds it.
    fn model(&self, from: Interval<R>, to: Interval<R>) -> Model<R> {
        let (hull, width) = (from.hull(to), self.kernel.width);
        // The last term keeps the tile's centre and ends exact.
        let least = (hull.hi() - hull.lo()).max(FINEST * width).max(1e-12 * hull.magnitude().get()) * 1.001;
        if least > 1e290 {
            return Model::coarse(Interval::up_to(self.kernel.height.magnitude()));
        }
        let mut half = 2f64.powi(least.max(width).log2().ceil() as i32);
        loop {
            let centre = (hull.midpoint() / half).round() * half;
            let tile = self.tile(centre, half);
            if tile.radius.total.get() <= 8.0 * self.allowance || half / 2.0 < least {
                let [from, to] =
                    [from, to].map(|end| (end - Interval::point(centre)) / Interval::point(half));
                let is_inside = from.hull(to).magnitude().get() <= 1.0;
                return if is_inside {
                    tile.restricted(from, to)
                } else {
                    Model::coarse(Interval::NONNEGATIVE)
                };
            }
            half /= 2.0;
        }
    }
}

#[cfg(test)]
mod tests {
    use mixcert_model::Kernel;

    use super::*;
    use crate::arithmetic::Fast;
    use crate::density::Normalised;

    #[test]
    fn closed_forms_agree_with_quadrature() {
        for named in NamedKernel::ALL {
            let density = Normalised::<Fast>::of_kernel(&Kernel::Named(named)).unwrap();
            let kernel = Bounded::new(&density).unwrap();
            let (closed, tiles) = (Overlap::new(&kernel, 1e-9), Tiles::new(&kernel, 1e-9));
            for t in [0.0, 0.11, -0.3, 0.52, 0.77, -0.99, 1.2, 1.45, -1.7, 1.9, 2.5, 9.0].map(Interval::point)
            {
                let (a, b) = (closed.model(t, t).range, tiles.model(t, t).range);
                assert!(
                    a.is_at_most(b) != Some(false) && b.is_at_most(a) != Some(false),
                    "{named:?} {t:?}: {a:?} {b:?}"
                );
                assert!(b.hi() - b.lo() < 1e-7, "{named:?} {t:?}: {b:?}");
            }
        }
    }
}
