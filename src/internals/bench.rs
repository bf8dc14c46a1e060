//! For `benches/`.

use serde_json::Value;

use super::fuzz::ToolGate;
use crate::config::{Limits, Policy, SqlDialect};

/// The gate before one tool, under `--allow-proven --sql-dialect postgres`.
pub fn gate(definition: &Value) -> Option<ToolGate> {
    let policy = Policy { sql_dialect: Some(SqlDialect::Postgres), allow_proven: true, ..Policy::default() };
    ToolGate::with(definition, policy, Limits::default())
}
