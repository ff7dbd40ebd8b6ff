//! Splitting cells on the line, round by round, until their sum is narrow enough.

use super::cell::Cell;
use super::{Bump, Failure, Goal, Integrand, Measure, Survey, map};
use crate::arithmetic::{Interval, Rounding};
use crate::curve::Span;

/// The work allowed for one integral, in Taylor model products: a few seconds.
const BASE_WORK: u64 = 30_000_000;
/// How many more cells each component may be modelled on.
const CELLS_PER_COMPONENT: u64 = 1000;
/// With more unbounded cells than this, they fill a region, and splitting them will not end.
const MOST_UNBOUNDED: usize = 1000;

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
        let power = if let Measure::Norm(power) = measure { Some(power) } else { None };
        let (survey, values) = loop {
            let values: Vec<_> = cells.iter().map(|cell| cell.value).collect();
            let survey = Survey::new(&values, power, goal);
            let chosen = survey.choose(|index| !cells[index].is_exhausted);
            let work = chosen.iter().map(|index| 2 * self.cost(&cells[*index])).sum();
            // Surveying many cells to split a few is work too.
            budget = budget.and_then(|budget| budget.checked_sub(work + cells.len() as u64 / 16));
            let is_hopeless =
                chosen.len() > MOST_UNBOUNDED + 4 * self.bumps.len() && !cells[chosen[0]].value.is_bounded();
            if chosen.is_empty() || budget.is_none() || is_hopeless {
                break (survey, values);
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
        let (value, widest) = survey.conclude(&values, power, goal);
        let shortfall =
            widest.map(|index| Survey::shortfall(budget.is_none(), &self.curve.describe(&cells[index].span)));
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
