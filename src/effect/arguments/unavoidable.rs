//! What a tool's schema forces on a call: the defaults that write, and the arguments that always do.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use serde_json::Value;

use super::defaults::{UnsafeDefault, UnsafeDefaults};
use super::findings::shown;
use super::objections;
use super::role::{Callee, CodeRole, CommandRole, PathRole, Selector};
use super::scan::Scan;
use super::selector::{asks_for_write, names_write};
use super::signature::{Signature, required};
use super::values::{Checker, ToolKind};
use crate::catalog::{Outline, Outliner, Tool};
use crate::effect::declarations::Declarations;
use crate::effect::description::Claim;
use crate::effect::facts::{Effect, Objection, ObjectionKind, USE_ANOTHER_TOOL};
use crate::wire::pointer_step;

#[derive(Default)]
pub struct Unavoidable {
    pub defaults: UnsafeDefaults,
    /// The objections that apply to every call.
    pub objections: Vec<Objection>,
    /// The conditions on the top-level arguments that can ask for a write, for a person to read.
    pub demands: Vec<String>,
}

impl Unavoidable {
    pub fn new(
        tool: &Tool,
        signature: &Signature,
        declarations: &Declarations,
        checker: Checker<'_>,
    ) -> Self {
        let outliner = Outliner::new(tool.input_schema());
        let mut found = Self::default();
        // Through `$ref` many objects may share a member, so each default is checked once.
        let mut checked: HashMap<*const Value, Option<Arc<UnsafeDefault>>> = HashMap::new();
        let mut unsafe_among = |defaults: &UnsafeDefaults, parent| -> Vec<_> {
            let members = outliner.outline(parent).members.into_iter().filter_map(|(key, schema)| {
                let check = || {
                    let scan = Scan::new(signature, declarations, defaults, checker);
                    let objection = unsafe_default(key, &outliner.outline(schema), signature, scan)?;
                    Some(Arc::new(UnsafeDefault { key: key.to_owned(), objection }))
                };
                checked.entry(schema).or_insert_with(check).clone()
            });
            members.collect()
        };
        // Inner properties come last in the document, and an outer default such as `{}` depends on them.
        for (key, schema) in outliner.properties().collect::<Vec<_>>().into_iter().rev() {
            let members = unsafe_among(&found.defaults, schema);
            found.defaults.by_parent.entry(key.to_owned()).or_default().extend(members);
        }
        found.defaults.top = unsafe_among(&found.defaults, tool.input_schema());

        let needed: HashSet<_> =
            required(tool).chain(found.defaults.top.iter().map(|default| &*default.key)).collect();
        for (key, schema) in outliner.outline(tool.input_schema()).members {
            let (pointer, outline) = (pointer_step(key), outliner.outline(schema));
            if needed.contains(key) && !declarations.is_statement(&pointer) {
                found.objections.extend(
                    objection_to_any_value(key, &outline, signature, checker)
                        .map(|objection| objection.at(&pointer)),
                );
            }
            found.demands.extend(demand(key, &outline, signature));
        }
        found
    }
}

/// The objection to leaving out `key`, if the server would fill in something that does not only read.
fn unsafe_default(
    key: &str,
    outline: &Outline<'_>,
    signature: &Signature,
    scan: Scan<'_>,
) -> Option<Objection> {
    let (role, claims) = (signature.role(key), signature.claims(key));
    let objection = match outline.default.filter(|default| !default.is_null()) {
        // A safety that is off by default shows a write only if its description says what it prevents.
        Some(_) if role.writes_when == Some(false) && !claims.has(Claim::MentionsChange) => return None,
        Some(default) => {
            scan.member(key, default).objections.into_iter().max_by_key(|objection| objection.effect)?
        }
        None if role.output == PathRole::Yes && claims.has_default_path => objections::output_path(key),
        None if role.selector == Selector::Yes && claims.has_writing_default => {
            objections::write(ObjectionKind::Selector, key, "", "")
        }
        None => return None,
    };
    let key = shown(key);
    let problem =
        if objection.effect == Effect::Write { "asks for a write" } else { "is not known to only read" };
    let next_step = match role.output {
        PathRole::Yes => USE_ANOTHER_TOOL.to_owned(),
        _ => format!("Give `{key}` a value that only reads."),
    };
    Some(Objection {
        reason: format!("the argument `{key}` is left out, and its default {problem}"),
        next_step,
        ..objection
    })
}

/// The objection that applies to an argument whatever its value is.
fn objection_to_any_value(
    key: &str,
    outline: &Outline<'_>,
    signature: &Signature,
    checker: Checker<'_>,
) -> Option<Objection> {
    let role = signature.role(key);
    let all_choices = |test: fn(&str) -> bool| outline.is_enum && outline.choices.iter().copied().all(test);
    let in_every_call = |kind, effect| {
        let reason = format!("the argument `{}` asks for a write in every call", shown(key));
        Objection::new(kind, effect, reason, USE_ANOTHER_TOOL)
    };
    let is_text = outline.admits("string");
    if role.output == PathRole::Yes {
        Some(in_every_call(ObjectionKind::OutputPath, Effect::Write))
    } else if role.selector != Selector::No && !outline.choices.is_empty() && all_choices(asks_for_write) {
        Some(in_every_call(
            ObjectionKind::Selector,
            if all_choices(names_write) { Effect::Write } else { Effect::Unknown },
        ))
    } else if is_text
        && (role.command == CommandRole::Line
            || (role.command == CommandRole::Run && checker.tool_kind != ToolKind::Reads))
    {
        Some(objections::unchecked_command(key))
    } else if is_text && role.callee == Callee::Yes {
        Some(objections::inner_call(key))
    } else {
        (is_text && role.code == CodeRole::Yes)
            .then(|| Objection { next_step: USE_ANOTHER_TOOL.to_owned(), ..objections::code(key) })
    }
}

fn demand(key: &str, outline: &Outline<'_>, signature: &Signature) -> Option<String> {
    let role = signature.role(key);
    let demand = match role.selector {
        _ if role.output == PathRole::Yes => "is left out",
        Selector::Maybe | Selector::Yes if outline.choices.iter().copied().any(asks_for_write) => {
            "asks for no write"
        }
        _ => return None,
    };
    Some(format!("`{}` {demand}", shown(key)))
}
