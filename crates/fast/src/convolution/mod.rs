//! The convolution of two tables, which is exact but for rounding.

mod tree;

use mixcert_model::{Piece, Profile};
use rayon::prelude::*;

use self::tree::{Content, Node, RULE, dot, nodes_within, times};
use crate::Shape;
use crate::shape::table_kinks;
use crate::table::{dilated, horner, hull, typical_width};
use crate::tabulate::{Resolution, tabulate};

/// The rounding allowance of [`Convolution`], as a share of the lesser of sup f₀ and sup φ_ν.
///
/// It is measured from the exact convolution of the two tables, at a point that may have moved by a few
/// roundings of the kernel's coordinate. That movement matters only where the convolution all but jumps.
pub const CONVOLUTION_ALLOWANCE: f64 = 1e-13;

/// The density φ_ν * f₀: the target smoothed by the kernel at the scale 1/ν.
///
/// The cost of a value grows with the logarithm of the number of pieces, and not with ν or 1/ν.
pub struct Convolution {
    target: Profile,
    kernel: Profile,
    roots: Option<[Node; 2]>,
}

impl Convolution {
    /// Prepares the convolution at a `scale` that is positive and finite.
    pub fn new(target: &Profile, kernel: &Shape, scale: f64) -> Self {
        Self::of_tables(target.clone(), dilated(kernel.table(), scale))
    }

    pub(crate) fn of_tables(target: Profile, kernel: Profile) -> Self {
        // The target is read from right to left as the kernel's argument x − y rises.
        let roots = Node::root(&dilated(&target, -1.0)).zip(Node::root(&kernel)).map(Into::into);
        Self { target, kernel, roots }
    }

    /// The value at `x`.
    pub fn at(&self, x: f64) -> f64 {
        if x.is_nan() { x } else { self.at_offset(x, 0.0) }
    }

    /// Replaces each point by the value there.
    pub fn values(&self, points: &mut [f64]) {
        points.par_iter_mut().with_min_len(256).for_each(|x| *x = self.at(*x));
    }

    /// The whole function as a table, good to about 1e-12 of its height.
    pub fn table(&self) -> Profile {
        if self.roots.is_none() {
            return Profile { pieces: Vec::new() };
        }
        let ([lo, hi], [kernel_lo, kernel_hi]) = (hull(&self.target), hull(&self.kernel));
        let mut seeds = vec![lo + kernel_lo, hi + kernel_hi];
        let width = typical_width(&self.kernel);
        let mut extent = width;
        for [landmark, spacing] in landmarks(&self.kernel) {
            extent = extent.max(landmark.abs());
            let mut last = f64::NEG_INFINITY;
            for end in self.target.pieces.iter().flat_map(|piece| [piece.lo, piece.hi]) {
                if end - last > spacing {
                    seeds.push(end + landmark);
                    last = end;
                }
            }
        }
        let resolution =
            Resolution { width: width.max(typical_width(&self.target)), blur: 8.0 * f64::EPSILON * extent };
        tabulate(seeds, resolution, |anchor, offset| self.at_offset(anchor, offset))
    }

    fn at_offset(&self, anchor: f64, offset: f64) -> f64 {
        let shift = |end: f64| (anchor + end) + offset;
        self.roots.as_ref().map_or(0.0, |[mirror, kernel]| overlap(mirror, kernel, &shift).max(0.0))
    }
}

/// The kernel's kinks and peaks, each with the distance within which it merges features of the target.
pub(crate) fn landmarks(kernel: &Profile) -> Vec<[f64; 2]> {
    let mut landmarks: Vec<[f64; 2]> = table_kinks(kernel).into_iter().map(|kink| [kink, 0.0]).collect();
    // A cusp's own pieces may hold next to no mass: then the highest of those that do stands for it.
    let pieces: Vec<&Piece> = kernel.pieces.iter().filter(|piece| piece.mass() > 1e-13).collect();
    let height = |index: usize| pieces.get(index).map_or(0.0, |piece| piece.mass() / (piece.hi - piece.lo));
    for (index, piece) in pieces.iter().enumerate() {
        if height(index) > height(index.wrapping_sub(1)) && height(index) >= height(index + 1) {
            landmarks.push([piece.lo.midpoint(piece.hi), 0.5 * (piece.hi - piece.lo)]);
        }
    }
    landmarks
}

/// The integral of the product of two runs of pieces, after `shift` has moved the first.
///
/// A moved run keeps its mass, even where rounding shrinks it to a point. The kernel's pieces are open on
/// the right, so that such a point meets exactly one of them.
fn overlap(moving: &Node, kernel: &Node, shift: &impl Fn(f64) -> f64) -> f64 {
    let (span, fixed) = ([shift(moving.lo), shift(moving.hi)], [kernel.lo, kernel.hi]);
    if span[1] < fixed[0] || span[0] >= fixed[1] {
        return 0.0;
    }
    let stretch = || (moving.hi - moving.lo) / (span[1] - span[0]);
    match (&moving.content, &kernel.content) {
        (_, Content::Piece(polynomial)) if fixed[0] <= span[0] && span[1] < fixed[1] => {
            dot(moving.masses, horner(polynomial, nodes_within(span, fixed)))
        }
        (Content::Piece(polynomial), _) if span[0] <= fixed[0] && fixed[1] <= span[1] => {
            dot(kernel.masses, horner(polynomial, nodes_within(fixed, span))) * stretch()
        }
        (Content::Piece(first), Content::Piece(second)) => {
            let common = [span[0].max(fixed[0]), span[1].min(fixed[1])];
            let length = (common[1] - common[0]) * stretch();
            let masses =
                times(horner(first, nodes_within(common, span)), RULE.weights).map(|mass| mass * length);
            dot(masses, horner(second, nodes_within(common, fixed)))
        }
        (Content::Halves(halves), Content::Piece(_)) => {
            halves.iter().map(|half| overlap(half, kernel, shift)).sum()
        }
        (Content::Halves(halves), _) if span[1] - span[0] > fixed[1] - fixed[0] => {
            halves.iter().map(|half| overlap(half, kernel, shift)).sum()
        }
        (_, Content::Halves(halves)) => halves.iter().map(|half| overlap(moving, half, shift)).sum(),
    }
}
