//! Tiles: Taylor models on a box in up to three dimensions. See `proofs-notes/cubature.md`.

mod basis;
mod blur;
mod functions;
mod norm;
mod sums;

pub use basis::{Basis, MAX_AXES};
pub use blur::{Blur, Lean};
pub use functions::Tiles;
pub use sums::Sums;

use self::basis::DEGREES;
use crate::arithmetic::{Interval, Up};

/// The functions on [−1, 1]^d that stay within `blur` of a polynomial and take their values in `range`.
#[derive(Clone)]
pub struct Tile<R> {
    basis: &'static Basis,
    /// Whole degrees of the basis, at least the constant.
    coefficients: Vec<f64>,
    /// The sum of the absolute coefficients of each degree.
    sizes: [Up<R>; DEGREES],
    /// Their sum without the constant.
    swing: Up<R>,

    pub blur: Blur<R>,
    pub range: Interval<R>,
}

fn sum<R: Sums>(sizes: &[Up<R>]) -> Up<R> {
    sizes.iter().fold(Up::ZERO, |sum, size| sum + *size)
}

impl<R: Sums> Tile<R> {
    /// Joins two enclosures of one function. A polynomial that says less than the range is dropped.
    fn new(basis: &'static Basis, coefficients: Vec<f64>, blur: Blur<R>, range: Interval<R>) -> Self {
        let (mut sizes, mut swing) = ([Up::ZERO; DEGREES], Up::ZERO);
        sizes[0] = Up::of(coefficients[0]);
        let blocks = basis.starts[1..].windows(2).take_while(|block| block[1] <= coefficients.len());
        for (size, block) in sizes[1..].iter_mut().zip(blocks) {
            *size = R::size(&coefficients[block[0]..block[1]]);
            swing = swing + *size;
        }
        let (centre, reach) = (coefficients[0], swing + blur.total);
        let tile = Self { basis, coefficients, sizes, swing, blur, range };
        if !(reach.get() + centre).is_finite() || 2.0 * blur.total.get() > range.hi() - range.lo() {
            return tile.replaced_by(range);
        }
        Self { range: range.meet(Interval::around(centre, reach)), ..tile }
    }

    /// Any function with this range, which the axes are blamed for in proportion to `lean`.
    pub fn flat(basis: &'static Basis, range: Interval<R>, lean: Lean) -> Self {
        let (centre, mut sizes) =
            (if range.is_bounded() { range.midpoint() } else { 0.0 }, [Up::ZERO; DEGREES]);
        sizes[0] = Up::of(centre);
        Self {
            basis,
            coefficients: vec![centre],
            sizes,
            swing: Up::ZERO,
            blur: Blur::along(range.reach_from(centre), lean),
            range,
        }
    }

    pub fn constant(basis: &'static Basis, value: Interval<R>) -> Self {
        Self::flat(basis, value, [0.0; MAX_AXES])
    }

    /// A function of this one, of which only the range is known.
    fn replaced_by(&self, range: Interval<R>) -> Self {
        Self::flat(self.basis, range, self.lean())
    }

    /// A polynomial with enclosed coefficients for whole degrees of the basis.
    pub fn polynomial(basis: &'static Basis, coefficients: &[Interval<R>], range: Interval<R>) -> Self {
        let error =
            coefficients.iter().fold(Up::ZERO, |error, value| error + value.reach_from(value.midpoint()));
        Self::new(
            basis,
            coefficients.iter().map(|value| value.midpoint()).collect(),
            Blur::noise(error),
            range,
        )
    }

    /// The coordinate that runs from `lo` to `hi` along an axis.
    pub fn coordinate(basis: &'static Basis, axis: usize, [lo, hi]: [f64; 2]) -> Self {
        let (lo, hi) = (Interval::point(lo), Interval::point(hi));
        let mut coefficients = vec![Interval::ZERO; basis.starts[2]];
        (coefficients[0], coefficients[1 + axis]) = ((lo + hi).half(), (hi - lo).half());
        Self::polynomial(basis, &coefficients, lo.hull(hi))
    }

