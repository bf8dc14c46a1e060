//! Fetches every page of a server's tools, and knows when to do so again.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::{Duration, Instant};

use tokio::sync::Mutex;

use super::ToolList;
use crate::config::Limits;
use crate::pipeline::drift::DriftChecker;
use crate::quota::offload_if_large;
use crate::redact::Tally;
use crate::upstream::{Connection, UpstreamError};
use crate::wire::{Era, ErrorCode, Exchange, Json, Object, RpcError, ToolCall, method, next_cursor};

/// The bounds on a server's `ttlMs`. The minimum also limits how often unknown names cause a fetch.
const MIN_TTL: Duration = Duration::from_secs(1);
const MAX_TTL: Duration = Duration::from_secs(300);
/// How often a fetch is repeated because the server announced a change in the middle of it.
const MAX_RESTARTS: usize = 2;

pub struct ToolListCache {
    connection: Arc<Connection>,
    drift: DriftChecker,
    /// Locked during a fetch, so that calls which arrive together share one.
    cached: Mutex<Option<CachedList>>,
}

struct CachedList {
    tools: Arc<ToolList>,
    version: u64,
    at: Instant,
    ttl: Duration,
}

/// The pages of one listing, as far as they have been read.
#[derive(Default)]
struct ToolPages {
    tools: Vec<Json>,
    cursors: HashSet<String>,
    bytes: usize,
    ttl: Option<Duration>,
}

impl ToolListCache {
    pub fn new(connection: Arc<Connection>, drift: DriftChecker) -> Self {
        Self { connection, drift, cached: Mutex::default() }
    }

    pub async fn current(&self, era: &Era) -> Result<Arc<ToolList>, UpstreamError> {
        self.cached_unless(era, |_| false).await
    }

    /// A name that the cached list lacks may be a tool that the server added without saying so.
    pub async fn for_call(&self, call: &ToolCall) -> Result<Arc<ToolList>, UpstreamError> {
        let may_be_new = |cached: &CachedList| {
            cached.tools.may_be_outdated_for(call.name()) && cached.at.elapsed() > MIN_TTL
        };
        self.cached_unless(call.era(), may_be_new).await
    }

    /// Fetches the pages that follow `first_page`. `version` is the tools' version from before that was requested.
    pub async fn starting_with(
        &self,
        era: &Era,
        first_page: &Object,
        version: u64,
    ) -> Result<Arc<ToolList>, UpstreamError> {
        let first = Some((first_page.clone(), version));
        self.with_timeout(async { self.refresh(&mut *self.cached.lock().await, era, first).await }).await
    }

    /// The cached list if it has every tool of `page` as it stands there, or else a fresh one.
    pub async fn containing(&self, era: &Era, page: &Object) -> Result<Arc<ToolList>, UpstreamError> {
        let listed = page.get("tools").and_then(Json::array).unwrap_or_default();
        let is_known = |tools: &ToolList, listed: &Json| {
            let tool = listed.object().and_then(|tool| tools.tool(&tool.string("name")?));
            tool.is_some_and(|tool| tool.listed() == listed)
        };
        self.cached_unless(era, |cached| !listed.iter().all(|tool| is_known(&cached.tools, tool))).await
    }

    async fn cached_unless(
        &self,
        era: &Era,
        is_outdated: impl Fn(&CachedList) -> bool,
    ) -> Result<Arc<ToolList>, UpstreamError> {
        let usable = |cached: &Option<CachedList>| {
            let cached = cached.as_ref()?;
            let is_fresh = cached.version == self.connection.tools_version()
                && cached.at.elapsed() < cached.ttl
                && cached.tools.has_current_policy();
            (is_fresh && !is_outdated(cached)).then(|| Arc::clone(&cached.tools))
        };
        if let Some(tools) = self.cached.try_lock().ok().and_then(|cached| usable(&cached)) {
            return Ok(tools);
        }
        let fetching = self.with_timeout(async {
            let mut cached = self.cached.lock().await;
            match usable(&cached) {
                Some(tools) => Ok(tools),
                None => self.refresh(&mut cached, era, None).await,
            }
        });
        // Boxed, so that the rare fetch does not add to the size of every call's future.
        Box::pin(fetching).await
    }

