//! Finds where the ledger is.

use std::path::Path;

use crate::config::expand::{Expander, flag_or_file};
use crate::config::file::ConfigFile;
use crate::config::folders::default_ledger;
use crate::config::{ConfigError, LedgerFlags, LedgerLocation, LedgerSettings, expand_home};

impl LedgerSettings {
    pub fn resolve(flags: &LedgerFlags) -> Result<Self, ConfigError> {
        let file = ConfigFile::load(flags.config.as_deref())?;
        resolve(flags, &file, &mut Expander::new(&file.folder))
    }
}

pub fn resolve(
    flags: &LedgerFlags,
    file: &ConfigFile,
    expander: &mut Expander,
) -> Result<LedgerSettings, ConfigError> {
    let given =
        flag_or_file(flags.ledger.clone(), file.ledger.location.as_deref(), |text| expander.text(text))?;
    let location = match given {
        None => LedgerLocation::Sqlite(default_ledger()?),
        Some(address) if LedgerLocation::is_postgres(&address) => LedgerLocation::Postgres(address),
        Some(other) if other.is_empty() || other.contains("://") => {
            return Err(ConfigError::new("the ledger must be the path of a file or a postgres:// URL"));
        }
        Some(path) if flags.ledger.is_some() => LedgerLocation::Sqlite(expand_home(Path::new(&path))),
        Some(path) => LedgerLocation::Sqlite(expander.resolve_path(&path)),
    };
    Ok(LedgerSettings { location, options: file.ledger.clone() })
}
