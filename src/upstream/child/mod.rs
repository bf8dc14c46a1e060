//! A local server: a child process that exchanges one message per line.

mod launch;
mod process;
mod stderr;
#[cfg(target_os = "linux")]
pub mod supervisor;
mod watchdog;

use std::process::ExitStatus;
use std::sync::Arc;
use std::time::Duration;

use tokio::process::{ChildStdin, ChildStdout};
use tokio::sync::watch;
use tokio::time::timeout;

use self::launch::Launched;
use self::process::ProcessTree;
use self::stderr::ServerLog;
use super::UpstreamError;
use super::demultiplexer::Demultiplexer;
use crate::config::{Limits, LocalServer};
use crate::quota::offload_if_large;
use crate::wire::{LineReader, Message, Outbox, OutboxReceiver};

/// How long a server gets to exit by itself once its stdin is closed.
const EXIT_GRACE: Duration = Duration::from_secs(1);
/// How long its process tree gets to end after SIGTERM. The supervisor kills it well within this.
const TERMINATE_GRACE: Duration = Duration::from_secs(3);
/// How long the pipes are still read after the server has exited.
const DRAIN_TIMEOUT: Duration = Duration::from_millis(500);

pub struct Child {
    stdin: Outbox,
    /// Its sender is dropped when the process tree is gone.
    running: watch::Receiver<()>,
}

impl Child {
    /// Returns before the process has started. It lives until `demultiplexer` is closed.
    pub fn start(server: &LocalServer, demultiplexer: &Arc<Demultiplexer>, limits: &Limits) -> Self {
        let ((stdin, queued), (alive, running)) = (Outbox::new(), watch::channel(()));
        // A client with a server of its own can end it. Those who share one cannot.
        if demultiplexer.is_shared() {
            tokio::spawn(watchdog::watch(Arc::clone(demultiplexer), stdin.clone(), limits.reply_time()));
        }
        let (server, demultiplexer, outbox) = (server.clone(), Arc::clone(demultiplexer), stdin.clone());
        tokio::spawn(async move {
            match launch::launch(server).await {
                Ok(launched) => run(launched, &demultiplexer, outbox, queued).await,
                Err(cause) => demultiplexer.close(cause),
            }
            drop(alive);
        });
        Self { stdin, running }
    }

    /// Ignores a failed write: the server's exit or a timeout will soon give a better error.
    pub async fn send(&self, line: String) {
        let _ = self.stdin.send(line).await;
    }

    /// Drops the message if the server's stdin is full.
    pub fn try_send(&self, line: String) {
        let _ = self.stdin.try_send(line);
    }

    pub async fn stopped(&self) {
        let _ = self.running.clone().changed().await;
    }
}

/// Serves the process's pipes until it has ended, and then closes `demultiplexer`.
async fn run(
    mut launched: Launched,
    demultiplexer: &Arc<Demultiplexer>,
    outbox: Outbox,
    queued: OutboxReceiver,
) {
    let (process, quota) = (&mut launched.process, &demultiplexer.quota);
    let Some((stdin, stdout, stderr)) = process.take_pipes() else {
        return demultiplexer.close(UpstreamError::NotStarted("its pipes could not be opened".to_owned()));
    };
    let log = Arc::new(ServerLog::new(&demultiplexer.target));
    let writer = tokio::spawn(write(queued, stdin, Arc::clone(demultiplexer)));
    let mut reader =
        tokio::spawn(quota.run(read(stdout, Arc::clone(demultiplexer), outbox, Arc::clone(&log))));
    let logger = tokio::spawn(Arc::clone(&log).follow(stderr));
    tokio::select! {
        _ = process.wait() => {}
        _ = demultiplexer.closed() => {}
        _ = &mut reader => {}
    }
    let status = stop(process).await;
    let drained = async {
        if !reader.is_finished() {
            let _ = (&mut reader).await;
        }
        logger.await
    };
    let _ = quota.timeout(DRAIN_TIMEOUT, drained).await;
    demultiplexer.close(UpstreamError::Exited { status: describe(status), stderr: log.last_lines() });
    reader.abort();
    writer.abort();
}

/// Closing stdin is how a server is asked to exit.
async fn write(receiver: OutboxReceiver, stdin: ChildStdin, demultiplexer: Arc<Demultiplexer>) {
    let _ = receiver.write_lines(stdin, demultiplexer.closed(), || demultiplexer.open.count() > 1).await;
}

async fn read(stdout: ChildStdout, demultiplexer: Arc<Demultiplexer>, stdin: Outbox, log: Arc<ServerLog>) {
    let mut lines = LineReader::new(stdout, demultiplexer.bounds.bytes).charged_to(&demultiplexer.quota);
    while let Ok(Some(line)) = lines.next().await {
        let (start, memory) = (ServerLog::truncate(&line), lines.take_memory());
        offload_if_large(memory.bytes()).await;
        for line in line.unbatch() {
            match line.read(demultiplexer.bounds, Message::from_server) {
                Ok(message) => {
                    if let Some(answer) = demultiplexer.deliver(message, memory.clone(), None).await {
                        let _ = stdin.try_send(answer.encode());
                    }
                }
                Err(malformed) => {
                    log.log_stdout(&start);
                    demultiplexer.fail_malformed(&malformed, None);
                }
            }
        }
        drop(memory);
        // A flood of short lines would otherwise keep every other task waiting.
        tokio::task::coop::consume_budget().await;
    }
}

async fn stop(process: &mut ProcessTree) -> Option<ExitStatus> {
    let mut status = timeout(EXIT_GRACE, process.wait()).await;
    if status.is_err() {
        process.terminate();
        status = timeout(TERMINATE_GRACE, process.wait()).await;
    }
    process.kill().await;
    status.ok()?.ok()
}

fn describe(status: Option<ExitStatus>) -> String {
    match status.map(|status| (status.code(), status)) {
        Some((Some(code), _)) => format!("exited with status {code}"),
        Some((None, status)) => format!("was ended by {status}"),
        None => "stopped responding and was killed".to_owned(),
    }
}
