//! A density in several dimensions, in the form in which the searches see it.

use crate::{Formula, Mixture, Profile, Spread};

/// An accurate but uncertified description of a density with mass 1 on R^d, for d > 1.
#[derive(Clone, Debug, PartialEq)]
pub enum Field {
    /// A mixture whose weights sum to 1, to rounding.
    Mixture(Mixture),
    /// The product of one density for each axis.
    Product(Vec<Profile>),
    /// A function of the whitened distance from a centre.
    Radial {
        /// The centre, which gives the dimension.
        centre: Vec<f64>,
        /// What the distance is whitened by. One scale is always 1.
        spread: Spread,
        /// The whitened point's density at distance r is `factor` times this formula at x = r.
        formula: Formula,
        /// The factor that makes the mass 1.
        factor: f64,
        /// The density of the distance itself, on [0, ∞).
        distance: Profile,
    },
    /// Any formula in two or three dimensions.
    Cells {
        /// The density in the cells is `factor` times this formula.
        formula: Formula,
        /// The factor that makes the mass 1.
        factor: f64,
        /// Disjoint boxes, each as `[lo, hi]` for every axis, that hold all but a negligible part of the
        /// mass. On each the formula is near a polynomial of low degree, or holds next to no mass.
        cells: Vec<Vec<[f64; 2]>>,
    },
}
