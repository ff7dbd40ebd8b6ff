//! Finite mixtures with a proved distance from a target density.
