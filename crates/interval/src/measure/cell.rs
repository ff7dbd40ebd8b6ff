//! Measuring one cell.

use super::sum::{Sorted, is_settled};
use super::{Cause, Failure, Integrand, Measure};
use crate::arithmetic::{Interval, Rounding, Up};
use crate::curve::{End, Span};
use crate::envelope::Divergent;
use crate::program::{Algebra, Fault};
use crate::taylor::{Model, Power};

/// The curve's part of the error that may be left in settled terms. It is settled on many cells.
const CURVE_SHARE: f64 = 0.01;

pub struct Cell<R> {
    pub span: Span,
    /// The integral or the norm on the span.
    pub value: Interval<R>,
    /// Why the value is unbounded, if it is.
    pub cause: Cause,
    /// Whether splitting would gain nothing.
    pub is_exhausted: bool,
    /// Whether the curve was seen to be nonnegative.
    pub is_nonnegative: bool,
    /// The rounding error in the model, if that is what limits the value.
    limiting_noise: Option<f64>,
    settled: Model<R>,
    open: Vec<u32>,
    is_curve_open: bool,
}

/// What a cell inherits.
struct Legacy<'a, R> {
    settled: Model<R>,
    open: &'a [u32],
    is_curve_open: bool,
}

impl<R: Rounding> Measure<R> {
    /// The norm that bounds this measure.
    fn power(&self) -> Power<R> {
        if let Self::Norm(power) = self { power.clone() } else { Power::ONE }
    }

    /// The measure of a sum, from those of its two terms.
    fn of_sum(&self, a: Interval<R>, b: Interval<R>) -> Interval<R> {
        if matches!(self, Self::Norm(_)) { Interval::of([(a - b).abs().lo(), (a + b).hi()]) } else { a + b }
    }

    /// The measure after adding a function whose norm is at most `norm`.
    fn perturbed(&self, value: Interval<R>, norm: Up<R>) -> Interval<R> {
        if matches!(self, Self::Norm(_)) {
            value.widened(norm).max(Interval::ZERO)
        } else {
            value.widened(norm)
        }
    }

    /// The factor from a mean or a mean norm on a bounded span to its integral or norm.
    fn weight(&self, span: &Span) -> Interval<R> {
        match self {
            Self::Norm(power) => span.length().abs_pow(power.inverse),
            _ => span.length(),
        }
    }

    fn mean_of(&self, model: &Model<R>) -> Interval<R> {
        match self {
            Self::Norm(power) => model.norm(power),
            _ => model.mean(),
        }
    }
}

