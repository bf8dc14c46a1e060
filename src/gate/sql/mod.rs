//! Decides whether a text is exactly one read-only SQL statement.

use crate::config::{Limits, SqlDialect};

pub struct SqlGuard {}

/// Why a text is not provably a read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Objection {
    pub kind: ObjectionKind,
    /// Names the clause, the function or the position, as a sentence without its full stop.
    pub reason: String,
    /// The flag or config line that would allow it, if there is one.
    pub remedy: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ObjectionKind {
    /// It is SQL, and something in it writes or may write.
    Writes,
    /// It cannot be parsed, or an engine might read it differently.
    Unreadable,
    /// It is past `statement_bytes` or `statement_depth`.
    TooLarge,
}

impl SqlGuard {
    pub fn new(_dialect: Option<SqlDialect>, _functions: &[String], _limits: &Limits) -> Self {
        Self {}
    }

    pub fn check(&self, _statement: &str) -> Result<(), Objection> {
        Err(Objection {
            kind: ObjectionKind::Unreadable,
            reason: "SQL is not understood".into(),
            remedy: None,
        })
    }
}
