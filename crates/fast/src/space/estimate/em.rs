//! Gaussian mixtures with shrunk covariances by EM with momentum, and their scores.

use super::cloud::Cloud;
use super::frame::Frame;
use super::moments::expect;
use super::shrinkage::{Goal, Shrinkage};
use crate::space::part::{Part, normalised};

/// What a score charges for a component, for a parameter, and for a parameter times the logarithm of its count.
/// They are a little above Akaike's, and were fitted by simulation.
const PRICES: [f64; 3] = [1.0, 1.15, 0.04];
/// EM stops when two steps in a row change the log-likelihood by less than this per component and axis.
const CALM: f64 = 0.03;
/// A [`reach`](Em::reach) that leaves out no point.
pub(super) const EVERYWHERE: f64 = 1e200;

#[derive(Clone)]
pub(super) struct Candidate {
    pub parts: Vec<Part>,
    pub goal: Goal,
    /// The log-likelihood less a price for the parameters.
    pub score: f64,
    /// The effective number of parameters of each part.
    pub parameters: Vec<f64>,
}

#[derive(Clone, Copy)]
pub(super) struct Em<'a> {
    pub frame: &'a Frame<'a>,
    pub cloud: &'a Cloud,
    pub goal: Goal,
    /// As for [`Sharer::new`](super::moments::Sharer::new).
    pub reach: f64,
}

/// A part moved on by `momentum` times its last step, unless that step was long.
fn carried(old: &Part, new: &Part, momentum: f64) -> Part {
    let ratio = |axis: usize| new.factor[(axis, axis)] / old.factor[(axis, axis)];
    if !(0..new.location.len())
        .map(ratio)
        .chain([new.weight / old.weight])
        .all(|ratio| (0.7..1.4).contains(&ratio))
    {
        return new.clone();
    }
    let step = |new: f64, old: f64| new + momentum * (new - old);
    Part {
        weight: step(new.weight, old.weight),
        location: new.location.zip_map(&old.location, step),
        factor: new.factor.zip_map(&old.factor, step),
    }
}

impl Em<'_> {
    /// Takes at most `steps` steps, and stops once they change the log-likelihood by little.
    pub fn run(&self, start: &[Part], steps: usize) -> Candidate {
        let (mut parts, mut ahead) = (start.to_vec(), start.to_vec());
        let (mut strength, mut before, mut streak, mut calm) = (0.0, f64::NEG_INFINITY, 0.0, 0);
        for step in 1.. {
            let (likelihood, moments) = expect(self.cloud, &ahead, self.reach);
            if moments.is_empty() {
                break;
            }
            let shrinkage = Shrinkage::new(self.frame, moments, self.goal);
            if usize::is_power_of_two(step) {
                strength = shrinkage.best_strength();
            }
            let next = shrinkage.parts(strength);
            let tolerance = CALM * (next.len() * self.cloud.dimension) as f64;
            calm = if (likelihood - before).abs() < tolerance { calm + 1 } else { 0 };
            if step >= steps || calm == 2 {
                let price = |[parameters, count]: [f64; 2]| {
                    PRICES[0] + parameters * (PRICES[1] + PRICES[2] * count.ln_1p())
                };
                let score = likelihood - shrinkage.parameters(strength).map(price).sum::<f64>();
                let parameters = shrinkage.parameters(strength).map(|[parameters, _]| parameters).collect();
                return Candidate { parts: next, goal: self.goal, score, parameters };
            }
            streak = if likelihood >= before && next.len() == parts.len() && step > 1 {
                streak + 1.0
            } else {
                0.0
            };
            ahead = match streak {
                0.0 => next.clone(),
                _ => normalised(
                    parts
                        .iter()
                        .zip(&next)
                        .map(|(old, new)| carried(old, new, streak / (streak + 2.0)))
                        .collect(),
                ),
            };
            (parts, before) = (next, likelihood);
        }
        Candidate { parameters: vec![0.0; parts.len()], parts, goal: self.goal, score: f64::NEG_INFINITY }
    }
}
