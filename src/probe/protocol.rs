//! Probe mode as an MCP server, in both eras.

use std::sync::Arc;

use serde_json::json;

use super::answer::{ObjectExt, tool_result};
use super::targets::ProbeTargets;
use super::{specs, tools};
use crate::redact::{Redacted, Redactor};
use crate::wire::{
    Era, ErrorCode, Exchange, Json, LEGACY_VERSIONS, MODERN_VERSION, Notification, Object, Request, Response,
    RpcError, ToolCall, agreed_version, clip, meta, method,
};

/// The tools change only with readgate's version.
const LIST_TTL_MS: u32 = 3_600_000;

/// One session of probe mode, with its own connections to the servers.
pub struct ProbeSession {
    pub(super) redactor: Arc<Redactor>,
    pub(super) targets: ProbeTargets,
}

impl ProbeSession {
    pub async fn close(&self) {
        self.targets.close().await;
    }

    /// The answer to one of the agent's requests, or `None` if the request was cancelled.
    pub async fn request(&self, request: Request, exchange: &Exchange) -> Option<Redacted<Response>> {
        let (id, era) = (request.id.clone(), Era::of(&request.params));
        let response = match self.result(request, &era, exchange).await {
            Ok(mut result) => {
                if era.is_modern() {
                    result.edit("_meta", |tags| tags.set(meta::SERVER_INFO, server_info()));
                }
                Redacted::own_result(id, era.complete(result))
            }
            Err(error) => Redacted::own_error(id, error),
        };
        (!exchange.cancellation.is_cancelled()).then_some(response)
    }

    async fn result(&self, request: Request, era: &Era, exchange: &Exchange) -> Result<Object, RpcError> {
        check_version(era)?;
        match (request.method.as_str(), era.is_modern()) {
            (method::TOOLS_CALL, _) => self.call(ToolCall::parse(request)?, exchange).await,
            (method::TOOLS_LIST, _)
                if request.params.get("cursor").is_some_and(|cursor| !cursor.is_null()) =>
            {
                Err(RpcError::invalid_params("The tools fit on one page. Leave `cursor` out."))
            }
            (method::TOOLS_LIST, _) => Ok(cacheable(era, Object::default().with("tools", specs::listing()))),
            (method::PING, _) => Ok(Object::default()),
            (method::INITIALIZE, false) => Ok(initialize(&request.params)),
            (method::DISCOVER, true) => {
                Ok(cacheable(era, capabilities().and("supportedVersions", [MODERN_VERSION])))
            }
            (method::LISTEN, true) => Ok(listen(&request, exchange).await),
            (method::DISCOVER | method::LISTEN, false) => Err(missing_client_meta()),
            (other, _) => {
                let other = self.redactor.text(other);
                let message =
                    format!("Method not found: {:?}. Probe mode offers only tools.", clip(&other, 100));
                Err(RpcError::new(ErrorCode::METHOD_NOT_FOUND, message))
            }
        }
    }

    async fn call(&self, call: ToolCall, exchange: &Exchange) -> Result<Object, RpcError> {
        let redactor = &self.redactor;
        let Some(spec) = specs::find(call.name()) else {
            let reason = format!("probe mode has no tool named {:?}", clip(&redactor.text(call.name()), 100));
            let next_step =
                "To run a server's tool, find it with search_tools and pass its tool_id to run_tool.";
            let data = json!({"code": "unknown_tool", "reason": reason, "next_step": next_step});
            return Err(
                RpcError::invalid_params(format!("unknown_tool: {reason}. {next_step}")).with_data(data)
            );
        };
        Ok(tool_result(tools::answer(&self.targets, spec, call.arguments(), exchange).await, redactor))
    }
}

fn check_version(era: &Era) -> Result<(), RpcError> {
    let Era::Modern(client_meta) = era else { return Ok(()) };
    let requested = era.version().ok_or_else(missing_client_meta)?;
    if requested != MODERN_VERSION {
        let message = format!(
            "Unsupported protocol version. Use {MODERN_VERSION}, or `initialize` for one of {}.",
            LEGACY_VERSIONS.join(", ")
        );
        let data = json!({"supported": [MODERN_VERSION], "requested": clip(&requested, 100)});
        return Err(RpcError::new(ErrorCode::UNSUPPORTED_VERSION, message).with_data(data));
    }
    client_meta.object(meta::CLIENT_CAPABILITIES).map(drop).ok_or_else(missing_client_meta)
}

fn missing_client_meta() -> RpcError {
    let (version, capabilities) = (meta::PROTOCOL_VERSION, meta::CLIENT_CAPABILITIES);
    RpcError::invalid_params(format!("This request's `_meta` must hold {version} and {capabilities}."))
}

fn server_info() -> Json {
    json!({"name": "readgate", "version": env!("CARGO_PKG_VERSION")}).into()
}

fn capabilities() -> Object {
    Object::default().with("capabilities", json!({"tools": {}})).with("instructions", specs::INSTRUCTIONS)
}

fn initialize(params: &Object) -> Object {
    let agreed = agreed_version(params.string("protocolVersion").as_deref());
    capabilities().with("protocolVersion", agreed).with("serverInfo", server_info())
}

fn cacheable(era: &Era, result: Object) -> Object {
    if era.is_modern() { result.and("ttlMs", LIST_TTL_MS).with("cacheScope", "public") } else { result }
}

/// The tools never change, so the subscription is acknowledged with no notifications and stays silent.
async fn listen(request: &Request, exchange: &Exchange) -> Object {
    let tagged = Object::default().with("_meta", Object::default().with(meta::SUBSCRIPTION_ID, &request.id));
    let params = tagged.clone().with("notifications", Object::default());
    let acknowledgement = Notification::new("notifications/subscriptions/acknowledged", params);
    if let Some(stream) = &exchange.stream
        && stream.send(acknowledgement.encode()).await.is_ok()
    {
        exchange.cancellation.cancelled().await;
    }
    tagged
}
