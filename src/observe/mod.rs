//! What may be shown of a server's answers, and which identifiers they hold. Pure: no I/O and no clock.
//!
//! Everything here works on JSON as it is spelled, in linear time and without building a tree.

mod echo;
mod embedded;
mod observation;
mod prose;
mod redact;
mod span;
mod table;
mod walk;

pub use observation::{Identifier, Observation};
pub use redact::{Redactor, Tally};

/// Every form of placeholder holds this word.
const REDACTED: &str = "REDACTED";

/// How many times JSON inside a string is opened. Anything deeper is read as plain text.
const MAX_NESTING: usize = 4;

/// A stretch that a rule read in vain is searched again from inside, but only until this many times the text's
/// length has been read, which keeps the time linear.
const MAX_REREADS: usize = 8;
