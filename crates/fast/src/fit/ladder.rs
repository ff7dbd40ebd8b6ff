//! The search over local optima: each size is grown from the one below and checked from the one above.

use rayon::prelude::*;

use super::descent::Descent;
use super::loss::Loss;
use super::problem::{Part, Problem, size};
use super::state::State;
use super::{layouts, moves};

/// Up to this size the ladder has every rung, and tries to improve each by pruning the next.
const THOROUGH: usize = 24;

/// The best mixtures found so far, by size.
#[derive(Clone, Debug)]
pub(super) struct Ladder {
    loss: Loss,
    /// The working mixtures. Each has at most as many components as its index.
    best: Vec<Option<State>>,
    /// Each rung as it was when it was first complete, so that no answer depends on later questions.
    settled: Vec<(usize, State)>,
    /// The last size that has been grown.
    top: usize,
    /// How many rungs in a row have brought nothing.
    idle: usize,
}

/// The size that follows a rung.
pub(super) fn next_rung(size: usize) -> usize {
    if size < THOROUGH { size + 1 } else { size + 2 * (size / 24) }
}

impl Ladder {
    pub fn new(problem: &Problem) -> Self {
        let p = problem.options.p.min(8.0);
        let loss = Loss { p, blur: if p < 2.0 { 0.3 * (2.0 - p) } else { 0.0 } };
        Self { loss, best: vec![None], settled: Vec::new(), top: 0, idle: 0 }
    }

    /// The best mixture of at most `count` components. There is none if the constraints rule that out.
    pub fn reach(&mut self, problem: &Problem, count: usize, progress: &dyn Fn(usize)) -> Option<State> {
        while !self.is_spent_below(count) && (self.top <= count.min(THOROUGH) || next_rung(self.top) <= count)
        {
            self.climb(problem);
            progress(self.top.min(count));
        }
        let (rung, state) = self.settled.iter().rfind(|(rung, _)| *rung <= count)?;
        if *rung == count || self.is_spent_below(count) {
            return Some(state.clone());
        }
        self.grow(problem, &[state], count)
    }

    /// Whether the ladder ended, because more components stopped helping, at `count` or before.
    pub fn is_spent_below(&self, count: usize) -> bool {
        self.idle >= 5 && self.settled.last().is_some_and(|(rung, _)| *rung <= count)
    }

    fn climb(&mut self, problem: &Problem) {
        let (below, top) = (self.top, next_rung(self.top));
        self.best.resize(top + 1, None);
        self.top = top;
        self.best[top] = self.grow(problem, &self.parents(problem, below), top);
        if top <= THOROUGH {
            self.revisit(problem, top);
        }
        for rung in [below, top] {
            let is_due = if rung < THOROUGH { rung == below } else { rung == top };
            if let Some(state) = self.best[rung].clone().filter(|_| is_due) {
                let gained = self
                    .settled
                    .last()
                    .is_none_or(|(_, last)| state.score(problem) < 0.999 * last.score(problem));
                self.idle = if gained { 0 } else { self.idle + 1 };
                self.settled.push((rung, state));
            }
        }
    }

    /// The mixtures to grow from. A symmetric one may need two more components at once.
    fn parents(&self, problem: &Problem, rung: usize) -> Vec<&State> {
        let depth = if problem.options.symmetric { 2 } else { 1 };
        self.best[..=rung].iter().rev().take(depth).flatten().collect()
    }

    /// Prunes downwards from `top` for as long as that beats the rung below, and then grows back.
    fn revisit(&mut self, problem: &Problem, top: usize) {
        for _ in 0..3 {
            let mut rung = top;
            while rung + 4 > top
                && let Some(lower) = self.prune(problem, rung)
            {
                rung = lower;
            }
            if rung == top {
                return;
            }
            for rung in rung + 1..=top {
                let grown = self.grow(problem, &self.parents(problem, rung - 1), rung);
                self.best[rung] = best_of(problem, self.best[rung].take().into_iter().chain(grown));
            }
        }
    }

