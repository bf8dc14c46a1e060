//! Deletes the start of some chains, and moves their anchors up so that the rest still verifies.

use std::collections::BTreeMap;

use crate::ledger::LedgerError;
use crate::ledger::chain::Chain;
use crate::ledger::parts::PART_BYTES;
use crate::ledger::store::{Param, ROW_BYTES, Row, Store};

/// The variable columns of a row of `outcomes`.
pub const OUTCOME_BYTES: &str =
    "octet_length(detail) + coalesce(octet_length(terms), 0) + coalesce(octet_length(data), 0)";
/// How many outcomes of a chain are read at a time, to see which follow its last deleted entry.
const OUTCOMES_AT_A_TIME: usize = 32;

/// An entry to delete. Every earlier entry of its run must be deleted with it.
pub struct OldEntry {
    pub seq: i64,
    pub bytes: i64,
    anchor: Chain,
}

impl OldEntry {
    pub fn read(row: &mut Row) -> Result<Self, LedgerError> {
        Ok(Self { seq: row.take()?, bytes: row.take()?, anchor: read_anchor(row)? })
    }
}

fn read_anchor(row: &mut Row) -> Result<Chain, LedgerError> {
    Ok(Chain { run: row.take()?, position: row.take()?, hash: row.take()? })
}

/// `entries` is in the order of the entries' numbers.
pub fn delete_entries(store: &mut Store, entries: &[OldEntry]) -> Result<(), LedgerError> {
    let mut runs: BTreeMap<&str, (&OldEntry, &OldEntry, i64)> = BTreeMap::new();
    for entry in entries {
        let (_, last, bytes) = runs.entry(&entry.anchor.run).or_insert((entry, entry, 0));
        (*last, *bytes) = (entry, *bytes + entry.bytes);
    }
    for (first, last, bytes) in runs.into_values() {
        let sql = "DELETE FROM entries WHERE seq >= $1 AND seq <= $2 AND run = $3";
        store.execute(sql, &[first.seq.into(), last.seq.into(), (&last.anchor.run).into()])?;
        cut_chain(store, last.anchor.clone(), bytes)?;
    }

    let before = store.number("SELECT through FROM pruned", &[])?;
    let last = entries.last().map_or(before, |entry| entry.seq);
    let through = store.number("SELECT coalesce(min(seq) - 1, $1) FROM entries", &[last.into()])?.max(before);
    let evicted =
        store.number("SELECT evicted FROM retention", &[])? + entries.len() as i64 - (through - before);
    store.execute("UPDATE pruned SET through = $1", &[through.into()])?;
    store.execute("UPDATE retention SET evicted = $1", &[evicted.max(0).into()])?;
    store.execute("DELETE FROM definitions WHERE last_seq <= $1", &[through.into()])?;

    // A call's outcome is in another run than its entry if the connection was lost in between.
    let sql = "SELECT id, anchor_position, anchor_hash FROM runs WHERE id IN (SELECT run FROM outcomes WHERE seq <= $1)";
    for anchor in store.query(sql, &[through.into()], read_anchor)? {
        cut_chain(store, anchor, 0)?;
    }
    store.execute("DELETE FROM runs WHERE end_position = anchor_position", &[]).map(drop)
}

/// Deletes the run's outcomes up to `anchor`, and those right after it whose entries are gone. Only the start of a
/// chain can be deleted, so an outcome that follows a surviving row stays.
fn cut_chain(store: &mut Store, mut anchor: Chain, entry_bytes: i64) -> Result<(), LedgerError> {
    let sql = format!(
        "SELECT run, position, hash, (SELECT count(*) FROM entries e WHERE e.seq = o.seq) FROM outcomes o
         WHERE run = $1 AND position > $2 ORDER BY position LIMIT {OUTCOMES_AT_A_TIME}"
    );
    let read = |row: &mut Row| Ok((read_anchor(row)?, row.take::<i64>()? > 0));
    'following: loop {
        let following = store.query(&sql, &[(&anchor.run).into(), anchor.position.into()], read)?;
        if following.is_empty() {
            break;
        }
        for (next, has_entry) in following {
            if has_entry || next.position != anchor.position + 1 {
                break 'following;
            }
            anchor = next;
        }
    }
    let Chain { run, position, hash } = &anchor;
    let (rows, params) =
        ("FROM outcomes WHERE run = $1 AND position <= $2", [run.into(), (*position).into()]);
    let bytes = store
        .number(&format!("SELECT CAST(sum({ROW_BYTES} + {OUTCOME_BYTES}) AS BIGINT) {rows}"), &params)?;
    store.execute(&format!("DELETE {rows}"), &params)?;
    shrink(store, run, entry_bytes + bytes)?;
    let sql = "UPDATE runs SET anchor_position = $1, anchor_hash = $2 WHERE id = $3";
    store.execute(sql, &[(*position).into(), Param::Bytes(hash), run.into()]).map(drop)
}

/// Deletes up to `max_bytes` of a result whose entry is gone, or whose outcome was recorded without it. Returns
/// whether there was one.
pub fn delete_stray_parts(store: &mut Store, max_bytes: i64) -> Result<bool, LedgerError> {
    let sql =
        "SELECT seq FROM parts p WHERE part = 0 AND ((SELECT count(*) FROM entries WHERE seq = p.seq) = 0
               OR (SELECT count(*) FROM outcomes WHERE seq = p.seq AND data IS NULL) > 0) LIMIT 1";
    let Some(seq) = store.query(sql, &[], Row::take::<i64>)?.pop() else { return Ok(false) };
    // From the last part down, since the first is what a stray result is found by.
    let sql = "SELECT part, run, CAST(octet_length(data) AS BIGINT) FROM parts WHERE seq = $1 ORDER BY part DESC LIMIT $2";
    let read = |row: &mut Row| Ok((row.take::<i64>()?, row.take::<String>()?, row.take()?));
    for (part, run, bytes) in
        store.query(sql, &[seq.into(), (max_bytes / PART_BYTES as i64).max(1).into()], read)?
    {
        store.execute("DELETE FROM parts WHERE seq = $1 AND part = $2", &[seq.into(), part.into()])?;
        shrink(store, &run, bytes)?;
    }
    Ok(true)
}

fn shrink(store: &mut Store, run: &str, bytes: i64) -> Result<(), LedgerError> {
    store.execute("UPDATE sizes SET bytes = bytes - $1 WHERE run = $2", &[bytes.into(), run.into()])?;
    store.execute("DELETE FROM sizes WHERE run = $1 AND bytes <= 0", &[run.into()]).map(drop)
}
