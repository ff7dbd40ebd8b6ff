//! The trusted core of mixcert: rigorous norms and the theorem's constants.
