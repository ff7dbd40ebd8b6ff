//! A few hundred weighted points that stand for the sample in a likelihood.

use wide::f64x4;

use super::grain::{Point, Standardised};

/// No group holds more than this share of the sample, however narrow it is.
const HEAVIEST: f64 = 1.0 / 47.0;
/// Groups are cut here and not in the middle, where rounded data tend to have a value.
const CUT: f64 = 0.498_713;

/// The points in vectors, padded with points of count zero.
pub(super) struct Summary {
    pub places: Vec<f64x4>,
    pub counts: Vec<f64x4>,
    /// The least variance of a component that sits on each point.
    pub floors: Vec<f64x4>,
    pub size: f64,
}

impl Summary {
    pub fn new(data: &Standardised) -> Self {
        let wanted = (2.0 * data.size.sqrt()).clamp(128.0, 384.0) as usize;
        let groups = groups(data, if data.points.len() <= 2 * wanted { usize::MAX } else { wanted });
        let mut points: Vec<Point> = groups.into_iter().flat_map(quadrature).collect();
        points.resize(points.len().next_multiple_of(4), Point { count: 0.0, ..points[points.len() - 1] });
        let vectors = |field: fn(Point) -> f64| {
            points.as_chunks::<4>().0.iter().map(|four| four.map(field).into()).collect()
        };
        Self {
            places: vectors(|point| point.place),
            counts: vectors(|point| point.count),
            floors: vectors(|point| point.grain.powi(2)),
            size: data.size,
        }
    }
}

/// Cuts the group with the greatest count times length until there are enough, so that tails get their share.
fn groups(data: &Standardised, wanted: usize) -> Vec<&[Point]> {
    let urgency = |group: &[Point]| {
        let count: f64 = group.iter().map(|point| point.count).sum();
        let length = group[group.len() - 1].place - group[0].place;
        if length > 0.0 && count > HEAVIEST * data.size { f64::INFINITY } else { count * length }
    };
    let mut groups = vec![(f64::INFINITY, &data.points[..])];
    loop {
        let index = (0..groups.len()).max_by(|&a, &b| groups[a].0.total_cmp(&groups[b].0)).unwrap_or(0);
        let (need, group) = groups[index];
        if need == 0.0 || (groups.len() >= wanted && need.is_finite()) {
            return groups.into_iter().map(|(_, group)| group).collect();
        }
        let (first, last) = (group[0].place, group[group.len() - 1].place);
        let cut = group.partition_point(|point| point.place - first <= CUT * (last - first));
        let (left, right) = group.split_at(cut.clamp(1, group.len() - 1));
        groups.splice(index..=index, [left, right].map(|part| (urgency(part), part)));
    }
}

/// Gauss's rule of two points for a group, which has the group's first three moments.
fn quadrature(group: &[Point]) -> Vec<Point> {
    if group.len() <= 2 {
        return group.to_vec();
    }
    let (first, length) = (group[0].place, group[group.len() - 1].place - group[0].place);
    let count: f64 = group.iter().map(|point| point.count).sum();
    let average = |term: &dyn Fn(&Point) -> f64| {
        group.iter().map(|point| point.count * term(point)).sum::<f64>() / count
    };
    let mean = average(&|point| (point.place - first) / length);
    let [variance, third] =
        [2, 3].map(|power| average(&|point| ((point.place - first) / length - mean).powi(power)));
    let (lean, grain) = (0.5 * third / variance, average(&|point| point.grain));
    let half = (lean * lean + variance).sqrt();
    let node = |side: f64| Point {
        place: first + length * (mean + lean + side * half),
        count: count * 0.5 * (1.0 - side * lean / half),
        grain: grain.max(1.2 * half * length),
    };
    vec![node(-1.0), node(1.0)]
}
