//! A mixture's components on a cell. Those that a cell resolves are added up once and for all, so that a
//! component costs a few cells however many there are.

use mixcert_model::Number;

use super::Shape;
use super::shape::TailBound;
use crate::arithmetic::{Bell, Interval, Poly, Radius, Rounding, Up};
use crate::curve::{Chart, Span};
use crate::exact::Known;
use crate::taylor::{Model, Power};

/// Components are summed in blocks, which keeps the rounding of a long sum small.
const BLOCK: usize = 256;

/// The function `height·shape((x − location)/scale)`.
#[derive(Clone)]
pub struct Bump<'a, R> {
    pub shape: &'a Shape<R>,
    pub height: Interval<R>,
    pub location: Number,
    pub scale: Interval<R>,
    /// Its part of the error that may be left in settled components.
    pub share: f64,
}

impl<R: Rounding> Bump<'_, R> {
    /// The chart's origin minus the location.
    fn offset(&self, chart: &Chart<R>) -> Interval<R> {
        let offset = chart.origin.value - self.location.into();
        if offset.contains(0.0) && !offset.is_point() {
            (&chart.origin - &Known::number(self.location)).value
        } else {
            offset
        }
    }

    pub(super) fn arguments<const N: usize>(&self, chart: &Chart<R>, t: [f64; N]) -> [Interval<R>; N] {
        let offset = self.offset(chart);
        t.map(|t| (offset + Interval::point(chart.direction * t)) / self.scale)
    }

    pub(super) fn cost(&self) -> u64 {
        if self.shape.is_gaussian { 1 } else { self.shape.curve.program.cost() }
    }

    /// About where in an infinite chart the component's tail starts.
    pub(super) fn reach(&self, chart: &Chart<R>) -> f64 {
        let beyond = self.scale.hi() * self.shape.tail_start(chart.direction);
        (beyond - chart.direction * self.offset(chart).midpoint()).max(0.0)
    }

    /// Bounds on the component from t on, in an infinite chart.
    pub(super) fn tail(&self, chart: &Chart<R>, t: f64) -> TailBound<R> {
        let [start] = self.arguments(chart, [t]);
        let (tail, height) = (self.shape.tail(start, chart.direction), self.height.magnitude());
        TailBound { supremum: tail.supremum * height, mass: tail.mass * height * self.scale.magnitude() }
    }

    /// A bound on the component's norm on a bounded span where it has no bounded model.
    pub(super) fn norm_at_pole(&self, chart: &Chart<R>, span: &Span, power: &Power<R>) -> Up<R> {
        let [from, to] = self.arguments(chart, [span.lo, span.hi]);
        self.shape.norm_at_pole(from.hull(to), power)
            * (self.height * self.scale.abs_pow(power.inverse)).magnitude()
    }

    /// Whether a span is shorter than the doubt about where the component lies.
    pub(super) fn blurs(&self, chart: &Chart<R>, span: &Span) -> bool {
        let [from, to] = self.arguments(chart, [span.lo, span.hi]);
        (from - to).contains(0.0)
    }

    /// Points of the chart at the component's kinks, or just either side of those that are not doubles.
    pub(super) fn kinks(&self, chart: &Chart<R>) -> impl Iterator<Item = f64> {
        let kinks = self.shape.curve.anchors.iter().filter(|anchor| anchor.is_sharp);
        kinks.flat_map(|anchor| {
            let from_location = anchor.at.value * self.scale;
            let t = (from_location - self.offset(chart)) * Interval::point(chart.direction);
            let rounding = 2.0 * f64::EPSILON * (t.magnitude().get() + from_location.magnitude().get());
            let margin = if t.is_point() { 0.0 } else { t.hi() - t.lo() + rounding };
            [t.lo() - margin, t.hi() + margin]
        })
    }
}

/// Whether a term's model is accurate enough to be carried into smaller cells instead of remade.
pub(super) fn is_settled<R: Rounding>(poly: &Poly, size: Up<R>, radius: Radius<R>, allowance: f64) -> bool {
    radius.total.get() <= allowance || (radius.is_noise() && size.get() <= 8.0 * poly.constant().abs())
}

/// A sum of components under way, without the upkeep of a model's range.
struct Sum<R> {
    poly: Poly,
    radius: Radius<R>,
}

/// The components of one cell: those that are settled, and the others with their indices.
pub(super) struct Sorted<R> {
    pub settled: Model<R>,
    pub pending: Model<R>,
    pub open: Vec<u32>,
    /// The open components that are in neither model, because they have no bound here.
    pub poles: Vec<u32>,
}

