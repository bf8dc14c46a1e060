//! Finds a scope's observations: in memory first, then among that scope's records in the store.

mod queries;

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

pub use self::queries::ValueSource;
use self::queries::{ValueSources, find_in_range, load, result_sizes, step_back};
use super::record::call_of;
use super::sole_writer::OwnRecords;
use super::store::{Store, Transaction};
use super::{Ledger, LedgerError, Scope, StoredObservation};
use crate::quota::offload_if_large;

/// How many of the scope's records one transaction looks through. Other scopes' queries run between two of them.
const SEARCH_STEP: i64 = 2048;
const RECENT_RECORDS: i64 = 256;
/// [`Ledger::recent`] passes over larger results.
const MAX_RECENT_BYTES: usize = 64 << 10;

/// How far to look for a value that is not in memory.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SearchDepth {
    /// What other processes have written among the scope's newest records. Its cost does not grow with the ledger.
    Recent,
    Everything,
}

#[derive(Clone)]
pub enum SearchResult {
    Found(Arc<ValueSource>),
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
                    let source =
                        ValueSource { id: stored.id.clone(), tool: stored.tool.clone(), bytes_to_load: 0 };
                    found.insert(term, Arc::new(source));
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
        found: &mut ValueSources,
    ) -> Result<(), LedgerError> {
        let mut next = Some(i64::MAX);
        while let Some(before) = next.filter(|_| !missing.is_empty()) {
            let wanted = missing.clone();
            let step = self.search(scope, move |store, scope| {
                let (first, has_earlier) = step_back(store, scope, before, SEARCH_STEP)?;
                Ok((find_in_range(store, scope, wanted, first..before)?, has_earlier.then_some(first)))
            });
            let (sources, earlier) = step.await?;
            missing.retain(|term| !sources.contains_key(term));
            found.extend(sources);
            next = earlier;
        }
        Ok(())
    }

    /// Returns whether the recent records are all that the scope has. Notes in the scope if they are all this process's.
    async fn search_recent(
        &self,
        scope: &Arc<Scope>,
        missing: HashSet<u64>,
        found: &mut ValueSources,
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
        let (sources, has_earlier) = step.await?;
        found.extend(sources);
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
            let calls = result_sizes(store, scope, first)?;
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
