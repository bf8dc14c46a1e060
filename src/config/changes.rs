//! What differs between two versions of the config file, and which of it needs a restart.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use toml::{Table, Value};
use toml_edit::Key;

use super::{ConfigError, Server, Settings, Target};

/// A target's keys that can let a write through, if they were written for another server.
const OPENING_KEYS: [&str; 6] =
    ["allow", "allow_proven", "commands", "sql_dialect", "sql_functions", "tools"];
/// The other keys of a target's rules. All the rest say how its server is reached.
const LIMITING_KEYS: [&str; 9] =
    ["budget", "columns", "deny", "identifiers", "max_result_bytes", "paths", "provenance", "tables", "urls"];

/// One line of the difference. Only a rule shows its value, since any other may be a secret.
#[derive(Debug)]
pub struct Change {
    kind: ChangeKind,
    keys: Vec<String>,
    value: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, strum::Display)]
enum ChangeKind {
    #[strum(to_string = "+")]
    Added,
    #[strum(to_string = "-")]
    Removed,
    #[strum(to_string = "~")]
    Changed,
}

#[derive(PartialEq)]
enum Section {
    Rules,
    Callers,
    Fixed,
}

/// What a reload does.
pub struct Changes {
    /// Since the settings that were applied last.
    pub applied: Vec<Change>,
    /// The keys that differ from those that the process started with, and stay as they were.
    pub needs_restart: BTreeSet<String>,
}

impl Changes {
    /// Takes out of `new` the targets that are not running. Fails where `new` cannot be applied safely.
    pub fn between(started: &Settings, applied: &Settings, new: &mut Settings) -> Result<Self, ConfigError> {
        let is_running = |target: &Target| started.targets.iter().any(|it| it.key == target.key);
        let added = new.targets.iter().filter(|target| !is_running(target));
        let mut needs_restart: BTreeSet<_> = added.map(|target| dotted(&["targets", &target.key])).collect();
        new.retain_targets(is_running);
        let is_served = |change: &Change| {
            change.target().is_none_or(|key| started.targets.iter().any(|it| it.key == key))
        };

        let (mut fixed, mut changes) = (difference(started, new), difference(applied, new));
        fixed.retain(|change| is_served(change) && section(&change.keys) == Section::Fixed);
        changes.retain(|change| is_served(change) && section(&change.keys) != Section::Fixed);
        needs_restart.extend(fixed.iter().map(|change| dotted(&change.keys)));
        for target in &started.targets {
            let key = dotted(&["targets", &target.key]);
            let Some(renewed) = new.targets.iter().find(|it| it.key == target.key) else {
                return Err(ConfigError::new(format!(
                    "{key} is gone from the file, and removing a target needs a restart. To shut it at once, \
                     keep it with `deny = [\"*\"]`"
                )));
            };
            let is_own = |change: &&Change| change.target() == Some(&target.key);
            if let Some(server_change) = fixed.iter().find(is_own) {
                changes.iter().filter(is_own).try_for_each(|change| change.check_beside(server_change))?;
            } else if target.credentials != renewed.credentials {
                needs_restart.insert(format!("the credentials of {key}"));
            }
            if hidden_paths(target) != hidden_paths(renewed) {
                needs_restart.insert(format!("the paths that the sandbox of {key} hides"));
            }
        }
        Ok(Self { applied: changes, needs_restart })
    }
}

impl Change {
    /// The key of the target that this is about, if it is about one.
    pub fn target(&self) -> Option<&str> {
        match self.keys.as_slice() {
            [targets, key, ..] if targets == "targets" => Some(key),
            [roles, _, targets, key, ..] if roles == "roles" && targets == "targets" => Some(key),
            _ => None,
        }
    }

    /// The old server keeps running, so it must not get rules that were written for the new one.
    fn check_beside(&self, server_change: &Self) -> Result<(), ConfigError> {
        let may_open = |key: &String| {
            OPENING_KEYS.contains(&key.as_str()) || (key == "deny" && self.kind == ChangeKind::Removed)
        };
        match self.keys.as_slice() {
            [targets, _, key, ..] if targets == "targets" && may_open(key) => Err(ConfigError::new(format!(
                "{} needs a restart, and the change to {} may be safe only after it. Restart readgate",
                dotted(&server_change.keys),
                dotted(&self.keys)
            ))),
            _ => Ok(()),
        }
    }
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.kind, dotted(&self.keys))?;
        self.value.iter().try_for_each(|value| write!(f, " = {value}"))
    }
}

fn hidden_paths(target: &Target) -> Option<&[std::path::PathBuf]> {
    let Server::Local(server) = &target.server else { return None };
    Some(&server.sandbox.as_ref()?.denied)
}

fn dotted(keys: &[impl AsRef<str>]) -> String {
    keys.iter().map(|key| Key::new(key.as_ref()).to_string()).collect::<Vec<_>>().join(".")
}

fn section(keys: &[String]) -> Section {
    match keys.iter().map(String::as_str).collect::<Vec<_>>().as_slice() {
        ["targets", _, key, ..] if OPENING_KEYS.contains(key) || LIMITING_KEYS.contains(key) => {
            Section::Rules
        }
        ["roles", ..] => Section::Rules,
        ["auth", "tokens" | "metrics_token" | "jwt", ..] => Section::Callers,
        _ => Section::Fixed,
    }
}