impl<R: Rounding> Integrand<'_, R> {
    fn failure(&self, cause: Cause, span: &Span) -> Failure {
        Failure { cause, place: self.curve.describe(span) }
    }

    /// Records why the curve has no enclosure on a cell, or fails if it is proved undefined there.
    fn note(&self, fault: Fault, cell: &mut Cell<R>) -> Result<(), Failure> {
        cell.cause = Cause::Formula(fault);
        if fault.is_certain { Err(self.failure(cell.cause, &cell.span)) } else { Ok(()) }
    }

    pub(super) fn first_cell(
        &self,
        span: Span,
        all: &[u32],
        measure: &Measure<R>,
    ) -> Result<Cell<R>, Failure> {
        let is_curve_open = self.curve.charts[span.chart].is_inside && !self.factor.is_zero();
        self.cell(span, Legacy { settled: Model::ZERO, open: all, is_curve_open }, measure, 0.0)
    }

    /// `allowance` is the part of the result that settling all the terms of one cell may cost.
    fn cell(
        &self,
        span: Span,
        legacy: Legacy<R>,
        measure: &Measure<R>,
        allowance: f64,
    ) -> Result<Cell<R>, Failure> {
        mixcert_model::checkpoint();
        let mut cell = Cell {
            span,
            value: Interval::ENTIRE,
            cause: Cause::Unbounded,
            is_exhausted: false,
            is_nonnegative: !legacy.is_curve_open,
            limiting_noise: None,
            settled: Model::ZERO,
            open: Vec::new(),
            is_curve_open: legacy.is_curve_open,
        };
        if let Some(end @ End::Far(_)) = span.end {
            self.measure_far(&mut cell, end, legacy.open, measure)?;
        } else {
            self.measure_bounded(&mut cell, legacy, measure, allowance)?;
        }
        if span.is_doubtful || (span.end.is_some() && matches!(measure, Measure::Table)) {
            cell.value = cell.value.hull(Interval::ZERO);
        }
        Ok(cell)
    }

    fn measure_bounded(
        &self,
        cell: &mut Cell<R>,
        legacy: Legacy<R>,
        measure: &Measure<R>,
        allowance: f64,
    ) -> Result<(), Failure> {
        let (span, weight) = (cell.span, measure.weight(&cell.span));
        let (chart, allowance) = (&self.curve.charts[span.chart], allowance / weight.hi());
        let mut terms = Sorted::new(&self.bumps, legacy.open, legacy.settled, chart, &span, allowance);
        let mut whole = terms.settled.add(&terms.pending);
        let poles = terms
            .poles
            .iter()
            .map(|index| self.bumps[*index as usize].norm_at_pole(chart, &span, &measure.power()));
        let poles = poles.fold(Up::ZERO, |sum, norm| sum + norm);
        if poles.get() == f64::INFINITY {
            cell.cause = Cause::UnboundedKernel;
        }

        let mut unbounded_end = None;
        if cell.is_curve_open {
            let curve = match span.end {
                Some(end) => {
                    let envelope = chart.envelope(end);
                    let range = |series: &_| Model::coarse(envelope.tail.range(series));
                    envelope.outcome.as_ref().map(|series| range(&series.value)).map_err(|fault| *fault)
                }
                None => chart.model(span.lo, span.hi).map(|model| model.value),
            };
            let curve =
                curve.or_else(|fault| self.note(fault, cell).map(|()| Model::coarse(Interval::ENTIRE)))?;
            cell.is_nonnegative = curve.range.lo() >= 0.0;
            let curve = curve.scaled(self.factor);
            let is_norm = matches!(measure, Measure::Norm(_));
            match span.end {
                Some(end) if !is_norm || !curve.range.is_bounded() => unbounded_end = Some(end),
                _ => whole = whole.add(&curve),
            }
            if is_norm
                && span.end.is_none()
                && is_settled(&curve.poly, curve.size(), curve.radius, allowance * CURVE_SHARE)
            {
                terms.settle(&curve);
                cell.is_curve_open = false;
            }
        }

        let mean = measure.mean_of(&whole);
        // Only a part of a doubtful span may count, and the mean on a part can be anywhere in the range.
        let is_partial_integral = span.is_doubtful && !matches!(measure, Measure::Norm(_));
        cell.value = weight * if is_partial_integral { whole.range } else { mean };
        if let Some(end) = unbounded_end {
            let curve = self.curve_on_end(cell, end, measure)?;
            cell.value = measure.of_sum(curve, cell.value);
        } else if span.end.is_none() && terms.poles.is_empty() {
            let noise = whole.radius.noise_part() + 64.0 * f64::EPSILON * whole.size().get();
            cell.limiting_noise = (mean.hi() - mean.lo() <= 4.0 * noise).then_some(noise);
        }
        cell.value = measure.perturbed(cell.value, poles);
        let is_blurred = |index: &u32| self.bumps[*index as usize].blurs(chart, &span);
        cell.is_exhausted =
            span.end.is_none() && cell.value.is_bounded() && terms.poles.iter().any(is_blurred);
        (cell.settled, cell.open) = (terms.settled, terms.open);
        Ok(())
    }

    /// The integral or norm of the curve alone on an end.
    fn curve_on_end(
        &self,
        cell: &mut Cell<R>,
        end: End,
        measure: &Measure<R>,
    ) -> Result<Interval<R>, Failure> {
        let envelope = self.curve.charts[cell.span.chart].envelope(end);
        let series = match &envelope.outcome {
            Ok(series) => &series.value,
            Err(fault) => return self.note(*fault, cell).map(|()| Interval::ENTIRE),
        };
        let value = match measure {
            Measure::Norm(power) => {
                envelope.tail.norm(series, end.jacobian(), power).map(|norm| norm * self.factor.abs())
            }
            _ => envelope.tail.integral(series, end.jacobian()).map(|integral| integral * self.factor),
        };
        cell.is_nonnegative = envelope.tail.sign(series).lo() >= 0.0;
        value.map_err(|Divergent| self.failure(Cause::Divergent, &cell.span))
    }

    fn measure_far(
        &self,
        cell: &mut Cell<R>,
        end: End,
        open: &[u32],
        measure: &Measure<R>,
    ) -> Result<(), Failure> {
        let (mut supremum, mut mass) = (Up::ZERO, Up::ZERO);
        for &index in open {
            let tail = self.bumps[index as usize].tail(&self.curve.charts[cell.span.chart], cell.span.lo);
            if tail.supremum.get() > 0.0 {
                cell.open.push(index);
                (supremum, mass) = (supremum + tail.supremum, mass + tail.mass);
            }
        }
        if mass.get() == f64::INFINITY {
            cell.cause = Cause::UnboundedKernel;
        }
        let curve = if cell.is_curve_open { self.curve_on_end(cell, end, measure)? } else { Interval::ZERO };
        cell.value = measure.perturbed(curve, measure.power().interpolate(supremum, mass));
        Ok(())
    }

    /// The rough cost of measuring a part of this cell.
    pub(super) fn cost(&self, cell: &Cell<R>) -> u64 {
        let curve = if cell.is_curve_open { self.curve.program.cost() } else { 0 };
        8 + curve + cell.open.iter().map(|index| self.bumps[*index as usize].cost()).sum::<u64>()
    }

    /// Two cells that replace this one, unless it is too small to cut.
    pub(super) fn split(
        &self,
        cell: &Cell<R>,
        measure: &Measure<R>,
        allowance: f64,
    ) -> Result<Option<[Cell<R>; 2]>, Failure> {
        let span = cell.span;
        let Some([first, second]) = self.middle_kink(cell).map(|t| span.cut_at(t)).or_else(|| span.halves())
        else {
            return Ok(None);
        };
        let part = |part: Span| {
            let [lo, hi] = [span.lo, span.hi].map(Interval::point);
            let position = |t: f64| {
                let t = Interval::point(t);
                (((t - lo) - (hi - t)) / (hi - lo)).max(-Interval::ONE).min(Interval::ONE)
            };
            let settled = cell.settled.restricted(position(part.lo), position(part.hi));
            let legacy = Legacy { settled, open: &cell.open, is_curve_open: cell.is_curve_open };
            let mut child = self.cell(part, legacy, measure, allowance)?;
            child.is_exhausted |= child.limiting_noise.is_some_and(|noise| {
                let is_final = child.open.is_empty() && !child.is_curve_open;
                is_final || cell.limiting_noise.is_some_and(|before| noise > 0.7 * before)
            });
            // An end that is as sharp as rounding allows would otherwise be pushed out for ever.
            let [blur, blur_before] =
                [child.value, cell.value].map(|value| 1.0 - value.abs().lo() / value.abs().hi());
            child.is_exhausted |= part.end.is_some() && blur < 1e-10 && blur > blur_before / 2.0;
            Ok(child)
        };
        Ok(Some([part(first)?, part(second)?]))
    }

    /// The median of the open components' kinks inside a cell.
    fn middle_kink(&self, cell: &Cell<R>) -> Option<f64> {
        let (span, chart) = (cell.span, &self.curve.charts[cell.span.chart]);
        let kinks = cell
            .open
            .iter()
            .filter(|_| span.end.is_none())
            .flat_map(|index| self.bumps[*index as usize].kinks(chart));
        let mut inside: Vec<f64> = kinks.filter(|t| span.lo < *t && *t < span.hi).collect();
        let middle = inside.len().checked_sub(1)? / 2;
        Some(*inside.select_nth_unstable_by(middle, f64::total_cmp).1)
    }

    /// The whole function on a bounded cell that was measured by its integral.
    pub(super) fn model(&self, cell: &Cell<R>) -> Option<Model<R>> {
        let (span, chart) = (cell.span, &self.curve.charts[cell.span.chart]);
        let terms = Sorted::new(&self.bumps, &cell.open, cell.settled, chart, &span, 0.0);
        let curve = if cell.is_curve_open { chart.model(span.lo, span.hi).ok()?.value } else { Model::ZERO };
        Some(terms.settled.add(&terms.pending).add(&curve.scaled(self.factor)))
    }
}
