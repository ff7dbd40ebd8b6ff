//! The searches and the distribution in more than one dimension.

mod distribution;
mod fields;
mod fit;
mod greedy;
#[path = "../support/mod.rs"]
mod support;
