//! Deletes old records, in steps that are short enough to run between two of the writer's commits.
//!
//! Each step measures and deletes in one write transaction, so processes that prune together delete the excess once.

mod clock;
mod delete;
mod limits;

use std::collections::HashMap;

use self::clock::TrustedClock;
use self::delete::{OldEntry, delete_entries, delete_stray_parts};
pub use self::limits::LimitsClaim;
use self::limits::RetentionLimits;
use super::LedgerError;
use super::store::{Param, ROW_BYTES, Row, Store};

/// A step deletes no more than this, or one record.
const STEP_RECORDS: usize = 512;
pub const STEP_BYTES: i64 = 2 << 20;
/// On a full disk, the log of a step must fit the reserve.
const SMALL_STEP_BYTES: i64 = 64 << 10;
/// A scope with more than 1/LARGE_SHARE of the ledger's size is evicted before any other.
const LARGE_SHARE: i64 = 8;
const DAY_MS: i64 = 86_400_000;

/// One round of steps, until nothing is left to delete.
pub struct Pass {
    limits: RetentionLimits,
    /// By scope, the last entry that this pass has evicted.
    evicted_through: HashMap<String, i64>,
}

impl Pass {
    /// The pass keeps as much as any of the ledger's writers asks.
    pub fn start(store: &mut Store, claim: &LimitsClaim) -> Result<Self, LedgerError> {
        Ok(Self { limits: claim.widest(store)?, evicted_through: HashMap::new() })
    }

    /// Returns whether anything was deleted.
    pub fn step(&mut self, store: &mut Store) -> Result<bool, LedgerError> {
        let step_bytes = if store.is_short_of_room() { SMALL_STEP_BYTES } else { STEP_BYTES };
        if delete_stray_parts(store, step_bytes)? {
            return Ok(true);
        }
        let time = TrustedClock::advance(store)?;
        let cutoff =
            self.limits.days.map_or(i64::MIN, |days| time.saturating_sub(days.saturating_mul(DAY_MS)));
        let has_expired = store.number("SELECT time FROM entries ORDER BY seq LIMIT 1", &[])? < cutoff;
        let mut entries = if has_expired { oldest(store, "", &[], step_bytes, cutoff)? } else { Vec::new() };
        if let (true, Some(max_bytes)) = (entries.is_empty(), self.limits.bytes) {
            let excess = store.used_bytes()? - max_bytes;
            if excess > 0 {
                // A record may free more than its own size. Taking half and measuring again never takes too much.
                entries = self.choose_for_eviction(store, step_bytes.min(excess / 2 + 1))?;
            }
        }
        if entries.is_empty() {
            return Ok(false);
        }
        delete_entries(store, &entries)?;
        store.execute("DELETE FROM budgets WHERE lasting = 0 AND updated < $1", &[cutoff.into()])?;
        Ok(true)
    }

    /// The oldest records of the largest scope if that is large, so that its flood costs only its own history.
    /// Among small scopes, the oldest of all.
    fn choose_for_eviction(&mut self, store: &mut Store, bytes: i64) -> Result<Vec<OldEntry>, LedgerError> {
        let sql = format!(
            "SELECT scope FROM sizes GROUP BY scope
             HAVING sum(bytes) * {LARGE_SHARE} > (SELECT sum(bytes) FROM sizes) ORDER BY sum(bytes) DESC"
        );
        let large = store.query(&sql, &[], Row::take::<Option<String>>)?;
        // The runs of format 1 that mix scopes count as one, and are the oldest.
        for scope in large.into_iter().map_while(|scope| scope) {
            let condition =
                "WHERE e.scope = $1 AND e.seq > $2 AND (SELECT scope FROM sizes s WHERE s.run = e.run) = $1";
            let after = self.evicted_through.get(&scope).copied().unwrap_or(0);
            let mut entries = oldest(store, condition, &[(&scope).into(), after.into()], bytes, i64::MAX)?;
            if let Some(last) = entries.last() {
                // The next record's number follows from the newest one's, so that stays until there is a newer.
                if last.seq == store.number("SELECT max(seq) FROM entries", &[])? {
                    entries.pop();
                }
                self.evicted_through.extend(entries.last().map(|last| (scope, last.seq)));
                return Ok(entries);
            }
        }
        oldest(store, "", &[], bytes, i64::MAX)
    }
}

/// The first entries that meet `condition` and are older than `cutoff`, until their calls take `bytes`.
fn oldest(
    store: &mut Store,
    condition: &str,
    params: &[Param<'_>],
    mut bytes: i64,
    cutoff: i64,
) -> Result<Vec<OldEntry>, LedgerError> {
    let sql = format!(
        "SELECT e.time, coalesce((SELECT CAST({ROW_BYTES} + {OUTCOME_BYTES} AS BIGINT) FROM outcomes WHERE seq = e.seq), 0)
                + coalesce((SELECT CAST(sum(octet_length(data)) AS BIGINT) FROM parts WHERE seq = e.seq), 0),
                e.seq, CAST({ROW_BYTES} + octet_length(e.detail) AS BIGINT), e.run, e.position, e.hash
         FROM entries e {condition} ORDER BY e.seq LIMIT {STEP_RECORDS}",
        OUTCOME_BYTES = delete::OUTCOME_BYTES,
    );
    let read = |row: &mut Row| Ok((row.take::<i64>()?, row.take::<i64>()?, OldEntry::read(row)?));
    let rows = store.query(&sql, params, read)?.into_iter().take_while(|(time, result_bytes, entry)| {
        let is_needed = bytes > 0 && *time < cutoff;
        bytes -= result_bytes + entry.bytes;
        is_needed
    });
    Ok(rows.map(|(.., entry)| entry).collect())
}
