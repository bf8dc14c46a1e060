//! Helps an operator to change the rules: `readgate check`, `suggest` and `replay`.

mod check;
mod refusals;
mod replay;
mod rules_text;

pub use check::{Finding, Level, TargetCheck};
pub use refusals::Refusals;
pub use replay::{Change, Replay};
pub use rules_text::{config_lines, suggested_rules, target_heading};
