//! Functions of tiles. The exponential has its own series, and the others go through a model on the line.

use mixcert_model::{Branch, Function};

use super::{Basis, Blur, Sums, Tile, sum};
use crate::arithmetic::{Interval, Up};
use crate::exact::Known;
use crate::program::Algebra;
use crate::taylor::Model;

/// An exponential whose argument swings further than this, for each degree, is no better than its range.
const MAX_SWING: f64 = 0.6;

impl<R: Sums> Tile<R> {
    /// The exponential, to the least degree whose truncation is within `tolerance`, if there is one.
    pub fn exp(&self, tolerance: f64) -> Self {
        let (basis, range, swing) = (self.basis, self.range.exp(), self.swing);
        if self.is_flat()
            || (swing + self.blur.total).get() > MAX_SWING * basis.degree as f64
            || range.hi() <= tolerance
        {
            return self.replaced_by(range);
        }
        let (height, whole) =
            (Interval::point(self.coefficients[0]).exp(), Interval::point(swing.get()).exp());
        let roundings = (basis.degree * (self.coefficients.len() + 2)) as f64 * whole.hi();
        let weighted =
            |value: f64, degree: usize| R::fused(R::start(0.0), R::start(value), R::start(degree as f64));

        // With V for the polynomial less its constant, E = exp V has k·E_k = Σ j·V_j·E_(k−j) by degrees.
        // The same recurrence on the sizes of the degrees majorises it, and has a known sum.
        let mut majorant = vec![R::start(1.0); basis.degree + 1];
        let own_degree = basis.degree_of(self.coefficients.len() - 1);
        for k in 1..=basis.degree {
            let step = |sum, j: usize| R::fused(sum, weighted(self.sizes[j].get(), j), majorant[k - j]);
            majorant[k] = R::divided((1..=k.min(own_degree)).fold(R::start(0.0), step), k as f64);
        }
        let (majorant, majorant_error) = R::finish(majorant, roundings);
        let (mut rest, mut degree) = (whole - Interval::ONE, 0);
        while degree < basis.degree && (degree == 0 || rest.hi() * height.hi() > tolerance) {
            degree += 1;
            rest = rest - Interval::point(majorant[degree]);
        }

        let rates =
            self.coefficients.iter().enumerate().map(|(j, value)| weighted(*value, basis.degree_of(j)));
        let (rates, mut series) = (rates.collect::<Vec<_>>(), vec![R::start(0.0); basis.starts[degree + 1]]);
        series[0] = R::start(height.midpoint());
        for (own, block) in basis.starts[..degree + 2].windows(2).enumerate() {
            let rates = &rates[..rates.len().min(basis.starts[degree - own + 1])];
            for known in &mut series[block[0]..block[1]] {
                *known = R::divided(*known, own.max(1) as f64);
            }
            for i in block[0]..block[1] {
                let known = series[i];
                for (rate, place) in rates[1..].iter().zip(&basis.products[i][1..]) {
                    let sum = &mut series[usize::from(*place)];
                    *sum = R::fused(*sum, *rate, known);
                }
            }
        }
        let (series, error) = R::finish(series, roundings * height.hi());

        let growth = Interval::up_to(swing + self.blur.total).exp().magnitude();
        let relative =
            Blur::noise(majorant_error) + Blur::along(rest.magnitude(), self.lean()) + self.blur * growth;
        // An underflow in the series is carried on by the recurrence, and so may grow as much as it does.
        let noise = (error + height.reach_from(height.midpoint())) * whole.magnitude();
        Self::new(basis, series, relative * height.magnitude() + Blur::noise(noise), range)
    }

