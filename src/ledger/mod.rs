//! Records, observations, definitions, budgets, pins and examples, in SQLite or PostgreSQL.
//!
//! A running proxy appends through a [`Ledger`]. The [`Database`] reads and maintains what was appended.

mod backup;
mod budget;
mod chain;
mod content_hash;
mod database;
mod definitions;
mod entry;
mod error;
mod events;
mod examples;
mod history;
mod index;
mod outcome;
mod parts;
mod pins;
mod purpose;
mod record;
mod refusal_rate;
mod retention;
mod scope;
mod search;
mod sole_writer;
mod store;
mod target_key;
mod time;
mod verify;
mod writer;

use std::collections::HashMap;
use std::sync::Arc;

pub use budget::BudgetUse;
pub use chain::Head;
pub use content_hash::ContentHash;
pub use database::Database;
pub use definitions::Definition;
pub use entry::{CallDetail, CallEntry};
pub use error::LedgerError;
pub use events::EventLog;
pub use examples::Example;
pub use history::CommonError;
pub use index::StoredObservation;
pub use outcome::{CallEnding, Outcome};
pub use pins::{INSTRUCTIONS, Pin, PinFile, Pins};
pub use purpose::Purpose;
pub use record::{EventRecord, Filter, Record};
pub use scope::Scope;
pub use search::{Search, SearchDepth, SearchResult};
pub use time::{now, time_text};
pub use writer::Receipt;

use self::index::Index;
use self::outcome::{OutcomeDetail, OutcomeEntry};
use self::parts::PART_BYTES;
use self::refusal_rate::RefusalRate;
use self::scope::Scopes;
use self::sole_writer::SoleWriter;
use self::writer::{Committed, Job, Writer};
use crate::config::{Budget, LedgerSettings};
use crate::gate::provenance::Permit;
use crate::gate::{Code, Refusal};
use crate::quota::offload_if_large;
use crate::wire::{Json, random_hex};

pub struct Ledger {
    writer: Writer,
    database: Database,
    index: Arc<Index>,
    refusals: Arc<RefusalRate>,
    sole_writer: Arc<SoleWriter>,
    scopes: Scopes,
    /// The name of the scope that ends with this process.
    process_scope: String,
}

/// Proof that a call's decision is committed and its budget spent. Only [`Ledger::admit`] makes one.
pub struct Admitted {
    permit: Permit,
}

impl Admitted {
    pub fn into_permit(self) -> Permit {
        self.permit
    }
}

impl Ledger {
    /// Fails only on a ledger that is corrupt, newer or misconfigured. One that is unavailable is tried again on each call.
    ///
    /// `identities` says, by the name of each target that was not given one, what its server is.
    pub async fn open(
        settings: &LedgerSettings,
        purpose: Purpose,
        identities: HashMap<String, String>,
    ) -> Result<Self, LedgerError> {
        let (mut database, refusals) = (Database::new(settings.clone()), Arc::<RefusalRate>::default());
        database.servers = identities
            .into_iter()
            .map(|(name, identity)| (name, target_key::server_hash(&identity)))
            .collect();
        let (pool, sole_writer) = (Arc::clone(&database.pool), Arc::<SoleWriter>::default());
        Ok(Self {
            writer: Writer::start(pool, purpose, Arc::clone(&refusals), Arc::clone(&sole_writer)).await?,
            database,
            index: Arc::new(Index::new(settings.options.index_bytes)),
            refusals,
            sole_writer,
            scopes: Scopes::default(),
            process_scope: format!("process-{}", random_hex::<6>()?),
        })
    }

    /// The persistent scope of that name, or else the one that ends with this process.
    pub fn scope(&self, target: &str, name: Option<&str>) -> Arc<Scope> {
        self.scope_in_role(target, name, None)
    }

    pub fn scope_in_role(&self, target: &str, name: Option<&str>, role: Option<&str>) -> Arc<Scope> {
        self.scopes.get(
            target,
            self.database.key_of(target),
            name.unwrap_or(&self.process_scope),
            role,
            name.is_some(),
            &self.sole_writer,
        )
    }

