//! Finds a scope's observations: in memory first, then among that scope's records in the store.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::sync::Arc;

use super::entry::CallDetail;
use super::outcome::OutcomeDetail;
use super::parts::read_result;
use super::record::{call_of, observation_id};
use super::sole_writer::OwnRecords;
use super::store::{Decoded, Param, Row, Store, Transaction};
use super::{Ledger, LedgerError, Scope, StoredObservation};
use crate::observe::Observation;
use crate::quota::offload_if_large;

/// How many of the scope's records one transaction looks through. Other scopes' queries run between two of them.
const SEARCH_STEP: i64 = 2048;
const RECENT_RECORDS: i64 = 256;
/// Up to this many values are looked for by the database. For more, one pass over the terms here is quicker.
const FILTERED_TERMS: usize = 8;
/// [`Ledger::recent`] passes over larger results.
const MAX_RECENT_BYTES: usize = 64 << 10;

/// The scope's stored results from one record up to another. PostgreSQL does not carry a range across a join.
const RESULTS_IN_RANGE: &str = "FROM entries e JOIN outcomes o ON o.seq = e.seq
    WHERE e.scope = $1 AND e.target = $2 AND e.seq >= $3 AND e.seq < $4 AND o.seq >= $3 AND o.seq < $4 AND o.data IS NOT NULL";

/// How far to look for a value that is not in memory.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SearchDepth {
    /// What other processes have written among the scope's newest records. Its cost does not grow with the ledger.
    Recent,
    Everything,
}

#[derive(Clone)]
pub enum SearchResult {
    Found(Arc<Sighting>),
    /// The scope has never seen the value.
    Absent,
    /// The value is not in the part that was searched.
    NotAmongRecent,
}

pub struct Search {
    /// One for each value.
    pub results: Vec<SearchResult>,
    /// Set if the store was not read, because this process had written all the entries from this one on.
    pub sole_writer_since: Option<i64>,
}

/// The observation that showed a value. Finding it does not load its result.
pub struct Sighting {
    pub id: String,
    pub tool: String,
    /// How much [`Ledger::observation`] would read from the store for it.
    pub bytes_to_load: usize,
}

/// By term.
type Sightings = HashMap<u64, Arc<Sighting>>;

impl Ledger {
    /// The observation with this id, if it is this scope's.
    pub async fn observation(
        &self,
        scope: &Arc<Scope>,
        id: &str,
    ) -> Result<Option<Arc<StoredObservation>>, LedgerError> {
        let indexed = self.index.by_id(scope, id);
        let Some(call) = call_of(id).filter(|_| indexed.is_none() && scope.may_have_more_stored()) else {
            return Ok(indexed);
        };
        let (index, id) = (Arc::clone(&self.index), id.to_owned());
        self.search(scope, move |store, scope| {
            let stored = load(store, scope, call, |found| found == id)?;
            Ok(stored.inspect(|stored| index.insert(stored)))
        })
        .await
    }

    /// For each of `values`, the newest observation in this scope that showed it. The store is read once for all.
    pub async fn find_values(
        &self,
        scope: &Arc<Scope>,
        values: &[&str],
        depth: SearchDepth,
    ) -> Result<Search, LedgerError> {
        let terms: Vec<u64> = values.iter().map(|value| scope.term(value)).collect();
        let (mut found, mut missing) = (HashMap::new(), HashSet::new());
        for &term in &terms {
            match self.index.by_term(scope, term) {
                Some(stored) => {
                    let sighting =
                        Sighting { id: stored.id.clone(), tool: stored.tool.clone(), bytes_to_load: 0 };
                    found.insert(term, Arc::new(sighting));
                }
                None => _ = missing.insert(term),
            }
        }
        let (mut is_complete, mut sole_writer_since) = (true, None);
        if !missing.is_empty() && scope.may_have_more_stored() {
            let own = (*scope.own_records.lock()).filter(|own| Some(own.since) == self.sole_writer.since());
            is_complete = match (depth, own) {
                (SearchDepth::Everything, _) => {
                    self.search_everything(scope, missing, &mut found).await?;
                    true
                }
                _ if !scope.is_persistent() => false,
                (_, None) => self.search_recent(scope, missing, &mut found).await?,
                (_, Some(own)) => {
                    sole_writer_since = Some(own.since);
                    !own.has_older && !scope.outgrew_index()
                }
            };
        }
        offload_if_large(size_of_val(terms.as_slice())).await;
        let otherwise = if is_complete { SearchResult::Absent } else { SearchResult::NotAmongRecent };
        let result = |term| found.get(term).cloned().map_or_else(|| otherwise.clone(), SearchResult::Found);
        Ok(Search { results: terms.iter().map(result).collect(), sole_writer_since })
    }