    async fn with_timeout<T>(
        &self,
        work: impl Future<Output = Result<T, UpstreamError>>,
    ) -> Result<T, UpstreamError> {
        let time = self.drift.pipeline.limits.reply_time();
        tokio::time::timeout(time, work).await.unwrap_or(Err(UpstreamError::TimedOut(time.as_secs())))
    }

    async fn refresh(
        &self,
        cached: &mut Option<CachedList>,
        era: &Era,
        mut first: Option<(Object, u64)>,
    ) -> Result<Arc<ToolList>, UpstreamError> {
        // Taken out first, so that no call is judged by the old list if the fetch fails.
        let previous = cached.take();
        let mut restarts = 0;
        let (pages, version) = loop {
            let (page, version) = first.take().unzip();
            let version = version.unwrap_or_else(|| self.connection.tools_version());
            let pages = self.read_pages(era, page).await?;
            if version == self.connection.tools_version() || restarts == MAX_RESTARTS {
                break (pages, version);
            }
            restarts += 1;
        };
        let previous = previous.as_ref().map(|previous| &*previous.tools);
        let tools = ToolList::new(&self.drift, &pages.tools, era, previous).await;
        let ttl = pages.ttl.unwrap_or(MAX_TTL).clamp(MIN_TTL, MAX_TTL);
        let ttl = if tools.unchecked.is_some() { Duration::ZERO } else { ttl };
        let fetched = cached.insert(CachedList { tools: Arc::new(tools), version, at: Instant::now(), ttl });
        Ok(Arc::clone(&fetched.tools))
    }

    async fn read_pages(&self, era: &Era, first: Option<Object>) -> Result<ToolPages, UpstreamError> {
        let mut pages = ToolPages::default();
        let mut page = match first {
            Some(page) => page,
            None => self.read_page(era, Object::default()).await?,
        };
        offload_if_large(page.encoded_len()).await;
        while let Some(cursor) = pages.add(&page, era, &self.drift.pipeline.limits)? {
            page = self.read_page(era, Object::default().with("cursor", cursor.as_str())).await?;
            offload_if_large(page.encoded_len()).await;
        }
        Ok(pages)
    }

    async fn read_page(&self, era: &Era, params: Object) -> Result<Object, UpstreamError> {
        let reply =
            self.connection.request(era.request(method::TOOLS_LIST, params), &Exchange::default()).await;
        self.drift.pipeline.track_health(&reply);
        let response = reply?;
        if response.error_code() == Some(ErrorCode::METHOD_NOT_FOUND) {
            return Ok(Object::default().with("tools", Json::array_of([])));
        }
        response.body.map_err(|mut error| {
            self.drift.pipeline.redactor.body(&mut error, None, &mut Tally::default());
            UpstreamError::Declined { method: method::TOOLS_LIST.to_owned(), error: RpcError::read(&error) }
        })
    }
}

impl ToolPages {
    /// Returns the cursor of the next page, if there is one.
    fn add(&mut self, page: &Object, era: &Era, limits: &Limits) -> Result<Option<String>, UpstreamError> {
        let bad = |cause: &str| UpstreamError::BadAnswer(cause.to_owned());
        let (tools, bytes) = page
            .get("tools")
            .and_then(|tools| Some((tools.array()?, tools.retained_bytes())))
            .ok_or_else(|| bad("its tools/list result has no array of tools"))?;
        self.tools.extend(tools);
        self.bytes += bytes;
        let ttl = page.get("ttlMs").and_then(Json::decode::<f64>).map(|ms| Duration::from_millis(ms as u64));
        self.ttl = self.ttl.into_iter().chain(ttl).min();
        // A server that gives an empty cursor twice means that the list has ended.
        let next = next_cursor(page, era.is_modern() && !self.cursors.contains(""));
        if next.as_ref().is_some_and(|cursor| !self.cursors.insert(cursor.clone())) {
            return Err(bad("its tools/list repeats a cursor, and so would never end"));
        }
        let sizes = [
            (self.tools.len(), limits.tools, "tools", "tools"),
            (self.cursors.len() + 1, limits.pages, "pages", "pages"),
            (self.bytes, limits.catalogue_bytes, "bytes", "catalogue_bytes"),
        ];
        match sizes.into_iter().find(|(size, limit, ..)| size > limit) {
            Some((_, limit, unit, key)) => Err(UpstreamError::LimitExceeded(format!(
                "the server's catalogue has more than {limit} {unit} (limits.{key})"
            ))),
            None => Ok(next),
        }
    }
}
