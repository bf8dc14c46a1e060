//! The writer's connection: runs its transactions, and replaces it when it fails or its file is gone.

use std::sync::Arc;

use super::batch::{Added, Appended, Batch};
use super::chains::Chains;
use super::job::Queued;
use crate::ledger::database::Pool;
use crate::ledger::refusal_rate::RefusalRate;
use crate::ledger::retention::{LimitsClaim, Pass, STEP_BYTES};
use crate::ledger::sole_writer::SoleWriter;
use crate::ledger::store::{OpenMode, Store, Transaction};
use crate::ledger::{LedgerError, Purpose};

pub struct Appender {
    pub pool: Arc<Pool>,
    pub records_calls: bool,
    store: Option<Store>,
    pub chains: Chains,
    sole_writer: Arc<SoleWriter>,
    /// Only a process that records calls has one, and only that may delete records.
    claim: Option<LimitsClaim>,
    /// Set once the ledger is found corrupt or newer. It is then left untouched.
    unusable: Option<LedgerError>,
}

pub enum CommitError {
    /// The ledger cannot be reached, or it is not known whether the commit took effect.
    Outage(LedgerError),
    /// Nothing was written. Less may succeed.
    Rejected(LedgerError),
}

impl CommitError {
    pub fn into_cause(self) -> LedgerError {
        let (Self::Outage(cause) | Self::Rejected(cause)) = self;
        cause
    }
}

impl Appender {
    pub fn new(pool: Arc<Pool>, purpose: Purpose, sole_writer: Arc<SoleWriter>) -> Self {
        let records_calls = purpose == Purpose::RecordCalls;
        Self {
            pool,
            records_calls,
            store: None,
            chains: Chains::default(),
            sole_writer,
            claim: None,
            unusable: None,
        }
    }

    pub fn open(&mut self) -> Result<(), LedgerError> {
        self.store = Some(self.connect()?);
        Ok(())
    }

    /// Commits all the jobs or none. Returns what came of each, and roughly how much the ledger grew by.
    pub fn append(
        &mut self,
        group: &[Queued],
        refusals: &RefusalRate,
    ) -> Result<(Vec<Added>, u64), CommitError> {
        let bytes = group.iter().map(|queued| queued.job.bytes() as u64).sum();
        let (added, Appended { chains, bytes, next_seq }) =
            self.transact(Some(bytes), |store, appender| {
                let mut batch = Batch::new(store, &appender.chains, refusals, &appender.sole_writer);
                let added = group.iter().map(|queued| batch.add(queued)).collect::<Result<_, _>>()?;
                Ok((added, batch.finish()?))
            })?;
        chains.into_iter().for_each(|(scope, chain)| self.chains.update(scope, chain));
        next_seq.into_iter().for_each(|next| self.sole_writer.after_commit(next));
        Ok((added, bytes))
    }

    /// Runs the next step of `pass`, or the first of a new one. Returns the pass if it has more to do.
    pub fn prune(&mut self, pass: Option<Pass>) -> Result<Option<Pass>, LedgerError> {
        let stepped = self.transact(None, |store, appender| {
            let Some(claim) = appender.claim.as_ref().filter(|_| store.has_format_2()) else {
                return Ok(None);
            };
            let mut pass = pass.map_or_else(|| Pass::start(store, claim), Ok)?;
            Ok(pass.step(store)?.then_some(pass))
        });
        stepped.map_err(CommitError::into_cause)
    }

    /// Ends the open chains. If that fails they stay unsealed, as after a kill.
    pub fn seal(&mut self) {
        if self.chains.len() > 0 {
            let _ = self.transact(None, |store, appender| appender.chains.seal(store));
            self.chains.restart();
        }
    }

    /// Lets go of a file that was moved, deleted or overwritten. The next transaction opens what is there now.
    pub fn drop_if_invalid(&mut self) {
        if self.store.take_if(|store| !store.is_valid()).is_some() {
            tracing::warn!(
                "the ledger's file was moved, deleted or replaced. Records go on in the file of that name"
            );
            self.disconnected();
        }
    }

    pub fn close(mut self) {
        self.drop_if_invalid();
        self.seal();
        if let (Some(claim), Some(store)) = (self.claim.take(), &mut self.store) {
            // If this fails, the claim runs out by itself.
            let _ = claim.release(store);
        }
        self.pool.close_idle();
    }

    /// `adding` is how many bytes there must be room for. A transaction that adds none may use the disk's reserve.
    fn transact<T>(
        &mut self,
        adding: Option<u64>,
        work: impl FnOnce(&mut Store, &Self) -> Result<T, LedgerError>,
    ) -> Result<T, CommitError> {
        let mut store = self.begin(adding)?;
        let done = work(&mut store, self).and_then(|value| store.commit().map(|()| value));
        let is_in_doubt = store.is_in_doubt();
        match done {
            // The file may have gone during the commit, and a call must not be forwarded on such a record.
            Ok(value) if store.is_valid() => {
                self.store = Some(store);
                Ok(value)
            }
            done => {
                drop(store);
                self.disconnected();
                let cause = self.note(done.err().unwrap_or(LedgerError::Replaced));
                Err(if is_in_doubt { CommitError::Outage(cause) } else { CommitError::Rejected(cause) })
            }
        }
    }

    fn begin(&mut self, adding: Option<u64>) -> Result<Store, CommitError> {
        self.drop_if_invalid();
        let is_reused = self.store.is_some();
        let mut store = self.store.take().map_or_else(|| self.connect(), Ok).map_err(CommitError::Outage)?;
        let bytes = adding.unwrap_or(STEP_BYTES.unsigned_abs());
        if let (Err(full), Some(_)) = (store.check_room(bytes), adding) {
            self.store = Some(store);
            return Err(CommitError::Rejected(full));
        }
        let Err(cause) = store.begin(Transaction::Write) else { return Ok(store) };
        let was_closed = is_reused && !store.is_valid();
        drop(store);
        self.disconnected();
        // A server may close a connection that is idle, which is no outage.
        if was_closed { self.begin(adding) } else { Err(CommitError::Outage(self.note(cause))) }
    }

    fn connect(&mut self) -> Result<Store, LedgerError> {
        self.unusable.clone().map_or(Ok(()), Err)?;
        let settings = &self.pool.settings;
        let mode = if self.records_calls { OpenMode::CreateOrMigrate } else { OpenMode::Create };
        let connected = Store::open(settings, mode).and_then(|mut store| {
            if self.records_calls {
                self.claim = Some(LimitsClaim::new(&mut store, settings, self.claim.as_ref())?);
            }
            Ok(store)
        });
        connected.map_err(|cause| {
            self.pool.close_idle();
            self.note(cause)
        })
    }

    /// An interrupted commit may or may not have taken effect, so new chains start.
    fn disconnected(&mut self) {
        self.chains.restart();
        self.pool.close_idle();
    }

    fn note(&mut self, cause: LedgerError) -> LedgerError {
        if cause.is_permanent() {
            self.unusable = Some(cause.clone());
        }
        cause
    }
}
