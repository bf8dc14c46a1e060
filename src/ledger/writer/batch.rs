//! The statements of one transaction over a group of jobs.

use std::collections::btree_map::{BTreeMap, Entry};
use std::sync::Arc;

use super::chains::Chains;
use super::job::{Job, Queued};
use crate::config::Budget;
use crate::gate::Refusal;
use crate::ledger::budget::BudgetCounters;
use crate::ledger::chain::{Chain, Hash};
use crate::ledger::entry::{CALL_KIND, CallEntry, Event};
use crate::ledger::outcome::{OutcomeDetail, OutcomeEntry};
use crate::ledger::parts::{PART_BYTES, PLACEHOLDER};
use crate::ledger::refusal_rate::RefusalRate;
use crate::ledger::sole_writer::SoleWriter;
use crate::ledger::store::{Param, ROW_BYTES, Store};
use crate::ledger::{Definition, LedgerError, Scope, now};
use crate::wire::Json;

const LAST_SEQ: &str = "SELECT coalesce((SELECT max(seq) FROM entries), (SELECT through FROM pruned))";
const INSERT_ENTRY: &str = "INSERT INTO entries VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11)";
/// In a ledger that was replaced meanwhile, the call's number may be another call's. Its hash is not. And a
/// retried outcome inserts nothing if its interrupted commit took effect after all.
const INSERT_OUTCOME: &str = "INSERT INTO outcomes SELECT $1, $2, $3, $4, $5, $6, $7, $8, $9
    FROM entries WHERE seq = $5 AND hash = $10 ON CONFLICT DO NOTHING";
const INSERT_PART: &str = "INSERT INTO parts SELECT $1, $2, $3, $4 FROM entries WHERE seq = $1 AND hash = $5 ON CONFLICT DO NOTHING";
const ADD_SIZE: &str =
    "INSERT INTO sizes VALUES ($1, $2, $3) ON CONFLICT (run) DO UPDATE SET bytes = sizes.bytes + $3";

pub struct Batch<'a> {
    store: &'a mut Store,
    committed: &'a Chains,
    refusals: &'a RefusalRate,
    sole_writer: &'a SoleWriter,
    /// By scope: the chains that this batch has appended to, and how many bytes.
    grown: BTreeMap<String, (Chain, i64)>,
    next_seq: Option<i64>,
    counters: BudgetCounters,
    /// By fingerprint, each with the newest entry that names it.
    definitions: BTreeMap<String, (Arc<Definition>, i64)>,
}

/// What a batch has added, once its transaction is committed.
pub struct Appended {
    /// The chains that have grown, by scope.
    pub chains: Vec<(String, Chain)>,
    pub bytes: u64,
    /// The number of the next entry, if the batch had to know it.
    pub next_seq: Option<i64>,
}

/// What came of one job.
pub enum Added {
    /// With the number and the hash of the call's entry.
    Admitted((i64, Hash)),
    /// With the number of the call's entry.
    Refused(i64),
    OverBudget(Refusal),
    /// Nothing, because the call's `sole_writer_since` no longer holds.
    Outdated,
    /// So many bytes of a result, which has more to write.
    Part(usize),
    Done,
}

impl<'a> Batch<'a> {
    pub fn new(
        store: &'a mut Store,
        committed: &'a Chains,
        refusals: &'a RefusalRate,
        sole_writer: &'a SoleWriter,
    ) -> Self {
        let (grown, counters, definitions) = Default::default();
        Self { store, committed, refusals, sole_writer, grown, next_seq: None, counters, definitions }
    }

    pub fn add(&mut self, queued: &Queued) -> Result<Added, LedgerError> {
        let time = queued.time.unwrap_or_else(now);
        match &queued.job {
            Job::Call(call, budgets) => return self.add_call(call, budgets, time),
            Job::Outcome(outcome) => return self.add_outcome(outcome, time),
            Job::Event(Event { scope, kind, subject, detail }) => {
                self.append(kind, scope, subject, None, &detail.clone().into(), time)?;
            }
            Job::Check => {
                self.store.execute("INSERT INTO pruned VALUES (-1)", &[])?;
                self.store.execute("DELETE FROM pruned WHERE through = -1", &[])?;
            }
            Job::Flush | Job::Close => {}
        }
        Ok(Added::Done)
    }

    pub fn finish(self) -> Result<Appended, LedgerError> {
        let (mut chains, mut total) = (Vec::new(), 0);
        for (definition, seq) in self.definitions.values() {
            total += definition.save(self.store, *seq)? as u64;
        }
        self.counters.save(self.store)?;
        for (scope, (chain, bytes)) in self.grown {
            if bytes > 0 && self.store.has_format_2() {
                self.store.execute(ADD_SIZE, &[(&chain.run).into(), (&scope).into(), bytes.into()])?;
            }
            total += bytes.unsigned_abs();
            chains.push((scope, chain));
        }
        Ok(Appended { chains, bytes: total, next_seq: self.next_seq })
    }

