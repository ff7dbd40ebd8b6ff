//! EM's expectation: the share of each point that each Gaussian takes, and the moments of those shares.

use std::f64::consts::TAU;

use nalgebra::{DMatrix, DVector};
use rayon::prelude::*;
use wide::f64x4;

use super::cloud::Cloud;
use crate::space::falling::falling;
use crate::space::part::Part;
use crate::space::points::{Tile, ZEROS, tile};

/// The tiles that one thread sums.
const RUN: usize = 32;

/// The data that one component takes.
#[derive(Clone)]
pub(super) struct Moments {
    pub count: f64,
    /// About how many different points they are.
    pub points: f64,
    pub mean: DVector<f64>,
    pub covariance: DMatrix<f64>,
    /// The mean covariance of the cells that the points stand for.
    pub blur: DMatrix<f64>,
}

#[inline(always)]
pub(super) fn dot(a: &Tile, b: &Tile) -> f64x4 {
    let mut sums = [f64x4::ZERO; 4];
    for (a, b) in a.as_chunks::<4>().0.iter().zip(b.as_chunks::<4>().0) {
        sums = [0, 1, 2, 3].map(|chain| a[chain].mul_add(b[chain], sums[chain]));
    }
    (sums[0] + sums[1]) + (sums[2] + sums[3])
}

#[inline(always)]
pub(super) fn product(a: &Tile, b: &Tile) -> Tile {
    let mut product = *a;
    product.iter_mut().zip(b).for_each(|(a, b)| *a *= *b);
    product
}

/// Shares out the points of one tile after another.
pub(super) struct Sharer<'a> {
    parts: &'a [Part],
    heights: Vec<f64>,
    /// The logarithm of a constant density that takes the points which no part explains.
    background: f64,
    scratch: Vec<Tile>,
    /// Each part's share of each point's count. It is set only for the active parts, whose share is not negligible.
    pub shares: Vec<Tile>,
    pub is_active: Vec<bool>,
}

impl<'a> Sharer<'a> {
    /// Points are left out where the density is below exp(−`reach`) times the lowest part's height.
    pub fn new(parts: &'a [Part], reach: f64) -> Self {
        let d = parts[0].location.len();
        let height = |part: &Part| part.weight.ln() - part.log_volume() - 0.5 * d as f64 * TAU.ln();
        let heights: Vec<f64> = parts.iter().map(height).collect();
        let background = heights.iter().copied().fold(f64::INFINITY, f64::min) - reach;
        let (scratch, shares) = (vec![ZEROS; d], vec![ZEROS; parts.len()]);
        Self { parts, heights, background, scratch, shares, is_active: vec![true; parts.len()] }
    }

    /// Sets the shares, and returns the log-likelihood.
    pub fn share(&mut self, points: &[Tile], counts: &Tile) -> f64x4 {
        let mut peaks = tile(|_| f64x4::splat(self.background));
        for ((part, &height), terms) in self.parts.iter().zip(&self.heights).zip(&mut self.shares) {
            let squares = part.whiten(points, &mut self.scratch);
            for ((term, peak), square) in terms.iter_mut().zip(&mut peaks).zip(squares) {
                *term = height - square * 0.5;
                *peak = peak.fast_max(*term);
            }
        }
        let mut sums =
            tile(|i| peaks[i].simd_gt(f64x4::splat(self.background)).select(f64x4::ZERO, f64x4::ONE));
        for (terms, is_active) in self.shares.iter_mut().zip(&mut self.is_active) {
            let nearest =
                (0..terms.len()).fold(f64x4::splat(f64::MAX), |least, i| least.fast_min(peaks[i] - terms[i]));
            *is_active = nearest.simd_lt(f64x4::splat(18.0)).any();
            if *is_active {
                for ((term, sum), peak) in terms.iter_mut().zip(&mut sums).zip(peaks) {
                    *term = falling(peak - *term);
                    *sum += *term;
                }
            }
        }
        let ratios = tile(|i| counts[i] / sums[i]);
        for (terms, _) in self.shares.iter_mut().zip(&self.is_active).filter(|(_, is_active)| **is_active) {
            *terms = product(terms, &ratios);
        }
        dot(counts, &tile(|i| peaks[i] + sums[i].ln()))
    }
}

