//! Serves MCP over Streamable HTTP, beside the health and metrics routes.

mod auth;
mod body;
mod connections;
mod context;
mod cors;
mod directory;
mod endpoint;
mod in_flight;
mod metrics;
mod origin;
mod post;
mod reply;
mod routes;
mod sessions;
mod socket;
mod stream;
mod workers;

use std::convert::Infallible;
use std::io::{self, Write as _};
use std::sync::Arc;
use std::time::Duration;

use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::server::graceful::{GracefulShutdown, Watcher};
use tokio::net::{TcpListener, TcpStream};

use self::auth::has_several_callers;
use self::connections::{Connection, Connections};
use self::routes::HttpRouter;
use self::socket::ClientSocket;
use self::workers::Workers;
use super::ServeError;
use super::reload::Reloader;
use crate::config::ConfigError;
use crate::pipeline::Gateway;

const SWEEP_INTERVAL: Duration = Duration::from_secs(1);
/// The pause after a failed accept, which mostly means that no file descriptor is free.
const ACCEPT_PAUSE: Duration = Duration::from_millis(100);
/// What a connection buffers, and so the size of a request's headers.
const BUFFER_BYTES: usize = 64 << 10;
const NO_ROOM: &str = "HTTP/1.1 503 Service Unavailable\r\nconnection: close\r\ncontent-type: text/plain\r\n\
    retry-after: 1\r\n\r\nEvery connection is busy. Try again, or raise http.connections.\n";

pub async fn serve(
    gateway: &Arc<Gateway>,
    address: &str,
    reloader: Option<Reloader>,
    interrupted: impl Future<Output = ()>,
) -> Result<(), ServeError> {
    let failed = |error| ServeError::Failed(format!("cannot listen on {address}: {error}"));
    let mut interrupted = std::pin::pin!(interrupted);
    let wanted = tokio::net::lookup_host(address).await.ok().and_then(|mut found| found.next());
    let wanted = wanted.ok_or_else(|| {
        ConfigError::new(format!("{address:?} is not an address to listen on. Write it as 127.0.0.1:8080"))
    })?;
    let router = Arc::new(HttpRouter::new(gateway, wanted.ip().is_loopback()).await?);
    let listener = TcpListener::bind(wanted).await.map_err(failed)?;
    tracing::info!("listening on http://{}/mcp", listener.local_addr().map_err(failed)?);

    let options = &gateway.settings.http;
    let request_time = Duration::from_secs(options.request_seconds.into());
    let mut connections =
        Connections::new(options.connections.get(), has_several_callers(&gateway.settings.auth));
    let (graceful, mut workers) = (GracefulShutdown::new(), Workers::new());
    let mut sweeps = tokio::time::interval(SWEEP_INTERVAL);
    let mut reloading =
        std::pin::pin!(Reloader::run(reloader, async |settings| router.reload(settings).await));
    loop {
        let accepted = tokio::select! {
            accepted = listener.accept() => accepted,
            _ = sweeps.tick() => {
                router.sessions.sweep();
                continue;
            }
            never = &mut reloading => match never {},
            () = &mut interrupted => break,
        };
        let served = accepted.and_then(|(socket, _)| {
            let Some(connection) = connections.admit() else { return reject_connection(socket) };
            let (router, watcher) = (Arc::clone(&router), graceful.watcher());
            workers.serve(socket, move |socket| {
                serve_connection(socket, connection, router, watcher, request_time)
            })
        });
        if let Err(error) = served {
            tracing::warn!("a connection could not be accepted: {error}");
            connections.evict_idlest();
            tokio::time::sleep(ACCEPT_PAUSE).await;
        }
    }

    drop(listener);
    tracing::info!("draining the calls in flight");
    let closed = tokio::spawn(graceful.shutdown());
    router.sessions.end_all(Duration::from_secs(options.drain_seconds.into())).await;
    // Give the last responses time to be written.
    let _ = tokio::time::timeout(Duration::from_secs(2), closed).await;
    Ok(())
}

async fn serve_connection(
    socket: TcpStream,
    connection: Arc<Connection>,
    router: Arc<HttpRouter>,
    watcher: Watcher,
    request_time: Duration,
) {
    let _ = socket.set_nodelay(true);
    let socket = TokioIo::new(ClientSocket::new(socket, Arc::clone(&connection), request_time));
    let service = service_fn(|request| {
        let (router, mut busy) = (Arc::clone(&router), connection.begin_request());
        async move {
            let reply = router.answer(request, &mut busy).await;
            Ok::<_, Infallible>(reply.map(|body| busy.until_end_of(body)))
        }
    });
    let mut protocol = http1::Builder::new();
    protocol.timer(TokioTimer::new()).header_read_timeout(request_time).max_buf_size(BUFFER_BYTES);
    tokio::select! {
        _ = watcher.watch(protocol.serve_connection(socket, service)) => {}
        () = connection.evicted() => {}
    }
}

/// Answers without reading or waiting, so that a connection past the cap holds nothing.
fn reject_connection(socket: TcpStream) -> io::Result<()> {
    tracing::warn!("turned a connection away, since all the others are busy (http.connections)");
    let _ = socket.into_std()?.write(NO_ROOM.as_bytes());
    Ok(())
}
