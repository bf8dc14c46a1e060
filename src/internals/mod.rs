//! Thin wrappers over private items, for the fuzz targets and the benchmarks.
//!
//! **Unstable.** This module exists only with the feature `unstable-internals`, and any release may change it.

pub mod bench;
pub mod fuzz;