    /// Tries to improve a lower rung by taking a part from this one, and returns the rung improved.
    fn prune(&mut self, problem: &Problem, rung: usize) -> Option<usize> {
        let state = self.best[rung].as_ref().filter(|state| state.parts.len() > 1)?;
        let guesses = moves::prunings(problem, state, 2);
        let error = self.best[rung - 1].as_ref()?.error(problem);
        let pruned = self.race(
            problem,
            vec![guesses],
            error,
            self.best[rung - 1].as_ref().map(|state| state.score(problem)),
        )?;
        let lower = size(&pruned.parts);
        let is_better =
            self.best[lower].as_ref().is_none_or(|held| pruned.score(problem) < 0.99 * held.score(problem));
        is_better.then(|| {
            for held in &mut self.best[lower..rung] {
                *held = best_of(problem, held.take().into_iter().chain([pruned.clone()]));
            }
            lower
        })
    }

    /// The best mixture of at most `count` components that comes of the parents, or else the best parent.
    fn grow(&self, problem: &Problem, parents: &[&State], count: usize) -> Option<State> {
        if let Some(exact) = parents.iter().find(|parent| parent.is_exact(problem)) {
            return Some((*exact).clone());
        }
        let mut families = Vec::new();
        if count <= 4 || count.is_power_of_two() || !problem.basis.kinks.is_empty() && count <= THOROUGH {
            families.push(vec![layouts::on_quantiles(problem, count)]);
        }
        let breadth = if count <= THOROUGH { 2 } else { 1 };
        for parent in parents {
            let parts = &parent.parts;
            families.push(Vec::from_iter(layouts::along_centres(problem, parts, count)));
            families.push(Vec::from_iter(layouts::along_widths(parts, count)));
            for lists in [moves::fillings(problem, parent), moves::splits(problem, parent)] {
                let mut family: Vec<Vec<Part>> = Vec::new();
                for list in lists {
                    let mut guesses: Vec<_> = (0..list.len().min(2 * breadth))
                        .filter_map(|skip| moves::apply(parts, &list[skip..], count))
                        .collect();
                    guesses.dedup();
                    family.extend(guesses.into_iter().take(breadth));
                }
                families.push(family);
            }
        }
        let error = parents.first().map_or(0.1 * problem.target.norm, |parent| 0.5 * parent.error(problem));
        let mut grown = self.race(problem, families, error, None);
        if parents.is_empty()
            && let Some(first) = &grown
        {
            // One component may do better on a single peak than across all of them.
            let alone = |list: Vec<moves::Move>| {
                (0..list.len().min(3)).filter_map(|skip| moves::apply(&[], &list[skip..], count)).collect()
            };
            let rival = self.race(problem, moves::fillings(problem, first).map(alone).into(), error, None);
            grown = best_of(problem, grown.into_iter().chain(rival));
        }
        best_of(problem, grown.into_iter().chain(parents.iter().map(|&parent| parent.clone())))
    }

    /// Runs every guess a few steps, the best of each family some more, and the winner to the end, unless
    /// it has no prospect of beating `rival`.
    fn race(
        &self,
        problem: &Problem,
        families: Vec<Vec<Vec<Part>>>,
        error: f64,
        rival: Option<f64>,
    ) -> Option<State> {
        let by_score = |a: &(usize, Descent), b: &(usize, Descent)| {
            a.1.state.score(problem).total_cmp(&b.1.state.score(problem))
        };
        let start = |guess: Vec<Part>| {
            let state = State::new(problem, problem.constraints.enforce(guess)?, self.loss, error, 1);
            Some(Descent::new(state).run(problem, 4, 1e-3))
        };
        let heat = |(index, family): (usize, Vec<Vec<Part>>)| {
            let runners: Vec<(usize, Descent)> =
                family.into_par_iter().filter_map(start).map(|d| (index, d)).collect();
            runners.into_iter().min_by(by_score).map(|(i, descent)| (i, descent.run(problem, 8, 1e-3)))
        };
        let mut finalists: Vec<(usize, Descent)> =
            families.into_par_iter().enumerate().filter_map(heat).collect();
        finalists.sort_by(by_score);
        finalists.truncate(2);
        let finalists: Vec<(usize, Descent)> =
            finalists.into_par_iter().map(|(i, descent)| (i, descent.run(problem, 12, 1e-3))).collect();
        let (_, winner) = finalists.into_iter().min_by(by_score)?;
        if rival.is_some_and(|rival| winner.state.score(problem) > rival) {
            return None;
        }
        let state = winner.run(problem, 60, 1e-3).state;
        Some(state)
    }
}

fn best_of(problem: &Problem, states: impl Iterator<Item = State>) -> Option<State> {
    states.min_by(|a, b| a.score(problem).total_cmp(&b.score(problem)))
}
