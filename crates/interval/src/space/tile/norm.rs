//! The mean and the norms of a tile, for the uniform probability on its box.

use super::basis::inverse_mean;
use super::{Sums, Tile, sum};
use crate::arithmetic::{Interval, Up};
use crate::taylor::Power;

impl<R: Sums> Tile<R> {
    pub fn mean(&self) -> Interval<R> {
        let share = |(coefficient, exponents): (&f64, &_)| {
            Some(R::divided(R::start(*coefficient), inverse_mean(*exponents)?))
        };
        let shares = self.coefficients.iter().zip(&self.basis.exponents).filter_map(share);
        let total = shares.fold(R::start(0.0), |sum, share| R::fused(sum, share, R::start(1.0)));
        let (total, error) = R::finish(vec![total], (self.coefficients.len() + 1) as f64 * self.size().get());
        Interval::around(total[0], error + self.blur.total).meet(self.range)
    }

    /// The function at one point of the cube.
    #[cfg(test)]
    pub fn at(&self, place: [f64; super::MAX_AXES]) -> Interval<R> {
        let term = |(coefficient, exponents): (&f64, &[usize; super::MAX_AXES])| {
            let powers = place
                .iter()
                .zip(exponents)
                .filter_map(|(tau, power)| Interval::point(*tau).powi(*power as i32));
            powers.fold(Interval::point(*coefficient), |product, power| product * power)
        };
        self.coefficients
            .iter()
            .zip(&self.basis.exponents)
            .map(term)
            .sum::<Interval<R>>()
            .widened(self.blur.total)
    }

    fn root_mean_square(&self) -> Interval<R> {
        let mut total = R::start(0.0);
        for (left, overlaps) in self.coefficients.iter().zip(&self.basis.overlaps) {
            let terms =
                overlaps.iter().map_while(|(j, mean)| Some((self.coefficients.get(usize::from(*j))?, mean)));
            let row = terms
                .fold(R::start(0.0), |sum, (right, mean)| R::fused(sum, R::start(*right), R::start(*mean)));
            total = R::fused(total, R::start(*left), row);
        }
        let square = self.size() * self.size();
        let (total, error) = R::finish(vec![total], 2.0 * self.coefficients.len() as f64 * square.get());
        // The table holds rounded means.
        let mean = Interval::around(total[0], error + square * Up::of(f64::EPSILON));
        mean.max(Interval::ZERO).abs_pow(Interval::point(0.5)).widened(self.blur.total)
    }

    pub fn norm(&self, power: &Power<R>) -> Interval<R> {
        let coarse = self.range.abs();
        if self.is_flat() || self.blur.total.get() >= self.size().get() || coarse.hi() < 1e-290 {
            return coarse;
        }
        let Some(p) = power.finite.as_ref().map(|p| p.value) else {
            // The linear part reaches its size at a corner.
            let linear =
                self.coefficients[..self.basis.starts[2]].iter().map(|value| Interval::point(value.abs()));
            return linear.sum::<Interval<R>>().widened(sum(&self.sizes[2..]) + self.blur.total).meet(coarse);
        };
        let scale = Interval::point(coarse.hi());
        let sign = Interval::point(if self.range.hi() <= 0.0 { -1.0 } else { 1.0 });
        let unit = self.scaled(sign / scale);
        let (two, quadratic) = (Interval::point(2.0), unit.root_mean_square().meet(Interval::UNIT));
        if p == two {
            return (quadratic * scale).meet(coarse);
        }
        // For |f| ≤ 1, the mean of |f|^p lies between that of f² and its (p/2)-th power.
        let mut norm = quadratic.hull(quadratic.abs_pow(two * power.inverse));
        norm = norm.meet(Interval::of([unit.mean().abs().lo(), f64::INFINITY]));
        if unit.range.lo() >= 0.0 {
            let raised = if p == Interval::ONE { Some(unit) } else { unit.pow(p) };
            norm = raised
                .map_or(norm, |raised| norm.meet(raised.mean().max(Interval::ZERO).abs_pow(power.inverse)));
        }
        (norm * scale).meet(coarse)
    }
}
