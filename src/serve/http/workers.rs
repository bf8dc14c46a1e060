//! The threads that serve connections. Each has a runtime of its own, and a connection stays with one.
//!
//! A runtime that shares its tasks among threads wakes an idle one several times in each call, which costs
//! more than all the checks.

use std::io;
use std::sync::Arc;

use tokio::net::TcpStream;
use tokio::runtime::{Builder, Handle};

use crate::config::{LedgerLocation, LedgerSettings};

/// How many connections a worker takes in its turn, so that a few need no second thread.
const CONNECTIONS_A_TURN: usize = 4;

pub struct Workers {
    started: Vec<Worker>,
    most: usize,
}

#[derive(Clone)]
struct Worker {
    runtime: Handle,
    /// Each of its connections holds a clone.
    tally: Arc<()>,
}

impl Workers {
    /// Workers start when they are needed, up to one a core. The calling thread, where the ledger's writer
    /// runs, is the first of them if a commit is quick. If not, a hop to it costs little beside the commit, and
    /// no call's work can keep the writer from ending a transaction that other replicas wait for.
    pub fn new(ledger: &LedgerSettings) -> Self {
        let commits_quickly = matches!(ledger.location, LedgerLocation::Sqlite(_)) && !ledger.options.fsync;
        let most = std::thread::available_parallelism().map_or(1, usize::from);
        Self { started: Vec::from_iter(commits_quickly.then(|| Worker::on(Handle::current()))), most }
    }

    pub fn serve<F: Future + Send>(
        &mut self,
        socket: TcpStream,
        serve: impl FnOnce(TcpStream) -> F + Send + 'static,
    ) -> io::Result<()> {
        // A socket belongs to the runtime that it is registered with.
        let socket = socket.into_std()?;
        let Worker { runtime, tally } = self.next();
        runtime.spawn(async move {
            let _counted = tally;
            match TcpStream::from_std(socket) {
                Ok(socket) => _ = serve(socket).await,
                Err(error) => tracing::warn!("a connection could not be served: {error}"),
            }
        });
        Ok(())
    }

    fn next(&mut self) -> Worker {
        if self.started.len() < self.most && self.started.iter().all(|worker| worker.turns() > 0) {
            match Worker::start() {
                Ok(worker) => self.started.push(worker),
                Err(error) => tracing::warn!("serving on fewer threads, since one did not start: {error}"),
            }
        }
        let least_busy = self.started.iter().min_by_key(|worker| worker.turns());
        least_busy.cloned().unwrap_or_else(|| Worker::on(Handle::current()))
    }
}

impl Worker {
    fn on(runtime: Handle) -> Self {
        Self { runtime, tally: Arc::default() }
    }

    /// The thread lasts as long as the process, because the servers that it starts are tied to it.
    fn start() -> io::Result<Self> {
        let (handing, handed) = std::sync::mpsc::sync_channel(1);
        // The runtime is made there, since one that is left without a thread cannot be dropped here.
        std::thread::Builder::new().name("worker".to_owned()).spawn(move || {
            match Builder::new_current_thread().enable_all().build() {
                Ok(runtime) => {
                    let _ = handing.send(Ok(runtime.handle().clone()));
                    runtime.block_on(std::future::pending())
                }
                Err(error) => _ = handing.send(Err(error)),
            }
        })?;
        handed.recv().map_err(io::Error::other)?.map(Self::on)
    }

    fn turns(&self) -> usize {
        (Arc::strong_count(&self.tally) - 1) / CONNECTIONS_A_TURN
    }
}
