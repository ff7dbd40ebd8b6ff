//! The cross-crate tests, in one binary so that they link once.
