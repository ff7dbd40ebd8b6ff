//! Kernels, convolutions, norms and the greedy.

mod convolution;
mod greedy;
mod inequalities;
mod norms;
mod selection;
mod shapes;
#[path = "../support/mod.rs"]
mod support;
