//! The locations among which the greedy chooses: quantiles of the target.

use mixcert_model::Profile;

use crate::Cumulative;

/// The outermost candidates leave this much of the target's mass beyond them.
const TAIL: f64 = 1.0 / (1u64 << 40) as f64;

/// A probability and its quantile.
type Point = [f64; 2];

struct Search<'a> {
    cumulative: Cumulative<'a>,
    overlap: &'a Profile,
    width: f64,
    /// m, times the fineness.
    components: f64,
    fineness: f64,
    found: Vec<f64>,
}

/// Increasing quantiles that resolve the target, and the kernel too wherever components will be dense.
///
/// `overlap` is ⟨g₀, g_t⟩ as a function of t, and `width` is the kernel's typical width. There are at most
/// about 8 m `fineness` + 4096 `fineness` of them, whatever the scale and however heavy the tails.
pub(super) fn candidates(
    target: &Profile,
    overlap: &Profile,
    width: f64,
    m: usize,
    fineness: f64,
) -> Vec<f64> {
    let (cumulative, components) = (Cumulative::new(target), m as f64 * fineness);
    let mut search = Search { cumulative, overlap, width, components, fineness, found: Vec::new() };
    search.bisect([0.0, f64::NEG_INFINITY], [1.0, f64::INFINITY]);
    // Rounding can disorder quantiles that are all but equal.
    search.found.sort_by(f64::total_cmp);
    search.found.dedup();
    search.found
}

impl Search<'_> {
    fn bisect(&mut self, left: Point, right: Point) {
        if !self.is_resolved(right[0] - left[0], right[1] - left[1]) {
            let probability = left[0].midpoint(right[0]);
            let middle = [probability, self.cumulative.quantile(probability)];
            self.bisect(left, middle);
            self.found.push(middle[1]);
            self.bisect(middle, right);
        }
    }

    fn is_resolved(&self, mass: f64, gap: f64) -> bool {
        if gap.is_infinite() {
            return mass <= TAIL;
        }
        let expected = mass * self.components;
        if expected <= 0.25 && mass * self.fineness <= 1.0 / 4096.0 {
            return true;
        }
        // Components that pile up on two neighbours leave a dip in the scores between them.
        let dip = expected * (1.0 - self.overlap.at(gap) / self.overlap.at(0.0));
        mass * self.fineness <= 1.0 / 512.0 && gap * self.fineness <= self.width / 32.0 && dip <= 0.25
    }
}
