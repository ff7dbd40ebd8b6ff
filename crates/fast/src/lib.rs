//! The untrusted f64 searches of mixcert.

mod cumulative;
mod lanes;
mod quadrature;
mod shape;

pub use cumulative::Cumulative;
pub use quadrature::gauss_legendre;
pub use shape::Shape;
