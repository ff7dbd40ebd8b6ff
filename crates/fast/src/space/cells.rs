//! A formula on cells, cut into boxes so small that a draw may be uniform in its box.

use mixcert_model::Formula;
use rayon::prelude::*;

use super::bell::finite;
use super::points::Shares;

/// A box holds about one part in this many of the mass, or less.
const BOXES: f64 = 32768.0;

type Region = Vec<[f64; 2]>;

#[derive(Clone, Debug)]
pub(super) struct Cells {
    formula: Formula,
    factor: f64,
    /// The least box around the cells. The formula may go on beyond it, but the density does not.
    hull: Region,
    /// The cells, with their masses.
    pub weighed: Vec<(Region, f64)>,
    boxes: Vec<Region>,
    shares: Shares,
}

/// The `cuts`^d equal parts of a box.
fn divided(region: &[[f64; 2]], cuts: usize) -> impl Iterator<Item = Region> {
    (0..cuts.pow(region.len() as u32)).map(move |mut index| {
        let side = |&[lo, hi]: &[f64; 2]| {
            let step = index % cuts;
            index /= cuts;
            [step, step + 1].map(|step| lo + (hi - lo) * (step as f64 / cuts as f64))
        };
        region.iter().map(side).collect()
    })
}

impl Cells {
    /// None if the cells have no mass.
    pub fn new(formula: &Formula, factor: f64, cells: &[Region]) -> Option<Self> {
        let weigh = |region: Region| {
            let centre: Vec<f64> = region.iter().map(|[lo, hi]| lo.midpoint(*hi)).collect();
            let mass = region.iter().fold(factor * formula.at(&centre), |mass, [lo, hi]| mass * (hi - lo));
            (region, finite(mass))
        };
        let with_mass = |cell: &Region| (cell.clone(), divided(cell, 2).map(|region| weigh(region).1).sum());
        let weighed: Vec<(Region, f64)> = cells.par_iter().map(with_mass).collect();
        let cut = |(cell, mass): &(Region, f64)| {
            let cuts = (mass.min(1.0) * BOXES).powf((cell.len() as f64).recip()).ceil() as usize;
            let least = if *mass > 1e-6 { 3 } else { 1 };
            divided(cell, cuts.max(least)).map(weigh).filter(|(_, mass)| *mass > 0.0).collect::<Vec<_>>()
        };
        let (boxes, masses): (Vec<Region>, Vec<f64>) = weighed.par_iter().flat_map_iter(cut).unzip();
        let join = |hull: Region, cell: &Region| {
            hull.iter().zip(cell).map(|(a, b)| [a[0].min(b[0]), a[1].max(b[1])]).collect()
        };
        let hull = cells.iter().fold(cells.first()?.clone(), join);
        Some(Self { formula: formula.clone(), factor, hull, weighed, boxes, shares: Shares::new(masses)? })
    }

    pub fn at(&self, point: &[f64]) -> f64 {
        let is_inside = point.iter().zip(&self.hull).all(|(x, [lo, hi])| lo <= x && x <= hi);
        if is_inside { finite(self.factor * self.formula.at(point)) } else { 0.0 }
    }

    /// One draw, from d + 1 uniform numbers.
    pub fn draw(&self, uniform: &[f64], point: &mut [f64]) {
        let sides = self.boxes[self.shares.pick(uniform[0])].iter().zip(&uniform[1..]);
        point.iter_mut().zip(sides).for_each(|(x, ([lo, hi], share))| *x = lo + (hi - lo) * share);
    }
}
