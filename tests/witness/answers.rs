//! What the witness answers where no script says otherwise.

use std::sync::Arc;

use serde_json::{Value, json};

use crate::peer::Peer;
use crate::server::{SUBSCRIPTION_KEY, Server};

const CACHEABLE: [&str; 6] = [
    "prompts/list",
    "resources/list",
    "resources/read",
    "resources/templates/list",
    "server/discover",
    "tools/list",
];

pub fn is_modern(request: &Value) -> bool {
    request["params"]["_meta"].get("io.modelcontextprotocol/protocolVersion").is_some()
}

pub fn text(text: impl Into<String>) -> Value {
    json!({"content": [{"type": "text", "text": text.into()}]})
}

/// The reply to `request`, with the fields that its era requires unless the result has its own.
pub fn reply(spec: &Value, request: &Value, outcome: Result<Value, Value>) -> Value {
    let mut result = match outcome {
        Ok(result) => result,
        Err(error) => return json!({"jsonrpc": "2.0", "id": request["id"], "error": error}),
    };
    if let Some(fields) = result.as_object_mut().filter(|_| is_modern(request)) {
        fields.entry("resultType").or_insert("complete".into());
        if CACHEABLE.iter().any(|method| request["method"] == *method) {
            fields.entry("ttlMs").or_insert(setting(spec, "ttl_ms", json!(600_000)));
            fields.entry("cacheScope").or_insert(setting(spec, "cache_scope", json!("public")));
        }
    }
    json!({"jsonrpc": "2.0", "id": request["id"], "result": result})
}

fn setting(spec: &Value, key: &str, default: Value) -> Value {
    spec.get(key).cloned().unwrap_or(default)
}

/// The error for a request of an era that this server does not speak, or one that comes before the handshake.
pub fn era_error(server: &Server, request: &Value) -> Option<Value> {
    let (spec, modern) = (server.spec(), is_modern(request));
    let mut state = server.state.lock().unwrap();
    let speaks_modern = match spec["era"].as_str()? {
        "first" => *state.first_was_modern.get_or_insert(modern),
        era => era == "modern",
    };
    state.initialized |= request["method"] == "initialize";
    match (speaks_modern, modern) {
        (true, false) => Some(json!({
            "code": -32022,
            "message": "Unsupported protocol version",
            "data": {"supported": ["2026-07-28"], "requested": request["params"]["protocolVersion"]},
        })),
        (false, true) => Some(json!({"code": -32601, "message": "Method not found"})),
        (false, false) if !state.initialized => Some(json!({"code": -32600, "message": "Not initialized"})),
        _ => None,
    }
}

/// The built-in outcome of `request`, or nothing where it gets no reply.
pub fn built_in(server: &Server, request: &Value, peer: &Arc<Peer>) -> Option<Result<Value, Value>> {
    let (spec, params) = (server.spec(), &request["params"]);
    let identity = json!({"name": "witness", "version": "1.0.0"});
    let greeting = |mut result: Value| {
        result["capabilities"] = setting(&spec, "capabilities", json!({"tools": {"listChanged": true}}));
        result["instructions"] = setting(&spec, "instructions", json!("A server for tests."));
        result
    };
    Some(Ok(match request["method"].as_str()? {
        "initialize" => {
            greeting(json!({"protocolVersion": params["protocolVersion"], "serverInfo": identity}))
        }
        "server/discover" => greeting(json!({
            "supportedVersions": ["2026-07-28"],
            "_meta": {"io.modelcontextprotocol/serverInfo": identity},
        })),
        "tools/list" => page(&spec, &params["cursor"]),
        "tools/call" => {
            params["name"].as_str().and_then(|name| spec["results"].get(name)).cloned().unwrap_or(text("ok"))
        }
        "ping" | "logging/setLevel" | "resources/subscribe" | "resources/unsubscribe" => json!({}),
        "prompts/list" => json!({"prompts": []}),
        "resources/list" => json!({"resources": []}),
        "resources/templates/list" => json!({"resourceTemplates": []}),
        "subscriptions/listen" => {
            subscribe(server, request, peer);
            return None;
        }
        "notifications/cancelled" => {
            let listeners = &mut server.state.lock().unwrap().listeners;
            listeners.retain(|(id, _)| id.as_ref() != Some(&params["requestId"]));
            return None;
        }
        _ => return Some(Err(json!({"code": -32601, "message": "Method not found"}))),
    }))
}

fn page(spec: &Value, cursor: &Value) -> Value {
    let tools = spec["tools"].as_array().map_or(&[][..], Vec::as_slice);
    let start = cursor.as_str().and_then(|cursor| cursor.strip_prefix("from-")?.parse().ok()).unwrap_or(0);
    let size = spec["page_size"].as_u64().map_or(tools.len(), |size| size as usize);
    let mut page = json!({"tools": tools.iter().skip(start).take(size).collect::<Vec<_>>()});
    if start + size < tools.len() {
        page["nextCursor"] = format!("from-{}", start + size).into();
    }
    page
}

fn subscribe(server: &Server, request: &Value, peer: &Arc<Peer>) {
    let id = &request["id"];
    let params =
        json!({"_meta": {SUBSCRIPTION_KEY: id}, "notifications": request["params"]["notifications"]});
    let method = "notifications/subscriptions/acknowledged";
    // Under the lock, so that nothing is announced between the two.
    let mut state = server.state.lock().unwrap();
    peer.send(&json!({"jsonrpc": "2.0", "method": method, "params": params}), false);
    state.listeners.push((Some(id.clone()), peer.clone()));
    drop(state);
    server.hold(peer, id, || false);
}
