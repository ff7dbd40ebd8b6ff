//! Gaussian mixtures of many sizes, and their average by their scores.

use nalgebra::{DMatrix, DVector};

use super::cloud::{Cloud, Rows};
use super::em::{Candidate, EVERYWHERE, Em};
use super::frame::Frame;
use super::merges::merge;
use super::shrinkage::Goal;
use super::splits::splits;
use crate::space::part::{Part, normalised};

/// The most components of one fit. The second number holds while clusters still come apart, which a rung shows
/// by this gain per observation.
const MAX_SIZE: [usize; 2] = [64, 256];
const DISTINCT: f64 = 0.02;
const MAX_RUNGS: usize = 24;
/// The most steps of EM for one fit.
const STEPS: usize = 20;
/// Beyond the plane, a sample up to this size is searched whole. Of a larger one, the search starts on a
/// quarter as many rows, and then takes four times as many at each stage.
const SEARCHED_ROWS: usize = 1 << 14;
/// The rows of each later stage, and its steps of EM.
const POLISH: [[usize; 2]; 3] = [[1 << 16, 6], [1 << 18, 3], [1 << 22, 1]];
/// Outliers that the search never saw must not capture a component afterwards.
const POLISH_REACH: f64 = 50.0;
/// Scores are divided by this times the best fit's size, since more parts leave more doubt.
const TEMPERATURE: f64 = 3.0;
const MAX_TEMPERATURE: f64 = 60.0;
/// A component's covariance grows by this times its parameters per axis and observation.
const WIDENING: f64 = 1.3;
/// The one-scale fit is worth this many observations, and at most the second number as a share.
const ONE_SCALE_SHARE: [f64; 2] = [15.0, 0.1];
/// The log-likelihood that a merge may cost, for each parameter of a component.
const REDUCTION: f64 = 0.25;

/// The average of the fits.
pub struct Ensemble {
    parts: Vec<Part>,
    pub(super) best: Candidate,
    /// The points that were searched.
    pub(super) rows: Rows,
}

fn best(candidates: &[Candidate]) -> &Candidate {
    candidates.iter().max_by(|a, b| a.score.total_cmp(&b.score)).expect("one Gaussian always fits")
}

/// The fit with the splits that promise a gain, and with at least `least`, up to `most` parts.
fn grown(em: &Em, parts: &[Part], least: usize, most: usize) -> Option<Candidate> {
    let room = most.checked_sub(parts.len()).filter(|room| *room > 0)?;
    let mut splits = splits(em, parts);
    splits.truncate(splits.iter().filter(|split| split.gain > 0.0).count().max(least).min(room));
    let kept = (0..parts.len()).filter(|index| splits.iter().all(|split| split.index != *index));
    let parts = kept.map(|index| &parts[index]).chain(splits.iter().flat_map(|split| &split.halves));
    (!splits.is_empty()).then(|| em.run(&parts.cloned().collect::<Vec<_>>(), STEPS))
}

/// Fits that grow by splits until `patience` of them in a row are no better, and then shrink by merges.
fn climb(em: Em, start: &[Part], patience: usize) -> Vec<Candidate> {
    let (mut rungs, mut failures) = (vec![em.run(start, STEPS)], 0);
    while failures < patience && rungs.len() < MAX_RUNGS {
        let top = &rungs[rungs.len() - 1].parts;
        let is_rising =
            matches!(&rungs[..], [.., below, top] if top.score - below.score > DISTINCT * em.cloud.size);
        let Some(next) = grown(&em, top, 1 + top.len() / 6, MAX_SIZE[usize::from(is_rising)]) else { break };
        failures = if next.score > best(&rungs).score + 0.5 { 0 } else { failures + 1 };
        rungs.push(next);
    }
    while let Some(top) = rungs.last().filter(|top| top.parts.len() > 1) {
        let (count, record) = (top.parts.len(), best(&rungs));
        if count < record.parts.len() {
            break;
        }
        let fewer = count - (1 + count / 10).max((count - record.parts.len()) / 2);
        rungs.push(em.run(&merge(&top.parts, fewer, 0.0), STEPS));
    }
    rungs
}

