//! Choosing which cells to split. Plain floats steer here; only the final sum is rigorous.

use rayon::prelude::*;

use super::cell::Cell;
use super::{Bump, Failure, Integrand, Measure};
use crate::arithmetic::{Interval, Rounding};
use crate::curve::Span;

/// The work allowed for one integral, in Taylor model products: a few seconds.
const BASE_WORK: u64 = 30_000_000;
/// How many more cells each component may be modelled on.
const CELLS_PER_COMPONENT: u64 = 1000;
/// Below this much work in a round, threads cost more than they save.
const PARALLEL_WORK: u64 = 4000;
/// With more cells than this, only the worst are split in a round.
const CROWD: usize = 2000;
/// With more unbounded cells than this, they fill a region, and splitting them will not end.
const MOST_UNBOUNDED: usize = 1000;

/// An enclosure is narrow enough once its width is `relative` times its size, or `absolute`.
#[derive(Clone, Copy)]
pub struct Goal {
    pub relative: f64,
    pub absolute: f64,
}

/// A bounded cell of an integral, roughly.
pub struct Patch {
    pub place: f64,
    pub length: f64,
    pub mass: f64,
}

pub struct Measurement<R> {
    pub value: Interval<R>,
    /// Why the goal was not reached, and where the enclosure is widest.
    pub shortfall: Option<String>,
    pub outline: Vec<Patch>,
    /// The spans on which the curve was not seen to be nonnegative.
    pub unsigned: Vec<Span>,
}

/// Each cell's part of the enclosure's width, in units in which the parts add up.
struct Survey {
    gaps: Vec<f64>,
    /// What the parts may add up to, or for a supremum what each may be.
    allowed: f64,
    /// The width that the result will be allowed, at least.
    least_width: f64,
    is_supremum: bool,
}

impl Survey {
    fn new<R: Rounding>(cells: &[Cell<R>], measure: &Measure<R>, goal: Goal) -> Self {
        let ends = || cells.iter().map(|cell| cell.value.ends());
        // Aim a little inside the goal, so that the rigorous sum meets it too.
        let width = |size: f64| 0.9 * (goal.relative * size).max(goal.absolute);
        let Measure::Norm(power) = measure else {
            let least: f64 = cells.iter().map(|cell| cell.value.abs().lo()).sum();
            let most: f64 = cells.iter().map(|cell| cell.value.abs().hi()).sum();
            let gaps = ends().map(|[lo, hi]| hi - lo).collect();
            return Self { gaps, allowed: width(most), least_width: width(least), is_supremum: false };
        };
        let [floor, top] = ends().fold([0.0; 2], |[a, b]: [f64; 2], [lo, hi]| [a.max(lo), b.max(hi)]);
        let least_width = width(floor);
        let Some(p) =
            power.finite.as_ref().map(|p| p.value.midpoint()).filter(|_| 0.0 < top && top < f64::INFINITY)
        else {
            let gaps = ends().map(|[_, hi]| (hi - floor).max(0.0)).collect();
            return Self { gaps, allowed: width(top), least_width, is_supremum: true };
        };
        let raise = |value: f64| match p {
            1.0 => value / top,
            2.0 => (value / top).powi(2),
            _ => (value / top).powf(p),
        };
        let mut sum = 0.0;
        let gap = |[lo, hi]: [f64; 2]| {
            sum += raise(hi);
            raise(hi) - raise(lo)
        };
        let gaps = ends().map(gap).collect();
        let most = top * sum.powf(p.recip());
        let allowed =
            if width(most) >= most { 2.0 * sum } else { -sum * (p * (-width(most) / most).ln_1p()).exp_m1() };
        Self { gaps, allowed, least_width, is_supremum: false }
    }

    /// The cells to split next, given which can still gain. None once nothing more is to be had.
    fn choose(&self, can_gain: impl Fn(usize) -> bool) -> Vec<usize> {
        let (mut reducible, mut stuck, mut worst) = (0.0, 0.0, 0.0_f64);
        for (index, gap) in self.gaps.iter().enumerate() {
            let total = if can_gain(index) { &mut reducible } else { &mut stuck };
            *total = if self.is_supremum { gap.max(*total) } else { *total + gap };
            worst = worst.max(if can_gain(index) { *gap } else { 0.0 });
        }
        let count = self.gaps.len();
        let threshold = if stuck == f64::INFINITY {
            f64::INFINITY
        } else if worst == f64::INFINITY {
            f64::MAX
        } else if self.is_supremum {
            self.allowed.max(stuck / 16.0)
        } else {
            let allowed = (self.allowed - stuck).max(stuck / 16.0);
            let crowded = if count > CROWD { worst / 16.0 } else { 0.0 };
            if reducible <= allowed { f64::INFINITY } else { (allowed / count as f64).max(crowded) }
        };
        (0..count).filter(|index| self.gaps[*index] > threshold && can_gain(*index)).collect()
    }
}