    /// A function of this one, from the function's Taylor model on this one's range.
    fn composed(&self, function: impl FnOnce(&Model<R>) -> Option<Model<R>>) -> Option<Self> {
        let [lo, hi] = self.range.ends().map(Interval::point);
        let is_expandable = !self.is_flat() && self.range.is_bounded() && !self.range.is_point();
        let model = function(&if is_expandable { Model::line(lo, hi) } else { Model::coarse(self.range) })?;
        if model.is_flat() || !is_expandable {
            return Some(self.replaced_by(model.range));
        }
        let position =
            self.plus(-(lo + hi).half()).scaled((hi - lo).half().recip()).within(Interval::of([-1.0, 1.0]));
        let is_needed = |term: &f64| term.abs() > 1e-14 * model.size().get();
        let kept =
            model.poly.terms().iter().rposition(is_needed).map_or(1, |last| last.min(self.basis.degree) + 1);
        let horner = |sum: Self, coefficient: &f64| position.mul(&sum).plus(Interval::point(*coefficient));
        let mut result =
            model.poly.terms()[..kept].iter().rev().fold(Self::constant(self.basis, Interval::ZERO), horner);
        let dropped = Up::size(&model.poly.tail(kept)) + model.radius.total;
        result.blur = result.blur + Blur::along(dropped, self.lean());
        Some(Self::new(self.basis, result.coefficients, result.blur, model.range))
    }

    pub fn pow(&self, exponent: Interval<R>) -> Option<Self> {
        self.composed(|model| model.pow(exponent))
    }

    fn powi(&self, power: i32) -> Option<Self> {
        match power {
            1 => Some(self.clone()),
            2..=16 => {
                let (half, rest) = (self.powi(power / 2)?, self.powi(power - power / 2)?);
                Some(half.mul_within(&rest, self.range.powi(power)?))
            }
            _ => self.composed(|model| model.powi(power)),
        }
    }
}

/// The algebra of tiles in some dimension.
pub struct Tiles(pub &'static Basis);

impl<R: Sums> Algebra<R> for Tiles {
    type Value = Tile<R>;

    fn constant(&self, constant: &Known<R>) -> Tile<R> {
        Tile::constant(self.0, constant.value)
    }

    fn neg(&self, a: &Tile<R>) -> Tile<R> {
        Tile { coefficients: a.coefficients.iter().map(|value| -value).collect(), range: -a.range, ..*a }
    }

    fn add(&self, a: &Tile<R>, b: &Tile<R>) -> Tile<R> {
        a.add_scaled(Interval::ONE, b)
    }

    fn mul(&self, a: &Tile<R>, b: &Tile<R>) -> Tile<R> {
        a.mul(b)
    }

    fn div(&self, a: &Tile<R>, b: &Tile<R>) -> Option<Tile<R>> {
        let inverse = if b.is_flat() { b.replaced_by(b.range.powi(-1)?) } else { b.powi(-1)? };
        Some(a.mul(&inverse))
    }

    fn powi(&self, base: &Tile<R>, power: i32) -> Option<Tile<R>> {
        base.powi(power)
    }

    fn pow(&self, base: &Tile<R>, exponent: &Known<R>) -> Option<Tile<R>> {
        base.pow(exponent.value)
    }

    fn call(&self, function: Function, argument: &Tile<R>) -> Option<Tile<R>> {
        match function {
            Function::Exp => Some(argument.exp(1e-13 * argument.range.hi().exp().min(1e280))),
            Function::Positive => (argument.range.lo() > 0.0).then(|| argument.clone()),
            _ => argument.composed(|model| model.call(function)),
        }
    }

    fn either(&self, branch: Branch<&Tile<R>>) -> Tile<R> {
        branch.test.replaced_by(Interval::either(branch.map(|tile| tile.range)))
    }

    fn sign(&self, a: &Tile<R>) -> Interval<R> {
        a.range
    }

    fn varies(&self, a: &Tile<R>) -> bool {
        let slope = a
            .coefficients
            .iter()
            .skip(1)
            .take(self.0.axes)
            .fold(0.0, |most: f64, value| most.max(value.abs()));
        slope > (sum(&a.sizes[2..]) + a.blur.total).get()
    }
}
