//! The mean and variance of a kernel.

use mixcert_model::{Piece, Profile};

use crate::{Cumulative, Shape, gauss_legendre};

pub(super) fn mean(kernel: &Shape) -> Option<f64> {
    match kernel {
        Shape::Named(named) => named.variance().map(|_| 0.0),
        Shape::Table(table) => {
            let median = Cumulative::new(table).quantile(0.5);
            Some(median + moment(table, median, 1)?)
        }
    }
}

pub(super) fn variance(kernel: &Shape) -> Option<f64> {
    match kernel {
        Shape::Named(named) => named.variance().map(|variance| variance.at(&[])),
        Shape::Table(table) => moment(table, mean(kernel)?, 2),
    }
}

/// A moment about `centre`, unless a tail decays too slowly.
///
/// A table ends where little mass is left, though much of a moment may be. A tail that falls like a power
/// adds a geometric series, whose ratio shows in the table's last two octaves.
fn moment(table: &Profile, centre: f64, order: i32) -> Option<f64> {
    let rule = gauss_legendre(13);
    let integral = |order: i32, [from, to]: [f64; 2]| -> f64 {
        let on_piece = |piece: &Piece| -> f64 {
            let (lo, hi) = (piece.lo.max(from.min(to)), piece.hi.min(from.max(to)));
            let term = |[node, weight]: &[f64; 2]| {
                let x = lo.midpoint(hi) + 0.5 * (hi - lo) * node;
                0.5 * (hi - lo) * weight * piece.at(x) * (x - centre).powi(order)
            };
            if lo < hi { rule.iter().map(term).sum() } else { 0.0 }
        };
        table.pieces.iter().map(on_piece).sum()
    };
    let ends = [table.pieces.first()?.lo, table.pieces.last()?.hi];
    let mut sum = integral(order, ends);
    for end in ends {
        let [inner, outer] =
            [0.25, 0.5].map(|share| [share, 2.0 * share].map(|share| centre + share * (end - centre)));
        if integral(0, inner) + integral(0, outer) < 1e-7 && integral(order, inner) != 0.0 {
            let ratio = integral(order, outer) / integral(order, inner);
            sum += (ratio < 0.999).then(|| integral(order, outer) * ratio / (1.0 - ratio))?;
        }
    }
    Some(sum)
}
