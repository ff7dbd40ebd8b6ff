//! Taylor models: a polynomial with a proved remainder on a bounded cell. See `proofs-notes/taylor-models.md`.

mod functions;
mod model;
mod norm;
mod root;
mod scaled;

use mixcert_model::{Branch, BranchKind, Function};

pub use model::Model;
pub use norm::Power;
pub use scaled::{Scaled, ScaledModels};

use crate::arithmetic::{Interval, Rounding};
use crate::exact::Known;
use crate::program::Algebra;

/// The algebra of Taylor models.
pub struct Models;

impl<R: Rounding> Algebra<R> for Models {
    type Value = Model<R>;

    fn constant(&self, constant: &Known<R>) -> Model<R> {
        Model::constant(constant.value)
    }

    fn neg(&self, a: &Model<R>) -> Model<R> {
        a.neg()
    }

    fn add(&self, a: &Model<R>, b: &Model<R>) -> Model<R> {
        a.add(b)
    }

    fn mul(&self, a: &Model<R>, b: &Model<R>) -> Model<R> {
        // A huge factor would magnify the floor that an underflow left. No bound sends the cell to `Scaled`.
        let [left, right] = [a.range.magnitude().get(), b.range.magnitude().get()];
        let is_magnified = (f64::MIN_POSITIVE..1e-290).contains(&left.min(right)) && left.max(right) > 1e200;
        if is_magnified { Model::coarse(Interval::ENTIRE) } else { a.mul(b) }
    }

    fn div(&self, a: &Model<R>, b: &Model<R>) -> Option<Model<R>> {
        a.div(b)
    }

    fn powi(&self, base: &Model<R>, power: i32) -> Option<Model<R>> {
        base.powi(power)
    }

    fn pow(&self, base: &Model<R>, exponent: &Known<R>) -> Option<Model<R>> {
        base.pow(exponent.value)
    }

    fn call(&self, function: Function, argument: &Model<R>) -> Option<Model<R>> {
        argument.call(function)
    }

    fn either(&self, branch: Branch<&Model<R>>) -> Model<R> {
        let range = Interval::either(branch.map(|model| model.range));
        // Where noise hides the test's sign, a smaller cell will not reveal it.
        let is_hopeless = branch.test.range.magnitude().get() <= 16.0 * branch.test.radius.noise_part();
        let blurred = |range| {
            if is_hopeless && branch.test.radius.is_noise() {
                Model::constant(range)
            } else {
                Model::coarse(range)
            }
        };
        let side = match branch.kind {
            BranchKind::Min => -0.5,
            BranchKind::Max => 0.5,
            _ => return blurred(range),
        };
        // The greater of two is their mean plus half their distance, which is small where they nearly agree.
        let distance = blurred(branch.test.range.abs() * Interval::point(side));
        branch.below.add(branch.above).scaled(Interval::point(0.5)).add(&distance).within(range)
    }

    fn sign(&self, a: &Model<R>) -> Interval<R> {
        a.range
    }

    fn varies(&self, a: &Model<R>) -> bool {
        a.varies()
    }
}
