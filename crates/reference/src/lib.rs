//! The high-precision reference of mixcert.
