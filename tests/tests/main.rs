//! The cross-crate tests, in one binary so that they link once.

mod estimate;
mod fast_within_enclosures;
mod fits;
mod greedy;
mod space;
mod three_way;
