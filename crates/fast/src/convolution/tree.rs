//! A table's pieces in a binary tree, whose every node can be integrated against a polynomial at once.

use std::array;
use std::sync::LazyLock;

use mixcert_model::{Piece, Profile};
use wide::f64x4;

use crate::gauss_legendre;
use crate::table::horner;

/// A piece has at most this many coefficients, so the rule is exact for the product of two.
const NODES: usize = 24;
const VECTORS: usize = NODES / 4;

/// One number for each node of the rule.
pub(super) type Samples = [f64x4; VECTORS];

/// The Gauss–Legendre rule on [−1, 1].
pub(super) struct Rule {
    pub nodes: Samples,
    /// They add up to 1.
    pub weights: Samples,
}

pub(super) static RULE: LazyLock<Rule> = LazyLock::new(|| {
    let rule = gauss_legendre(NODES);
    let column = |column: usize| -> Samples {
        array::from_fn(|vector| array::from_fn::<_, 4, _>(|lane| rule[4 * vector + lane][column]).into())
    };
    Rule { nodes: column(0), weights: column(1).map(|weight| weight * 0.5) }
});

/// A run of pieces.
pub(super) struct Node {
    pub lo: f64,
    pub hi: f64,
    /// Masses at the rule's nodes on [lo, hi] that integrate every piece-sized polynomial as the run does.
    pub masses: Samples,
    pub content: Content,
}

pub(super) enum Content {
    Piece(Vec<f64>),
    Halves(Box<[Node; 2]>),
}

impl Node {
    /// The root, unless the table is empty.
    pub fn root(table: &Profile) -> Option<Self> {
        (!table.pieces.is_empty()).then(|| Self::over(&table.pieces))
    }

    fn over(pieces: &[Piece]) -> Self {
        let (lo, hi) = (pieces[0].lo, pieces[pieces.len() - 1].hi);
        if let [piece] = pieces {
            let masses =
                times(horner(&piece.coefficients, RULE.nodes), RULE.weights).map(|mass| mass * (hi - lo));
            return Self { lo, hi, masses, content: Content::Piece(piece.coefficients.clone()) };
        }
        let (left, right) = pieces.split_at(pieces.len() / 2);
        let halves = [Self::over(left), Self::over(right)];
        let mut moments = [0.0; NODES];
        for half in &halves {
            let nodes = nodes_within([half.lo, half.hi], [lo, hi]);
            for (moment, polynomial) in moments.iter_mut().zip(legendre(nodes)) {
                *moment += dot(half.masses, polynomial);
            }
        }
        let mut series = [f64x4::ZERO; VECTORS];
        for (order, polynomial) in legendre(RULE.nodes).enumerate() {
            let coefficient = (2 * order + 1) as f64 * moments[order];
            series = array::from_fn(|vector| series[vector] + polynomial[vector] * coefficient);
        }
        Self { lo, hi, masses: times(series, RULE.weights), content: Content::Halves(Box::new(halves)) }
    }
}

/// The rule's nodes on the `inner` interval, in the coordinate that runs from −1 to 1 over the `outer` one.
#[inline]
pub(super) fn nodes_within(inner: [f64; 2], outer: [f64; 2]) -> Samples {
    let width = outer[1] - outer[0];
    let centre = ((inner[0] - outer[0]) + (inner[1] - outer[1])) / width;
    let radius = (inner[1] - inner[0]) / width;
    RULE.nodes.map(|node| node.mul_add(f64x4::splat(radius), f64x4::splat(centre)))
}

#[inline]
pub(super) fn times(a: Samples, b: Samples) -> Samples {
    array::from_fn(|vector| a[vector] * b[vector])
}

#[inline]
pub(super) fn dot(a: Samples, b: Samples) -> f64 {
    times(a, b).into_iter().fold(f64x4::ZERO, |sum, product| sum + product).reduce_add()
}

/// P₀, P₁, … at the given points.
fn legendre(points: Samples) -> impl Iterator<Item = Samples> {
    (0..NODES).scan(([f64x4::ZERO; VECTORS], [f64x4::ONE; VECTORS]), move |(previous, current), order| {
        let order = order as f64;
        let next = array::from_fn(|vector| {
            (points[vector] * current[vector] * (2.0 * order + 1.0) - previous[vector] * order)
                / (order + 1.0)
        });
        *previous = std::mem::replace(current, next);
        Some(*previous)
    })
}
