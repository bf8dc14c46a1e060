//! The ledger in PostgreSQL, in a schema of its own named `readgate`.
//!
//! Nothing outlasts a transaction: no setting, lock or prepared statement. So a pooler may give each transaction
//! another connection, and the next client finds that connection as it was.

mod address;
mod connection;
mod setup;
mod tls;

use self::address::Address;
use self::connection::Connection;
use super::format::{FORMAT_VERSION, OpenMode};
use super::row::{Param, Row};
use crate::ledger::LedgerError;

/// A table's own size would not do: it does not shrink when rows are deleted.
pub const USED_BYTES: &str = "SELECT CAST((SELECT coalesce(sum(bytes), 0) FROM sizes) +
    (SELECT coalesce(sum(octet_length(definition)), 0) FROM definitions) AS BIGINT)";

/// The ledger's queries are written to walk an index in order. Without this the planner's estimates, which lag
/// behind a table that grows quickly, turn reading one page of records into reading them all.
const FOLLOW_INDEXES: &str =
    "SET LOCAL enable_seqscan = off; SET LOCAL enable_sort = off; SET LOCAL jit = off;
    SET LOCAL enable_hashjoin = off; SET LOCAL enable_mergejoin = off";
const BEGIN_READ: &str = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; SET LOCAL search_path = readgate";

pub struct Postgres(Connection);

impl Postgres {
    pub fn open(address: &str, mode: OpenMode) -> Result<Self, LedgerError> {
        let password = std::env::var("PGPASSWORD").ok();
        let address = Address::parse(address, password).map_err(LedgerError::Misconfigured)?;
        let mut connection = Connection::open(address)?;
        setup::create_or_migrate(&mut connection, mode)?;
        Ok(Self(connection))
    }

    /// That the server has closed the connection shows only with the next statement.
    pub fn is_connected(&self) -> bool {
        !self.0.is_closed
    }

    pub fn is_in_doubt(&self) -> bool {
        self.0.is_closed || self.0.has_timed_out
    }

    /// Returns the format's version and the server's time, all in one round trip.
    pub fn begin(&mut self, writes: bool) -> Result<(i64, i64), LedgerError> {
        let begin = if writes { setup::BEGIN_WRITE } else { BEGIN_READ };
        let sql = format!("{begin}; {FOLLOW_INDEXES}; SELECT max(version), {} FROM format", setup::CLOCK);
        let [version, time] = self.0.numbers(&sql)?;
        Ok((LedgerError::unless_newer(version, FORMAT_VERSION, &self.0.location)?, time))
    }

    pub fn script(&mut self, sql: &str) -> Result<(), LedgerError> {
        self.0.script(sql, connection::QUERY_TIMEOUT)
    }

    pub fn execute(&mut self, sql: &str, params: &[Param<'_>]) -> Result<u64, LedgerError> {
        self.0.execute(sql, params)
    }

    pub fn each(
        &mut self,
        sql: &str,
        params: &[Param<'_>],
        visit: impl FnMut(Row) -> Result<(), LedgerError>,
    ) -> Result<(), LedgerError> {
        self.0.each(sql, params, visit)
    }
}
