//! Weighted points, and the few that stand for many in two or three dimensions.

use nalgebra::{Matrix3, Vector3};
use rayon::prelude::*;
use wide::f64x4;

use crate::space::points::{Tile, tiled};

/// The most dimensions in which cells of nearby points are few enough to be of use.
pub(super) const MAX_CELL_DIMENSION: usize = 3;
/// Cells are cut here and not in the middle, where rounded data tend to have a value.
const CUT: f64 = 0.498_713;

#[derive(Clone, Default)]
pub(super) struct Rows {
    pub places: Vec<f64>,
    pub counts: Vec<f64>,
    /// For stand-ins, the covariance of each one's cell, as its lower triangle by rows.
    pub blurs: Vec<f64>,
}

/// Rows laid out for vector arithmetic. The last tile is filled up with points of count zero.
pub(super) struct Cloud {
    pub dimension: usize,
    pub points: Vec<Tile>,
    pub counts: Vec<Tile>,
    pub blurs: Vec<Tile>,
    pub size: f64,
}

impl Cloud {
    pub fn new(rows: &Rows) -> Self {
        let dimension = rows.dimension();
        let (points, counts) = (tiled(&rows.places, dimension), tiled(&rows.counts, 1));
        let blurs = tiled(&rows.blurs, dimension * (dimension + 1) / 2);
        Self { dimension, points, counts, blurs, size: rows.counts.iter().sum() }
    }

    /// The blurs of a tile, if there are any.
    pub fn blurs(&self, tile: usize) -> &[Tile] {
        let each = self.blurs.len() / self.counts.len();
        &self.blurs[tile * each..][..each]
    }

    pub fn tiles(&self) -> impl Iterator<Item = (&[Tile], &Tile)> {
        self.points.chunks(self.dimension).zip(&self.counts)
    }
}

/// Three coordinates and a count.
type Point = [f64; 4];

/// The points in a box.
struct Cell<'a> {
    points: &'a mut [Point],
    count: f64,
    /// The longest side: its axis, its start and its length.
    axis: usize,
    start: f64,
    length: f64,
}

impl<'a> Cell<'a> {
    fn new(points: &'a mut [Point]) -> Self {
        let (mut lo, mut hi, mut sum) = (f64x4::from(points[0]), f64x4::from(points[0]), f64x4::ZERO);
        for point in points.iter().map(|point| f64x4::from(*point)) {
            (lo, hi, sum) = (lo.fast_min(point), hi.fast_max(point), sum + point);
        }
        let sides = (hi - lo).to_array();
        // The sides of rounded data are often equal but for rounding.
        let axis = (1..3).fold(0, |best, axis| if sides[axis] > 1.0007 * sides[best] { axis } else { best });
        Self { count: sum.to_array()[3], axis, start: lo.to_array()[axis], length: sides[axis], points }
    }

    /// Cuts it as long as `is_coarse` says so of a cell's count and length.
    fn refine(self, is_coarse: &(impl Fn(f64, f64) -> bool + Sync), cells: &mut Vec<Self>) {
        if self.length == 0.0 || !is_coarse(self.count, self.length) {
            return cells.push(self);
        }
        let (points, mut below) = (self.points, 0);
        for index in 0..points.len() {
            let is_below = points[index][self.axis] - self.start <= CUT * self.length;
            points.swap(index, below);
            below += usize::from(is_below);
        }
        let is_large = points.len() > 1 << 14;
        let (left, right) = points.split_at_mut(below);
        if is_large {
            let mut later = Vec::new();
            rayon::join(
                || Self::new(left).refine(is_coarse, cells),
                || Self::new(right).refine(is_coarse, &mut later),
            );
            cells.append(&mut later);
        } else {
            [left, right].into_iter().for_each(|half| Self::new(half).refine(is_coarse, cells));
        }
    }

    fn mean(&self) -> Vector3<f64> {
        let first = place(&self.points[0]);
        first
            + self.points.iter().map(|point| (place(point) - first) * point[3]).sum::<Vector3<f64>>()
                / self.count
    }

