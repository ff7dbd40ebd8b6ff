//! Choosing which pairs of cells to cut. Plain floats steer here; only the sums are rigorous.

use super::Aim;
use super::cell::Cells;
use super::pair::Contact;
use crate::arithmetic::{Interval, Rounding};
use crate::curve::Span;
use crate::measure::Integrand;

/// The cost of bounding one pair, in Taylor model products.
const PAIR_WORK: u64 = 8;
/// How many more cells each component may be modelled on.
const CELLS_PER_COMPONENT: u64 = 200;

#[derive(Clone, Copy)]
struct Pair<R> {
    /// The left and the right cell.
    cells: [usize; 2],
    contact: Contact,
    value: Interval<R>,
    /// The side to cut.
    side: usize,
    is_exhausted: bool,
}

impl<R: Rounding> Pair<R> {
    fn new(all: &mut Cells<R>, cells: [usize; 2], contact: Contact) -> Self {
        let (value, side) = all.estimate(cells, contact);
        all.work += PAIR_WORK;
        Self { cells, contact, value, side, is_exhausted: false }
    }

    fn gap(&self) -> f64 {
        self.value.hi() - self.value.lo()
    }

    /// Adds pairs that tile this one, unless its cell cannot be cut.
    fn cut(&self, all: &mut Cells<R>, pairs: &mut Vec<Self>) -> Option<()> {
        let ([left, right], [first, second]) = (self.cells, all.halves(self.cells[self.side])?);
        let parts: &[_] = match (self.contact, self.side) {
            (Contact::Same, _) => &[
                ([first, second], Contact::Touching),
                ([first, first], Contact::Same),
                ([second, second], Contact::Same),
            ],
            (contact, 0) => &[([first, right], Contact::Apart), ([second, right], contact)],
            (contact, _) => &[([left, second], Contact::Apart), ([left, first], contact)],
        };
        pairs.extend(parts.iter().map(|(cells, contact)| Self::new(all, *cells, *contact)));
        debug_assert!(
            (self.value - pairs[pairs.len() - parts.len()..].iter().map(|part| part.value).sum())
                .contains(0.0),
            "a pair's enclosure contradicts those of its parts"
        );
        Some(())
    }
}

pub struct Sum<R> {
    pub seminorm: Interval<R>,
    /// Whether the aim was met.
    pub is_done: bool,
    pub is_out_of_work: bool,
    /// Where the enclosure is widest.
    pub worst: Span,
}

/// Cuts pairs until none is wider than the threshold. It stops at one that is unbounded for good.
fn cut_down<R: Rounding>(cells: &mut Cells<R>, pairs: &mut Vec<Pair<R>>, threshold: f64, mut budget: u64) {
    let mut pending: Vec<_> = pairs.extract_if(.., |pair| pair.gap() > threshold).collect();
    while let Some(mut pair) = pending.pop() {
        if pair.gap() > threshold && !pair.is_exhausted && cells.work < budget {
            if pair.cut(cells, &mut pending).is_some() {
                continue;
            }
            pair.is_exhausted = true;
            budget = if pair.value.is_bounded() { budget } else { 0 };
        }
        pairs.push(pair);
    }
}

/// The seminorm of `unit` times the function on the cells.
pub fn refine<R: Rounding>(cells: &mut Cells<R>, unit: Interval<R>, aim: Aim) -> Sum<R> {
    let whole_cost = |function: &Integrand<R>| function.model_cost(&function.all_components());
    let budget =
        PAIR_WORK * aim.pairs + CELLS_PER_COMPONENT * cells.functions.map(whole_cost).iter().sum::<u64>();
    cells.tile();
    let (count, mut pairs) = (cells.all.len(), Vec::new());
    for (left, right) in (0..count).flat_map(|left| (left..count).map(move |right| (left, right))) {
        let contact = [Contact::Same, Contact::Touching].get(right - left).unwrap_or(&Contact::Apart);
        pairs.push(Pair::new(cells, [left, right], *contact));
    }

    // Rounding can spoil very small cells, so every round's enclosure is kept.
    let mut seminorm = Interval::NONNEGATIVE;
    loop {
        let half: Interval<R> = pairs.iter().map(|pair| pair.value).sum();
        seminorm = seminorm.meet((half + half).abs_pow(cells.order.power.inverse) * unit);
        cells.work += pairs.len() as u64 / 16;
        let excess = (seminorm.hi() / seminorm.lo() - 1.0) / aim.width;
        let is_narrow = excess <= 1.0;
        let is_done = match aim.rival {
            Some(rival) => seminorm.lo() > rival.hi() || (is_narrow && seminorm.hi() < rival.lo()),
            None => is_narrow,
        };
        let gaps =
            |is_exhausted| pairs.iter().filter(move |pair| pair.is_exhausted == is_exhausted).map(Pair::gap);
        let (stuck, is_out_of_work) = (gaps(true).sum::<f64>(), cells.work >= budget);
        if is_done || is_out_of_work || gaps(false).sum::<f64>() <= stuck / 16.0 {
            let by_gap = |a: &&Pair<R>, b: &&Pair<R>| {
                a.gap().total_cmp(&b.gap()).then(a.is_exhausted.cmp(&b.is_exhausted))
            };
            let worst = pairs.iter().max_by(by_gap).expect("the line has cells");
            return Sum { seminorm, is_done, is_out_of_work, worst: cells.all[worst.cells[worst.side]].span };
        }
        // The width goes roughly as the root of the threshold, so a last round need not halve it.
        let step = if is_narrow { 2.0 } else { (1.02 * excess * excess).min(2.0) };
        let threshold = gaps(false).fold(0.0, f64::max).min(f64::MAX) / step;
        cut_down(cells, &mut pairs, threshold, budget);
    }
}
