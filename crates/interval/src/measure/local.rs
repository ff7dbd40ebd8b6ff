//! An integrand cell by cell, for callers that choose their own cells.

use super::sum::Sorted;
use super::{Bump, Integrand};
use crate::arithmetic::{Interval, Rounding, Up};
use crate::curve::{Chart, End, Span};
use crate::taylor::{Model, Power};

/// The mixture on a cell: the components that are added up for good, and those that are not.
#[derive(Clone)]
pub struct Components<R> {
    settled: Model<R>,
    open: Vec<u32>,
}

impl<R: Rounding> Components<R> {
    /// What the part of the cell from τ = `from` to τ = `to` starts with.
    pub fn restricted(&self, from: Interval<R>, to: Interval<R>) -> Self {
        Self { settled: self.settled.restricted(from, to), open: self.open.clone() }
    }
}

impl<R: Rounding> Integrand<'_, R> {
    /// What a cell without a parent starts with.
    pub fn all_components(&self) -> Components<R> {
        Components { settled: Model::ZERO, open: (0..self.bumps.len() as u32).collect() }
    }

    /// The rough cost of a model, in Taylor model products.
    pub fn model_cost(&self, components: &Components<R>) -> u64 {
        let bumps = components.open.iter().map(|index| self.bumps[*index as usize].cost());
        self.curve.program.cost() + bumps.sum::<u64>()
    }

    /// Spans that cover the line, with every component's bulk before the far ends.
    pub fn first_spans(&self) -> Vec<Span> {
        self.curve.spans(|chart| self.bumps.iter().map(|bump| bump.reach(chart)).fold(0.0, f64::max))
    }

    /// The function on a span. Components are settled if that costs at most `allowance` in all.
    pub fn model_on(&self, span: &Span, components: &mut Components<R>, allowance: f64) -> Model<R> {
        let chart = &self.curve.charts[span.chart];
        let curve = match span.end {
            Some(end) => {
                let envelope = chart.envelope(end);
                envelope.outcome.as_ref().ok().map(|series| Model::coarse(envelope.tail.range(&series.value)))
            }
            None => chart.model(span.lo, span.hi).ok().map(|model| model.value),
        };
        let curve = curve.unwrap_or(Model::coarse(Interval::ENTIRE)).scaled(self.factor);
        let Sorted { settled, pending, open, poles } =
            Sorted::new(&self.bumps, &components.open, components.settled, chart, span, allowance);
        *components = Components { settled, open };
        if poles.is_empty() { curve.add(&settled).add(&pending) } else { Model::coarse(Interval::ENTIRE) }
    }

    /// The norm of the function on an end. Components are bounded on a far end only.
    pub fn norm_on_end(&self, chart: usize, end: End, power: &Power<R>) -> Interval<R> {
        let (span, chart) = (Span::of_end(chart, end), &self.curve.charts[chart]);
        let envelope = chart.envelope(end);
        let series = envelope.outcome.as_ref().ok();
        let curve = series.and_then(|series| envelope.tail.norm(&series.value, end.jacobian(), power).ok());
        let bump = |bump: &Bump<R>| match end {
            End::Far(_) => {
                let tail = bump.tail(chart, span.lo);
                [tail.supremum, tail.mass]
            }
            End::Near(_) => [Up::of(f64::INFINITY); 2],
        };
        let [supremum, mass] =
            self.bumps.iter().map(bump).fold([Up::ZERO; 2], |sum, own| [sum[0] + own[0], sum[1] + own[1]]);
        let curve = curve.unwrap_or(Interval::NONNEGATIVE) * self.factor.abs();
        curve.widened(power.interpolate(supremum, mass)).max(Interval::ZERO)
    }

    /// A bound on the components' jumps on a closed span, given the places and sizes of their shape's.
    pub fn jumps_on(&self, chart: &Chart<R>, span: &Span, jumps: &[[Interval<R>; 2]]) -> Up<R> {
        let mut total = Up::ZERO;
        for bump in self.bumps.iter().filter(|_| !jumps.is_empty()) {
            let [from, to] = bump.arguments(chart, [span.lo, span.hi]);
            for [_, size] in jumps.iter().filter(|[place, _]| (from.hull(to) - *place).contains(0.0)) {
                total = total + (bump.height * *size).magnitude();
            }
        }
        total
    }
}
