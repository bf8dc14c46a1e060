//! The config file as it is written. The doc comments here become the descriptions in its JSON Schema.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::Deserialize;

use super::access::{ColumnRules, Lists, PathPattern, TableRules, UrlPattern};
use super::auth::Auth;
use super::expand::collect_variables;
use super::oauth::OAuth;
use super::role_entry::RoleEntry;
use super::source::ConfigSource;
use super::{
    Budget, ClientRequest, ConfigError, Identifiers, Limits, ProvenanceMode, SqlDialect, ToolRule, read_text,
};

/// readgate's config file. Flags win over it.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ConfigFile {
    pub mode: Option<Mode>,
    /// Serve MCP over HTTP on this address, such as `127.0.0.1:8080`, in place of stdio.
    pub listen: Option<String>,
    /// A lasting name for the observations and the budget, shared by every process that uses it.
    pub scope: Option<String>,
    /// A file made by `readgate pin`. Every tool that differs from it is refused.
    pub pins: Option<String>,
    pub ledger: LedgerOptions,
    pub limits: Limits,
    pub redaction: Redaction,
    pub http: Http,
    pub auth: Auth,
    /// The servers behind readgate, by name.
    pub targets: BTreeMap<String, TargetEntry>,
    /// Narrower rules for some callers, by name.
    pub roles: BTreeMap<String, RoleEntry>,
    #[serde(skip)]
    pub source: ConfigSource,
    /// What the file's relative paths start from.
    #[serde(skip)]
    pub folder: PathBuf,
    /// The variables that the settings outside `targets` name, even those that a flag overrides.
    #[serde(skip)]
    pub own_variables: Vec<String>,
}

impl ConfigFile {
    /// The file at `path`, or an empty one.
    pub fn load(path: Option<&Path>) -> Result<Self, ConfigError> {
        let Some(path) = path else { return Ok(Self::default()) };
        let text = read_text(path)?;
        // A failed write or mount leaves an empty file, and accepting it would silently drop the deny rules.
        if text.trim().is_empty() {
            return Err(ConfigError::new("the file is empty. Restore it, or leave --config out")
                .within(path.display()));
        }
        let file: Self = toml::from_str(&text).map_err(|error| ConfigError::in_toml(path, &text, &error))?;
        let absolute = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
        let (settings, mut own_variables) = (text.parse::<toml::Table>().unwrap_or_default(), Vec::new());
        for (_, value) in settings.iter().filter(|(key, _)| *key != "targets") {
            collect_variables(value, &mut own_variables);
        }
        let folder = absolute.parent().map(Path::to_owned).unwrap_or_default();
        Ok(Self { folder, own_variables, source: ConfigSource { path: path.to_owned(), text }, ..file })
    }
}

/// The JSON Schema of the config file, in the draft that TOML editors read.
pub fn json_schema() -> schemars::Schema {
    schemars::generate::SchemaSettings::draft07().into_generator().into_root_schema_for::<ConfigFile>()
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    /// The agent sees the server itself, less the tools that write.
    #[default]
    Transparent,
    /// The agent explores any number of servers through a few fixed tools.
    Probe,
}