/// Adds the count, its square, and each offset from `centre` alone and times each offset up to it.
#[inline]
pub(super) fn accumulate(
    shares: &Tile,
    points: &[Tile],
    centre: &[f64],
    offsets: &mut [Tile],
    sums: &mut [f64x4],
) {
    let (totals, mut rest) = sums.split_at_mut(2);
    totals[0] += dot(shares, &[f64x4::ONE; _]);
    totals[1] += dot(shares, shares);
    for (a, (axis, &centre)) in points.iter().zip(centre).enumerate() {
        offsets[a].iter_mut().zip(axis).for_each(|(offset, place)| *offset = *place - centre);
        let (weighted, sums) =
            (product(shares, &offsets[a]), rest.split_off_mut(..a + 2).expect("each has a sum"));
        sums[0] += dot(shares, &offsets[a]);
        for (sum, other) in sums[1..].iter_mut().zip(&*offsets) {
            *sum += dot(&weighted, other);
        }
    }
}

/// The number of sums that [`accumulate`] keeps.
pub(super) fn sum_count(d: usize) -> usize {
    2 + d * (d + 3) / 2
}

/// The sums that [`accumulate`] keeps of the offsets, and of their products.
pub(super) fn unpacked(sums: &[f64x4], d: usize) -> (DVector<f64>, DMatrix<f64>) {
    let start = |a: usize| 2 + a * (a + 3) / 2;
    let first = DVector::from_fn(d, |a, _| sums[start(a)].reduce_add());
    (first, DMatrix::from_fn(d, d, |a, b| sums[start(a.max(b)) + 1 + a.min(b)].reduce_add()))
}

/// The log-likelihood, and the moments of each part that takes something.
pub(super) fn expect(cloud: &Cloud, parts: &[Part], reach: f64) -> (f64, Vec<Moments>) {
    let (d, own) = (cloud.dimension, sum_count(cloud.dimension));
    let each = own + cloud.blurs(0).len();
    let run = |first: usize| {
        mixcert_model::checkpoint();
        let (mut sharer, mut offsets) = (Sharer::new(parts, reach), vec![ZEROS; d]);
        let mut sums = vec![f64x4::ZERO; each * parts.len() + 1];
        for (tile, (points, counts)) in cloud.tiles().enumerate().skip(first).take(RUN) {
            sums[each * parts.len()] += sharer.share(points, counts);
            for (index, sums) in
                sums.chunks_exact_mut(each).enumerate().filter(|(index, _)| sharer.is_active[*index])
            {
                let shares = &sharer.shares[index];
                accumulate(shares, points, parts[index].location.as_slice(), &mut offsets, sums);
                sums[own..]
                    .iter_mut()
                    .zip(cloud.blurs(tile))
                    .for_each(|(sum, blur)| *sum += dot(shares, blur));
            }
        }
        sums
    };
    let runs: Vec<Vec<f64x4>> = (0..cloud.counts.len()).into_par_iter().step_by(RUN).map(run).collect();
    let sums: Vec<f64x4> = (0..runs[0].len()).map(|index| runs.iter().map(|run| run[index]).sum()).collect();
    let moments = |(part, sums): (&Part, &[f64x4])| {
        let (count, (first, second)) = (sums[0].reduce_add(), unpacked(sums, d));
        let (shift, mut covariance) = (first / count, second / count);
        covariance.ger(-1.0, &shift, &shift, 1.0);
        let points = count * count / sums[1].reduce_add();
        let entry = |a: usize, b: usize| {
            sums.get(own + a * (a + 1) / 2 + b).map_or(0.0, |sum| sum.reduce_add() / count)
        };
        let blur = DMatrix::from_fn(d, d, |a, b| entry(a.max(b), a.min(b)));
        (count > 0.05).then(|| Moments { count, points, mean: shift + &part.location, covariance, blur })
    };
    (sums[each * parts.len()].reduce_add(), parts.iter().zip(sums.chunks(each)).filter_map(moments).collect())
}
