//! Black-box tests of the real binary. They form one crate, so that they are linked once.
#![allow(
    clippy::expect_used,
    clippy::indexing_slicing,
    clippy::panic,
    clippy::string_slice,
    clippy::unwrap_used
)]

mod commands;
mod config;
mod demo;
mod gate;
mod http;
mod ledger;
mod provenance;
mod redaction;
mod relay;
mod sql;
mod support;
mod wrap;