/// One server, with either a `command` or a `url`.
#[derive(Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct TargetEntry {
    /// The program that is the server.
    pub command: Option<String>,
    /// The program's arguments.
    pub args: Vec<String>,
    /// The program's environment, beside a few basic variables such as `PATH` and `HOME`.
    pub env: BTreeMap<String, String>,
    /// The program's working folder.
    pub cwd: Option<String>,
    /// The server's Streamable HTTP endpoint.
    pub url: Option<String>,
    /// Headers for every request to `url`.
    pub headers: BTreeMap<String, String>,
    /// A PEM file of certificates to trust beside the system's.
    pub ca_file: Option<String>,
    pub oauth: OAuth,
    /// Where a person gets this target's credentials. The agent is given it when they are missing.
    pub connect_url: Option<String>,
    /// Names or globs of tools to allow, as `--allow` does.
    pub allow: Vec<String>,
    /// Names or globs of tools to refuse, as `--deny` does.
    pub deny: Vec<String>,
    /// Open shells, dispatchers and other tools that can write, for the calls that are proven to read.
    pub allow_proven: bool,
    /// Prefixes of command lines that only read, such as `mytool status`. `*` stands for every unknown program.
    pub commands: Vec<String>,
    /// The tables that calls may read, as `schema.table`. `*` stands for any characters.
    pub tables: TableRules,
    pub columns: ColumnRules,
    /// The files and folders that calls may name, as globs.
    pub paths: Lists<PathPattern>,
    /// The URLs that calls may name.
    pub urls: Lists<UrlPattern>,
    /// Rules, by a tool's name or a glob.
    pub tools: BTreeMap<String, ToolRule>,
    /// The dialect of the SQL that this server runs.
    pub sql_dialect: Option<SqlDialect>,
    /// Functions that only read, beside the dialect's built-ins: `name` or `schema.name`.
    pub sql_functions: Vec<String>,
    pub provenance: Option<ProvenanceMode>,
    pub identifiers: Identifiers,
    /// How many calls are forwarded: `N`, `"N/minute"`, `"N/hour"` or `"N/day"`.
    pub budget: Option<Budget>,
    /// The size past which a tool's result is cut, at a row or a line.
    pub max_result_bytes: Option<NonZeroUsize>,
    /// Have PostgreSQL itself refuse the program's writes, and end its slow queries.
    pub read_only_session: bool,
    /// What the server may ask of the client. The default is roots and elicitation.
    pub client_requests: Option<Vec<ClientRequest>>,
    /// Methods outside the MCP specification to relay. They are not judged.
    pub methods: Vec<String>,
    /// Have the kernel deny the program every write outside `sandbox_write`.
    pub sandbox: bool,
    /// Paths that the sandboxed program may write to.
    pub sandbox_write: Vec<String>,
    /// Cut the sandboxed program off from the network.
    pub sandbox_offline: bool,
}

/// Where the record is kept, and for how long.
#[derive(Clone, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct LedgerOptions {
    /// An SQLite file or a `postgres://` URL. The default is `ledger.db` in the state folder.
    pub location: Option<String>,
    /// Records older than this are deleted. 0 keeps them for ever.
    pub keep_days: u32,
    /// Past this size the oldest records are deleted. 0 sets no bound.
    pub keep_bytes: u64,
    /// Set to false to store decisions without what the server answered.
    pub store_results: bool,
    /// Flush SQLite to the disk before each call is forwarded, so that the record outlasts a power cut.
    pub fsync: bool,
    /// The memory for recent observations. Older ones are looked up in the ledger.
    pub index_bytes: usize,
}

impl Default for LedgerOptions {
    fn default() -> Self {
        Self {
            location: None,
            keep_days: 30,
            keep_bytes: 1 << 30,
            store_results: true,
            fsync: false,
            index_bytes: 8 << 20,
        }
    }
}

/// What is masked beside the secrets that readgate knows.
#[derive(Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Redaction {
    /// Mask personal data too, such as e-mail addresses and card numbers.
    pub personal_data: bool,
    /// Give each piece of personal data a placeholder of its own, which is the same throughout a scope.
    pub pseudonyms: bool,
    /// A secret that keeps pseudonyms the same across restarts and replicas. Without it each process makes its own.
    pub pseudonym_key: Option<String>,
    /// Regular expressions, each under the kind that its matches are masked as.
    pub patterns: BTreeMap<String, String>,
    /// Keys whose values are not masked, unless they hold a credential that readgate handed to the server.
    pub exempt_keys: Vec<String>,
}

/// The listener that `listen` opens.
#[derive(Clone, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Http {
    /// Origins that browsers may call from, such as `https://app.example.com`, beside loopback ones.
    pub allowed_origins: Vec<String>,
    /// Host names that a loopback listener answers to beside its own, as behind a reverse proxy.
    pub allowed_hosts: Vec<String>,
    /// Connections open at once. Past it, the one that has been idle longest is closed.
    pub connections: NonZeroUsize,
    /// Sessions open at once. With a local server, each has a process of its own.
    pub sessions: usize,
    /// A session with nothing open for this long is ended.
    pub idle_seconds: u32,
    /// How long a request's headers, and then its body, may take to arrive, and a client may stop reading.
    pub request_seconds: u32,
    /// How long SIGTERM waits for the calls in flight.
    pub drain_seconds: u32,
}

impl Default for Http {
    fn default() -> Self {
        Self {
            allowed_origins: Vec::new(),
            allowed_hosts: Vec::new(),
            connections: NonZeroUsize::new(2048).unwrap_or(NonZeroUsize::MAX),
            sessions: 128,
            idle_seconds: 900,
            request_seconds: 30,
            drain_seconds: 25,
        }
    }
}