    /// At most 2d points with the cell's count, mean and covariance, and that covariance if they are not its own.
    fn stand_ins(&self, d: usize) -> (Vec<Point>, Matrix3<f64>) {
        if self.points.len() <= 2 * d {
            return (self.points.to_vec(), Matrix3::zeros());
        }
        let mean = self.mean();
        let square = |point: &Point| (place(point) - mean) * point[3] * (place(point) - mean).transpose();
        let covariance = self.points.iter().map(square).sum::<Matrix3<f64>>() / self.count;
        let eigen = covariance.symmetric_eigen();
        // The symmetric root does not turn with noise in a round cell, as the eigenvectors do.
        let lengths =
            Matrix3::from_diagonal(&eigen.eigenvalues.map(|value| (d as f64 * value.max(0.0)).sqrt()));
        let root = eigen.eigenvectors * lengths * eigen.eigenvectors.transpose();
        let ends = (0..d).flat_map(|axis| [mean - root.column(axis), mean + root.column(axis)]);
        (ends.map(|end| [end.x, end.y, end.z, self.count / (2 * d) as f64]).collect(), covariance)
    }
}

fn place(point: &Point) -> Vector3<f64> {
    Vector3::new(point[0], point[1], point[2])
}

impl Rows {
    pub fn dimension(&self) -> usize {
        self.places.len() / self.counts.len()
    }

    fn points(&self) -> Vec<Point> {
        let point =
            |(row, count): (&[f64], &f64)| [row[0], row[1], row.get(2).copied().unwrap_or(0.0), *count];
        self.places.par_chunks(self.dimension()).zip(&self.counts).map(point).collect()
    }

    fn of(points: &[Point], d: usize) -> Self {
        let places = points.iter().flat_map(|point| &point[..d]).copied().collect();
        Self { places, counts: points.iter().map(|point| point[3]).collect(), blurs: Vec::new() }
    }

    fn of_cells(cells: &[Cell], d: usize) -> Self {
        let (mut points, mut blurs) = (Vec::new(), Vec::new());
        for (stand_ins, blur) in cells.par_iter().map(|cell| cell.stand_ins(d)).collect::<Vec<_>>() {
            let entries = (0..d).flat_map(|a| (0..=a).map(move |b| blur[(a, b)]));
            stand_ins.iter().for_each(|_| blurs.extend(entries.clone()));
            points.extend(stand_ins);
        }
        blurs.truncate(if blurs.iter().all(|entry| *entry == 0.0) { 0 } else { usize::MAX });
        Self { blurs, ..Self::of(&points, d) }
    }

    /// The stand-ins of about `wanted` cells, which are small where points are dense. Neighbours stay together.
    pub fn summary(&self, wanted: usize) -> Self {
        let mut points = self.points();
        let mut cells = vec![Cell::new(&mut points)];
        let heaviest = 4.0 * cells[0].count / wanted as f64;
        loop {
            let bar = 0.7 * cells.iter().map(|cell| cell.count * cell.length).fold(0.0, f64::max);
            if bar == 0.0 || cells.len() >= wanted {
                return Self::of_cells(&cells, self.dimension());
            }
            let refine = |cell| {
                let mut parts = Vec::new();
                Cell::refine(cell, &|count, length| count > heaviest || count * length > bar, &mut parts);
                parts
            };
            cells = cells.into_par_iter().with_min_len(64).flat_map_iter(refine).collect();
        }
    }

    /// The stand-ins of cells that are no longer than `side`, or whose count is at most `light`.
    pub fn binned(&self, side: f64, light: f64) -> Self {
        let (mut points, mut cells) = (self.points(), Vec::new());
        Cell::new(&mut points).refine(&|count, length| length > side && count > light, &mut cells);
        Self::of_cells(&cells, self.dimension())
    }

    /// The means of cells that are no longer than `side`.
    pub fn means(&self, side: f64) -> Self {
        let (mut points, mut cells) = (self.points(), Vec::new());
        Cell::new(&mut points).refine(&|_, length| length > side, &mut cells);
        let means: Vec<Point> = cells.iter().map(|cell| cell.mean().push(cell.count).into()).collect();
        Self::of(&means, self.dimension())
    }
}
