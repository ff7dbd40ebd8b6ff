//! Guesses for a mixture that place every component anew.

use super::landmarks::GAUSSIAN_QUARTILES;
use super::problem::{Part, Problem, size};
use crate::Cumulative;

/// Equal weights on the target's quantiles.
pub(super) fn on_quantiles(problem: &Problem, count: usize) -> Vec<Part> {
    let cumulative = Cumulative::new(problem.table());
    let overlap = if count == 1 { 1.0 } else { 2.0 };
    let part = |index: usize| {
        let [low, middle, high] =
            [0.25, 0.5, 0.75].map(|at| cumulative.quantile((index as f64 + at) / count as f64));
        Part::single(
            1.0 / count as f64,
            middle,
            overlap * 2.0 * (high - middle).min(middle - low) / GAUSSIAN_QUARTILES,
        )
    };
    fold(problem, (0..count).map(part).collect())
}

/// The same pattern with `count` components, taking them as a chain from left to right.
///
/// The best mixtures for a smooth target lie along one curve of weight, centre and width, whatever their
/// number. To reach the next one from a split, every component would have to creep along that curve.
pub(super) fn along_centres(problem: &Problem, parts: &[Part], count: usize) -> Option<Vec<Part>> {
    let mut chain: Vec<Part> = parts.iter().flat_map(|part| part.images()).collect();
    chain.sort_by(|a, b| a.centre.total_cmp(&b.centre));
    let narrowing = (chain.len() as f64 / count as f64).powf(0.3);
    let mut chain = resample(&chain, count)?;
    chain.iter_mut().for_each(|part| part.width *= narrowing);
    Some(fold(problem, chain))
}

/// The same for a chain from narrow to wide, if the components lie inside one another.
pub(super) fn along_widths(parts: &[Part], count: usize) -> Option<Vec<Part>> {
    let mut chain = parts.to_vec();
    chain.sort_by(|a, b| a.width.total_cmp(&b.width));
    let is_nested = chain.windows(2).all(|two| (two[0].centre - two[1].centre).abs() < 2.0 * two[1].width);
    resample(&chain, count).filter(|_| is_nested && size(parts) == parts.len())
}

/// Interpolates a chain at `count` even steps, which reach slightly past its ends.
fn resample(chain: &[Part], count: usize) -> Option<Vec<Part>> {
    let last = chain.len().checked_sub(1).filter(|&last| last > 0)?;
    let overhang = 0.25 * (count as f64 - chain.len() as f64);
    let overhang = overhang.min(1.0);
    let part = |index: usize| {
        let at = index as f64 / (count - 1) as f64 * (last as f64 + 2.0 * overhang) - overhang;
        let left = (at.max(0.0) as usize).min(last - 1);
        let (a, b, share) = (chain[left], chain[left + 1], at - left as f64);
        let geometric = |a: f64, b: f64| a * (b / a).powf(share);
        let width = geometric(a.width, b.width);
        // The centres advance in step with the widths, as they do towards a corner or along a tail.
        let advance = if (b.width / a.width - 1.0).abs() > 1e-6 {
            (width - a.width) / (b.width - a.width)
        } else {
            share
        };
        Part::single(geometric(a.weight, b.weight), a.centre + advance * (b.centre - a.centre), width)
    };
    Some((0..count).map(part).collect())
}

/// In a symmetric fit, turns components that run from left to right into pairs.
fn fold(problem: &Problem, chain: Vec<Part>) -> Vec<Part> {
    if !problem.options.symmetric {
        return chain;
    }
    let (middle, right) = chain[chain.len() / 2..].split_at(chain.len() % 2);
    middle
        .iter()
        .copied()
        .chain(right.iter().map(|part| Part { weight: 2.0 * part.weight, is_pair: true, ..*part }))
        .collect()
}