struct Sorter<'a, R> {
    bumps: &'a [Bump<'a, R>],
    allowance: f64,
    /// Pending, then settled.
    sums: [Sum<R>; 2],
    open: &'a mut Vec<u32>,
    poles: &'a mut Vec<u32>,
}

impl<R: Rounding> Sorter<'_, R> {
    /// Adds a component, given its shape as `factor·(poly ± radius)`.
    fn add(&mut self, index: u32, factor: Interval<R>, poly: &Poly, radius: Radius<R>) {
        let bump = &self.bumps[index as usize];
        let (height, size) = (bump.height * factor, Up::size(poly));
        let is_settled =
            is_settled(poly, size, radius, self.allowance * bump.share / height.magnitude().get());
        if !is_settled {
            self.open.push(index);
        }
        let sum = &mut self.sums[usize::from(is_settled)];
        let (total, error) = R::combine(1.0, &sum.poly, height.midpoint(), poly);
        let rounding = Radius::noise(Up::of(error) + height.reach_from(height.midpoint()) * size);
        *sum = Sum { poly: total, radius: sum.radius + rounding + radius * height.magnitude() };
    }

    fn add_model(&mut self, index: u32, factor: Interval<R>, model: &Model<R>) {
        if !model.range.is_bounded() {
            self.open.push(index);
            self.poles.push(index);
        } else if !model.range.is_zero() {
            self.add(index, factor, &model.poly, model.radius);
        }
    }

    fn add_all(&mut self, indices: &[u32], chart: &Chart<R>, span: &Span) {
        // The doubles on either side of 1/√(2π).
        let normal = Interval::of([0.398_942_280_401_432_65, 0.398_942_280_401_432_7]);
        let mut bells = Vec::with_capacity(indices.len());
        for &index in indices {
            let bump = &self.bumps[index as usize];
            let [from, to] = bump.arguments(chart, [span.lo, span.hi]);
            if !bump.shape.is_gaussian {
                self.add_model(index, Interval::ONE, &bump.shape.model(from, to));
                continue;
            }
            let (centre, half, drift) = Model::chord(from, to);
            let bell = Bell { centre, half, drift: drift.get() };
            let range = || Model::coarse((-from.hull(to).square().half()).exp());
            // Far out, a bell is below any allowance long before its series converges.
            let is_remote = centre.abs() - half.abs() > 12.0;
            match R::BELLS {
                _ if is_remote || !bell.is_expandable() && half.abs() > drift.get() => {
                    self.add_model(index, normal, &range())
                }
                Some(_) if bell.is_expandable() => bells.push((index, bell)),
                _ => self.add_model(index, Interval::ONE, &bump.shape.model(from, to)),
            }
        }
        let Some(expand) = R::BELLS else { return };
        for batch in bells.chunks(4) {
            let lanes =
                std::array::from_fn(|lane| batch.get(lane).map_or(Bell::default(), |(_, bell)| *bell));
            for ((index, _), series) in batch.iter().zip(&expand(&lanes)) {
                let radius =
                    Radius::noise(Up::of(series.noise)) + Radius::truncation(Up::of(series.truncation));
                self.add(*index, normal, &series.poly, radius);
            }
        }
    }
}

impl<R: Rounding> Sorted<R> {
    /// Models the open components on a bounded span, on top of those settled before.
    pub fn new(
        bumps: &[Bump<R>],
        open: &[u32],
        settled: Model<R>,
        chart: &Chart<R>,
        span: &Span,
        allowance: f64,
    ) -> Self {
        let mut sorted = Self { settled, pending: Model::ZERO, open: Vec::new(), poles: Vec::new() };
        for block in open.chunks(BLOCK) {
            mixcert_model::checkpoint();
            let sums = [(); 2].map(|()| Sum { poly: Poly::ZERO, radius: Radius::ZERO });
            let mut sorter =
                Sorter { bumps, allowance, sums, open: &mut sorted.open, poles: &mut sorted.poles };
            sorter.add_all(block, chart, span);
            let [pending, settled] = sorter.sums;
            sorted.pending = sorted.pending.add(&Model::new(pending.poly, pending.radius, Interval::ENTIRE));
            sorted.settle(&Model::new(settled.poly, settled.radius, Interval::ENTIRE));
        }
        sorted
    }

    /// Adds a term for good. Smaller cells will not shrink its error, which thus becomes noise.
    pub fn settle(&mut self, term: &Model<R>) {
        self.settled = self.settled.add(term);
        self.settled.radius = Radius::noise(self.settled.radius.total);
    }
}
