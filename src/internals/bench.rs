//! For `benches/`.

use serde_json::Value;

use super::fuzz::Gated;
use crate::config::{Limits, Policy, SqlDialect};

/// The gate before one tool, under `--allow-proven --sql-dialect postgres`.
pub fn gate(definition: &Value) -> Option<Gated> {
    let policy = Policy { sql_dialect: Some(SqlDialect::Postgres), allow_proven: true, ..Policy::default() };
    Gated::with(definition, policy, Limits::default())
}
