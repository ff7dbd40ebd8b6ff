//! The untrusted f64 searches of mixcert.

mod convolution;
mod cumulative;
mod greedy;
mod lanes;
mod norm;
mod quadrature;
mod shape;
mod table;
mod tabulate;

pub use convolution::{CONVOLUTION_ALLOWANCE, Convolution};
pub use cumulative::Cumulative;
pub use greedy::{GreedyError, MAX_GREEDY_COMPONENTS, greedy};
pub use norm::{NORM_ALLOWANCE, distance, norm};
pub use quadrature::gauss_legendre;
pub use shape::Shape;
