//! The fit and the mixture distribution.

mod accuracy;
mod constraints;
mod distribution;
mod measure;
mod search;
#[path = "../support/mod.rs"]
mod support;
