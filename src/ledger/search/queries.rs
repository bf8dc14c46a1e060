//! The SQL that reads a scope's observations from the store.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::sync::Arc;

use crate::ledger::entry::CallDetail;
use crate::ledger::outcome::OutcomeDetail;
use crate::ledger::parts::read_result;
use crate::ledger::record::observation_id;
use crate::ledger::store::{Decoded, Param, Row, Store};
use crate::ledger::{LedgerError, Scope, StoredObservation};
use crate::observe::Observation;

/// Up to this many values are looked for by the database. For more, one pass over the terms here is quicker.
const FILTERED_TERMS: usize = 8;

/// The scope's stored results from one record up to another. PostgreSQL does not carry a range across a join.
const RESULTS_IN_RANGE: &str = "FROM entries e JOIN outcomes o ON o.seq = e.seq
    WHERE e.scope = $1 AND e.target = $2 AND e.seq >= $3 AND e.seq < $4 AND o.seq >= $3 AND o.seq < $4 AND o.data IS NOT NULL";

/// The observation that showed a value. Finding it does not load its result.
pub struct ValueSource {
    pub id: String,
    pub tool: String,
    /// How much `Ledger::observation` would read from the store for it.
    pub bytes_to_load: usize,
}

/// By term.
pub type ValueSources = HashMap<u64, Arc<ValueSource>>;

/// For each `wanted` term, the newest of the `records` that showed it.
pub fn find_in_range(
    store: &mut Store,
    scope: &Scope,
    mut wanted: HashSet<u64>,
    records: Range<i64>,
) -> Result<ValueSources, LedgerError> {
    let patterns: Vec<_> = wanted.iter().take(FILTERED_TERMS + 1).map(|term| term.to_be_bytes()).collect();
    let (mut params, mut filters) = (range(scope, records.start, records.end).to_vec(), Vec::new());
    if patterns.len() > FILTERED_TERMS {
        filters.push("true".to_owned());
    } else {
        for pattern in &patterns {
            params.push(Param::Bytes(pattern));
            filters.push(store.terms_contain(params.len()));
        }
    }
    let sql = format!(
        "SELECT o.terms, e.seq, e.hash, e.subject, {RESULT_BYTES} {RESULTS_IN_RANGE} AND ({}) ORDER BY e.seq DESC",
        filters.join(" OR ")
    );
    let mut found = HashMap::new();
    store.each(&sql, &params, |mut row| {
        let shown: Vec<u64> = terms_of(&row.take::<Vec<u8>>()?).filter(|term| wanted.remove(term)).collect();
        if !shown.is_empty() {
            let (id, tool) = (observation_id(row.take()?, &row.take()?), row.take()?);
            let source = Arc::new(ValueSource { id, tool, bytes_to_load: result_bytes(&mut row)? });
            found.extend(shown.into_iter().map(|term| (term, Arc::clone(&source))));
        }
        Ok(())
    })?;
    Ok(found)
}

/// The number of each call from `first` on that has a stored result, with that result's size. Newest first.
pub fn result_sizes(store: &mut Store, scope: &Scope, first: i64) -> Result<Vec<(i64, usize)>, LedgerError> {
    let sql = format!("SELECT e.seq, {RESULT_BYTES} {RESULTS_IN_RANGE} ORDER BY e.seq DESC");
    store.query(&sql, &range(scope, first, i64::MAX), |row: &mut Row| Ok((row.take()?, result_bytes(row)?)))
}

/// Goes back `records` of the scope's records from `before`. Returns the number of the one that it reaches, and
/// whether the scope has that many. If not, the number is 0.
pub fn step_back(
    store: &mut Store,
    scope: &Scope,
    before: i64,
    records: i64,
) -> Result<(i64, bool), LedgerError> {
    let sql = "SELECT seq FROM entries WHERE scope = $1 AND seq < $2 ORDER BY seq DESC LIMIT 1 OFFSET $3";
    let first = store.number(sql, &[(&scope.name).into(), before.into(), (records - 1).into()])?;
    Ok((first, first > 0))
}

fn range(scope: &Scope, first: i64, before: i64) -> [Param<'_>; 4] {
    [(&scope.name).into(), (&scope.key).into(), first.into(), before.into()]
}

/// The columns that [`result_bytes`] reads.
const RESULT_BYTES: &str = "o.detail, CAST(octet_length(o.data) AS BIGINT)";

fn result_bytes(row: &mut Row) -> Result<usize, LedgerError> {
    let (Decoded(OutcomeDetail { parts, .. }), inline): (_, i64) = (row.take()?, row.take()?);
    Ok(parts.map_or(usize::try_from(inline).unwrap_or(usize::MAX), |whole| whole.bytes))
}

/// The scope's observation of that call, if `is_wanted` accepts its id.
pub fn load(
    store: &mut Store,
    scope: &Arc<Scope>,
    call: i64,
    is_wanted: impl FnOnce(&str) -> bool,
) -> Result<Option<Arc<StoredObservation>>, LedgerError> {
    let sql = format!("SELECT e.detail, e.hash, e.subject, o.code, o.terms {RESULTS_IN_RANGE}");
    let read = |row: &mut Row| {
        let (Decoded(CallDetail { role, .. }), id) = (row.take()?, observation_id(call, &row.take()?));
        Ok((id, role, row.take()?, row.take::<Option<String>>()?, row.take::<Vec<u8>>()?))
    };
    let found = store.query(&sql, &range(scope, call, call.saturating_add(1)), read)?.pop();
    let found = found.filter(|(id, role, ..)| *role == scope.role && is_wanted(id));
    let Some((id, _, tool, code, terms)) = found else { return Ok(None) };
    Ok(read_result(store, call)?.map(|data| {
        let observation = Observation::new(data, code.is_some());
        let (scope, terms) = (Arc::clone(scope), terms_of(&terms).collect());
        Arc::new(StoredObservation { id, tool, observation, scope, terms })
    }))
}

fn terms_of(column: &[u8]) -> impl Iterator<Item = u64> {
    column.as_chunks().0.iter().copied().map(u64::from_be_bytes)
}
