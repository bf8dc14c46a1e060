//! The interface that probe mode needs from a query language.

use serde_json::Value;

use super::schema::Schema;

/// Whether the gate would let a statement through, or whether a rule denies it.
pub type StatementTest<'a> = &'a dyn Fn(&str) -> bool;

/// A statement that was forwarded.
pub struct Statement<'a> {
    pub text: &'a str,
    /// The id of its observation and the data, if it succeeded.
    pub result: Option<(&'a str, Value)>,
    /// The tables that it names.
    pub tables: Vec<String>,
    pub is_denied: StatementTest<'a>,
}

/// What a statement was for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum StatementPurpose {
    Catalogue,
    Sample,
    /// The agent wrote it.
    Own,
}

pub trait Explorer: Send {
    /// `graphql`, a dialect of SQL, or `sql`.
    fn language(&self) -> String;

    fn schema(&self) -> &Schema;

    fn record(&mut self, statement: &Statement<'_>) -> StatementPurpose;

    /// The next statement that shows what there is, until none is left.
    fn catalogue_statement(&self, is_permitted: StatementTest<'_>) -> Option<String>;

    /// A bounded read of one of the schema's unread entities, if it is safe and worth a call.
    fn sample_statement(&self, entity: &str) -> Option<String>;
}
