//! Takes out of a profile what today's rules deny. It may have been written under other rules, or for another role.

use std::collections::HashMap;

use serde_json::{Value, json};

use super::facts::Profile;
use crate::probe::files::FileRole;
use crate::probe::model::{Entity, EntityKind};
use crate::probe::preflight::{Preflight, replaced};
use crate::probe::statements::{Dialect, described_by, retain_allowed};
use crate::probe::tool_set::ToolSet;

pub fn retain_visible(profile: &mut Profile, tools: &ToolSet, preflight: &Preflight) {
    let is_open = |tool: &String| !preflight.denies_tool(tool);
    profile.tools.retain(|tool| is_open(&tool.name));
    profile.statement_tools.retain(|tool| is_open(&tool.tool));
    profile.relations.retain(|relation| is_open(&relation.tool) && is_open(&relation.from.tool));
    profile.worked.retain(|call| !preflight.denies(&call.tool, &call.arguments));
    profile.entities.iter_mut().for_each(|entity| entity.tools.retain(is_open));
    retain_tables(profile, tools, preflight);
    retain_files(profile, tools, preflight);
}

fn retain_tables(profile: &mut Profile, tools: &ToolSet, preflight: &Preflight) {
    let Profile { entities, statement_tools, foreign_keys, .. } = profile;
    entities.retain_mut(|entity| {
        let Some(name) = entity.tools.first() else { return false };
        match (entity.kind, statement_tools.iter().find(|tool| tool.tool == *name)) {
            (EntityKind::Type | EntityKind::Record, _) => true,
            (_, Some(tool)) => {
                let call = |statement: &str| replaced(&tool.arguments, &tool.argument, statement);
                let is_denied = |statement: &str| preflight.denies(&tool.tool, &call(statement));
                retain_allowed(entity, Dialect::named(&tool.language), &is_denied)
            }
            (_, None) => !tools
                .card(name)
                .is_some_and(|card| preflight.denies(name, &described_by(&card.signature, entity))),
        }
    });
    let by_name: HashMap<_, &Entity> = entities.iter().map(|it| ((it.tools.first(), &it.name), it)).collect();
    foreign_keys.retain(|key| {
        let has = |name, fields: &[String]| {
            let entity = by_name.get(&(Some(&key.tool), name));
            entity.is_some_and(|entity| fields.iter().all(|field| entity.field(field).is_some()))
        };
        has(&key.from, &key.fields) && has(&key.to, &key.to_fields)
    });
}

fn retain_files(profile: &mut Profile, tools: &ToolSet, preflight: &Preflight) {
    let card = FileRole::Reader.best(tools).or(FileRole::Lister.best(tools));
    let Some((tool, path)) = card.and_then(|card| Some((card.name(), card.signature.path()?))) else {
        // Until the server has listed its tools, nothing shows that they are denied.
        return profile.files.retain(|_| preflight.tools.is_none());
    };
    let worked = profile.worked.iter().find(|call| call.tool == tool);
    let example: Value = worked.map_or_else(|| json!({path.name(): ""}), |call| call.arguments.clone());
    profile.files.retain(|file| !preflight.denies(tool, &replaced(&example, &path.pointer, &file.path)));
}
