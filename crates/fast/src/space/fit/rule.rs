//! The L^p error on fixed nodes, with its gradient and Gauss–Newton curvature.

use nalgebra::{DMatrix, DVector};
use rayon::prelude::*;
use wide::f64x4;

use super::layout::Term;
use super::nodes::Nodes;
use super::problem::{Problem, Slope};
use crate::greedy::power::power;
use crate::space::part::{self, Part};
use crate::space::points::{TILE, Tile, ZEROS, dot, tile, tiled};

/// Tiles are summed in runs of this many, whatever the number of threads.
const RUN: usize = 32;
/// Below p = 2 the corner of |r| is rounded over this share of the typical residual.
const BLUR: f64 = 0.03;

pub(super) struct Rule {
    points: Vec<Tile>,
    weights: Vec<Tile>,
    target: Vec<Tile>,
    /// Residuals are measured in this, which keeps their powers within the doubles.
    unit: f64,
    /// What is added to the square of each residual.
    floors: Vec<Tile>,
    /// The parts that the nodes follow.
    parts: Vec<Part>,
}

/// The residual on one tile, and its derivatives for the parts that reach it.
struct Local<'a> {
    index: usize,
    residual: Tile,
    /// The weight times |r|^(p−2).
    gains: Tile,
    active: &'a [usize],
    /// One for each coordinate of each active part.
    columns: &'a [Tile],
}

impl Rule {
    /// A rule that resolves `watched`, for mixtures near `current`.
    pub fn new(problem: &Problem, watched: &[Part], current: &[Part]) -> Self {
        let place = if problem.layout.is_concentric { Nodes::radial } else { Nodes::scattered };
        let Nodes { rows, weights, target } = place(problem, watched);
        let (mut unit, mut floors) = (1.0, vec![0.0; target.len()]);
        if problem.p != 2.0 {
            let values = part::density(problem.bell, current, &rows);
            let misses = || values.iter().zip(&target).map(|(value, target)| (value - target).abs());
            unit = misses().fold(1e-100, f64::max);
            if problem.p < 2.0 {
                let share =
                    BLUR * misses().zip(&weights).map(|(miss, weight)| miss * weight).sum::<f64>() / unit;
                floors = values.iter().zip(&target).map(|(a, b)| (share * (a + b)).powi(2)).collect();
            }
        }
        problem.spend(target.len() * (150 + 5 * watched.len()));
        let [weights, target, floors] = [weights, target, floors].map(|values| tiled(&values, 1));
        Self {
            points: tiled(&rows, problem.bell.dimension),
            weights,
            target,
            unit,
            floors,
            parts: current.to_vec(),
        }
    }

    pub fn nodes(&self) -> usize {
        TILE * self.weights.len()
    }

    /// Whether a part has moved too far from its nodes.
    pub fn is_stale(&self, parts: &[Part]) -> bool {
        self.parts.iter().zip(parts).any(|(old, new)| {
            let shift = old.factor.solve_lower_triangular_unchecked(&(&new.location - &old.location));
            let stretch = old.factor.solve_lower_triangular_unchecked(&new.factor);
            shift.norm() > 1.0 || stretch.amax() > 1.5 || stretch.diagonal().min() < 0.6
        })
    }

    /// Folds over the tiles, with one result for each run.
    fn fold<T: Send>(
        &self,
        problem: &Problem,
        parts: &[Part],
        start: impl Fn() -> T + Sync,
        add: impl Fn(&mut T, Local) + Sync,
    ) -> Vec<T> {
        let Problem { bell, layout, p, .. } = problem;
        let (d, cutoff) = (bell.dimension, f64x4::splat(bell.cutoff()));
        let heights: Vec<f64> = parts.iter().map(|part| part.log_height(bell).exp()).collect();
        problem.spend(self.nodes() * parts.len() * (4 + layout.terms.len()) / 2);
        let run = |(run, points): (usize, &[Tile])| {
            let (mut total, mut z, mut active, mut columns) =
                (start(), vec![ZEROS; d], Vec::new(), Vec::new());
            for (index, points) in (run * RUN..).zip(points.chunks(d)) {
                let mut residual = self.target[index].map(|value| -value);
                active.clear();
                columns.clear();
                for (position, (part, &height)) in parts.iter().zip(&heights).enumerate() {
                    let (mut values, mut decays) = (part.whiten(points, &mut z), ZEROS);
                    if values.iter().all(|square| square.simd_gt(cutoff).all()) {
                        continue;
                    }
                    for ((value, decay), residual) in values.iter_mut().zip(&mut decays).zip(&mut residual) {
                        let [curve, fall] = bell.value_and_decay(*value);
                        (*value, *decay) = (curve * height, fall * height);
                        *residual += *value;
                    }
                    let first = columns.len();
                    for &(coordinate, term) in &layout.terms {
                        let column = match term {
                            Term::Weight => values,
                            Term::Shift(a) => tile(|i| decays[i] * z[a][i]),
                            Term::Stretch(a, b) if a == b => {
                                tile(|i| decays[i] * z[a][i] * z[a][i] - values[i])
                            }
                            Term::Stretch(a, b) => tile(|i| decays[i] * z[a][i] * z[b][i]),
                        };
                        match columns.get_mut(first + coordinate) {
                            None => columns.push(column),
                            Some(sum) => *sum = tile(|i| column[i] + sum[i]),
                        }
                    }
                    active.push(position);
                }
                let weights = &self.weights[index];
                let gain = |i: usize| weights[i] * power(self.square(index, i, &residual), p / 2.0 - 1.0);
                let gains = if *p == 2.0 { *weights } else { tile(gain) };
                add(&mut total, Local { index, residual, gains, active: &active, columns: &columns });
            }
            total
        };
        self.points.par_chunks(RUN * d).enumerate().map(run).collect()
    }

