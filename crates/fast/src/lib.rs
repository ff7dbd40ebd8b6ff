//! The untrusted f64 searches of mixcert.