impl<R: Rounding> Integrand<'_, R> {
    pub(super) fn refine(
        &self,
        measure: &Measure<R>,
        goal: Goal,
    ) -> Result<(Measurement<R>, Vec<Cell<R>>), Failure> {
        let all: Vec<u32> = (0..self.bumps.len() as u32).collect();
        let mut spans =
            self.curve.spans(|chart| self.bumps.iter().map(|bump| bump.reach(chart)).fold(0.0, f64::max));
        spans.retain(|span| {
            !(matches!(measure, Measure::IntegralOutside) && self.curve.charts[span.chart].is_inside)
        });
        let component_cost: u64 = self.bumps.iter().map(Bump::cost).sum();
        let first_work = spans.len() as u64 * (component_cost + self.curve.program.cost());
        let mut cells = map(&spans, first_work, |span| self.first_cell(*span, &all, measure))?;

        let mut budget = Some(BASE_WORK + CELLS_PER_COMPONENT * component_cost);
        let survey = loop {
            let survey = Survey::new(&cells, measure, goal);
            let chosen = survey.choose(|index| !cells[index].is_exhausted);
            let work = chosen.iter().map(|index| 2 * self.cost(&cells[*index])).sum();
            // Surveying many cells to split a few is work too.
            budget = budget.and_then(|budget| budget.checked_sub(work + cells.len() as u64 / 16));
            let is_hopeless =
                chosen.len() > MOST_UNBOUNDED + 4 * self.bumps.len() && !cells[chosen[0]].value.is_bounded();
            if chosen.is_empty() || budget.is_none() || is_hopeless {
                break survey;
            }
            let allowance = 1e-3 * survey.least_width;
            let parts = map(&chosen, work, |index| self.split(&cells[*index], measure, allowance))?;
            for (index, parts) in chosen.into_iter().zip(parts) {
                match parts {
                    Some([first, second]) => {
                        cells[index] = first;
                        cells.push(second);
                    }
                    None => cells[index].is_exhausted = true,
                }
            }
        };

        let unbounded = cells.iter().filter(|cell| !cell.value.is_bounded());
        if let Some(cell) = unbounded.max_by_key(|cell| cell.is_exhausted) {
            return Err(Failure { cause: cell.cause, place: self.curve.describe(&cell.span) });
        }
        let values = cells.iter().map(|cell| cell.value);
        let (value, size) = match measure {
            Measure::Norm(power) => (power.join(values), None),
            _ => (values.clone().sum(), Some(values.map(|value| value.magnitude().get()).sum())),
        };
        let is_narrow =
            value.hi() - value.lo() <= (goal.relative * size.unwrap_or(value.hi())).max(goal.absolute);
        let widest = survey.gaps.iter().zip(&cells).max_by(|a, b| a.0.total_cmp(b.0)).filter(|_| !is_narrow);
        let shortfall = widest.map(|(_, cell)| {
            let limit = if budget.is_none() {
                "the limit on work was reached"
            } else {
                "double precision allows no better"
            };
            format!("{limit}, mostly {}", self.curve.describe(&cell.span))
        });
        let bounded = cells.iter().filter(|cell| cell.span.hi.is_finite());
        let patch = |Cell { span, value, .. }: &Cell<R>| Patch {
            place: self.curve.charts[span.chart].approximate_point(span.lo),
            length: span.hi - span.lo,
            mass: value.lo(),
        };
        let outline = bounded.map(patch).collect();
        let unsigned = cells.iter().filter(|cell| !cell.is_nonnegative).map(|cell| cell.span).collect();
        Ok((Measurement { value, shortfall, outline, unsigned }, cells))
    }
}

/// Applies a job to each item, on threads if there is work enough. The first failure in order is returned.
fn map<T: Sync, U: Send>(
    items: &[T],
    work: u64,
    job: impl Fn(&T) -> Result<U, Failure> + Sync + Send,
) -> Result<Vec<U>, Failure> {
    if work < PARALLEL_WORK {
        return items.iter().map(job).collect();
    }
    items.par_iter().map(job).collect::<Vec<_>>().into_iter().collect()
}
