//! Reads the structure inside a server's text: JSON, YAML, markup, printed values and tables. Pure: no I/O and no clock.
//!
//! Everything here works on the raw text, in linear time and without building a tree.

pub mod aligned;
pub mod byte_set;
pub mod embedded;
pub mod event;
pub mod markup;
pub mod printed;
pub mod rows;
pub mod span;
pub mod table;
pub mod unwrap;
pub mod walk;
pub mod yaml;

/// How many levels of JSON inside strings are parsed. Anything deeper is read as plain text.
pub const MAX_NESTING: usize = 4;

/// When a candidate fails to match, the search resumes inside it. Once this many times the text's length has
/// been read, failed candidates are skipped whole, which keeps the time linear.
pub const MAX_REREADS: usize = 8;

#[cfg(test)]
mod tests;
