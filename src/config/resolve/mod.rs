//! Merges the flags and the config file into settings. Flags win.

mod ledger;
mod policy;
mod read_only;
mod roles;
#[cfg_attr(not(target_os = "linux"), allow(dead_code, reason = "only Linux has the sandbox"))]
mod sandbox;
mod server;
mod target;
mod widening;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use self::target::TargetResolver;
use super::auth::{Auth, check_scope};
use super::expand::{Expander, flag_or_file};
use super::file::{ConfigFile, TargetEntry};
use super::oauth::OAuth;
use super::{
    Budget, ConfigError, Flags, LedgerFlags, Limits, Mode, PinMode, Redaction, Role, Settings, TargetFlags,
    TargetRules, Window,
};

const PROBE_BUDGET: u32 = 100;

impl Settings {
    pub fn resolve(flags: Flags) -> Result<Self, ConfigError> {
        // A pipe can be read only once. A missing file has its own message.
        if flags.reload && flags.ledger.config.as_ref().is_none_or(|path| path.exists() && !path.is_file()) {
            return Err(ConfigError::new("--reload needs --config, with the path of an ordinary file"));
        }
        let mut file = ConfigFile::load(flags.ledger.config.as_deref())?;
        file.limits.reply_seconds = flags.target.reply_seconds.map_or(file.limits.reply_seconds, u32::from);
        let mut expander = Expander::new(&file.folder);
        let mode = flags.mode.or(file.mode).unwrap_or_default();
        let listen = flag_or_file(flags.listen, file.listen.as_deref(), |text| expander.text(text))?;
        let scope =
            flag_or_file(flags.target.scope.clone(), file.scope.as_deref(), |text| expander.text(text))?;
        let pins = flag_or_file(flags.target.pins.clone(), file.pins.as_deref(), |path| expander.path(path))?;
        let pins = pins.map_or(PinMode::FirstSight, PinMode::File);
        let ledger = ledger::resolve(&flags.ledger, &file, &mut expander)?;
        let pseudonym_key =
            file.redaction.pseudonym_key.as_deref().map(|key| expander.text(key)).transpose()?;
        // Callers' tokens need not be set where nothing listens.
        let auth = if listen.is_some() { file.auth.expanded(&mut expander)? } else { Auth::default() };
        if scope.as_deref() == Some("") {
            return Err(ConfigError::new("the scope's name is empty. Give it one, or leave the scope out"));
        }
        scope.as_deref().map(check_scope).transpose()?;

        let window = if listen.is_some() { Window::Hour } else { Window::Total };
        let resolver = TargetResolver {
            flags: &flags.target,
            file: &file,
            mode,
            default_budget: (mode == Mode::Probe).then_some(Budget { calls: PROBE_BUDGET, window }),
        };
        let (mut targets, rules): (Vec<_>, Vec<_>) = resolver.targets()?.into_iter().unzip();
        sandbox::check(&mut targets, &ledger, &pins, flags.ledger.config.as_deref())?;
        let targets: Vec<_> = targets.into_iter().map(Arc::new).collect();
        let roles = roles::resolve(&file, &targets, &rules)?;
        let (rules, roles) = match &flags.target.role {
            Some(name) => (roles::chosen(roles, name)?, Vec::new()),
            None => (rules, roles),
        };
        let ConfigFile { limits, redaction, http, source, .. } = file;
        Ok(Self {
            mode,
            listen,
            scope,
            pins,
            targets,
            rules,
            roles,
            ledger,
            limits: limits.checked()?,
            redaction: Redaction { pseudonym_key, ..redaction },
            http,
            auth,
            allow_unauthenticated: flags.allow_unauthenticated,
            reload: flags.reload,
            config_text: source.text,
        })
    }
}

impl TargetRules {
    /// Reads only what decides a call, so the server's own settings and variables need not be there.
    pub fn resolve(ledger: &LedgerFlags, flags: &TargetFlags) -> Result<Self, ConfigError> {
        let file = ConfigFile::load(ledger.config.as_deref())?;
        let resolver = TargetResolver { flags, file: &file, mode: Mode::Transparent, default_budget: None };
        let only = file.targets.keys().next().filter(|_| file.targets.len() == 1);
        let key = flags.target.as_ref().or(flags.name.as_ref()).or(only);
        let key = key.ok_or_else(|| ConfigError::new("no target is named. Give --target NAME"))?;
        let entry = match file.targets.get(key) {
            None if !file.targets.is_empty() => return Err(resolver.no_such_target(key)),
            entry => entry.cloned().unwrap_or_default(),
        };
        // The server's settings are replaced with a placeholder, which is never started.
        let entry = TargetEntry {
            command: Some(key.clone()),
            args: Vec::new(),
            env: BTreeMap::new(),
            cwd: None,
            url: None,
            headers: BTreeMap::new(),
            ca_file: None,
            oauth: OAuth::default(),
            connect_url: None,
            sandbox: false,
            sandbox_write: Vec::new(),
            sandbox_offline: false,
            ..entry
        };
        let (target, rules) = resolver.target(Some(flags.name.as_ref().unwrap_or(key)), entry)?;
        let name = target.name.clone();
        let roles = roles::resolve(&file, &[Arc::new(target)], std::slice::from_ref(&rules))?;
        let (own, roles) = match &flags.role {
            Some(name) => (roles::chosen(roles, name)?.pop().unwrap_or(rules), None),
            None => (rules, Some(roles)),
        };
        let policy_of = |role: Role| Some((role.name, role.rules.first()?.policy.clone()));
        Ok(Self {
            name,
            policy: own.policy.clone(),
            by_role: roles.map(|roles| roles.into_iter().filter_map(policy_of).collect()),
            limits: file.limits.checked()?,
        })
    }
}

impl Limits {
    pub fn of_file(config: Option<&Path>) -> Result<Self, ConfigError> {
        Ok(ConfigFile::load(config)?.limits)
    }
}
