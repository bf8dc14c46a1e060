//! The config file and the flags, resolved once into [`Settings`].

pub mod auth;
mod budget;
mod error;
mod expand;
mod file;
mod flags;
mod folders;
mod limits;
pub mod oauth;
mod policy;
mod resolve;
mod target;
mod text;
mod tls;

use std::path::PathBuf;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;

pub use budget::{Budget, Window};
pub use error::{ConfigError, nearest};
pub use file::{Http, LedgerOptions, Redaction};
pub use flags::{Flags, LedgerFlags, TargetFlags};
pub use folders::{create_private_folder, expand_home, state_folder, token_folder};
pub use limits::Limits;
pub use policy::{ClientRequest, Identifiers, Pattern, Policy, Price, ProvenanceMode, SqlDialect, ToolRule};
pub use target::{LocalServer, RemoteServer, Sandbox, Server, Target};
pub use text::{Encoding, read_text};
pub use tls::{Trust, tls_client};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    /// The agent sees the server itself, less the tools that write.
    #[default]
    Transparent,
    /// The agent explores any number of servers through a few fixed tools.
    Probe,
}

/// What a server's definitions are held to.
pub enum PinMode {
    FirstSight,
    File(PathBuf),
    /// For `readgate pin`, which makes the comparison itself.
    Unchecked,
}

pub struct Settings {
    pub mode: Mode,
    pub listen: Option<String>,
    /// The lasting scope that `--scope` names.
    pub scope: Option<String>,
    pub pins: PinMode,
    /// Never empty.
    pub targets: Vec<Arc<Target>>,
    pub ledger: LedgerSettings,
    pub limits: Limits,
    pub redaction: Redaction,
    pub http: Http,
    pub auth: auth::Auth,
    /// Whether the operator means to serve beyond loopback with no authentication.
    pub allow_unauthenticated: bool,
}

impl Settings {
    /// Every named value that may be a credential: those of the targets and callers, and the ledger's URL.
    pub fn credentials(&self) -> Vec<(String, String)> {
        let mut all: Vec<_> =
            self.targets.iter().flat_map(|target| target.credentials.iter().cloned()).collect();
        if let LedgerLocation::Postgres(url) = &self.ledger.location {
            all.push(("ledger".to_owned(), url.clone()));
        }
        all.extend(self.auth.secrets().map(|token| ("password".to_owned(), token.clone())));
        all
    }
}

#[derive(Clone)]
pub struct LedgerSettings {
    pub location: LedgerLocation,
    pub options: LedgerOptions,
}

#[derive(Clone)]
pub enum LedgerLocation {
    Sqlite(PathBuf),
    /// A connection URL, which may hold a password.
    Postgres(String),
}

/// The JSON Schema of the config file, in the draft that TOML editors read.
pub fn json_schema() -> schemars::Schema {
    schemars::generate::SchemaSettings::draft07().into_generator().into_root_schema_for::<file::ConfigFile>()
}
