//! Tiles hold their functions, and their norms hold the norms.

use mixcert_model::{Exponent, Formula};
use quickcheck::{Arbitrary, Gen, TestResult};

use super::oracle::{RandomFormula, big, holds, value_at};
use super::{on_both_engines, pick, uniform};
use crate::arithmetic::Up;
use crate::program::Program;
use crate::space::{Basis, Sums, Tile, Tiles};
use crate::taylor::Power;

#[derive(Clone, Debug)]
struct Sides(Vec<[f64; 2]>);

impl Arbitrary for Sides {
    fn arbitrary(random: &mut Gen) -> Self {
        let (axes, length) = (pick(random, &[2, 2, 3]), uniform(random, -7.0, 0.0).exp2());
        Self((0..axes).map(|_| uniform(random, -2.0, 2.0)).map(|lo| [lo, lo + length]).collect())
    }
}

fn tile_of<R: Sums>(formula: Formula, sides: &[[f64; 2]]) -> Option<Tile<R>> {
    let basis = Basis::of(sides.len(), sides[0][0] > 0.0);
    let tile = Program::in_space(formula)
        .run_in_space(&Tiles(basis), |axis| Tile::coordinate(basis, axis, sides[axis]));
    tile.ok().map(|tile| tile.value)
}

/// The random formula is taken at x = x1·x2 + the last coordinate.
fn holds_its_function<R: Sums>(text: RandomFormula, Sides(sides): Sides) -> TestResult {
    let inner = format!("(x1*x2+x{})", sides.len());
    let outer = text
        .0
        .replace("exp", "E")
        .replace("max", "M")
        .replace('x', &inner)
        .replace('E', "exp")
        .replace('M', "max");
    let Some(tile) = tile_of::<R>(outer.parse().unwrap(), &sides) else { return TestResult::discard() };
    for place in [[-1.0, -1.0, -1.0], [1.0, 1.0, 1.0], [1.0, -1.0, 0.3], [-1.0, 1.0, -1.0], [0.0, 0.6, 1.0]] {
        let x = |axis: usize| {
            ((big(sides[axis][1]) - sides[axis][0]) * place[axis] + sides[axis][0] + sides[axis][1]) / 2u32
        };
        let Some(value) = value_at(&text.0.parse().unwrap(), &(x(0) * x(1) + x(sides.len() - 1))) else {
            continue;
        };
        assert!(holds(tile.range, &value) && holds(tile.at(place), &value), "at {place:?}");
    }
    TestResult::passed()
}
on_both_engines!(tiles_hold_random_formulas, holds_its_function(_, _), 400);

fn norms_hold<R: Sums>(Sides(sides): Sides, choice: u8) {
    const STEPS: u32 = 100;
    let formula: Formula = "sin(3*x1)*exp(x2)+x1*x2/4".parse().unwrap();
    let (tile, p) = (
        tile_of::<R>(formula.clone(), &sides).unwrap(),
        [1.0, 1.5, 2.0, 3.0, f64::INFINITY][usize::from(choice) % 5],
    );
    let at = |axis: usize, step: u32| {
        sides[axis][0] + (sides[axis][1] - sides[axis][0]) * (f64::from(step) + 0.5) / f64::from(STEPS)
    };
    let values: Vec<f64> =
        (0..STEPS * STEPS).map(|step| formula.at(&[at(0, step / STEPS), at(1, step % STEPS)])).collect();
    let mean =
        |of: &dyn Fn(f64) -> f64| values.iter().map(|value| of(*value)).sum::<f64>() / values.len() as f64;
    let greatest = values.iter().fold(0.0, |most: f64, value| most.max(value.abs()));
    let truth = if p.is_finite() { mean(&|value| value.abs().powf(p)).powf(p.recip()) } else { greatest };
    // The midpoint rule's own error.
    let slack = (tile.range.hi() - tile.range.lo()) * if p.is_finite() { 2e-4 } else { 2e-2 };
    assert!(tile.norm(&Power::new(Exponent::new(p).unwrap())).widened(Up::of(slack)).contains(truth));
    assert!(tile.mean().widened(Up::of(slack)).contains(mean(&|value| value)));
}
on_both_engines!(norms_of_tiles_hold_the_norms, norms_hold(_, _), 100);
