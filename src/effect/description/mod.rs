//! Reads descriptions. They never prove a read. They can only show that something writes, or needs a check.
//!
//! Each sentence is read by itself, wherever it stands, and the results are added up. So no sentence can take
//! back what another one says.

mod claims;
mod sentences;
mod stated_writes;

pub use claims::{Claim, Claims, is_power_shell};
pub use sentences::docstring_entries;
pub use stated_writes::{is_writing_switch, sounds_like_reading, stated_write};
