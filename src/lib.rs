//! readgate stands between an agent and an MCP server, and forwards a tool call only when the call is
//! provably read-only. This crate is a program: its interface is the command line.
//!
//! Imports point down these layers:
//!
//! ```text
//! cli > wrap, report, demo > review > serve > proxy, probe > pipeline > upstream > ledger
//!     > gate, observe, truncate > effect, redact > catalog, text > config, wire > quota
//! ```

mod catalog;
mod cli;
mod config;
mod demo;
mod effect;
mod gate;
#[cfg(feature = "unstable-internals")]
pub mod internals;
mod ledger;
mod observe;
mod pipeline;
mod probe;
mod proxy;
mod quota;
mod redact;
mod report;
mod review;
mod serve;
mod text;
mod truncate;
mod upstream;
mod wire;
mod wrap;

#[doc(hidden)]
pub use cli::main;
