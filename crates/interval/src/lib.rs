//! The trusted core of mixcert: two-sided enclosures of norms, and the constants of Theorem 1.
//!
//! Each layer uses only those above it in this list.
//!
//! | module | what it encloses |
//! |---|---|
//! | `arithmetic` | numbers and polynomials, on inari or with proved rounding bounds |
//! | `exact` | constants, with the identities that intervals cannot see |
//! | `program` | a formula's instructions: their domains and branches |
//! | `taylor` | a function on a bounded cell |
//! | `envelope` | a function in a tail or next to a singular point |
//! | `curve` | a formula on the whole line, chart by chart |
//! | `measure` | integrals and norms of a curve plus a mixture |
//! | `density` | targets and kernels, and the distance between a mixture and a target |
//! | `space` | the same in more than one dimension |
//! | `theorem` | K₁, K₂, C_p, K, ν*_m and the bound |
//! | `criterion` | the duality gap of a least-squares fit to data, and the bound of Theorem 3 |
//!
//! No result depends on the number of threads.

mod arithmetic;
mod criterion;
mod curve;
mod density;
mod envelope;
mod exact;
mod measure;
mod program;
#[cfg(test)]
mod soundness;
mod space;
mod taylor;
mod theorem;

pub use criterion::{
    MAX_GAP_DIMENSION, Optimality, Risk, mass_outside_box, optimality, optimality_in_space, require_bounded,
};
pub use density::{
    Density, Engine, Measured, Moment, Moments, Refusal, constant, default_width, distance, mass_outside,
    mixture_norm, weight_sum,
};
pub use theorem::{Bound, K2Source, Theorem, Variant};

/// An interval that holds a true value. It is never empty or NaN, and its arithmetic is inari's.
pub type Enclosure = arithmetic::Interval<arithmetic::Inari>;
