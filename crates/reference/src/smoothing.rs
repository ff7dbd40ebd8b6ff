//! Appendix A, Part 3: the smoothing error ‖φ_ν * f₀ − f₀‖_p, and the chain that bounds it.
//!
//! ```text
//! ‖φ_ν * f₀ − f₀‖_p  ≤  jensen_step  ≤  minkowski_step  ≤  K₂ · absolute_moment(φ_ν, α)  =  K₁ K₂ ν^(−α)
//! ```

use mixcert_model::Exponent;
use rug::Float;

use crate::cuts::{Cut, Cuts, Kind, gap};
use crate::precision::Precision;
use crate::quadrature::Quadrature;
use crate::size::Size;
use crate::{Curve, Estimate};

/// The most shifts at which the outer integral of the Minkowski step is split.
const MAX_ALIGNMENTS: usize = 24;

/// (φ * f)(x) = ∫ φ(y) f(x − y) dy. Each value is an integral.
pub fn convolution(phi: &Curve, f: &Curve) -> Curve {
    let (phi, f, precision) = (phi.clone(), f.clone(), phi.precision.min(f.precision));
    Curve::new(sums(&phi.cuts, &f.cuts, precision), precision, move |x| phi.times(&f.reflected(x)).integral())
}

/// ω(y) = ‖f(· − y) − f‖_p, the left side of condition (2).
pub fn modulus(f: &Curve, y: &Float, p: Exponent) -> Estimate {
    f.shifted(y).minus(f).norm(p)
}

/// ∫ |x|^α φ(x) dx, the left side of condition (1).
pub fn absolute_moment(phi: &Curve, alpha: f64) -> Estimate {
    let (precision, alpha) = (phi.precision, Float::with_val(64, alpha));
    let weighted =
        |x: &Float| &Estimate::exact(x.clone()).abs().power(&alpha, precision.working()) * &phi.at(x);
    Quadrature::new(&weighted, precision)
        .over(&phi.cuts.with([precision.position(0)], Kind::Kink, precision))
        .value
}

/// ‖ ∫ φ(y) |f(· − y) − f| dy ‖_p, which Jensen's inequality puts above the smoothing error.
pub fn jensen_step(phi: &Curve, f: &Curve, p: Exponent) -> Estimate {
    let (phi, f, precision) = (phi.clone(), f.clone(), phi.precision.min(f.precision));
    let cuts = sums(&phi.cuts, &f.cuts, precision).union(&f.cuts, precision);
    let mean_change = move |x: &Float| {
        let (moved, here) = (f.reflected(x), f.at(x));
        let change = |y: &Float| &phi.at(y) * &(&moved.at(y) - &here);
        let splits = moved.cuts.finite().map(|cut| cut.at.clone()).chain([precision.position(0)]);
        let cuts = phi.cuts.with(splits, Kind::Kink, precision);
        Quadrature::new(&change, precision).absolute_power(&Float::with_val(2, 1)).over(&cuts).value
    };
    Curve::new(cuts, precision, mean_change).outermost_norm(p)
}

/// ∫ φ(y) ω(y) dy, which Minkowski's integral inequality (Lemma 8) puts above the Jensen step.
pub fn minkowski_step(phi: &Curve, f: &Curve, p: Exponent) -> Estimate {
    let precision = phi.precision.min(f.precision);
    let f = &f.coarsened(precision.0);
    let mirror = phi.reflected(&precision.position(0));
    let half_line = [0.0, f64::INFINITY].map(|end| Cut { at: precision.position(end), kind: Kind::Kink });
    let cuts =
        phi.cuts.union(&mirror.cuts, precision).intersection(&Cuts::new(half_line, precision), precision);
    // ω is even, so the two halves of the line share its values.
    let weighted = |y: &Float| &(&phi.at(y) + &mirror.at(y)) * &modulus(f, y, p);
    Quadrature::new(&weighted, precision)
        .on_threads(true)
        .over(&cuts.with(alignments(&f.cuts), Kind::Kink, precision))
        .value
}

/// The cuts of a convolution. It is as smooth as the smoother factor, and as wide as the wider.
fn sums(a: &Cuts, b: &Cuts, precision: Precision) -> Cuts {
    let sharpened = |cuts: &Cuts| -> Vec<(Cut, Size)> {
        let sharpen = |(cut, width): (&Cut, Size)| {
            (cut.clone(), if cut.kind == Kind::Kink { Size::ZERO } else { width })
        };
        cuts.with_widths().map(sharpen).collect()
    };
    let (a, b) = (sharpened(a), sharpened(b));
    let pairs = a.iter().flat_map(|first| b.iter().map(move |second| (first, second)));
    let sums = pairs.map(|((a, a_width), (b, b_width))| {
        (Cut { at: precision.position(&a.at + &b.at), kind: a.kind.min(b.kind) }, a_width.max(*b_width))
    });
    Cuts::thinned(sums.filter(|(cut, _)| !cut.at.is_nan()).collect(), precision)
}

/// The shifts that bring two kinks or two narrow peaks together, where ω has a kink or a notch.
fn alignments(cuts: &Cuts) -> Vec<Float> {
    let marks: Vec<_> =
        cuts.with_widths().filter(|(cut, _)| cut.kind > Kind::Guide && cut.at.is_finite()).collect();
    let mut shifts = Vec::new();
    for (index, (left, left_width)) in marks.iter().enumerate() {
        for (right, right_width) in marks[index + 1..].iter().take(MAX_ALIGNMENTS) {
            let are_narrow = left_width.max(*right_width) < gap(&left.at, &right.at).halved(3);
            if are_narrow || left.kind.min(right.kind) == Kind::Kink {
                shifts.push(right.at.clone() - &left.at);
            }
        }
    }
    shifts.sort_by(Float::total_cmp);
    shifts.dedup_by(|a, b| a.to_f64() == b.to_f64());
    shifts.truncate(MAX_ALIGNMENTS);
    shifts
}
