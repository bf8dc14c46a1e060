//! A protected MCP server and its authorization server, each on a loopback port of its own.

mod authority;
mod transport;

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Mutex, MutexGuard};

use rustls::ServerConfig;

pub use self::transport::{Answer, Request};
use crate::support::*;

pub const RESOURCE_METADATA: &str = "/.well-known/oauth-protected-resource/mcp";
pub const PROVIDER_METADATA: &str = "/.well-known/oauth-authorization-server";

#[derive(Clone)]
pub struct Site(Arc<Mutex<State>>);

#[derive(Default)]
pub struct State {
    pub origin: String,
    pub issuer: String,
    /// What is served to a GET, by path, on either port.
    pub documents: HashMap<String, Value>,
    /// The parameters of the server's `WWW-Authenticate`.
    pub challenge: String,
    /// Whether the server does without a token.
    pub is_open: bool,
    /// Whether the server turns down even good tokens.
    pub is_shut: bool,
    /// The scope that a tool call needs.
    pub call_scope: Option<String>,
    /// A scope that is never granted.
    pub withheld: Option<String>,
    /// Answers that are given once each, in place of the real one at that path.
    pub faults: VecDeque<(&'static str, Answer)>,
    /// The scopes of each access token that is good.
    pub access_tokens: HashMap<String, String>,
    /// The client and the scopes of each refresh token that is good. Each works once.
    pub refresh_tokens: HashMap<String, (String, String)>,
    /// The secret of each client, which is empty for a public one.
    pub clients: HashMap<String, String>,
    pub issued: Vec<String>,
    pub requests: Vec<Request>,
    /// The query of each authorization that was approved.
    pub approvals: Vec<HashMap<String, String>>,
    /// A path at which requests are left unanswered for now.
    pub held: Option<&'static str>,
}

impl Site {
    pub fn start() -> Self {
        Self::with_tls(None)
    }

    pub fn with_tls(tls: Option<Arc<ServerConfig>>) -> Self {
        let site = Self(Arc::default());
        let [origin, issuer] = [(); 2].map(|()| {
            let site = site.clone();
            transport::serve(tls.clone(), move |request| site.answer(&request))
        });
        let documents = HashMap::from([
            (
                RESOURCE_METADATA.into(),
                json!({"resource": format!("{origin}/mcp"), "authorization_servers": [issuer]}),
            ),
            (PROVIDER_METADATA.into(), authority::metadata(&issuer)),
        ]);
        let challenge = format!(r#"resource_metadata="{origin}{RESOURCE_METADATA}", scope="items:read""#);
        *site.state() = State { origin, issuer, documents, challenge, ..State::default() };
        site
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap()
    }

    pub fn url(&self) -> String {
        format!("{}/mcp", self.state().origin)
    }

    pub fn issuer(&self) -> String {
        self.state().issuer.clone()
    }

    /// Changes one field of a metadata document.
    pub fn set(&self, document: &str, field: &str, value: Value) {
        self.state().documents.get_mut(document).unwrap()[field] = value;
    }

    pub fn fail_once(&self, path: &'static str, answer: Answer) {
        self.state().faults.push_back((path, answer));
    }

    pub fn expire_tokens(&self) {
        self.state().access_tokens.clear();
    }

    /// Ends the login, as an administrator might.
    pub fn revoke_tokens(&self) {
        self.expire_tokens();
        self.state().refresh_tokens.clear();
    }

    pub fn requests_to(&self, path: &str) -> Vec<Request> {
        self.state().requests.iter().filter(|request| request.path == path).cloned().collect()
    }

    pub fn refreshes(&self) -> usize {
        self.requests_to("/token")
            .iter()
            .filter(|request| request.form()["grant_type"] == "refresh_token")
            .count()
    }

    /// The address that the browser is sent to once the person has approved `link`.
    #[track_caller]
    pub fn approve(&self, link: &str) -> String {
        self.state().approve(link)
    }

    /// Does what a person and their browser do with `link`.
    #[track_caller]
    pub fn follow(&self, link: &str) -> HttpResponse {
        HttpRequest::get(&self.approve(link)).send()
    }

    fn answer(&self, request: &Request) -> Answer {
        self.state().requests.push(request.clone());
        wait_until("a held request to be let go", || self.state().held != Some(&request.path));
        let mut state = self.state();
        if let Some(index) = state.faults.iter().position(|(path, _)| *path == request.path) {
            return state.faults.remove(index).unwrap().1;
        }
        match request.path.as_str() {
            "/mcp" => state.mcp(request),
            "/register" => state.register(request),
            "/token" => state.token(request),
            "/revoke" => state.revoke(request),
            path => {
                state.documents.get(path).map_or(Answer::status(404), |document| Answer::json(200, document))
            }
        }
    }
}

impl State {
    fn mcp(&self, request: &Request) -> Answer {
        let token = request.header("authorization").trim_start_matches("Bearer ");
        let granted = self.access_tokens.get(token).filter(|_| !self.is_shut);
        if granted.is_none() && !self.is_open {
            return Answer::status(401).header("www-authenticate", &format!("Bearer {}", self.challenge));
        }
        let Ok(message) = serde_json::from_str::<Value>(&request.body) else { return Answer::status(405) };
        let is_modern = request.header("mcp-protocol-version") == MODERN_VERSION;
        let lacking =
            self.call_scope.iter().find(|scope| !granted.unwrap().split(' ').any(|had| had == *scope));
        let mut result = match (message["method"].as_str().unwrap(), lacking) {
            ("initialize", _) => json!({
                "protocolVersion": LEGACY_VERSION,
                "capabilities": {"tools": {}},
                "serverInfo": {"name": "site", "version": "1"},
            }),
            _ if !is_modern && request.header("mcp-session-id") != "one" => return Answer::status(400),
            ("tools/list", _) => {
                json!({"tools": [tool("get_item"), tool("get_sender"), tool("delete_item")]})
            }
            ("tools/call", Some(scope)) => {
                let challenge = format!(r#"Bearer error="insufficient_scope", scope="{scope}""#);
                return Answer::status(403).header("www-authenticate", &challenge);
            }
            ("tools/call", None) if message["params"]["name"] == "get_sender" => {
                text_result(&self.issued.join(" and "))
            }
            ("tools/call", None) => text_result("ok"),
            _ => return Answer::status(202),
        };
        if is_modern {
            result["resultType"] = json!("complete");
        }
        Answer::json(200, &json!({"jsonrpc": "2.0", "id": message["id"], "result": result}))
            .header("mcp-session-id", "one")
    }
}