    /// Roughly how much the function varies along each axis.
    pub fn lean(&self) -> Lean {
        let mut lean = self.blur.blame;
        for (coefficient, exponents) in self.coefficients.iter().zip(&self.basis.exponents).skip(1) {
            let size = coefficient.abs().min(1e150);
            lean.iter_mut().zip(exponents).for_each(|(part, exponent)| *part += size * *exponent as f64);
        }
        lean
    }

    fn is_flat(&self) -> bool {
        self.coefficients.len() == 1
    }

    /// A bound on the polynomial.
    pub fn size(&self) -> Up<R> {
        self.sizes[0] + self.swing
    }

    /// `self + factor·other`.
    pub fn add_scaled(&self, factor: Interval<R>, other: &Self) -> Self {
        let scale = factor.midpoint();
        let mut running: Vec<_> = self.coefficients.iter().map(|value| R::start(*value)).collect();
        running.resize(running.len().max(other.coefficients.len()), R::start(0.0));
        for (sum, value) in running.iter_mut().zip(&other.coefficients) {
            *sum = R::fused(*sum, R::start(scale), R::start(*value));
        }
        let (coefficients, error) =
            R::finish(running, scale.abs().mul_add(other.size().get(), self.size().get()));
        let noise = Blur::noise(error + factor.reach_from(scale) * other.size());
        let blur = self.blur + other.blur * factor.magnitude() + noise;
        Self::new(self.basis, coefficients, blur, self.range + factor * other.range)
    }

    pub fn scaled(&self, factor: Interval<R>) -> Self {
        let scale = factor.midpoint();
        let running =
            self.coefficients.iter().map(|value| R::fused(R::start(0.0), R::start(scale), R::start(*value)));
        let (coefficients, error) = R::finish(running.collect(), scale.abs() * self.size().get());
        let blur =
            self.blur * factor.magnitude() + Blur::noise(error + factor.reach_from(scale) * self.size());
        Self::new(self.basis, coefficients, blur, factor * self.range)
    }

    pub fn plus(&self, amount: Interval<R>) -> Self {
        Self::constant(self.basis, amount).add_scaled(Interval::ONE, self)
    }

    fn mul_within(&self, other: &Self, range: Interval<R>) -> Self {
        let basis = self.basis;
        let degree = |tile: &Self| basis.degree_of(tile.coefficients.len() - 1);
        let mut running =
            vec![R::start(0.0); basis.starts[(degree(self) + degree(other)).min(basis.degree) + 1]];
        for (left, places) in self.coefficients.iter().zip(&basis.products).filter(|(left, _)| **left != 0.0)
        {
            for (right, place) in other.coefficients.iter().zip(places) {
                let sum = &mut running[usize::from(*place)];
                *sum = R::fused(*sum, R::start(*left), R::start(*right));
            }
        }
        let chain = self.coefficients.len().min(other.coefficients.len()) as f64;
        let (coefficients, error) = R::finish(running, chain * self.size().get() * other.size().get());

        let (mut dropped, mut beyond) = (Up::ZERO, Up::ZERO);
        for own in (1..=basis.degree).filter(|_| degree(self) + degree(other) > basis.degree) {
            beyond = beyond + other.sizes[basis.degree + 1 - own];
            dropped = dropped + self.sizes[own] * beyond;
        }
        let mut blur = Blur::noise(error) + self.blur * other.range.magnitude() + other.blur * self.size();
        if dropped.get() > 0.0 {
            let half = dropped * Up::of(0.5);
            blur = blur + Blur::along(half, self.lean()) + Blur::along(half, other.lean());
        }
        Self::new(basis, coefficients, blur, range)
    }

    pub fn mul(&self, other: &Self) -> Self {
        if self.is_flat() && self.blur.is_noise() {
            return other.scaled(self.range);
        } else if other.is_flat() && other.blur.is_noise() {
            return self.scaled(other.range);
        }
        self.mul_within(other, self.range * other.range)
    }

    /// The same function, known also to lie in `range`.
    fn within(self, range: Interval<R>) -> Self {
        let range = self.range.meet(range);
        Self::new(self.basis, self.coefficients, self.blur, range)
    }
}