fn difference(old: &Settings, new: &Settings) -> Vec<Change> {
    let mut changes = difference_of_tables(&table(old), &table(new));
    let order = |of: &Settings, among: &Settings| {
        let names = of.roles.iter().map(|role| role.name.clone());
        names.filter(|name| among.roles.iter().any(|role| role.name == *name)).collect::<Vec<_>>()
    };
    if order(old, new) != order(new, old) {
        let names = new.roles.iter().map(|role| role.name.as_str()).collect::<Vec<_>>();
        let value = Some(Value::from(names).to_string());
        changes.push(Change { kind: ChangeKind::Changed, keys: vec!["roles".to_owned()], value });
    }
    changes
}

/// The file as it is written, but with the callers' tokens expanded, since those may come from other files.
fn table(settings: &Settings) -> Table {
    let mut table: Table = settings.config_text.parse().unwrap_or_default();
    if let Some(Value::Table(auth)) = table.get_mut("auth") {
        auth.extend(settings.auth.tokens.clone().map(|tokens| ("tokens".to_owned(), tokens.into())));
        auth.extend(settings.auth.metrics_token.clone().map(|it| ("metrics_token".to_owned(), it.into())));
    }
    table
}

fn difference_of_tables(old: &Table, new: &Table) -> Vec<Change> {
    let mut values = BTreeMap::<Vec<String>, [BTreeSet<String>; 2]>::new();
    flatten(old, &[], &mut |keys, value| _ = values.entry(keys).or_default()[0].insert(value));
    flatten(new, &[], &mut |keys, value| _ = values.entry(keys).or_default()[1].insert(value));
    let mut changes = Vec::new();
    for (keys, [old, new]) in values.into_iter().filter(|(_, [old, new])| old != new) {
        let change =
            |kind, value: Option<&String>| Change { kind, keys: keys.clone(), value: value.cloned() };
        if section(&keys) == Section::Rules {
            changes.extend(old.difference(&new).map(|value| change(ChangeKind::Removed, Some(value))));
            changes.extend(new.difference(&old).map(|value| change(ChangeKind::Added, Some(value))));
        } else {
            changes.push(match (old.is_empty(), new.is_empty()) {
                (true, _) => change(ChangeKind::Added, None),
                (_, true) => change(ChangeKind::Removed, None),
                _ => change(ChangeKind::Changed, None),
            });
        }
    }
    changes
}

/// Visits each value that is no table. The order in a rule's list means nothing, so its items come one by one.
fn flatten(table: &Table, above: &[String], visit: &mut impl FnMut(Vec<String>, String)) {
    for (key, value) in table {
        let keys = [above, std::slice::from_ref(key)].concat();
        match value {
            Value::Table(inner) => flatten(inner, &keys, visit),
            Value::Array(items) if !items.is_empty() && section(&keys) == Section::Rules => {
                items.iter().for_each(|item| visit(keys.clone(), format!("[{item}]")));
            }
            _ => visit(keys, value.to_string()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rules_show_their_values_and_all_else_only_its_key() {
        for (old, new, lines) in [
            ("targets.a.deny = ['x', 'y']", "[targets.a]\ndeny = ['y', 'x'] # sorted", &[][..]),
            ("targets.a.deny = ['x']", "targets.a.deny = ['x', 'y']", &[r#"+ targets.a.deny = ["y"]"#]),
            (
                "targets.a.budget = 1",
                "targets.a.budget = 2",
                &["- targets.a.budget = 1", "+ targets.a.budget = 2"],
            ),
            ("", "targets.'a b'.tables.allow = []", &[r#"+ targets."a b".tables.allow = []"#]),
            ("roles.r.tokens = ['ana']", "", &[r#"- roles.r.tokens = ["ana"]"#]),
            ("targets.a.args = ['x', 'y']", "targets.a.args = ['y', 'x']", &["~ targets.a.args"]),
            ("", "targets.a.env.PASSWORD = 'secret'", &["+ targets.a.env.PASSWORD"]),
            (
                "auth.tokens = { a = 'one', b = 'two' }",
                "auth.tokens.a = 'new'",
                &["~ auth.tokens.a", "- auth.tokens.b"],
            ),
        ] {
            let changes = difference_of_tables(&old.parse().unwrap(), &new.parse().unwrap());
            assert_eq!(changes.iter().map(Change::to_string).collect::<Vec<_>>(), lines, "{old} -> {new}");
        }
    }

    #[test]
    fn each_key_of_a_target_is_a_rule_or_says_how_its_server_is_reached() {
        let schema = crate::config::json_schema().to_value();
        let keys = schema["definitions"]["TargetEntry"]["properties"].as_object().unwrap().keys();
        let fixed = keys.filter(|key| section(&["targets", "a", key].map(str::to_owned)) == Section::Fixed);
        let expected = "args ca_file client_requests command connect_url cwd env headers methods oauth \
                        read_only_session sandbox sandbox_offline sandbox_write url";
        assert_eq!(fixed.map(String::as_str).collect::<BTreeSet<_>>(), expected.split(' ').collect());
    }
}
