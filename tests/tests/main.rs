//! The cross-crate tests, in one binary so that they link once.

mod fast_within_enclosures;
mod fits;
mod greedy;
mod three_way;
