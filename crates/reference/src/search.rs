//! Roots and maxima of a function of one variable.

use rug::Float;

use crate::Estimate;
use crate::size::Size;

/// A point within `tolerance` of a sign change, if the signs at the ends differ.
///
/// Secant steps, with a bisection whenever one is not below half of the step before last, as Brent has it.
pub(crate) fn root(
    function: impl Fn(&Float) -> Estimate,
    ends: [Float; 2],
    tolerance: Size,
) -> Option<Float> {
    let [mut best, mut across] = ends.map(|x| (function(&x).value, x));
    if best.0.is_nan() || across.0.is_nan() || best.0.is_sign_negative() == across.0.is_sign_negative() {
        return None;
    }
    let mut previous = across.clone();
    let mut steps = [Size::INFINITE; 2];
    for _ in 0..4 * best.1.prec() {
        if across.0.cmp_abs(&best.0).is_some_and(|order| order.is_lt()) {
            previous = best.clone();
            std::mem::swap(&mut best, &mut across);
        }
        let reach = across.1.clone() - &best.1;
        let width = Size::of(&reach);
        if width <= tolerance {
            break;
        }
        let secant = (previous.1.clone() - &best.1) * &best.0 / (best.0.clone() - &previous.0) / &reach;
        let is_stalled = (Size::of(&secant) * width).max(tolerance.halved(1)) > steps[0].halved(1);
        // A step is never shorter than the tolerance, so that the last one closes the bracket.
        let least = Float::with_val(32, (tolerance / width).halved(1).0).exp2();
        let share = if !is_stalled && secant >= 0 && secant < 0.75 {
            secant.max(&least)
        } else {
            Float::with_val(2, 0.5)
        };
        steps = [steps[1], Size::of(&share) * width];
        let x = reach * share + &best.1;
        let value = function(&x);
        if !value.is_distinct() {
            return Some(x);
        }
        previous = std::mem::replace(&mut best, (value.value, x));
        if best.0.is_sign_negative() == across.0.is_sign_negative() {
            across = previous.clone();
        }
    }
    Some(best.1)
}

/// The place and value of a local maximum, by golden section. The error includes what the last step gained.
pub(crate) fn maximum(
    function: impl Fn(&Float) -> Estimate,
    [lo, hi]: [Float; 2],
    bits: u32,
) -> (Float, Estimate) {
    let share: Float = (3u32 - Float::with_val(2 * bits + 32, 5).sqrt()) / 2;
    let probe = |from: &Float, towards: &Float| {
        let x: Float = (towards.clone() - from) * &share + from;
        (x.clone(), function(&x))
    };
    let mut best = probe(&lo, &hi);
    let (mut near, mut far, mut spread) = (lo, hi, [Size::ZERO; 2]);
    for _ in 0..bits * 3 / 2 {
        let other = probe(&best.0, &far);
        spread = [spread[1], (&other.1 - &best.1).size()];
        if other.1.value > best.1.value {
            near = std::mem::replace(&mut best, other).0;
        } else {
            far = std::mem::replace(&mut near, other.0);
        }
    }
    (best.0, best.1.widened(spread[0] + spread[1]))
}