    async fn search_everything(
        &self,
        scope: &Arc<Scope>,
        mut missing: HashSet<u64>,
        found: &mut Sightings,
    ) -> Result<(), LedgerError> {
        let mut next = Some(i64::MAX);
        while let Some(before) = next.filter(|_| !missing.is_empty()) {
            let wanted = missing.clone();
            let step = self.search(scope, move |store, scope| {
                let (first, has_earlier) = step_back(store, scope, before, SEARCH_STEP)?;
                Ok((find_in_range(store, scope, wanted, first..before)?, has_earlier.then_some(first)))
            });
            let (sightings, earlier) = step.await?;
            missing.retain(|term| !sightings.contains_key(term));
            found.extend(sightings);
            next = earlier;
        }
        Ok(())
    }

    /// Returns whether the recent records are all that the scope has. Notes in the scope if they are all this process's.
    async fn search_recent(
        &self,
        scope: &Arc<Scope>,
        missing: HashSet<u64>,
        found: &mut Sightings,
    ) -> Result<bool, LedgerError> {
        let sole_writer_since = self.sole_writer.since();
        let step = self.search(scope, move |store, scope| {
            let (first, has_earlier) = step_back(store, scope, i64::MAX, RECENT_RECORDS)?;
            if let Some(since) = sole_writer_since {
                let (last_before, has_older) = step_back(store, scope, since.max(scope.first_entry), 1)?;
                let is_all_own = !has_older || last_before < first;
                *scope.own_records.lock() = is_all_own.then_some(OwnRecords { since, has_older });
            }
            Ok((find_in_range(store, scope, missing, first..i64::MAX)?, has_earlier))
        });
        let (sightings, has_earlier) = step.await?;
        found.extend(sightings);
        Ok(!has_earlier)
    }

    /// Some of the scope's newest observations, newest first.
    pub async fn recent(
        &self,
        scope: &Arc<Scope>,
        limit: usize,
    ) -> Result<Vec<Arc<StoredObservation>>, LedgerError> {
        let indexed = self.index.recent(scope, limit);
        if !indexed.is_empty() || !scope.may_have_more_stored() {
            return Ok(indexed);
        }
        self.search(scope, move |store, scope| {
            let (first, _) = step_back(store, scope, i64::MAX, RECENT_RECORDS)?;
            let sql = format!("SELECT e.seq, {RESULT_BYTES} {RESULTS_IN_RANGE} ORDER BY e.seq DESC");
            let read = |row: &mut Row| Ok((row.take()?, result_bytes(row)?));
            let calls = store.query(&sql, &range(scope, first, i64::MAX), read)?;
            let small = calls.into_iter().filter(|(_, bytes)| *bytes <= MAX_RECENT_BYTES).take(limit);
            small.filter_map(|(call, _)| load(store, scope, call, |_| true).transpose()).collect()
        })
        .await
    }

    async fn search<T: Default + Send + 'static>(
        &self,
        scope: &Arc<Scope>,
        work: impl FnOnce(&mut Store, &Arc<Scope>) -> Result<T, LedgerError> + Send + 'static,
    ) -> Result<T, LedgerError> {
        let (_turn, owned) = (scope.searching.lock().await, Arc::clone(scope));
        // A persistent scope's outcomes are committed before the agent has them.
        let database = if scope.is_persistent() { &self.database } else { self.database().await };
        match database.run(Transaction::Read, move |store| work(store, &owned)).await {
            // The file was deleted or moved, and the next record makes a new one.
            Err(LedgerError::Missing { .. }) => Ok(T::default()),
            found => found,
        }
    }
}

fn find_in_range(
    store: &mut Store,
    scope: &Scope,
    mut wanted: HashSet<u64>,
    records: Range<i64>,
) -> Result<Sightings, LedgerError> {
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
            let sighting = Arc::new(Sighting { id, tool, bytes_to_load: result_bytes(&mut row)? });
            found.extend(shown.into_iter().map(|term| (term, Arc::clone(&sighting))));
        }
        Ok(())
    })?;
    Ok(found)
}

/// The first of the scope's last so many records before `before`, and whether there may be earlier ones.
fn step_back(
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
fn load(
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
