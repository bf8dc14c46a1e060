//! A temporary folder with the sample database and a ledger, which is removed when the tour ends.

use std::path::PathBuf;
use std::process::Command;
use std::{env, fs, io};

use serde_json::Value;
use tempfile::TempDir;

use super::client::DemoAgent;
use super::shop::Shop;

const DATABASE: &str = "shop.db";

pub struct Workspace {
    folder: TempDir,
    /// The database file before the tour.
    original: Vec<u8>,
}

impl Workspace {
    pub fn create() -> io::Result<Self> {
        let folder = TempDir::with_prefix("readgate-demo-")
            .map_err(|error| io::Error::other(format!("the demo needs a temporary folder: {error}")))?;
        let database = folder.path().join(DATABASE);
        Shop::open(&database)?;
        Ok(Self { original: fs::read(database)?, folder })
    }

    /// Starts `readgate run FLAGS` in front of the sample server. `rules` are lines of the target's table.
    pub fn connect(&self, flags: &[&str], rules: &str) -> io::Result<DemoAgent> {
        let config = self.path("readgate.toml");
        fs::write(&config, format!("[targets.shop]\nsql_dialect = \"sqlite\"\n{rules}"))?;
        let mut proxy = self.readgate()?;
        proxy.args(["run", "--name", "shop", "--config"]).arg(config).args(flags);
        proxy.arg("--").arg(env::current_exe()?).arg("sample-server").arg(self.path(DATABASE));
        DemoAgent::start(proxy, self.path("proxy.log"))
    }

    /// A copy of the shop as it was before the tour, with no proxy in front.
    pub fn unguarded_copy(&self) -> io::Result<Shop> {
        let copy = self.path("copy.db");
        fs::write(&copy, &self.original)?;
        Ok(Shop::open(&copy)?)
    }

    pub fn is_database_unchanged(&self) -> io::Result<bool> {
        Ok(fs::read(self.path(DATABASE))? == self.original)
    }

    /// The `outcome` of each call in `readgate log --json`.
    pub fn logged_outcomes(&self) -> io::Result<Vec<Value>> {
        let log = self.readgate()?.args(["log", "--json"]).output()?;
        if !log.status.success() {
            return Err(io::Error::other(String::from_utf8_lossy(&log.stderr).trim()));
        }
        let records = serde_json::Deserializer::from_slice(&log.stdout).into_iter::<Value>();
        records.map(|record| Ok(record?.get("outcome").cloned().unwrap_or_default())).collect()
    }

    /// A command for this program that ignores the user's own ledger, state and settings.
    fn readgate(&self) -> io::Result<Command> {
        let mut command = Command::new(env::current_exe()?);
        for (name, _) in env::vars_os().filter(|(name, _)| name.to_string_lossy().starts_with("READGATE_")) {
            command.env_remove(name);
        }
        command.env("READGATE_STATE_DIR", self.path("state"));
        Ok(command)
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }
}