/// The fits with both goals.
fn search(frame: &Frame, cloud: &Cloud) -> Vec<Candidate> {
    let d = frame.dimension();
    let start = [Part { weight: 1.0, location: DVector::zeros(d), factor: DMatrix::identity(d, d) }];
    let fits = |goal| climb(Em { frame, cloud, goal, reach: EVERYWHERE }, &start, 2);
    let (diagonal, shared) = rayon::join(|| fits(Goal::Diagonal), || fits(Goal::Shared));
    // One goal may find clusters that suit the other better.
    let refit =
        |fits: &[Candidate], goal| Em { frame, cloud, goal, reach: EVERYWHERE }.run(&best(fits).parts, STEPS);
    let crossed = rayon::join(|| refit(&diagonal, Goal::Shared), || refit(&shared, Goal::Diagonal));
    [diagonal, shared, vec![crossed.0, crossed.1]].concat()
}

/// The parts of a fit, widened for the doubt in their parameters.
fn predictive(fit: &Candidate, size: f64, share: f64) -> impl Iterator<Item = Part> {
    fit.parts.iter().zip(&fit.parameters).map(move |(part, parameters)| {
        let doubt = WIDENING * parameters / (part.location.len() as f64 * (part.weight * size + 1.0));
        Part { weight: part.weight * share, ..part.widened((1.0 + doubt).sqrt()) }
    })
}

/// Carries the best fit of a few rows on to more and more of them.
fn polish(frame: &Frame, start: &Candidate) -> Candidate {
    let (cloud, count) = (frame.cloud(SEARCHED_ROWS), frame.sample.weights().len());
    let em = Em { frame, cloud: &cloud, goal: start.goal, reach: EVERYWHERE };
    let mut fit = best(&climb(em, &start.parts, 1)).clone();
    for [rows, steps] in POLISH {
        let cloud = frame.cloud(rows);
        let em = Em { cloud: &cloud, reach: POLISH_REACH, ..em };
        fit = em.run(&fit.parts, steps);
        // So many more rows show more detail, which is sought where it is cheap beside the last stage.
        if rows == POLISH[0][0] && count > 4 * rows {
            let larger = grown(&em, &fit.parts, 0, MAX_SIZE[0]).filter(|larger| larger.score > fit.score);
            fit = larger.unwrap_or(fit);
        } else if count <= rows {
            break;
        }
    }
    fit
}

impl Ensemble {
    pub(super) fn new(frame: &Frame) -> Self {
        let (is_plane, count) = (frame.dimension() == 2, frame.sample.weights().len());
        let is_thinned = !is_plane && count > SEARCHED_ROWS;
        let mut rows = frame.rows(if is_thinned { SEARCHED_ROWS / 4 } else { count });
        if is_plane {
            let cells = (6.0 * frame.size.sqrt()).clamp(512.0, 1024.0) as usize;
            rows = rows.summary(if count > 6 * cells { cells } else { count });
        }
        let mut fits = search(frame, &Cloud::new(&rows));
        if is_thinned {
            fits = vec![polish(frame, best(&fits))];
        }
        let best = best(&fits).clone();
        let temperature = (TEMPERATURE * best.parts.len() as f64).min(MAX_TEMPERATURE);
        let odds = |fit: &Candidate| ((fit.score - best.score) / temperature).exp();
        let likely = fits.iter().filter(|fit| odds(fit) > 0.03);
        let parts = normalised(likely.flat_map(|fit| predictive(fit, frame.size, odds(fit))).collect());
        Self { parts, best, rows }
    }

    /// The average with a one-scale fit, in as few parts as do not show in the noise, and at most `most`.
    pub(super) fn reduce(&self, frame: &Frame, one_scale: &[Part], most: usize) -> Vec<Part> {
        let share = (ONE_SCALE_SHARE[0] / frame.size).min(ONE_SCALE_SHARE[1]);
        let added = one_scale.iter().map(|part| Part { weight: part.weight * share, ..part.clone() });
        let parts = normalised(self.parts.iter().cloned().chain(added).collect());
        let each = self.best.parameters.iter().sum::<f64>() / self.best.parts.len() as f64;
        let parts = merge(&parts, most.min(3 * self.best.parts.len() / 2 + 3), REDUCTION * each / frame.size);
        if most > self.best.parts.len() || parts.len() < most {
            return parts;
        }
        let fit = Em { frame, cloud: &Cloud::new(&self.rows), goal: self.best.goal, reach: EVERYWHERE }
            .run(&parts, 3 * STEPS);
        predictive(&fit, frame.size, 1.0).collect()
    }
}
