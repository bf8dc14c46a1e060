//! Checks the roles, and applies each to the targets' rules.

use std::sync::Arc;

use serde_json::Value;

use super::widening::widening;
use crate::config::access::Access;
use crate::config::file::{ConfigFile, TargetEntry};
use crate::config::role_entry::{RoleEntry, RoleRules};
use crate::config::rules::Narrowing;
use crate::config::{ConfigError, Pattern, Role, Rules, Target, ToolRule};

/// The roles in the order of the file, which is the order in which a caller is matched.
pub fn resolve(
    file: &ConfigFile,
    targets: &[Arc<Target>],
    rules: &[Arc<Rules>],
) -> Result<Vec<Role>, ConfigError> {
    if file.roles.is_empty() {
        return Ok(Vec::new());
    }
    let keys: Vec<&String> = targets.iter().map(|target| &target.key).collect();
    let order = file.source.keys_in_order("roles");
    let entries = order.iter().filter_map(|name| file.roles.get_key_value(name));
    let role = |(name, entry): (&String, &RoleEntry)| {
        check_callers(file, name, entry)?;
        check_targets(file, name, entry, &keys)?;
        let unchanged = RoleRules::default();
        let narrowed = rules.iter().zip(&keys).map(|(whole, key)| {
            narrow(whole, name, entry.targets.get(*key).unwrap_or(&unchanged)).map(Arc::new)
        });
        Ok(Role {
            name: name.clone(),
            tokens: entry.tokens.clone(),
            claims: entry.claims.clone(),
            rules: narrowed.collect::<Result<_, _>>()?,
        })
    };
    entries.map(role).collect()
}

/// The rules under the role that `--role` names.
pub fn chosen(roles: Vec<Role>, name: &str) -> Result<Vec<Arc<Rules>>, ConfigError> {
    let known = roles.iter().map(|role| role.name.as_str()).collect::<Vec<_>>().join(", ");
    let role = roles.into_iter().find(|role| role.name == name);
    role.map(|role| role.rules)
        .ok_or_else(|| ConfigError::new(format!("the config has no role {name:?}. It has: [{known}]")))
}

fn check_callers(file: &ConfigFile, name: &str, entry: &RoleEntry) -> Result<(), ConfigError> {
    if name.is_empty() || name.contains(char::is_control) {
        return Err(file.source.error_at(&["roles", name], "a role's name must be printable and not empty"));
    }
    // The name is not quoted: a token itself may have been written in its place.
    if let Some(at) =
        entry.tokens.iter().position(|token| file.auth.named_tokens().all(|(it, _)| it != token))
    {
        let known: Vec<&str> = file.auth.named_tokens().map(|(name, _)| name.as_str()).collect();
        let message =
            format!("item {} is not a name in [auth.tokens], which has: [{}]", at + 1, known.join(", "));
        return Err(file.source.error_at(&["roles", name, "tokens"], message));
    }
    match entry.claims.iter().find(|(_, wanted)| !is_claim_value(wanted)) {
        Some((claim, _)) => Err(file.source.error_at(
            &["roles", name, "claims", claim],
            "give one string, number or boolean. For another value, add another role",
        )),
        None => Ok(()),
    }
}

fn is_claim_value(wanted: &Value) -> bool {
    match wanted {
        Value::Object(inner) => !inner.is_empty() && inner.values().all(is_claim_value),
        _ => !wanted.is_array(),
    }
}

/// Checks the rules for every target of the file, and not only for those that this run uses.
fn check_targets(
    file: &ConfigFile,
    name: &str,
    entry: &RoleEntry,
    in_use: &[&String],
) -> Result<(), ConfigError> {
    let from_flags = TargetEntry::default();
    for (key, rules) in &entry.targets {
        let place = ["roles", name, "targets", key];
        let error = |rule: &str, message| file.source.error_at(&[&place[..], &[rule]].concat(), message);
        let Some(target) = file.targets.get(key).or(in_use.contains(&key).then_some(&from_flags)) else {
            let known: Vec<&str> = file.targets.keys().map(String::as_str).collect();
            let message = format!("the config has no such target. It has: [{}]", known.join(", "));
            return Err(file.source.error_at(&place, message));
        };
        if let Some(message) = rules.deny.iter().find_map(|glob| glob.parse::<Pattern>().err()) {
            return Err(error("deny", message));
        }
        if let Some((rule, how)) = widening(rules, target) {
            return Err(error(
                rule,
                format!("{how}, and a role only narrows. Change the target's own rules"),
            ));
        }
    }
    Ok(())
}

/// The target's rules with the role's added, so that a call must pass both.
fn narrow(whole: &Arc<Rules>, role: &str, rules: &RoleRules) -> Result<Rules, ConfigError> {
    let denied = rules.deny.iter().map(|glob| glob.parse()).collect::<Result<Vec<Pattern>, _>>();
    let denied = denied.map_err(ConfigError::new)?;
    let mut narrowed = Rules::clone(whole);
    let deny = ToolRule { deny: true, ..ToolRule::default() };
    narrowed.policy.rules.extend(denied.iter().map(|pattern| (pattern.clone(), deny.clone())));
    narrowed.policy.access.push(Access {
        tables: rules.tables.clone(),
        columns: rules.columns.clone(),
        paths: rules.paths.clone(),
        urls: rules.urls.clone(),
    });
    narrowed.budget = match (whole.budget, rules.budget) {
        (Some(own), Some(roles)) if own.window == roles.window && own.calls < roles.calls => Some(own),
        (own, roles) => roles.or(own),
    };
    let (role, whole, max_result_bytes) = (role.to_owned(), Arc::clone(whole), rules.max_result_bytes);
    Ok(Rules { narrowing: Some(Narrowing { role, whole, denied, max_result_bytes }), ..narrowed })
}
