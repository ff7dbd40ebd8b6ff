//! Taylor models: a polynomial with a proved remainder on a bounded cell. See `proofs-notes/taylor-models.md`.

mod functions;
mod model;
mod norm;

use mixcert_model::{Branch, Function};

pub use model::Model;
pub use norm::Power;

use crate::arithmetic::{Interval, Radius, Rounding};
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
        a.mul(b)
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
        if is_hopeless && branch.test.radius.is_noise() {
            Model::flat(range, Radius::ZERO)
        } else {
            Model::coarse(range)
        }
    }

    fn sign(&self, a: &Model<R>) -> Interval<R> {
        a.range
    }

    fn varies(&self, a: &Model<R>) -> bool {
        a.varies()
    }
}