    fn add_call(&mut self, call: &CallEntry, budgets: &[Budget], time: i64) -> Result<Added, LedgerError> {
        self.next_seq()?;
        if call.code.is_none()
            && call.sole_writer_since.is_some_and(|since| Some(since) != self.sole_writer.since())
        {
            return Ok(Added::Outdated);
        }
        let spent = self.counters.spend(self.store, &call.scope, budgets)?;
        let Err(refusal) = spent else {
            let entry = self.append_call(call, time)?;
            return Ok(if call.code.is_none() { Added::Admitted(entry) } else { Added::Refused(entry.0) });
        };
        let mut refused = call.clone();
        refused.set_refusal(&refusal);
        if self.refusals.admits(&refused) {
            refused.clip();
            self.append_call(&refused, time)?;
        }
        Ok(Added::OverBudget(refusal))
    }

    fn append_call(&mut self, call: &CallEntry, time: i64) -> Result<(i64, Hash), LedgerError> {
        let (seq, hash) =
            self.append(CALL_KIND, &call.scope, &call.tool, call.code, &Json::of(&call.detail), time)?;
        if let Some(definition) = &call.definition {
            self.definitions.insert(definition.fingerprint.clone(), (Arc::clone(definition), seq));
        }
        Ok((seq, hash))
    }

    fn append(
        &mut self,
        kind: &str,
        scope: &Scope,
        subject: &str,
        code: Option<&str>,
        detail: &Json,
        time: i64,
    ) -> Result<(i64, Hash), LedgerError> {
        let seq = self.next_seq()?;
        self.next_seq = Some(seq + 1);
        // PostgreSQL cannot store NUL in text, and the agent can put one in a tool's name.
        let subject = subject.replace('\0', "\u{fffd}");
        let texts = [kind, &scope.key, &scope.name, &subject].map(Param::Text);
        let columns = [&[seq.into()], texts.as_slice(), &[code.into(), detail.as_str().into()]].concat();
        let (store, (chain, bytes)) = self.chain_of(scope)?;
        chain.append(store, INSERT_ENTRY, time, &columns, &[])?;
        *bytes += ROW_BYTES + detail.as_str().len() as i64;
        Ok((seq, chain.hash))
    }

    fn next_seq(&mut self) -> Result<i64, LedgerError> {
        if let Some(next) = self.next_seq {
            return Ok(next);
        }
        let next = self.store.number(LAST_SEQ, &[])? + 1;
        self.sole_writer.before_append(next);
        Ok(*self.next_seq.insert(next))
    }

    fn add_outcome(&mut self, outcome: &OutcomeEntry, time: i64) -> Result<Added, LedgerError> {
        let Some(data) = outcome.data().filter(|_| outcome.detail.parts.is_some()) else {
            return self.append_outcome(outcome, &outcome.detail, outcome.data(), time);
        };
        if !self.store.has_format_2() {
            let detail = OutcomeDetail { parts: None, ..outcome.detail.clone() };
            return self.append_outcome(outcome, &detail, Some(data), time);
        }
        let ((seq, hash), number) = (&outcome.call, outcome.written.div_ceil(PART_BYTES));
        if let Some(part) = data.as_bytes().chunks(PART_BYTES).nth(number) {
            let (store, (chain, bytes)) = self.chain_of(&outcome.scope)?;
            let params =
                [(*seq).into(), (number as i64).into(), (&chain.run).into(), part.into(), Param::Bytes(hash)];
            *bytes += (store.execute(INSERT_PART, &params)? * part.len() as u64).cast_signed();
            return Ok(Added::Part(part.len()));
        }
        // Some are missing if a backup was restored since the first was written.
        if self.store.number("SELECT count(*) FROM parts WHERE seq = $1", &[(*seq).into()])? != number as i64
        {
            return self.add_outcome(&outcome.without_result(), time);
        }
        self.append_outcome(outcome, &outcome.detail, Some(PLACEHOLDER), time)
    }

    fn append_outcome(
        &mut self,
        outcome: &OutcomeEntry,
        detail: &OutcomeDetail,
        data: Option<&str>,
        time: i64,
    ) -> Result<Added, LedgerError> {
        let ((seq, hash), detail) = (&outcome.call, Json::of(detail));
        let terms: Option<Vec<[u8; 8]>> = outcome
            .stored
            .as_ref()
            .map(|stored| stored.terms.iter().map(|term| term.to_be_bytes()).collect());
        let terms = terms.as_deref().map(<[_]>::as_flattened);
        let columns = [(*seq).into(), outcome.code.into(), detail.as_str().into(), terms.into(), data.into()];
        let (store, (chain, bytes)) = self.chain_of(&outcome.scope)?;
        if chain.append(store, INSERT_OUTCOME, time, &columns, &[Param::Bytes(hash)])? {
            *bytes += ROW_BYTES
                + (detail.as_str().len() + terms.map_or(0, <[u8]>::len) + data.map_or(0, str::len)) as i64;
        }
        Ok(Added::Done)
    }

    fn chain_of(&mut self, scope: &Scope) -> Result<(&mut Store, &mut (Chain, i64)), LedgerError> {
        let grown = match self.grown.entry(scope.name.clone()) {
            Entry::Occupied(grown) => grown.into_mut(),
            Entry::Vacant(place) => place.insert((self.committed.of(&scope.name)?, 0)),
        };
        Ok((self.store, grown))
    }
}