    /// Spends from the budget and commits the entry, both or neither. A call that is over budget is recorded as refused.
    ///
    /// Does nothing, and returns `None`, if the entry's `sole_writer_since` no longer holds.
    pub async fn admit(
        &self,
        permit: Permit,
        mut entry: CallEntry,
        budgets: Vec<Budget>,
    ) -> Result<Option<(Admitted, Receipt)>, Refusal> {
        if permit.target() != entry.scope.target || !Arc::ptr_eq(permit.call(), &entry.call) {
            let reason = "the gate's permit is for another call or another target";
            let refusal =
                Refusal::new(Code::NotProvablyReadOnly, reason, "Tell the user: this is a bug in readgate.");
            entry.set_refusal(&refusal);
            self.record_refusal(entry).await;
            return Err(refusal);
        }
        entry.detail.schema = Some(permit.tool().schema_digest().to_owned());
        entry.detail.rule = Some(permit.rule().to_owned());
        entry.detail.reason = Some(permit.reason().to_owned());
        let job = Job::Call(clipped(entry).await, budgets);
        match self.writer.commit(job).await? {
            Committed::Admission(receipt) => Ok(Some((Admitted { permit }, receipt?))),
            Committed::Outdated => Ok(None),
            Committed::Refusal(_) | Committed::Done => Err(LedgerError::Closed.into()),
        }
    }

    /// Returns the record's number, if it has one by now. The call stays refused whether or not this succeeds.
    pub async fn record_refusal(&self, entry: CallEntry) -> Option<i64> {
        if !self.refusals.admits(&entry) {
            return None;
        }
        match self.writer.commit(Job::Call(clipped(entry).await, Vec::new())).await {
            Ok(Committed::Refusal(number)) => Some(number),
            // The writer logs the cause of a failure, and tries again later.
            _ => None,
        }
    }

    /// Records how an admitted call ended, and makes its observation citable.
    pub async fn record_outcome(
        &self,
        receipt: Receipt,
        ending: CallEnding,
    ) -> Option<Arc<StoredObservation>> {
        let CallEnding { code, reason, redactions, observation, .. } = ending;
        let stored = observation.map(|(observation, terms)| Arc::new(receipt.attach(observation, terms)));
        if let Some(stored) = &stored {
            offload_if_large(stored.observation.data().as_str().len()).await;
            self.index.insert(stored);
        }
        let mut detail = OutcomeDetail {
            observed: stored.is_some(),
            redactions: (!redactions.is_empty()).then(|| Json::of(&redactions)),
            ..OutcomeDetail::new(receipt.elapsed(), reason)
        };
        let kept = stored.clone().filter(|_| self.database.pool.settings.options.store_results);
        let data = kept.as_ref().map(|kept| kept.observation.data().as_str());
        detail.parts = data.filter(|data| data.len() > PART_BYTES).map(ContentHash::of);
        // Another process may be asked to verify a citation as soon as the agent has the result. And waiting for a
        // large result keeps a caller from queueing them faster than they are stored.
        let wait = receipt.scope().is_persistent() || detail.parts.is_some();
        let outcome = OutcomeEntry { stored: kept, ..receipt.outcome(code, detail) };
        self.writer.record_outcome(receipt, outcome, wait).await;
        stored
    }

    /// The database, once it holds everything that this process has recorded so far.
    pub async fn database(&self) -> &Database {
        let _ = self.writer.commit(Job::Flush).await;
        &self.database
    }

    /// The budgets that have been drawn on for this process's target of that name, by any scope.
    pub async fn budgets_of(&self, target: &str) -> Result<Vec<BudgetUse>, LedgerError> {
        let mut budgets = self.database.budgets(Some(target), None).await?;
        budgets.retain(|budget| budget.server.as_ref() == self.database.servers.get(target));
        Ok(budgets)
    }

