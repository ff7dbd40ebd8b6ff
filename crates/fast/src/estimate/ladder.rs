//! Gaussian mixtures of every size, each grown from the one before.

use rayon::prelude::*;
use wide::f64x4;

use super::em::{Em, Fitted, Row, bell};
use super::summary::Summary;

/// With free scales, and with a common one.
pub(super) const MAX_SIZE: [usize; 2] = [40, 10];
/// The number of starts that are fitted in full at each size.
const FINALISTS: usize = 3;
/// The ladder ends this many sizes above its best.
pub(super) const PATIENCE: usize = 4;

/// What the evidence for a mixture charges: a sum for each component, and others for each unit of the
/// logarithm of its count and of its sharpness. They have the form of Laplace's approximation, and were
/// fitted by simulation.
const PRICES: [f64; 3] = [2.8, 0.35, 1.65];
/// A common scale is charged for its sharpness once, and gets this back.
const TIED_BONUS: f64 = 1.8;

/// A mixture, and the logarithm of its evidence.
#[derive(Clone)]
pub(super) struct Candidate {
    pub rows: Vec<Row>,
    pub score: f64,
}

impl Candidate {
    fn new(Fitted { rows, likelihood }: Fitted, size: f64, is_tied: bool) -> Self {
        let [each, count, sharpness] = PRICES;
        let (sharing, bonus) = if is_tied { (rows.len() as f64, TIED_BONUS) } else { (1.0, 0.0) };
        let price = |[weight, _, scale]: &Row| {
            each + count * (weight * size).ln_1p() - sharpness * scale.min(1.0).ln() / sharing
        };
        Self { score: likelihood + bonus - rows.iter().map(price).sum::<f64>(), rows }
    }
}

pub(super) fn density(summary: &Summary, rows: impl Iterator<Item = Row>) -> Vec<f64x4> {
    let mut density = vec![f64x4::ZERO; summary.places.len()];
    for bell in rows.map(bell) {
        density.iter_mut().zip(&summary.places).for_each(|(sum, &place)| *sum += bell(place));
    }
    density
}

/// Each component cut in two, side by side and one within the other, and briefly fitted among the rest.
fn splits(summary: &Summary, rows: &[Row]) -> Vec<Fitted> {
    let split = |index: usize| {
        let [weight, location, scale] = rows[index];
        let rest = [&rows[..index], &rows[index + 1..]].concat();
        let others = density(summary, rest.iter().copied());
        let em = Em { summary, others: &others, other_weight: 1.0 - weight, is_tied: false };
        let beside = [-0.6, 0.6].map(|shift| [weight / 2.0, location + shift * scale, 0.8 * scale]);
        let within = [0.6, 1.28].map(|factor| [weight / 2.0, location, factor * scale]);
        [beside, within].map(|pair| {
            let fit = em.run(&pair, 2, 0.01);
            Fitted { rows: [&rest[..], &fit.rows].concat(), ..fit }
        })
    };
    (0..rows.len()).into_par_iter().flat_map_iter(split).collect()
}

/// A new component on each of the few runs of points whose count most exceeds what the mixture expects.
fn insertions(summary: &Summary, rows: &[Row]) -> Vec<Fitted> {
    let flat = |vectors: &[f64x4]| vectors.iter().flat_map(|vector| vector.to_array()).collect::<Vec<f64>>();
    let (places, counts, floors) = (flat(&summary.places), flat(&summary.counts), flat(&summary.floors));
    let heights = flat(&density(summary, rows.iter().copied()));
    // The counts that are seen and expected up to each point, by the trapezoidal rule.
    let mut totals = vec![[0.0; 2]];
    for index in 1..places.len() {
        let ([seen, expected], length) = (totals[index - 1], places[index] - places[index - 1]);
        let height = (heights[index - 1] * heights[index]).sqrt();
        totals.push([
            seen + counts[index - 1].midpoint(counts[index]),
            expected + summary.size * height * length,
        ]);
    }
    let mut runs: Vec<(f64, [usize; 2], f64)> = Vec::new();
    for length in std::iter::successors(Some(2), |length| Some(length * 3 / 2))
        .take_while(|length| 2 * length < places.len())
    {
        for first in (0..places.len() - length).step_by(length.div_ceil(4)) {
            let [seen, expected] = [0, 1].map(|kind| totals[first + length][kind] - totals[first][kind]);
            // One more count is expected than is seen between two points, on average.
            let expected = expected + 1.0;
            if seen > expected {
                runs.push((
                    seen * (seen / expected).ln() - seen + expected,
                    [first, first + length],
                    seen - expected,
                ));
            }
        }
    }
    let mut starts = Vec::new();
    while let Some(&(_, [first, last], excess)) =
        runs.iter().max_by(|a, b| a.0.total_cmp(&b.0)).filter(|_| starts.len() < 4)
    {
        runs.retain(|(_, [lo, hi], _)| *hi < first || last < *lo);
        let scale = (0.35 * (places[last] - places[first])).max(floors[first].min(floors[last]).sqrt());
        starts.push([(excess / summary.size).min(0.5), places[first].midpoint(places[last]), scale]);
    }
    let nothing = density(summary, std::iter::empty());
    let em = Em { summary, others: &nothing, other_weight: 0.0, is_tied: false };
    let insert = |new: Row| {
        let shrunk = rows.iter().map(|&[weight, location, scale]| [weight * (1.0 - new[0]), location, scale]);
        em.run(&shrunk.chain([new]).collect::<Vec<Row>>(), 1, 0.01)
    };
    starts.into_par_iter().map(insert).collect()
}

/// Several local optima of the likelihood for each number of components, up to where more stop helping.
pub(super) fn climb(summary: &Summary, is_tied: bool) -> Vec<Candidate> {
    let nothing = density(summary, std::iter::empty());
    let em = Em { summary, others: &nothing, other_weight: 0.0, is_tied };
    let range = summary.places[summary.places.len() - 1].to_array()[3] - summary.places[0].to_array()[0];
    let scored = |fit: Fitted| Candidate::new(fit, summary.size, is_tied);
    let by_score = |a: &Candidate, b: &Candidate| b.score.total_cmp(&a.score);
    let mut top = scored(em.run(&[[1.0, 0.0, range]], 1, 0.0));
    let (mut candidates, mut best) = (vec![top.clone()], top.clone());
    while top.rows.len() < (best.rows.len() + PATIENCE).min(MAX_SIZE[usize::from(is_tied)]) {
        let starts = [splits(summary, &top.rows), insertions(summary, &top.rows)].into_iter().flatten();
        let mut starts: Vec<Candidate> = starts.map(|fit| Candidate::new(fit, summary.size, false)).collect();
        starts.sort_by(by_score);
        starts.truncate(FINALISTS);
        let mut finalists: Vec<Candidate> =
            starts.par_iter().map(|start| scored(em.run(&start.rows, 8, 0.01))).collect();
        finalists.sort_by(by_score);
        finalists[0] = scored(em.run(&finalists[0].rows, 24, 0.01));
        top = finalists[0].clone();
        candidates.extend(finalists);
        if top.score > best.score {
            best = top.clone();
        }
    }
    candidates
}
