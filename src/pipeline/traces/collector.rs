//! Carries the exporter's requests to the collector, on a thread that serves no call.

use std::error::Error;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;
use std::{fmt, future, thread};

use bytes::Bytes;
use http::{Request, Response};
use http_body_util::{BodyExt as _, Full, Limited};
use opentelemetry_http::HttpError;
use tokio::runtime::{Builder, Handle};

use crate::config::Trust;
use crate::upstream::{HttpClient, UpstreamError};

/// A collector answers with a status and a short message at most.
const MAX_RESPONSE_BYTES: usize = 64 << 10;

pub struct CollectorClient {
    client: Arc<HttpClient>,
    /// The exporter's own thread has no runtime.
    runtime: Handle,
    timeout: Duration,
    is_failing: AtomicBool,
}

impl CollectorClient {
    pub fn start(ca_file: Option<&str>, timeout: Duration) -> Result<Self, Box<dyn Error>> {
        let client = Arc::new(HttpClient::new(Trust::System, ca_file.map(Path::new))?);
        let runtime = Builder::new_current_thread().enable_all().build()?;
        let handle = runtime.handle().clone();
        thread::Builder::new()
            .name("traces".to_owned())
            .spawn(move || runtime.block_on(future::pending::<()>()))?;
        Ok(Self { client, runtime: handle, timeout, is_failing: AtomicBool::new(false) })
    }

    /// Logs the start and the end of an outage, and not each attempt.
    fn log_change(&self, failure: Option<String>) {
        match (self.is_failing.swap(failure.is_some(), Ordering::Relaxed), failure) {
            (false, Some(cause)) => tracing::warn!(
                "spans cannot be exported: {cause}. Calls go on. Check the collector and OTEL_EXPORTER_OTLP_ENDPOINT"
            ),
            (true, None) => tracing::info!("spans are exported again"),
            _ => {}
        }
    }
}

#[async_trait::async_trait]
impl opentelemetry_http::HttpClient for CollectorClient {
    async fn send_bytes(&self, request: Request<Bytes>) -> Result<Response<Bytes>, HttpError> {
        let (client, timeout) = (Arc::clone(&self.client), self.timeout);
        let sending = self.runtime.spawn(async move {
            let sent = tokio::time::timeout(timeout, send(&client, request)).await;
            sent.unwrap_or_else(|_| Err("the collector did not answer in time".into()))
        });
        let response = sending.await?;
        self.log_change(match &response {
            Ok(response) if response.status().is_success() => None,
            Ok(response) => Some(format!("the collector answered {}", response.status())),
            Err(cause) => Some(cause.to_string()),
        });
        response
    }
}

async fn send(client: &HttpClient, request: Request<Bytes>) -> Result<Response<Bytes>, HttpError> {
    let response = client.send(request.map(Full::new)).await.map_err(UpstreamError::into_cause);
    let (head, body) = response?.into_parts();
    Ok(Response::from_parts(head, Limited::new(body, MAX_RESPONSE_BYTES).collect().await?.to_bytes()))
}

impl fmt::Debug for CollectorClient {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("CollectorClient").finish_non_exhaustive()
    }
}
