//! The SQL guard. The first byte picks the dialect, and the rest is the statement.
#![no_main]

use readgate::internals::fuzz::ToolGate;
use rusqlite::fallible_iterator::FallibleIterator;
use rusqlite::{Batch, Connection};
use serde_json::{Map, json};

const DIALECTS: [&str; 9] =
    ["any", "postgres", "mysql", "sqlite", "duckdb", "mssql", "snowflake", "bigquery", "clickhouse"];

thread_local! {
    static GATES: [ToolGate; 9] = DIALECTS.map(|dialect| {
        let schema = json!({"type": "object", "properties": {"sql": {"type": "string"}}});
        ToolGate::new(&json!({"name": "execute_sql", "inputSchema": schema}), dialect).unwrap()
    });
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((first, Ok(statement))) = input.split_first().map(|(first, rest)| (first, str::from_utf8(rest)))
    else {
        return;
    };
    let dialect = usize::from(first.wrapping_sub(b'0')) % DIALECTS.len();
    let refusal = |text: &str| {
        GATES.with(|gates| gates[dialect].refusal(Map::from_iter([("sql".to_owned(), json!(text))])))
    };
    if let Some((_, reason)) = refusal(statement) {
        return assert!(reason.chars().count() < 2000, "the reason repeats too much: {reason}");
    }
    // A read leaves no string or comment open that could hide what follows it.
    assert!(refusal(&format!("{statement}\n;DELETE FROM t")).is_some(), "a second statement passed");
    if matches!(DIALECTS[dialect], "any" | "sqlite") {
        assert_sqlite_agrees(statement);
    }
});

/// SQLite compiles each statement, and runs none.
fn assert_sqlite_agrees(statement: &str) {
    let database = Connection::open_in_memory().unwrap();
    database.execute_batch("CREATE TABLE t (a, b)").unwrap();
    // SQLite counts a PRAGMA that only shows a setting, and the plan of a write, as writes.
    let is_pragma = statement.to_lowercase().contains("pragma");
    let mut batch = Batch::new(&database, statement);
    while let Ok(Some(compiled)) = batch.next() {
        assert!(compiled.readonly() || compiled.is_explain() > 0 || is_pragma, "it writes");
    }
}
