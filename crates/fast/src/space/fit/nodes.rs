//! Where the error is sampled when it has no closed form. The nodes follow the parts, so none can hide.

use super::problem::Problem;
use crate::space::bell::log_sphere;
use crate::space::part::{self, Part};
use crate::space::points::TILE;
use crate::space::source::Kind;
use crate::{Cumulative, gauss_legendre};

/// Points by rows, with their weights and the target's values.
pub(super) struct Nodes {
    pub rows: Vec<f64>,
    pub weights: Vec<f64>,
    pub target: Vec<f64>,
}

impl Nodes {
    /// Draws of the target and of each part, a little widened. A weight is the reciprocal of their joint density.
    pub fn scattered(problem: &Problem, parts: &[Part]) -> Self {
        let (d, count) = (problem.bell.dimension, problem.draws.heights.len());
        let each = (count / parts.len()).max(count / 32).next_multiple_of(TILE);
        let widen = |part: &Part| Part { weight: each as f64, ..part.widened(1.0 + 0.6 / d as f64) };
        let proposals: Vec<Part> = parts.iter().map(widen).collect();
        let mut rows = problem.draws.rows.clone();
        for (index, proposal) in proposals.iter().enumerate() {
            let mut draws = problem.bell.draws(each, index + 1);
            draws.chunks_mut(d).for_each(|point| proposal.place(point));
            rows.extend(draws);
        }
        let target = [&problem.draws.heights[..], &problem.source.density(&rows[count * d..])].concat();
        let weight = |(spread, height): (f64, &f64)| match spread + height * count as f64 {
            density if density > 1e-280 => density.recip(),
            _ => 0.0,
        };
        let weights =
            part::density(problem.bell, &proposals, &rows).into_iter().zip(&target).map(weight).collect();
        Self { rows, weights, target }
    }

    /// Gauss–Legendre panels along one ray, for concentric parts, which grow geometrically.
    pub fn radial(problem: &Problem, parts: &[Part]) -> Self {
        let (bell, d) = (problem.bell, problem.bell.dimension);
        let extent = |inner: f64, outer: f64, parts: &[Part]| -> Vec<f64> {
            parts.iter().flat_map(|part| [inner, outer].map(|radius| radius * part.factor[0])).collect()
        };
        let mut cuts = extent(0.02, 3.0 * bell.radius(1.0 - 1e-9), parts);
        let unit = problem.source.units[0];
        match &problem.source.kind {
            Kind::Radial { distance, .. } => {
                let cumulative = Cumulative::new(distance);
                let range = cumulative.quantile(1e-12)..=cumulative.quantile(1.0 - 1e-11);
                let ends = distance.pieces.iter().flat_map(|piece| [piece.lo, piece.hi]);
                let ends = ends.filter(|end| range.contains(end)).chain([*range.start(), *range.end()]);
                cuts.extend(ends.map(|end| end / unit));
            }
            Kind::Mixture(mixture) => {
                let outer = mixture.bell.radius(1.0 - 1e-11) / unit;
                cuts.extend(extent(0.02 / unit, outer, &mixture.parts[..]));
            }
            Kind::Product(_) | Kind::Cells(_) => {}
        }
        cuts.retain(|cut| *cut > 0.0);
        cuts.sort_by(f64::total_cmp);
        let (first, last) = (cuts[0], cuts[cuts.len() - 1]);
        let is_smooth = bell.cutoff() > 2.0 && problem.p == 2.0;
        let ratio = if is_smooth { 1.0 + 1.0 / (d as f64).sqrt().max(2.5) } else { 1.06 };
        cuts.extend(
            std::iter::successors(Some(first), |cut| Some(cut * ratio)).take_while(|cut| *cut < last),
        );
        cuts.push(0.0);
        cuts.sort_by(f64::total_cmp);
        cuts.dedup();

        let (rule, sphere) = (gauss_legendre(if is_smooth { 6 } else { 4 }), log_sphere(d).exp());
        let (mut rows, mut weights) = (Vec::new(), Vec::new());
        for ends in cuts.windows(2) {
            let half = (ends[1] - ends[0]) / 2.0;
            for [node, weight] in &rule {
                let r = ends[0] + half * (node + 1.0);
                rows.extend((0..d).map(|axis| if axis == 0 { r } else { 0.0 }));
                weights.push((weight * half * sphere * r.powi(d as i32 - 1)).min(1e280));
            }
        }
        Self { target: problem.source.density(&rows), rows, weights }
    }
}
