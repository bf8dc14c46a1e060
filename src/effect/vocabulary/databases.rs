//! The words for databases and statements in a tool's definition.

use super::Words;

/// Engines and drivers whose queries are SQL.
pub static SQL_ENGINES: Words = Words::new(
    "athena bigquery clickhouse cockroachdb databricks db2 duckdb jdbc mariadb mssql mysql odbc oracle pg
     postgres postgresql presto redshift snowflake sqlite sqlserver tidb trino",
);
pub static DATABASES: Words = Words::new("database databases db warehouse");

/// What an executor's name says that it runs, beside a language.
pub static STATEMENT_NOUNS: Words = Words::new("queries query select statement statements");
