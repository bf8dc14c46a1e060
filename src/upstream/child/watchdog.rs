//! Ends a shared server that has stopped answering, so that the next request starts a new one.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::sleep;

use crate::upstream::UpstreamError;
use crate::upstream::demultiplexer::Demultiplexer;
use crate::wire::Outbox;

/// Any reply will do, also the error of a server whose era has no `ping`. No other request has a string for its id.
const PING: &str = r#"{"jsonrpc":"2.0","id":"readgate-ping","method":"ping"}"#;
const MAX_PING_TIME: Duration = Duration::from_secs(10);

pub async fn watch(demultiplexer: Arc<Demultiplexer>, stdin: Outbox, reply_time: Duration) {
    tokio::select! {
        silence = hung(&demultiplexer, &stdin, reply_time) => {
            let cause = UpstreamError::Hung(silence.as_secs());
            tracing::warn!(target = demultiplexer.target, "{cause}");
            demultiplexer.close(cause);
        }
        _ = demultiplexer.closed() => {}
    }
}

/// Resolves with the length of the silence. A server that is only slow with one request still answers the ping.
async fn hung(demultiplexer: &Demultiplexer, stdin: &Outbox, reply_time: Duration) -> Duration {
    let (open, ping_time) = (&demultiplexer.open, reply_time.min(MAX_PING_TIME));
    loop {
        sleep(reply_time.saturating_sub(open.silent_for())).await;
        if open.silent_for() < reply_time {
            continue;
        }
        let _ = stdin.try_send(PING.to_owned());
        // The answer may be behind a large message that readgate has yet to read.
        let _ = demultiplexer.quota.timeout(ping_time, std::future::pending::<()>()).await;
        if open.silent_for() >= reply_time + ping_time {
            return open.silent_for();
        }
    }
}
