//! The mixcert command.

fn main() {}
