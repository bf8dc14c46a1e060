//! Merges a target's entry and the flags into the gate's policy.

use crate::config::access::Access;
use crate::config::file::TargetEntry;
use crate::config::{ConfigError, Pattern, Policy, Server, TargetFlags, ToolRule};

pub fn resolve(flags: &TargetFlags, entry: &TargetEntry, server: &Server) -> Result<Policy, ConfigError> {
    let allow = ToolRule { allow: true, ..ToolRule::default() };
    let deny = ToolRule { deny: true, ..ToolRule::default() };
    let mut rules = Vec::new();
    let listed =
        entry.allow.iter().map(|glob| (glob, &allow)).chain(entry.deny.iter().map(|glob| (glob, &deny)));
    for (glob, rule) in listed.chain(&entry.tools) {
        check_rule(rule).map_err(|error| error.within(format_args!("tools.{glob}")))?;
        rules.push((glob.parse::<Pattern>().map_err(ConfigError::new)?, rule.clone()));
    }
    rules.extend(flags.allow.iter().map(|pattern| (pattern.clone(), allow.clone())));
    rules.extend(flags.deny.iter().map(|pattern| (pattern.clone(), deny.clone())));
    if entry.commands.iter().any(|prefix| prefix.trim().is_empty()) {
        return Err(ConfigError::new("`commands` has an empty prefix. Name a program, or write \"*\""));
    }
    Ok(Policy {
        rules,
        allow_proven: flags.allow_proven || entry.allow_proven,
        commands: entry.commands.clone(),
        access: vec![Access {
            tables: entry.tables.clone(),
            columns: entry.columns.clone(),
            paths: entry.paths.clone(),
            urls: entry.urls.clone(),
        }],
        home: home_of(server),
        sql_dialect: flags.sql_dialect.or(entry.sql_dialect),
        sql_functions: [entry.sql_functions.as_slice(), &flags.sql_function].concat(),
        provenance: flags.provenance.or(entry.provenance).unwrap_or_default(),
        identifiers: entry.identifiers.clone(),
    })
}

fn home_of(server: &Server) -> Option<String> {
    let Server::Local(server) = server else { return None };
    let (_, home) = server.env.iter().rfind(|(name, _)| name == "HOME" || name == "USERPROFILE")?;
    home.to_str().map(str::to_owned)
}

fn check_rule(rule: &ToolRule) -> Result<(), ConfigError> {
    if rule.language.is_some() && rule.statement.is_none() {
        return Err(ConfigError::new(
            "`language` needs `statement`, the JSON pointer to the argument that is in it",
        ));
    }
    let per = rule.price.as_ref().and_then(|price| price.per.as_ref());
    let dispatch =
        rule.dispatch.iter().flat_map(|dispatch| dispatch.arguments.iter().chain([&dispatch.tool]));
    match rule.statement.iter().chain(dispatch).chain(per).find(|pointer| !pointer.starts_with('/')) {
        Some(pointer) => {
            Err(ConfigError::new(format!("{pointer:?} is not a JSON pointer. Write \"/{pointer}\"")))
        }
        None => Ok(()),
    }
}
