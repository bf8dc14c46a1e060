//! Whether this process is the only one that writes to the ledger.
//!
//! While it is, its memory holds the newest observations, and a call need not search the store for another
//! process's. The transaction that admits such a call checks that no other process has written meanwhile.

use std::ops::Range;

use parking_lot::Mutex;

/// The numbers of the entries that this process has written since another process last wrote.
#[derive(Default)]
pub struct SoleWriter(Mutex<Range<i64>>);

impl SoleWriter {
    /// The first of those entries, as of the writer's last transaction.
    pub fn since(&self) -> Option<i64> {
        Some(self.0.lock().start).filter(|first| *first > 0)
    }

    /// The number after the last of those entries.
    pub fn next_entry(&self) -> i64 {
        self.0.lock().end
    }

    /// Called at the start of a transaction, with the number of the ledger's next entry.
    pub fn before_append(&self, next: i64) {
        let mut own = self.0.lock();
        if own.end != next {
            *own = next..next;
        }
    }

    /// Called after a commit, with the number of the ledger's next entry.
    pub fn after_commit(&self, next: i64) {
        self.0.lock().end = next;
    }
}

/// Shows that the newest records of a scope are all this process's own. It is valid while `since` stays the same.
#[derive(Clone, Copy, Debug)]
pub struct OwnRecords {
    /// See [`SoleWriter::since`].
    pub since: i64,
    /// Whether the scope has records from before that, or from before its `first_entry`.
    pub has_older: bool,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_entry_of_another_process_starts_the_count_again() {
        let writer = SoleWriter::default();
        assert_eq!(writer.since(), None);
        // The ledger's next number at the start of a transaction, and after it if it was committed.
        for (before, after, since) in
            [(5, Some(7), 5), (7, Some(8), 5), (8, None, 5), (9, Some(10), 9), (1, Some(2), 1)]
        {
            writer.before_append(before);
            after.into_iter().for_each(|next| writer.after_commit(next));
            assert_eq!(writer.since(), Some(since), "at {before}");
        }
    }
}
