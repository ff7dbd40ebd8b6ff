//! The points at which the integrals of a function are split.

use rug::Float;

use crate::precision::Precision;
use crate::size::Size;

/// Why there is a cut. Where two coincide, the later kind stays.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Kind {
    /// It marks the scale on which the function changes.
    Guide,
    /// The function may have a peak here.
    Landmark,
    /// The function may fail to be analytic here.
    Kink,
}

#[derive(Clone, Debug)]
pub(crate) struct Cut {
    pub at: Float,
    pub kind: Kind,
}

/// Increasing points. The first and last, which may be infinite, are the ends of the support.
#[derive(Clone, Debug)]
pub(crate) struct Cuts(Vec<Cut>);

impl Cuts {
    /// Sorts the points, and joins those that differ by rounding alone.
    pub fn new(points: impl IntoIterator<Item = Cut>, precision: Precision) -> Self {
        let mut points: Vec<Cut> = points.into_iter().collect();
        points.sort_by(|a, b| a.at.total_cmp(&b.at));
        points.dedup_by(|later, kept| {
            let is_same = later.at == kept.at
                || (later.at.is_finite()
                    && kept.at.is_finite()
                    && gap(&later.at, &kept.at) < Size::of(&kept.at).halved(precision.fine() - 24));
            if is_same && later.kind > kept.kind {
                std::mem::swap(later, kept);
            }
            is_same
        });
        Self(points)
    }

    /// Keeps the kinks and the ends, and each other point unless one is kept within a share of its width.
    pub fn thinned(mut points: Vec<(Cut, Size)>, precision: Precision) -> Self {
        let places = || points.iter().map(|(cut, _)| &cut.at);
        let ends = [places().min_by(|a, b| a.total_cmp(b)), places().max_by(|a, b| a.total_cmp(b))]
            .map(Option::<&Float>::cloned);
        let is_essential =
            |cut: &Cut| cut.kind == Kind::Kink || ends.iter().flatten().any(|end| *end == cut.at);
        // Widths are compared by octave, so that a peak comes before the guides around it.
        let rank = |(cut, width): &(Cut, Size)| (width.0.floor() as i64, std::cmp::Reverse(cut.kind));
        points.sort_by_key(rank);
        let (essential, others): (Vec<_>, Vec<_>) =
            points.into_iter().partition(|(cut, _)| is_essential(cut));
        let mut kept = Self::new(essential.into_iter().map(|(cut, _)| cut), precision).0;
        for (cut, width) in others {
            let index = kept.partition_point(|other| other.at < cut.at);
            let mut neighbours = kept[index.saturating_sub(1)..].iter().take(2);
            if neighbours.all(|other| gap(&other.at, &cut.at) > width.halved(1)) {
                kept.insert(index, cut);
            }
        }
        Self(kept)
    }

    pub fn points(&self) -> &[Cut] {
        &self.0
    }

    pub fn finite(&self) -> impl DoubleEndedIterator<Item = &Cut> {
        self.0.iter().filter(|cut| cut.at.is_finite())
    }

    /// Each point with the longer of the finite cells beside it: the scale on which the function changes.
    pub fn with_widths(&self) -> impl Iterator<Item = (&Cut, Size)> {
        self.0.iter().enumerate().map(|(index, cut)| {
            let around = &self.0[index.saturating_sub(1)..(index + 2).min(self.0.len())];
            let lengths = around.iter().map(|other| gap(&other.at, &cut.at));
            (cut, lengths.filter(|length| *length < Size::INFINITE).fold(Size::ZERO, Size::max))
        })
    }

    /// The distance between the outermost finite points, or 1 if there are not two.
    pub fn span(&self) -> Float {
        let mut finite = self.finite();
        let span = finite.next().zip(finite.next_back()).map(|(lo, hi)| Float::with_val(64, &hi.at - &lo.at));
        span.unwrap_or_else(|| Float::with_val(64, 1))
    }

    pub fn covers(&self, x: &Float) -> bool {
        self.0.first().zip(self.0.last()).is_some_and(|(lo, hi)| lo.at <= *x && *x <= hi.at)
    }

    /// The cuts after a change of variable, which must be monotone.
    pub fn mapped(&self, change: impl Fn(&Float) -> Float, precision: Precision) -> Self {
        Self::new(self.0.iter().map(|cut| Cut { at: change(&cut.at), kind: cut.kind }), precision)
    }

    /// The cuts of a sum.
    pub fn union(&self, other: &Self, precision: Precision) -> Self {
        Self::new(self.0.iter().chain(&other.0).cloned(), precision)
    }

    /// The cuts of a product.
    pub fn intersection(&self, other: &Self, precision: Precision) -> Self {
        let shared =
            self.0.iter().chain(&other.0).filter(|cut| self.covers(&cut.at) && other.covers(&cut.at));
        Self::new(shared.cloned(), precision)
    }

    /// The same support with more cuts in it.
    pub fn with(&self, points: impl IntoIterator<Item = Float>, kind: Kind, precision: Precision) -> Self {
        let inside = points.into_iter().filter(|at| self.covers(at)).map(|at| Cut { at, kind });
        Self::new(self.0.iter().cloned().chain(inside), precision)
    }
}

/// |a − b|.
pub(crate) fn gap(a: &Float, b: &Float) -> Size {
    Size::of(&Float::with_val(32, a - b))
}