    #[inline]
    fn square(&self, index: usize, vector: usize, residual: &Tile) -> f64x4 {
        let r = residual[vector] * self.unit.recip();
        r.mul_add(r, self.floors[index][vector] + 1e-290)
    }

    pub fn slope(&self, problem: &Problem, parts: &[Part]) -> Slope {
        let size = problem.layout.size;
        let start = || (f64x4::ZERO, vec![f64x4::ZERO; size * parts.len()]);
        let runs = self.fold(problem, parts, start, |(sum, gradient), local| {
            *sum += dot(&local.gains, &tile(|i| self.square(local.index, i, &local.residual)));
            let pulls = tile(|i| local.gains[i] * local.residual[i]);
            for (part, columns) in local.active.iter().zip(local.columns.chunks(size)) {
                let entries = gradient[part * size..].iter_mut().zip(columns);
                entries.for_each(|(entry, column)| *entry += dot(column, &pulls));
            }
        });
        let norm = runs.iter().map(|(sum, _)| *sum).sum::<f64x4>().reduce_add().powf(problem.p.recip());
        let entry = |index: usize, _| runs.iter().map(|(_, run)| run[index]).sum::<f64x4>().reduce_add();
        let gradient = DVector::from_fn(size * parts.len(), entry) * norm.powf(2.0 - problem.p);
        Slope { loss: (norm * self.unit).powi(2), gradient }
    }

    /// The curvature within each group of `span` parts, at a mixture with this `loss`.
    pub fn curvature(&self, problem: &Problem, parts: &[Part], span: usize, loss: f64) -> Vec<DMatrix<f64>> {
        let size = problem.layout.size;
        problem.spend(self.nodes() * parts.len() * size * size * span / 10);
        let start = || -> Vec<DMatrix<f64>> {
            parts.chunks(span).map(|group| DMatrix::zeros(size * group.len(), size * group.len())).collect()
        };
        let runs = self.fold(problem, parts, start, |blocks, local| {
            let (roots, mut columns) = (local.gains.map(f64x4::sqrt), local.columns.iter());
            for group in local.active.chunk_by(|a, b| a / span == b / span) {
                let weighted = columns.by_ref().take(size * group.len());
                let weighted: Vec<Tile> = weighted.map(|column| tile(|i| column[i] * roots[i])).collect();
                let entries: Vec<[f64; 4]> =
                    weighted.as_flattened().iter().map(|four| four.to_array()).collect();
                let jacobian = DMatrix::from_vec(TILE, weighted.len(), entries.into_flattened());
                let product = jacobian.transpose() * jacobian;
                for (i, left) in group.iter().enumerate() {
                    for (j, right) in group[..=i].iter().enumerate() {
                        let corner = (left % span * size, right % span * size);
                        let mut block = blocks[left / span].view_mut(corner, (size, size));
                        block += product.view((i * size, j * size), (size, size));
                    }
                }
            }
        });
        // Below p = 2 Newton's curvature is too small to trust, and that of reweighted least squares serves.
        let factor = (problem.p - 1.0).max(1.0) * (loss.sqrt() / self.unit).powf(2.0 - problem.p);
        (0..runs[0].len())
            .map(|group| runs.iter().map(|run| &run[group]).sum::<DMatrix<f64>>() * factor)
            .collect()
    }
}
