//! What a call would do. Knows no policy. Pure: no I/O, no clock, no async.
//!
//! A [`ToolProfile`] holds what follows from a tool's definition and the operator's declarations. Its
//! [`analyze`](ToolProfile::analyze) gives the [`Facts`] of one call.

mod arguments;
mod assumed;
mod command;
mod deciders;
mod declarations;
mod declared;
mod definition;
mod description;
mod facts;
mod languages;
mod members;
mod name;
mod profile;
#[cfg(test)]
pub mod tests;
mod vocabulary;

pub use arguments::{ArgumentRole, CodeRole, CommandRole, PathRole, Selector, asks_for_read, asks_for_write};
pub use assumed::{assumed_tool, without_namespace};
pub use declarations::{ArgumentPath, Declarations};
pub use definition::Definition;
pub use description::sounds_like_reading;
pub use facts::{Effect, Facts, InnerCall, Objection, ObjectionKind};
pub use languages::{Case, Columns, Lookup, Reads, SqlName, TableName, WholeRow};
pub use languages::{Missing, Options, Resources};
pub use name::Meaning;
pub use profile::ToolProfile;
