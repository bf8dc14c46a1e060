//! What a process opens the ledger for.

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// Only such a process migrates the ledger, deletes old records, and sets retention limits.
    RecordCalls,
    /// It may still write pins and events.
    Inspect,
}
