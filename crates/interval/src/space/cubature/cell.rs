//! Measuring one box.

use super::{Cubature, Placed};
use crate::arithmetic::{Interval, Up};
use crate::measure::{Cause, Failure};
use crate::space::tile::{Basis, Blur, MAX_AXES, Sums, Tile, Tiles};

/// Beyond this square of the whitened distance, a Gaussian is only bounded.
const REMOTE: f64 = 60.0;

#[derive(Clone)]
pub struct Cell<R> {
    pub sides: Vec<[f64; 2]>,
    pub value: Interval<R>,
    /// The range of the formula alone.
    pub formula_range: Interval<R>,
    pub(super) cause: Cause,
    /// The axis to cut and the place, unless cutting would gain nothing.
    pub(super) cut: Option<(usize, f64)>,
    /// The terms that still matter here, and a bound on the sum of the others.
    pub(super) open: Vec<u32>,
    neglected: Up<R>,
    depth: usize,
}

pub fn describe(sides: &[[f64; 2]]) -> String {
    let coordinates: Vec<String> =
        sides.iter().map(|[lo, hi]| format!("{}", (lo / 2.0 + hi / 2.0) as f32)).collect();
    format!("near ({})", coordinates.join(", "))
}

impl<R: Sums> Cell<R> {
    /// A box that is yet to be measured.
    pub(super) fn new(sides: Vec<[f64; 2]>, terms: usize) -> Self {
        let (value, open) = (Interval::ENTIRE, (0..terms as u32).collect());
        Self {
            sides,
            value,
            formula_range: Interval::ZERO,
            cause: Cause::Unbounded,
            cut: None,
            open,
            neglected: Up::ZERO,
            depth: 0,
        }
    }

    pub(super) fn halves(&self) -> Option<[Self; 2]> {
        let (axis, place) = self.cut?;
        let part = |sides| Self { sides, depth: self.depth + 1, open: self.open.clone(), ..*self };
        Some(super::cut(&self.sides, axis, place).map(part))
    }
}

impl<R: Sums> Placed<'_, R> {
    /// The term on a box is `height` times this, where its range is unbounded if nothing is known.
    fn tile(&self, basis: &'static Basis, sides: &[[f64; 2]], negligible: f64) -> Tile<R> {
        let least = self.term.least_square(sides);
        if !self.radial.is_gaussian {
            let square = self.term.square(basis, sides, least);
            let tile = self.radial.of_square.run_in_space(&Tiles(basis), |_| square.clone());
            return tile
                .map_or_else(|_| Tile::flat(basis, Interval::ENTIRE, square.lean()), |tile| tile.value);
        }
        let (bound, tolerance) = (
            Interval::<R>::point(-least).half().exp().magnitude(),
            negligible / self.height.magnitude().get(),
        );
        if least > REMOTE || bound.get() <= tolerance {
            let lean = std::array::from_fn(|axis| {
                sides.get(axis).map_or(0.0, |[lo, hi]| (hi - lo) / self.term.extent(axis).hi())
            });
            return Tile::flat(basis, Interval::up_to(bound), lean);
        }
        self.term.square(basis, sides, least).scaled(Interval::point(-0.5)).exp(tolerance)
    }
}

impl<R: Sums> Cubature<'_, R> {
    /// `allowance` is the part of the result that neglecting terms on this cell may cost.
    pub(super) fn measured(
        &self,
        mut cell: Cell<R>,
        is_smooth: bool,
        allowance: f64,
    ) -> Result<Cell<R>, Failure> {
        let basis = Basis::of(cell.sides.len(), is_smooth);
        let volume = cell
            .sides
            .iter()
            .fold(Interval::ONE, |volume, [lo, hi]| volume * (Interval::point(*hi) - Interval::point(*lo)));
        let weight = self.power.as_ref().map_or(volume, |power| volume.abs_pow(power.inverse));
        let mut whole = Tile::constant(basis, Interval::ZERO);
        cell.cause = Cause::Unbounded;
        if let Some((general, factor, _)) = &self.formula {
            let tile = general.tile(basis, &cell.sides).or_else(|fault| {
                cell.cause = Cause::Formula(fault);
                let failure = || Failure { cause: cell.cause, place: describe(&cell.sides) };
                if fault.is_certain { Err(failure()) } else { Ok(Tile::constant(basis, Interval::ENTIRE)) }
            })?;
            (whole, cell.formula_range) = (tile.scaled(*factor), tile.range);
        }
        let negligible = allowance / weight.hi() / self.terms.len() as f64;
        cell.open.retain(|index| {
            let placed = &self.terms[*index as usize];
            let tile = placed.tile(basis, &cell.sides, negligible);
            let size = (placed.height * tile.range).magnitude();
            if size.get() <= negligible {
                cell.neglected = cell.neglected + size;
            } else {
                whole = whole.add_scaled(placed.height, &tile);
            }
            size.get() > negligible
        });
        if cell.neglected.get() > 0.0 {
            whole = whole.plus(Interval::around(0.0, cell.neglected));
        }

        let mean = self.power.as_ref().map_or_else(|| whole.mean(), |power| whole.norm(power));
        cell.value = mean * weight;
        cell.cut = self.cut(&cell, &whole, mean.hi() - mean.lo());
        Ok(cell)
    }

    fn cut(&self, cell: &Cell<R>, whole: &Tile<R>, gap: f64) -> Option<(usize, f64)> {
        if let Some(edge) = self.formula.as_ref().and_then(|(general, ..)| general.edge_in(&cell.sides)) {
            return Some(edge);
        }
        let Blur { total, blame } = whole.blur;
        let is_blurred = gap <= 4.0 * total.get() + 1e-12 * whole.size().get();
        if is_blurred && whole.blur.is_noise() && gap.is_finite() {
            return None;
        }
        // Without a guess the longest side is cut. While there is no bound, the axes also take turns.
        let mut lean = if is_blurred { blame } else { whole.lean() };
        if lean == [0.0; MAX_AXES] {
            lean.iter_mut().zip(&cell.sides).for_each(|(part, [lo, hi])| *part = hi - lo);
        }
        if cell.depth % 8 == 7 && gap == f64::INFINITY {
            lean[cell.depth / 8 % cell.sides.len()] = f64::INFINITY;
        }
        let middles = cell
            .sides
            .iter()
            .map(|[lo, hi]| Some(lo / 2.0 + hi / 2.0).filter(|middle| lo < middle && middle < hi));
        let (axis, middle) = middles.enumerate().max_by(|a, b| lean[a.0].total_cmp(&lean[b.0]))?;
        Some((axis, middle?))
    }
}
