//! From the ladder's mixture to the answer: convergence in the norm that was asked, and the caller's units.

use super::Fit;
use super::descent::Descent;
use super::loss::Loss;
use super::problem::{Part, Problem};
use super::state::State;

/// At this p the norm is within 1% of the supremum, even where that is reached on a tiny interval.
const GREATEST_P: f64 = 2048.0;

/// The losses that lead from the ladder's to the true one.
fn stages(ladder: Loss, p: f64) -> Vec<Loss> {
    if ladder.blur > 0.0 {
        return [0.3, 0.1].map(|share| Loss { p, blur: share * ladder.blur }).into();
    }
    let last = p.min(GREATEST_P);
    let next = |&p: &f64| (p < last).then(|| (2.0 * p).min(last));
    std::iter::successors(Some(ladder.p), next).map(Loss::exact).collect()
}

/// Converges on a finer mesh.
pub(super) fn polish(problem: &Problem, start: State) -> State {
    let p = problem.options.p;
    let fineness = if p == 2.0 { 1 } else { 3 };
    let steps = (4000 / start.parts.len()).clamp(60, 400);
    let stages = stages(start.loss, p);
    let error = start.error(problem);
    let mut best = State::new(problem, start.parts, start.loss, error, fineness);
    let mut parts = best.parts.clone();
    for &loss in &stages {
        let state = State::new(problem, parts, loss, best.error(problem), fineness);
        let state = Descent::new(state).run(problem, steps.div_ceil(stages.len().min(3)), 1e-5).state;
        parts = state.parts.clone();
        if state.error(problem) < best.error(problem) {
            best = state;
        }
    }
    best
}

/// Exactly `count` rows, and their error as the caller will have them: after rounding to the caller's units.
pub(super) fn report(problem: &Problem, state: &State, count: usize) -> Fit {
    let mut components: Vec<[f64; 3]> = padded(state.parts.clone(), count)
        .iter()
        .flat_map(|part| part.images())
        .map(|image| problem.export(&image))
        .collect();
    components.sort_by(|a, b| a[1].total_cmp(&b[1]).then(a[2].total_cmp(&b[2])));
    let rounded = components.iter().map(|&row| problem.import(row)).collect();
    let measured = State::new(problem, rounded, state.loss, state.error(problem), 4);
    Fit { components, estimated_error: measured.error(problem) * problem.error_unit() }
}

/// Repeats parts, sharing out their weight, if fewer components than were asked for do as well.
fn padded(mut parts: Vec<Part>, count: usize) -> Vec<Part> {
    while let missing @ 1.. = count - super::problem::size(&parts) {
        let fits = parts.iter_mut().filter(|part| missing > 1 || !part.is_pair);
        let copy = match fits.max_by(|a, b| a.weight.total_cmp(&b.weight)) {
            Some(heaviest) => {
                heaviest.weight /= 2.0;
                *heaviest
            }
            None => Part::single(0.0, 0.0, parts[0].width),
        };
        parts.push(copy);
    }
    parts
}
