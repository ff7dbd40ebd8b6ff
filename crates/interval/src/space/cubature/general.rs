//! Any formula on a box in up to three dimensions, whose sides may be infinite.

use std::collections::VecDeque;

use mixcert_model::Formula;

use super::{Sides, cut};

use crate::arithmetic::Interval;
use crate::curve::Support;
use crate::exact::Known;
use crate::program::{Constants, Fault, Program};
use crate::space::tile::{Basis, Sums, Tile, Tiles};

/// How many more boxes than it started with a proof of the sign may examine.
const EXTRA_BOXES: usize = 4000;

pub struct General<R> {
    pub program: Program<R>,
    /// One range for each axis. The formula counts as zero outside.
    pub support: Vec<Support<R>>,
    /// For each axis, the places where boxes are cut first, because the formula may break there.
    pub edges: Vec<Vec<f64>>,
    /// A formula that is at least as large in size, whose tails are easier to bound.
    pub majorant: Option<Program<R>>,
}

impl<R: Sums> General<R> {
    pub fn new(formula: Formula, support: Vec<Support<R>>) -> Self {
        let edges =
            |ends: &Support<R>| ends.iter().flatten().flat_map(|end| end.value.ends()).chain([0.0]).collect();
        Self {
            program: Program::in_space(formula),
            edges: support.iter().map(edges).collect(),
            support,
            majorant: None,
        }
    }

    /// The doubles that enclose the support along an axis, and those that it surely holds.
    pub(super) fn bounds(&self, axis: usize) -> [[f64; 2]; 2] {
        let [lo, hi] = &self.support[axis];
        let lo = lo.as_ref().map_or([f64::NEG_INFINITY; 2], |end| end.value.ends());
        let hi = hi.as_ref().map_or([f64::INFINITY; 2], |end| end.value.ends());
        [[lo[0], hi[1]], [lo[1], hi[0]]]
    }

    /// Whether interval arithmetic over the whole support shows the formula nonnegative.
    pub fn is_plainly_nonnegative(&self) -> bool {
        let range =
            self.program.run_in_space(&Constants, |axis| Known::within(Interval::of(self.bounds(axis)[0])));
        range.is_ok_and(|range| range.value.value.lo() >= 0.0)
    }

    /// A box on which the formula is proved negative, or else one on which it was not proved nonnegative.
    pub fn doubt_of_sign(&self, mut boxes: VecDeque<Sides>) -> Result<Option<Sides>, Sides> {
        let (basis, budget) = (Basis::of(self.support.len(), false), boxes.len() + EXTRA_BOXES);
        for turn in 0..budget {
            let Some(sides) = boxes.pop_front() else { break };
            let tile = self.tile(basis, &sides).unwrap_or_else(|_| Tile::constant(basis, Interval::ENTIRE));
            if tile.range.hi() < 0.0 {
                return Err(sides);
            } else if tile.range.lo() < 0.0 {
                let axis = (0..sides.len()).max_by(|a, b| tile.lean()[*a].total_cmp(&tile.lean()[*b]));
                let axis = axis.filter(|axis| tile.lean()[*axis] > 0.0).unwrap_or(turn % sides.len());
                boxes.extend(cut(&sides, axis, Interval::<R>::of(sides[axis]).midpoint()));
            }
        }
        Ok(boxes.pop_front())
    }

    /// An axis and a place at which an edge crosses a box.
    pub(super) fn edge_in(&self, sides: &[[f64; 2]]) -> Option<(usize, f64)> {
        let mut edges = self
            .edges
            .iter()
            .enumerate()
            .flat_map(|(axis, edges)| edges.iter().map(move |edge| (axis, *edge)));
        edges
            .find(|(axis, edge)| sides[*axis][0] < *edge && *edge < sides[*axis][1])
            .filter(|_| !self.misses(sides))
    }

    fn misses(&self, sides: &[[f64; 2]]) -> bool {
        sides
            .iter()
            .enumerate()
            .any(|(axis, [lo, hi])| *hi <= self.bounds(axis)[0][0] || *lo >= self.bounds(axis)[0][1])
    }

    /// The function on a box, but for a set of measure zero.
    pub(super) fn tile(&self, basis: &'static Basis, sides: &[[f64; 2]]) -> Result<Tile<R>, Fault> {
        if self.misses(sides) {
            return Ok(Tile::constant(basis, Interval::ZERO));
        }
        let clipped = |axis: usize| {
            let [lo, hi] = self.bounds(axis)[0];
            Tile::coordinate(basis, axis, [sides[axis][0].max(lo), sides[axis][1].min(hi)])
        };
        let tile = self.program.run_in_space(&Tiles(basis), clipped).map(|tile| tile.value);
        let is_within = |(axis, [lo, hi]): (usize, &[f64; 2])| {
            self.bounds(axis)[1][0] <= *lo && *hi <= self.bounds(axis)[1][1]
        };
        if sides.iter().enumerate().all(is_within) {
            return tile;
        }
        let tile = tile.map_err(|fault| Fault { is_certain: false, ..fault })?;
        Ok(Tile::flat(basis, tile.range.hull(Interval::ZERO), tile.lean()))
    }
}
