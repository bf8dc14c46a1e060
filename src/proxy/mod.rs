//! Transparent mode: the agent sees the server itself, without the tools that could write.

mod announce;
mod discover;
mod filter;
mod list;
mod login;
mod refusal;
mod tasks;

use std::sync::Arc;

use self::announce::Announcer;
use self::discover::EraProbe;
use self::filter::RelayFilter;
use self::login::LoginPlaceholder;
use self::tasks::Tasks;
use crate::ledger::Scope;
use crate::pipeline::{CallResult, Intent, Pipeline, TargetSession};
use crate::redact::Redacted;
use crate::upstream::{Downstream, UpstreamError};
use crate::wire::{
    ErrorCode, Exchange, Message, Notification, Request, Response, RpcError, ToolCall, check_spelling, clip,
    method, mirror,
};

/// The params of the specification's methods that readgate reads.
const READ_PARAMS: [&str; 8] =
    ["_meta", "arguments", "capabilities", "cursor", "name", "requestId", "taskId", "uri"];

/// Stands between one server and the client or clients that share it.
pub struct Relay {
    pub session: TargetSession,
    filter: Arc<RelayFilter>,
    login: LoginPlaceholder,
    announcer: Announcer,
    era_probe: EraProbe,
    tasks: Arc<Tasks>,
}

impl Relay {
    pub fn open(pipeline: &Arc<Pipeline>, scope: Arc<Scope>, downstream: Downstream) -> Self {
        let tasks = Arc::new(Tasks::new(Arc::clone(&pipeline.redactor)));
        let filter = Arc::new(RelayFilter::new(pipeline, &scope, Arc::clone(&tasks)));
        let (login, announcer) =
            (LoginPlaceholder::new(downstream.outbox()), Announcer::new(downstream.outbox()));
        let session = TargetSession::open(pipeline, scope, downstream, Arc::<RelayFilter>::clone(&filter));
        Self { session, filter, login, announcer, era_probe: EraProbe::default(), tasks }
    }

    /// The answer to one of the agent's requests, or `None` if the request was cancelled.
    pub async fn request(&self, mut request: Request, exchange: &Exchange) -> Option<Redacted<Response>> {
        let id = request.id.clone();
        if let Err(error) = self.check_method(&request).and_then(|()| self.session.check_resource(&request)) {
            return Some(Redacted::own_error(id, error));
        }
        self.session.client_requests.withhold_capabilities(&request.method, &mut request.params);
        match self.answer(request, exchange).await {
            Ok(response) => Some(response),
            Err(UpstreamError::Cancelled) => None,
            Err(error) => Some(Redacted::own_error(id, error.to_rpc(&self.session.pipeline.explain(&error)))),
        }
    }

    /// The rarer paths are boxed, so that they do not add to the size of every call's future.
    async fn answer(
        &self,
        request: Request,
        exchange: &Exchange,
    ) -> Result<Redacted<Response>, UpstreamError> {
        if self.login.is_handshake_deferred()
            && let Some(response) =
                Box::pin(self.login.resume_handshake(&self.session, &request, exchange)).await?
        {
            return Ok(response);
        }
        match request.method.as_str() {
            method::TOOLS_CALL => self.call(request, exchange).await,
            method::TOOLS_LIST => Box::pin(self.login.list_tools(&self.session, request, exchange)).await,
            method::INITIALIZE => {
                let mut reply = Box::pin(self.login.initialize(&self.session, request, exchange)).await?;
                self.announcer.start(&self.session.pipeline, &mut reply);
                Ok(reply)
            }
            method::LISTEN => Box::pin(announce::listen(&self.session, request, exchange)).await,
            method::DISCOVER if exchange.headers.is_some() => {
                Box::pin(self.era_probe.discover(&self.session, request, exchange)).await
            }
            name if name.starts_with("tasks/") => {
                Box::pin(self.tasks.request(&self.session, request, exchange)).await
            }
            _ => Box::pin(self.session.relay(request, exchange)).await,
        }
    }

    /// Passes on a notification of the agent's, if its method may pass.
    pub async fn notify(&self, notification: Notification) {
        if self.login.is_handshake_deferred() {
            return;
        }
        if self.allows(method::CLIENT_NOTIFICATIONS, &notification.method) {
            self.session.notify(Message::Notification(notification)).await;
        } else {
            let method = clip(&notification.method, 100);
            tracing::warn!("dropped a {method:?} that has no id: it is not a notification that may pass");
        }
    }

    /// Passes on the agent's answer, if the server asked for one.
    pub async fn respond(&self, response: Response) {
        if response.id.as_ref().is_some_and(|id| self.filter.take_unanswered(id)) {
            self.session.notify(Message::Response(response)).await;
        }
    }

    pub async fn close(&self) {
        self.session.close().await;
        self.tasks.close().await;
    }

    fn allows(&self, known: &[&str], method: &str) -> bool {
        known.contains(&method)
            || self.session.pipeline.target.methods.iter().any(|configured| configured == method)
    }

    fn check_method(&self, request: &Request) -> Result<(), RpcError> {
        if method::CLIENT_REQUESTS.contains(&request.method.as_str()) {
            return check_spelling(&request.params, &READ_PARAMS).map_err(RpcError::invalid_params);
        }
        if self.allows(&[], &request.method) {
            return Ok(());
        }
        let method = clip(&request.method, 100);
        let message = format!(
            "Method not found: {method:?} is not part of MCP. The operator can list it in the target's `methods`."
        );
        Err(RpcError::new(ErrorCode::METHOD_NOT_FOUND, message))
    }

    async fn call(&self, request: Request, exchange: &Exchange) -> Result<Redacted<Response>, UpstreamError> {
        let id = request.id.clone();
        let call = match ToolCall::parse(request) {
            Ok(call) => call,
            Err(error) => return Ok(Redacted::own_error(id, error)),
        };
        if self.login.is_called_by(&call) {
            return Box::pin(LoginPlaceholder::call_login_tool(&self.session, call)).await;
        }
        if let Some(headers) = &exchange.headers
            && headers_matter(&call, headers)
            && let Ok(tools) = self.session.tools_for(&call, exchange).await
            && let Some(tool) = tools.tool(call.name())
            && let Err(error) = mirror::check(
                &mirror::params(tool.mirrored_params(), call.arguments()),
                headers,
                call.era().is_modern(),
            )
        {
            return Ok(Redacted::own_error(id, error));
        }
        let format = refusal::RefusalFormat::of(&call);
        match self.session.call(call, Intent::default(), exchange).await {
            CallResult::Answered(response, _) => Ok(response),
            CallResult::Task { id, reply, call } => {
                Box::pin(self.tasks.insert(id, *call)).await;
                Ok(reply)
            }
            CallResult::Refused(refusal, effect) => Ok(format.refuse(id, &refusal, effect)),
            CallResult::Failed(error @ UpstreamError::RequiresConnection { .. }, effect) => Ok(format
                .ask_to_connect(id, &self.session.pipeline.explain(&error), error.connect_url(), effect)),
            CallResult::Failed(error, _) => Err(error),
        }
    }
}

fn headers_matter(call: &ToolCall, headers: &http::HeaderMap) -> bool {
    call.era().is_modern() || headers.keys().any(|name| name.as_str().starts_with("mcp-param-"))
}
