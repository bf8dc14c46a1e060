//! Answers the gate's questions about provenance from the ledger.

use std::sync::Arc;

use serde_json::Value;

use crate::catalog::singular_words;
use crate::config::ProvenanceMode;
use crate::gate::provenance::{Provenance, ProvenanceCheck};
use crate::ledger::{Ledger, LedgerError, Scope, Search, SearchDepth, SearchResult, StoredObservation};
use crate::observe::Identifier;
use crate::quota::offload_if_large;

/// Only this many of a call's identifiers are located in their results, and only in results that are in memory or
/// no larger than this.
const LOCATED_IDENTIFIERS: usize = 8;
const MAX_LOCATED_BYTES: usize = 1 << 20;
/// How many observations are looked through for the tools that yield a kind of id.
const HINT_OBSERVATIONS: usize = 200;

/// Returns the `sole_writer_since` that the answers assume.
pub async fn answer(
    check: &mut ProvenanceCheck,
    arguments: &Value,
    provenance: &Provenance,
    ledger: &Ledger,
    scope: &Arc<Scope>,
) -> Result<Option<i64>, LedgerError> {
    answer_citations(check, arguments, ledger, scope).await?;
    let is_required = provenance.mode == ProvenanceMode::Required;
    let depth = if is_required { SearchDepth::Everything } else { SearchDepth::Recent };
    let identifiers = check.unexplained_identifiers();
    let values: Vec<&str> = identifiers.iter().map(|identifier| identifier.text()).collect();
    let Search { results, sole_writer_since } = ledger.find_values(scope, &values, depth).await?;
    let mut latest = None;
    for (index, (identifier, result)) in identifiers.into_iter().zip(results).enumerate() {
        match result {
            SearchResult::Found(seen) => {
                let mut pointer = None;
                if index < LOCATED_IDENTIFIERS
                    && seen.bytes_to_load <= MAX_LOCATED_BYTES
                    && let Some(stored) = observation(&mut latest, &seen.id, ledger, scope).await?
                {
                    pointer = stored.observation.locate(identifier.text());
                }
                identifier.found(&seen.tool, &seen.id, pointer);
            }
            SearchResult::Absent => identifier.never_observed(),
            SearchResult::NotAmongRecent => {}
        }
        if is_required && !identifier.has_source() {
            // The call is refused for this one, so the rest need no answer.
            let tools = tools_that_yield(identifier.key(), provenance, ledger, scope).await?;
            identifier.suggest_tools(tools);
            break;
        }
        tokio::task::coop::consume_budget().await;
    }
    Ok(sole_writer_since)
}

/// In the order of the observations' ids, so that each is loaded once and only one is held at a time.
async fn answer_citations(
    check: &mut ProvenanceCheck,
    arguments: &Value,
    ledger: &Ledger,
    scope: &Arc<Scope>,
) -> Result<(), LedgerError> {
    let mut citations: Vec<_> = check.citations().collect();
    citations.sort_by(|one, other| one.observation_id().cmp(&other.observation_id()));
    let mut latest = None;
    for citation in citations {
        if let Some(id) = citation.observation_id()
            && let Some(stored) = observation(&mut latest, id, ledger, scope).await?
        {
            citation
                .found(&stored.tool, arguments, |pointer, value| stored.observation.holds(pointer, value));
            tokio::task::coop::consume_budget().await;
        }
    }
    Ok(())
}

/// The observation with this id, ready to be walked. `latest` keeps it for the next question.
async fn observation<'a>(
    latest: &'a mut Option<Arc<StoredObservation>>,
    id: &str,
    ledger: &Ledger,
    scope: &Arc<Scope>,
) -> Result<Option<&'a StoredObservation>, LedgerError> {
    latest.take_if(|stored| stored.id != id);
    if latest.is_none() {
        *latest = ledger.observation(scope, id).await?;
    }
    offload_if_large(latest.as_ref().map_or(0, |stored| stored.observation.data().as_str().len())).await;
    Ok(latest.as_deref())
}

/// The tools whose results held the kind of id that `key` names, or else those that held any id.
async fn tools_that_yield(
    key: &str,
    provenance: &Provenance,
    ledger: &Ledger,
    scope: &Arc<Scope>,
) -> Result<Vec<String>, LedgerError> {
    let wanted = singular_words(key);
    let (mut fitting, mut others) = (Vec::new(), Vec::new());
    for stored in ledger.recent(scope, HINT_OBSERVATIONS).await? {
        if fitting.contains(&stored.tool) || stored.observation.is_error() {
            continue;
        }
        offload_if_large(stored.observation.data().as_str().len()).await;
        let (mut has_ids, mut fits) = (false, false);
        let mut look = |found: Identifier<'_>| {
            if !fits && provenance.names.is_identifier(found.name) {
                (has_ids, fits) = (true, is_of_kind(&wanted, &found, &stored));
            }
        };
        stored.observation.identifiers(&mut look);
        stored.observation.text_identifiers(&mut look);
        if fits {
            fitting.push(stored.tool.clone());
        } else if has_ids && !others.contains(&stored.tool) {
            others.push(stored.tool.clone());
        }
    }
    Ok(if fitting.is_empty() { others } else { fitting }.into_iter().take(5).collect())
}

/// `order_id` is matched by `orderId`, and by an `id` under `orders` or from `list_orders`.
fn is_of_kind(wanted: &[String], found: &Identifier<'_>, stored: &StoredObservation) -> bool {
    let own = singular_words(found.name);
    let context =
        if own.len() > 1 { own } else { singular_words(&format!("{} {}", stored.tool, found.json_pointer)) };
    wanted.iter().all(|word| word == "id" || context.contains(word))
}
