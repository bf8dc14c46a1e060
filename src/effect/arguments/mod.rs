//! What a tool's arguments are for, and what those of one call would do.

mod command_shape;
mod context;
mod defaults;
mod findings;
mod hints;
mod inner;
mod locations;
pub mod objections;
mod paths;
mod role;
mod runner;
mod scan;
mod selector;
mod signature;
mod tables;
mod unavoidable;
mod values;

pub use findings::Findings;
pub use inner::find_declared_calls;
pub use role::{ArgumentRole, Callee, CodeRole, CommandRole, PathRole, Selector};
pub use runner::{command_by_key, names_shell};
pub use scan::Scan;
pub use selector::{asks_for_read, asks_for_write, names_write};
pub use signature::Signature;
pub use tables::TableUse;
pub use unavoidable::Unavoidable;
pub use values::{Checker, ToolKind};
