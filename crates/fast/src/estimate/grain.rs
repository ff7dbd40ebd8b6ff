//! How finely the data resolve the line. One rule covers rounding, heaps of ties and sparse tails.

use mixcert_model::Sample;
use rayon::prelude::*;

/// A value's grain reaches as far as it takes to meet this share of its own weight in other values.
const COMPANY: f64 = 0.7;
/// A value that outweighs more than its two neighbours is a heap, and its grain is this many times longer.
const HEAP: f64 = 1.6;
/// The number of quantiles that stand for the sample in a median.
const PROBES: usize = 255;
/// Repeats are judged only if at least this many values, and a quarter of all, have some.
const MANY_REPEATS: usize = 24;

/// A value of the sample in standard units.
#[derive(Clone, Copy)]
pub(crate) struct Point {
    pub place: f64,
    /// The counts add up to the sample's size.
    pub count: f64,
    /// The least standard deviation of a component here: the step of rounded data, and more at a heap.
    pub grain: f64,
}

/// The sample about its median, in units of the distance between its quartiles.
pub(crate) struct Standardised {
    pub centre: f64,
    pub unit: f64,
    /// The number of independent observations that the sample is worth.
    pub size: f64,
    pub points: Vec<Point>,
}

impl Standardised {
    pub fn new(sample: &Sample) -> Self {
        let (values, size) = (sample.values(), sample.size());
        let probes = probes(sample.weights().iter().copied());
        let [first, centre, third] = [1, 2, 3].map(|quarter| values[probes[quarter * PROBES / 4]]);
        let range = values[values.len() - 1] - values[0];
        let unit = Some(third - first).filter(|&spread| spread > rounding(centre).max(1e-100 * range));
        let blur = unit.map_or(0.0, |unit| 1e-11 * unit);
        let (unit, per_weight) = (unit.unwrap_or(range), size / sample.weights().iter().sum::<f64>());

        let (mut points, mut last) = (Vec::<Point>::with_capacity(values.len()), f64::NEG_INFINITY);
        for (&value, weight) in values.iter().zip(sample.weights()) {
            match points.last_mut() {
                Some(point) if value - last <= rounding(value).max(blur) => {
                    point.count += weight * per_weight
                }
                _ => {
                    points.push(Point {
                        place: (value - centre) / unit,
                        count: weight * per_weight,
                        grain: 0.0,
                    });
                    last = value;
                }
            }
        }
        let indices = (0..points.len()).into_par_iter().with_min_len(1 << 14);
        let grains: Vec<f64> = indices.map(|index| grain(&points, index, size)).collect();
        points.iter_mut().zip(grains).for_each(|(point, grain)| point.grain = grain);
        let worth = if sample.is_counted() && has_copies(&points) {
            let kish = size * size / points.iter().map(|point| point.count * point.count).sum::<f64>();
            kish.max(0.5 * points.len() as f64)
        } else {
            size
        };
        points.iter_mut().for_each(|point| point.count *= worth / size);
        Self { centre, unit, size: worth, points }
    }

    /// The least standard deviation, in the data's units, at which no value makes a spike.
    ///
    /// A value needs no more smoothing once it is within its grain, or lower than the density typically is.
    pub fn least_scale(&self) -> f64 {
        let probes = probes(self.points.iter().map(|point| point.count));
        let mut spacings = probes.map(|index| self.points[index].grain / self.points[index].count);
        spacings.sort_by(f64::total_cmp);
        let needed = |point: &Point| point.grain.min(4.0 * spacings[PROBES / 2] * point.count);
        self.unit * self.points.iter().map(needed).fold(0.0, f64::max)
    }
}

/// Whether repeats are copies, as in a bootstrap sample. Those of rounding have evenly spaced neighbours.
fn has_copies(points: &[Point]) -> bool {
    let (mut repeated, mut even) = (0, 0);
    for around in points.windows(3).filter(|around| around[1].count > 1.5) {
        let ratio = (around[1].place - around[0].place) / (around[2].place - around[1].place);
        // One value in nine of a continuous sample is so placed by chance.
        (repeated, even) = (repeated + 1, even + usize::from((0.8..1.25).contains(&ratio)));
    }
    repeated >= MANY_REPEATS.max(points.len() / 4) && 4 * even < repeated
}

/// How far apart sums such as 0.1 + 0.2 may leave ties of this size.
pub(crate) fn rounding(value: f64) -> f64 {
    8.0 * f64::EPSILON * value.abs()
}

/// The indices of evenly spaced quantiles.
fn probes(weights: impl Iterator<Item = f64> + Clone) -> [usize; PROBES] {
    let step = weights.clone().sum::<f64>() / PROBES as f64;
    let (mut probes, mut found, mut passed) = ([0; PROBES], 0, 0.0);
    for (index, weight) in weights.enumerate() {
        passed += weight;
        while found < PROBES && (found as f64 + 0.5) * step < passed {
            probes[found] = index;
            found += 1;
        }
    }
    probes
}

fn grain(points: &[Point], index: usize, size: f64) -> f64 {
    let Point { place, count, .. } = points[index];
    let wanted = COMPANY * count.min(size - count);
    let (mut left, mut right, mut met) = (index.wrapping_sub(1), index + 1, 0.0);
    let distance =
        |other: usize| points.get(other).map_or(f64::INFINITY, |other| (other.place - place).abs());
    loop {
        let nearest = if distance(left) < distance(right) { left } else { right };
        (left, right) = if nearest == left { (left.wrapping_sub(1), right) } else { (left, right + 1) };
        met += points[nearest].count;
        if met >= wanted || (left >= points.len() && right >= points.len()) {
            let is_heap = right.wrapping_sub(left) > 4;
            return distance(nearest) * if is_heap { HEAP } else { 1.0 };
        }
    }
}
