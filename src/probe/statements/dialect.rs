//! How each engine is recognized, asked for its catalogue, and sampled.

use clap::ValueEnum as _;

use crate::config::SqlDialect::{self, *};
use crate::probe::model::Entity;

/// How many rows of a catalogue one statement asks for.
const PAGE_ROWS: usize = 1000;
const SAMPLE_ROWS: usize = 10;

/// Each with the engines that it is meant for.
const VERSION_STATEMENTS: [(&str, &[SqlDialect]); 4] = [
    ("SELECT version() AS version", &[Postgres, Mysql, Duckdb, Clickhouse]),
    ("SELECT sqlite_version() AS version", &[Sqlite]),
    ("SELECT @@version AS version", &[Mssql]),
    ("SELECT current_version() AS version", &[Snowflake]),
];

/// An engine's SQL. Standard SQL where the engine is not known.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Dialect(pub Option<SqlDialect>);

impl Dialect {
    pub fn named(name: &str) -> Self {
        Self(SqlDialect::from_str(name, true).ok())
    }

    /// The engine that a tool's definition mentions.
    pub fn mentioned_in(text: &str) -> Self {
        let text = text.to_lowercase();
        let mut words = text.split(|c: char| !c.is_alphanumeric()).map(|word| match word {
            "postgresql" => "postgres",
            "mariadb" => "mysql",
            "sqlserver" => "mssql",
            word => word,
        });
        Self(words.find_map(|word| Self::named(word).0))
    }

    /// The statements that identify the engine, with this dialect's first.
    pub fn version_statements(self) -> impl Iterator<Item = &'static str> {
        let mut statements = VERSION_STATEMENTS;
        statements.sort_by_key(|(_, engines)| !self.0.is_some_and(|likely| engines.contains(&likely)));
        statements.into_iter().map(|(statement, _)| statement)
    }

    /// The engine that gave `version` for one of those statements.
    pub fn of_version(statement: &str, version: &str) -> Self {
        let engines = VERSION_STATEMENTS.iter().find(|(known, _)| *known == statement);
        let numbers = version.split('.').take_while(|part| part.parse::<u32>().is_ok()).count();
        Self(match engines.map(|(_, engines)| *engines) {
            _ if version.starts_with("Microsoft") => Some(Mssql),
            Some([only]) if *only != Mssql => Some(*only),
            _ if version.starts_with("PostgreSQL") || version.starts_with("CockroachDB") => Some(Postgres),
            _ if version.starts_with('v') => Some(Duckdb),
            _ if numbers == 4 => Some(Clickhouse),
            _ => (numbers >= 2).then_some(Mysql),
        })
    }

    pub fn name(self) -> String {
        self.0.and_then(|it| it.to_possible_value()).map_or("sql".into(), |it| it.get_name().to_owned())
    }

    /// The statements that read the catalogue, each on one line and without a limit.
    pub fn catalogue(self) -> Vec<String> {
        let script = match self.0 {
            Some(Postgres) => include_str!("catalogue/postgres.sql"),
            Some(Mysql) => include_str!("catalogue/mysql.sql"),
            Some(Sqlite) => include_str!("catalogue/sqlite.sql"),
            Some(Duckdb) => include_str!("catalogue/duckdb.sql"),
            Some(Mssql) => include_str!("catalogue/mssql.sql"),
            Some(Snowflake) => include_str!("catalogue/snowflake.sql"),
            Some(Bigquery) => include_str!("catalogue/bigquery.sql"),
            Some(Clickhouse) => include_str!("catalogue/clickhouse.sql"),
            None => include_str!("catalogue/standard.sql"),
        };
        let lines: Vec<_> = script.lines().filter(|line| !line.starts_with("--")).map(str::trim).collect();
        lines.join(" ").split_terminator(';').map(|statement| statement.trim().to_owned()).collect()
    }

    pub fn page(self, statement: &str, offset: usize) -> String {
        match (self.0, offset) {
            (Some(Mssql), _) => format!("{statement} OFFSET {offset} ROWS FETCH NEXT {PAGE_ROWS} ROWS ONLY"),
            (_, 0) => format!("{statement} LIMIT {PAGE_ROWS}"),
            _ => format!("{statement} LIMIT {PAGE_ROWS} OFFSET {offset}"),
        }
    }

    /// BigQuery scans and bills a whole table for a query with a limit.
    pub fn can_sample(self) -> bool {
        self.0 != Some(Bigquery)
    }

    /// Reads the first rows that the engine finds. It has no order and no condition, which could force a scan.
    pub fn sample(self, table: &Entity, columns: &[&str]) -> String {
        let columns = match columns {
            [] => "1".to_owned(),
            _ => columns.iter().map(|column| self.quote(column)).collect::<Vec<_>>().join(", "),
        };
        let schema = table.schema.as_ref().map(|schema| self.quote(schema) + ".").unwrap_or_default();
        let name = self.quote(table.own_name());
        match self.0 {
            Some(Mssql) => format!("SELECT TOP {SAMPLE_ROWS} {columns} FROM {schema}{name}"),
            _ => format!("SELECT {columns} FROM {schema}{name} LIMIT {SAMPLE_ROWS}"),
        }
    }

    /// Every name is quoted, since any may be a keyword of some engine.
    fn quote(self, name: &str) -> String {
        match self.0 {
            Some(Mysql) => format!("`{}`", name.replace('`', "``")),
            Some(Bigquery | Clickhouse) => format!("`{}`", name.replace('\\', r"\\").replace('`', r"\`")),
            Some(Mssql) => format!("[{}]", name.replace(']', "]]")),
            _ => format!("\"{}\"", name.replace('"', "\"\"")),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_version_tells_the_engine() {
        for (version, expected) in [
            ("PostgreSQL 15.14 (Debian 15.14-0+deb12u1) on x86_64", Some(Postgres)),
            ("10.11.14-MariaDB-0+deb12u2", Some(Mysql)),
            ("8.0.36-0ubuntu0.22.04.1", Some(Mysql)),
            ("8.4.0", Some(Mysql)),
            ("v1.4.1", Some(Duckdb)),
            ("24.8.4.13", Some(Clickhouse)),
            ("476", None),
        ] {
            assert_eq!(Dialect::of_version("SELECT version() AS version", version).0, expected, "{version}");
        }
    }

    #[test]
    fn mysql_is_not_taken_for_sql_server() {
        assert_eq!(Dialect::mentioned_in("Runs SQL on the MySQL server.").0, Some(Mysql));
        assert_eq!(Dialect::of_version("SELECT @@version AS version", "10.11.19-MariaDB").0, Some(Mysql));
    }

    #[test]
    fn a_name_cannot_end_its_quotes() {
        let table = Entity { name: "a\"`]b".into(), ..Entity::default() };
        for (dialect, expected) in [
            (Postgres, "SELECT \"id\" FROM \"a\"\"`]b\" LIMIT 10"),
            (Mysql, "SELECT `id` FROM `a\"``]b` LIMIT 10"),
            (Clickhouse, "SELECT `id` FROM `a\"\\`]b` LIMIT 10"),
            (Mssql, "SELECT TOP 10 [id] FROM [a\"`]]b]"),
        ] {
            assert_eq!(Dialect(Some(dialect)).sample(&table, &["id"]), expected);
        }
    }
}
