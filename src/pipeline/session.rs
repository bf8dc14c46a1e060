//! One scope's connection to one target, and every request on it but a tool call.

use std::sync::Arc;

use super::drift::DriftChecker;
use super::read_only::{CheckContext, ReadOnlyCheck};
use super::tool_list::ToolListCache;
use super::{Pipeline, ToolList};
use crate::gate::Refusal;
use crate::ledger::Scope;
use crate::quota::offload_if_large;
use crate::redact::{Context, Redacted};
use crate::upstream::{
    ClientRequestPolicy, Connection, Downstream, Handshake, ServerMessageFilter, UnattendedClient,
    UpstreamError,
};
use crate::wire::{Era, Exchange, Json, Message, Object, Request, Response, RpcError, ToolCall, method};

pub struct TargetSession {
    pub pipeline: Arc<Pipeline>,
    pub scope: Arc<Scope>,
    pub client_requests: ClientRequestPolicy,
    pub(super) connection: Arc<Connection>,
    read_only: ReadOnlyCheck,
    drift: DriftChecker,
    tools: ToolListCache,
}

impl TargetSession {
    /// Starts the target's server, or prepares a session with it.
    pub fn open(
        pipeline: &Arc<Pipeline>,
        scope: Arc<Scope>,
        downstream: Downstream,
        filter: Arc<dyn ServerMessageFilter>,
    ) -> Self {
        let drift = DriftChecker { pipeline: Arc::clone(pipeline), events: pipeline.events(&scope) };
        let connection = Arc::new(pipeline.upstream.connect(downstream, filter, pipeline.quota(&scope)));
        Self {
            pipeline: Arc::clone(pipeline),
            client_requests: pipeline.client_requests(&scope),
            tools: ToolListCache::new(Arc::clone(&connection), drift.clone()),
            connection,
            read_only: ReadOnlyCheck::default(),
            drift,
            scope,
        }
    }

    /// Opens a session in which readgate is the client: see [`UnattendedClient`].
    pub fn open_unattended(
        pipeline: &Arc<Pipeline>,
        scope: Arc<Scope>,
        on_url_elicitation: impl Fn(Object) + Send + Sync + 'static,
    ) -> Self {
        let client = UnattendedClient { policy: pipeline.client_requests(&scope), on_url_elicitation };
        Self::open(pipeline, scope, Downstream::Shared, Arc::new(client))
    }

    /// The server's tools, fetched again if they are stale.
    pub async fn tools(&self, era: &Era) -> Result<Arc<ToolList>, UpstreamError> {
        let tools = self.tools.current(era).await?;
        tools.assess_all().await;
        Ok(tools)
    }

    /// The tools to judge `call` by.
    pub async fn tools_for(
        &self,
        call: &ToolCall,
        exchange: &Exchange,
    ) -> Result<Arc<ToolList>, UpstreamError> {
        tokio::select! {
            biased;
            tools = self.tools.for_call(call) => tools,
            _ = exchange.cancellation.cancelled() => Err(UpstreamError::Cancelled),
        }
    }

    /// Under `read_only_session`, fails until the database has shown that the session is read-only.
    pub(super) async fn confirm_read_only(&self, tools: &ToolList, call: &ToolCall) -> Result<(), Refusal> {
        let Some(wanted) = self.pipeline.target.read_only_session else { return Ok(()) };
        let context =
            CheckContext { pipeline: &self.pipeline, connection: &self.connection, tools, era: call.era() };
        // Boxed, so that it does not add to the size of every call's future.
        Box::pin(self.read_only.confirm(wanted, context)).await
    }

    /// Sends the client's own `tools/list`. Returns the raw reply, and a tool list that agrees with it.
    pub async fn list_tools(
        &self,
        request: Request,
        exchange: &Exchange,
    ) -> Result<(Response, Option<Arc<ToolList>>), UpstreamError> {
        let (era, version) = (Era::of(&request.params), self.connection.tools_version());
        let is_first_page = request.params.get("cursor").is_none_or(Json::is_null);
        let reply = self.request(request, exchange).await?;
        let tools = match &reply.body {
            Ok(page) if is_first_page => self.tools.starting_with(&era, page, version).await?,
            Ok(page) => self.tools.containing(&era, page).await?,
            Err(_) => return Ok((reply, None)),
        };
        tools.assess_all().await;
        offload_if_large(tools.bytes()).await;
        Ok((reply, Some(tools)))
    }

    /// Sends any request but a tool call, and returns the raw reply.
    pub async fn request(&self, request: Request, exchange: &Exchange) -> Result<Response, UpstreamError> {
        let _slot = self.connection.slot()?;
        let is_handshake = [method::INITIALIZE, method::DISCOVER].contains(&request.method.as_str());
        let mut reply = self.connection.request(request, exchange).await;
        self.pipeline.track_health(&reply);
        offload_if_large(reply.as_ref().map_or(0, Response::encoded_len)).await;
        if is_handshake && let Ok(Response { body: Ok(result), .. }) = &mut reply {
            self.drift.check_instructions(result);
        }
        reply.map(|reply| self.client_requests.filter_reply(reply))
    }

    /// As [`Self::request`], with the reply redacted.
    pub async fn relay(
        &self,
        request: Request,
        exchange: &Exchange,
    ) -> Result<Redacted<Response>, UpstreamError> {
        let reply = self.request(request, exchange).await?;
        let context = Context { scope: Some([&self.scope.target, &self.scope.name]), ..Context::default() };
        Ok(Redacted::with_tally(&self.pipeline.redactor, reply, context).0)
    }

    /// Sends a request of readgate's own, and returns its result, redacted.
    pub async fn own_request(&self, request: Request) -> Result<Object, UpstreamError> {
        let method = request.method.clone();
        // Without pseudonyms, since the handshake is pinned for every scope.
        let reply = self.request(request, &Exchange::default()).await?;
        let reply = Redacted::new(&self.pipeline.redactor, reply).into_inner();
        reply.body.map_err(|error| UpstreamError::Declined { method, error: RpcError::read(&error) })
    }

    pub async fn handshake(&self) -> Result<Handshake, UpstreamError> {
        Handshake::perform(&self.pipeline.target, &self.connection, |request| self.own_request(request)).await
    }

    /// Sends a notification, or the answer to a request of the server's.
    pub async fn notify(&self, message: Message) {
        // Boxed, so that it does not add to the size of the futures that serve calls.
        Box::pin(self.connection.notify(message)).await;
    }

    pub fn closed_by(&self) -> Option<UpstreamError> {
        self.connection.closed_by()
    }

    pub async fn closed(&self) -> UpstreamError {
        self.connection.closed().await
    }

    pub async fn close(&self) {
        self.connection.close().await;
    }
}
