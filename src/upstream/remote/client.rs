//! An HTTP client with pooled connections, TLS and the usual proxy variables.

use std::error::Error;
use std::io;
use std::path::Path;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::Duration;

use bytes::Bytes;
use http::header::PROXY_AUTHORIZATION;
use http::uri::{Scheme, Uri};
use http_body_util::Full;
use hyper::body::Incoming;
use hyper::rt::{Read, ReadBufCursor, Write};
use hyper_rustls::{HttpsConnector, HttpsConnectorBuilder};
use hyper_util::client::legacy::connect::proxy::Tunnel;
use hyper_util::client::legacy::connect::{Connected, Connection, HttpConnector};
use hyper_util::client::legacy::{self, Client};
use hyper_util::client::proxy::matcher::Matcher;
use hyper_util::rt::{TokioExecutor, TokioIo, TokioTimer};
use tokio::net::TcpStream;
use tower_service::Service;

use crate::config::{ConfigError, Trust, tls_client};
use crate::upstream::UpstreamError;

const CONNECT_TIME: Duration = Duration::from_secs(15);
/// Below the five seconds after which Node and uvicorn close an idle connection, so that a call is not
/// written to one that is just being closed.
const IDLE_TIME: Duration = Duration::from_secs(4);

pub struct HttpClient {
    client: Client<HttpsConnector<Dialer>, Full<Bytes>>,
    proxies: Arc<Matcher>,
}

impl HttpClient {
    pub fn new(trust: Trust, ca_file: Option<&Path>) -> Result<Self, ConfigError> {
        let mut tcp = HttpConnector::new();
        tcp.enforce_http(false);
        tcp.set_nodelay(true);
        tcp.set_connect_timeout(Some(CONNECT_TIME));
        tcp.set_keepalive(Some(Duration::from_secs(60)));
        let proxies = Arc::new(Matcher::from_env());
        let connector = HttpsConnectorBuilder::new()
            .with_tls_config(tls_client(trust, ca_file)?)
            .https_or_http()
            .enable_http1()
            .wrap_connector(Dialer { tcp, proxies: Arc::clone(&proxies) });
        let client = Client::builder(TokioExecutor::new())
            .pool_timer(TokioTimer::new())
            .pool_idle_timeout(IDLE_TIME)
            .build(connector);
        Ok(Self { client, proxies })
    }

    /// Follows no redirect, and never repeats a request of which a byte was written.
    pub async fn send(
        &self,
        mut request: http::Request<Full<Bytes>>,
    ) -> Result<http::Response<Incoming>, UpstreamError> {
        if request.uri().scheme() == Some(&Scheme::HTTP)
            && let Some(login) =
                self.proxies.intercept(request.uri()).and_then(|proxy| proxy.basic_auth().cloned())
        {
            request.headers_mut().insert(PROXY_AUTHORIZATION, login);
        }
        self.client.request(request).await.map_err(|error: legacy::Error| {
            let cause = causes(error.source().unwrap_or(&error));
            if error.is_connect() {
                UpstreamError::Unreachable(cause)
            } else {
                UpstreamError::BrokeOff(cause)
            }
        })
    }
}

/// An error with those beneath it, which is where hyper keeps the useful part.
pub fn causes(error: &(dyn Error + 'static)) -> String {
    let chain = std::iter::successors(Some(error), |error| (*error).source());
    chain.map(ToString::to_string).collect::<Vec<_>>().join(": ")
}

/// Opens the TCP connection for a URL: directly, to a proxy, or through a proxy's tunnel.
#[derive(Clone)]
struct Dialer {
    tcp: HttpConnector,
    proxies: Arc<Matcher>,
}

impl Service<Uri> for Dialer {
    type Response = Socket;
    type Error = Box<dyn Error + Send + Sync>;
    type Future = Pin<Box<dyn Future<Output = Result<Socket, Self::Error>> + Send>>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), Self::Error>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, destination: Uri) -> Self::Future {
        let (mut tcp, proxy) = (self.tcp.clone(), self.proxies.intercept(&destination));
        Box::pin(async move {
            let Some(proxy) = proxy else {
                return Ok(Socket { io: tcp.call(destination).await?, is_proxy: false });
            };
            if proxy.uri().scheme() != Some(&Scheme::HTTP) {
                return Err("only an http:// proxy can be used. Change the proxy variables, or list the host in NO_PROXY".into());
            }
            if destination.scheme() == Some(&Scheme::HTTP) {
                return Ok(Socket { io: tcp.call(proxy.uri().clone()).await?, is_proxy: true });
            }
            let mut tunnel = Tunnel::new(proxy.uri().clone(), tcp);
            if let Some(login) = proxy.basic_auth() {
                tunnel = tunnel.with_auth(login.clone());
            }
            Ok(Socket { io: tunnel.call(destination).await?, is_proxy: false })
        })
    }
}

/// Tells hyper whether it speaks to a proxy, which wants whole URLs in its requests.
struct Socket {
    io: TokioIo<TcpStream>,
    is_proxy: bool,
}

impl Connection for Socket {
    fn connected(&self) -> Connected {
        Connected::new().proxy(self.is_proxy)
    }
}

impl Read for Socket {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: ReadBufCursor<'_>,
    ) -> Poll<io::Result<()>> {
        Pin::new(&mut self.io).poll_read(context, buffer)
    }
}

impl Write for Socket {
    fn poll_write(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.io).poll_write(context, bytes)
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.io).poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.io).poll_shutdown(context)
    }
}