    /// Whether a decision could be committed now.
    pub async fn check(&self) -> Result<(), LedgerError> {
        self.writer.commit(Job::Check).await.map(drop)
    }

    /// Commits what is queued and seals this process's chains.
    pub async fn close(&self) {
        let _ = self.writer.commit(Job::Close).await;
    }
}

/// Hashing long arguments is no work for an I/O thread, nor for the writer's.
async fn clipped(entry: CallEntry) -> Box<CallEntry> {
    let mut entry = Box::new(entry);
    offload_if_large(entry.bytes()).await;
    entry.clip();
    entry
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::catalog::Tool;
    use crate::config::{LedgerLocation, Limits, Policy};
    use crate::gate::Gate;
    use crate::gate::provenance::Provenance;
    use crate::wire::{Era, ToolCall};

    fn permit_for(target: &str, call: &Arc<ToolCall>) -> Permit {
        let tool = Tool::parse(&json!({"name": call.name(), "inputSchema": {"type": "object"}}).into());
        let gate = Gate::new(target, Policy::default(), Limits::default());
        let allowed =
            gate.judge(&gate.assess(Arc::new(tool.unwrap()), None), call, |_| None).verdict.unwrap();
        Provenance::new(&Policy::default()).start_check(allowed).unwrap().finish().unwrap()
    }

    async fn ledger_in(folder: &tempfile::TempDir) -> Ledger {
        let location = LedgerLocation::Sqlite(folder.path().join("ledger.db"));
        let settings = LedgerSettings { location, options: Default::default() };
        Ledger::open(&settings, Purpose::RecordCalls, HashMap::new()).await.unwrap()
    }

    #[tokio::test]
    async fn the_store_is_searched_for_a_scope_that_was_dropped_and_opened_again() {
        let folder = tempfile::tempdir().unwrap();
        let ledger = ledger_in(&folder).await;
        let call = Arc::new(ToolCall::new(&Era::Legacy, "get_item", Default::default(), None));
        for skips_store in [true, false] {
            let (scope, tool) = (ledger.scope("shop", Some("ana")), call.name().to_owned());
            let entry = CallEntry::new(Arc::clone(&scope), Arc::clone(&call), tool, CallDetail::default());
            assert!(ledger.admit(permit_for("shop", &call), entry, Vec::new()).await.is_ok());
            ledger.find_values(&scope, &["a-1"], SearchDepth::Recent).await.unwrap();
            let second = ledger.find_values(&scope, &["a-1"], SearchDepth::Recent).await.unwrap();
            assert_eq!(second.sole_writer_since.is_some(), skips_store);
            // The writer holds the scope until it has recorded the call's outcome.
            while Arc::strong_count(&scope) > 1 {
                ledger.database().await;
            }
        }
    }

    #[tokio::test]
    async fn only_the_permit_of_that_call_and_target_is_admitted() {
        let folder = tempfile::tempdir().unwrap();
        let ledger = ledger_in(&folder).await;
        let [call, other] = ["get_item", "get_order"]
            .map(|name| Arc::new(ToolCall::new(&Era::Legacy, name, Default::default(), None)));
        let (scope, tool) = (ledger.scope("shop", None), call.name().to_owned());
        let entry = CallEntry::new(scope, Arc::clone(&call), tool, CallDetail::default());
        for (target, permitted, is_admitted) in
            [("bank", &call, false), ("shop", &other, false), ("shop", &call, true)]
        {
            let admitted = ledger.admit(permit_for(target, permitted), entry.clone(), Vec::new()).await;
            assert_eq!(admitted.is_ok(), is_admitted, "{target} {}", permitted.name());
        }
        // The last call's receipt was dropped.
        let records = ledger.database().await.records(&Filter::default(), 0, 10).await.unwrap();
        let outcomes: Vec<_> = records.iter().map(|record| record.outcome).collect();
        assert_eq!(outcomes, [Outcome::Rejected, Outcome::Rejected, Outcome::Failed]);
    }
}
