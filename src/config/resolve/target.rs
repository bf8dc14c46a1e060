//! Chooses the targets of a run, and resolves each one.

use std::sync::Arc;

use super::{policy, read_only, server};
use crate::config::expand::Expander;
use crate::config::file::{ConfigFile, TargetEntry};
use crate::config::{Budget, ClientRequest, ConfigError, Mode, Rules, Server, Target, TargetFlags};

pub struct TargetResolver<'a> {
    pub flags: &'a TargetFlags,
    pub file: &'a ConfigFile,
    pub mode: Mode,
    pub default_budget: Option<Budget>,
}

impl TargetResolver<'_> {
    pub fn targets(&self) -> Result<Vec<(Target, Arc<Rules>)>, ConfigError> {
        let (flags, entries) = (self.flags, &self.file.targets);
        if flags.url.is_some() || !flags.command.is_empty() {
            return Ok(vec![self.target(flags.name.as_deref(), self.entry_for_flags()?)?]);
        }
        let chosen: Vec<_> =
            entries.iter().filter(|(name, _)| flags.target.as_ref().is_none_or(|t| t == *name)).collect();
        match (chosen.len(), &flags.target) {
            (0, None) => Err(ConfigError::new(
                "no server is named. Give `-- COMMAND`, `--url URL`, or `--config FILE` with a [targets.NAME] table",
            )),
            (0, Some(name)) => Err(self.no_such_target(name)),
            (2.., _) if flags.name.is_some() => {
                Err(ConfigError::new("--name fits one target. Choose it with --target"))
            }
            _ => chosen
                .into_iter()
                .map(|(name, entry)| {
                    self.target(Some(flags.name.as_ref().unwrap_or(name)), entry.clone())
                        .map_err(|error| error.within(format_args!("target {name}")))
                })
                .collect(),
        }
    }

    /// A server named on the command line takes its rules from the file's target of the same `--name`.
    fn entry_for_flags(&self) -> Result<TargetEntry, ConfigError> {
        match &self.flags.name {
            _ if self.file.targets.is_empty() => Ok(TargetEntry::default()),
            Some(name) => self.file.targets.get(name).cloned().ok_or_else(|| self.no_such_target(name)),
            // Going on would silently drop the deny rules in the file.
            None => Err(ConfigError::new(
                "the config has targets and the command line names a server too. Say whose rules apply with --name",
            )),
        }
    }

    pub fn no_such_target(&self, name: &str) -> ConfigError {
        let known: Vec<&str> = self.file.targets.keys().map(String::as_str).collect();
        ConfigError::new(format!("the config has no target {name:?}. It has: [{}]", known.join(", ")))
    }

    pub fn target(
        &self,
        name: Option<&str>,
        entry: TargetEntry,
    ) -> Result<(Target, Arc<Rules>), ConfigError> {
        if name.is_some_and(|name| name.is_empty() || name.contains(char::is_control)) {
            return Err(ConfigError::new("a target's name must be printable and not empty"));
        }
        let mut expander = Expander::new(&self.file.folder);
        let connect_url = entry.connect_url.as_deref().map(|url| expander.text(url)).transpose()?;
        let mut server = match server::resolve(self.flags, &entry, &mut expander, &self.file.own_variables) {
            Err(cause) if expander.lacks_value && connect_url.is_some() && self.mode == Mode::Probe => {
                Server::Unconnected(cause.to_string())
            }
            resolved => resolved?,
        };
        let mut credentials = expander.used;
        credentials.extend(server::credentials(&server));
        let mut policy = policy::resolve(self.flags, &entry, &server)?;
        let read_only_session = (self.flags.read_only_session || entry.read_only_session)
            .then(|| read_only::apply(&mut server, &mut policy, &self.file.limits))
            .transpose()?;
        let rules = Rules {
            policy,
            budget: self.flags.budget.or(entry.budget).or(self.default_budget),
            max_result_bytes: self.flags.max_result_bytes.or(entry.max_result_bytes),
            narrowing: None,
        };
        let identity = name.map_or_else(|| server::identity(&server), str::to_owned);
        let name = name.map_or_else(|| server::short_name(&server), str::to_owned);
        // `--name` may give the one chosen target another name than the file has for it.
        let only_key = self.file.targets.keys().next().filter(|_| self.file.targets.len() == 1);
        let target = Target {
            key: self.flags.target.as_ref().or(only_key).unwrap_or(&name).clone(),
            name,
            identity,
            read_only_session,
            client_requests: entry
                .client_requests
                .unwrap_or(vec![ClientRequest::Roots, ClientRequest::Elicitation]),
            methods: entry.methods,
            server,
            connect_url,
            credentials,
        };
        Ok((target, Arc::new(rules)))
    }
}
