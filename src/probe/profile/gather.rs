//! Makes a profile of what one survey has shown.

use indexmap::IndexMap;

use super::facts::*;
use crate::ledger::{now, time_text};
use crate::probe::files::FileRole;
use crate::probe::model::{Basis, Choices, Entity, EntityKind, Field};
use crate::probe::statements::{DataSource, is_catalogue_tool};
use crate::probe::survey::{FieldKey, FieldStats, Subject, Survey, nouns};
use crate::probe::tool_set::ToolCard;
use crate::wire::pointer_key;

pub fn gather(target: &str, survey: &Survey, usage_summary: Option<String>) -> Profile {
    let (Survey { tools, usage, index, sources, files }, basis) = (survey, Basis::Observed);
    let classifications = tools.cards().filter_map(|card| {
        let counts = usage.tools.get(card.name())?.classifications.clone();
        (!counts.is_empty()).then(|| Classification {
            basis: Basis::Agent,
            tool: card.name().to_owned(),
            counts,
        })
    });
    let identifiers = index.fields.iter().filter_map(|(field_key, field)| {
        Some(IdentifierField {
            basis,
            field: field_key.clone(),
            example: field.example.as_ref()?.value.decode()?,
        })
    });
    let enums = index.fields.iter().filter_map(|(field_key, field)| {
        Some(EnumField { basis, field: field_key.clone(), values: field.choices()?, samples: field.count })
    });
    let files = files.iter().map(|(path, entry, opened)| KnownFile {
        basis,
        path: path.to_owned(),
        folder: entry.parent.clone(),
        is_folder: entry.is_folder,
        opened,
    });
    Profile {
        version: FORMAT_VERSION,
        target: target.to_owned(),
        created: time_text(now()),
        note: (usage.calls.accepted == 0).then(|| NOTHING_OBSERVED.to_owned()),
        calls: usage.calls,
        statement_tools: sources.iter().filter_map(DataSource::statement_tool).collect(),
        entities: sources.entities().chain(records(survey)).collect(),
        foreign_keys: sources.iter().flat_map(DataSource::foreign_keys).collect(),
        files: files.collect(),
        worked: usage.worked().cloned().collect(),
        tools: tools.cards().map(tool).collect(),
        structures: tools.cards().filter_map(|card| structure(card.name(), survey)).collect(),
        identifiers: identifiers.collect(),
        enums: enums.collect(),
        relations: index.fields.iter().flat_map(relations).collect(),
        sequences: usage.sequences().map(|tools| Sequence { basis, tools: tools.to_vec() }).collect(),
        classifications: classifications.collect(),
        usage_summary: usage_summary.map(|text| UsageSummary { basis: Basis::Agent, text }),
        earlier_summaries: Vec::new(),
    }
}

fn tool(card: &ToolCard) -> ToolSummary {
    ToolSummary {
        basis: Basis::Declared,
        name: card.name().to_owned(),
        summary: card.summary(),
        required: card.signature.required().map(|(_, parameter)| parameter.name()).collect(),
        verdict: card.verdict().to_owned(),
    }
}

fn types(field: &FieldStats) -> Vec<String> {
    field.types.iter().map(|name| (*name).to_owned()).collect()
}

fn structure(tool: &str, survey: &Survey) -> Option<ResultStructure> {
    let accepted_calls =
        survey.usage.tools.get(tool).map(|stats| stats.accepted).filter(|calls| *calls > 0)?;
    let own =
        survey.index.fields.iter().filter(|(field_key, _)| field_key.tool == tool && !field_key.in_text);
    let fields = own.map(|(field_key, field)| (field_key.shape.clone(), types(field))).collect();
    Some(ResultStructure { basis: Basis::Observed, tool: tool.to_owned(), accepted_calls, fields })
}

/// The objects in the tools' results. Those that go by one name, in whichever tool, are one entity.
fn records(survey: &Survey) -> impl Iterator<Item = Entity> {
    let has_tables = survey.sources.entities().next().is_some();
    let mut entities: IndexMap<String, Entity> = IndexMap::new();
    for (FieldKey { tool, shape, .. }, field) in survey.index.fields.iter().filter(|(at, _)| !at.in_text) {
        let Some(card) = survey.tools.card(tool) else { continue };
        let Some((place, key)) = shape.trim_end_matches("/*").rsplit_once('/') else { continue };
        // Beside a list stand its count and its cursor, which are no fields of its items.
        let is_envelope = card.signature.lists && !place.contains('*');
        let is_about_tables = is_catalogue_tool(&card.signature) && has_tables;
        if is_envelope
            || is_about_tables
            || card.signature.statement().is_some()
            || FileRole::of(card).is_some()
        {
            continue;
        }
        let name = Some(Subject::of_field("", place, &nouns(tool)).entity).filter(|name| !name.is_empty());
        let name = name.unwrap_or_else(|| tool.clone());
        let new = Entity {
            basis: Basis::Observed,
            kind: EntityKind::Record,
            name: name.clone(),
            ..Entity::default()
        };
        let (entity, name) = (entities.entry(name).or_insert(new), pointer_key(key));
        if !entity.tools.contains(tool) {
            entity.tools.push(tool.clone());
        }
        if entity.primary_key.is_empty()
            && field.subject.id_kind == Some("id")
            && field.subject.entity == entity.name
        {
            entity.primary_key.push(name.clone());
        }
        let choices = field.choices().map(|values| Choices { basis: Basis::Observed, values });
        let type_name = types(field).join(" or ") + if shape.ends_with("/*") { "[]" } else { "" };
        match entity.field_mut(&name) {
            Some(known) => super::merge::add_choices(&mut known.choices, choices),
            None => entity.fields.push(Field { name, type_name, choices, ..Field::default() }),
        }
    }
    entities.into_values()
}

/// A result that only echoes its own argument forms no relation.
fn relations<'a>((field_key, field): (&'a FieldKey, &'a FieldStats)) -> impl Iterator<Item = Relation> + 'a {
    let is_echo =
        |tool: &String| *tool == field_key.tool && !field_key.in_text && !field_key.shape.contains('*');
    let accepted_by = field.accepted_by.iter().filter(move |(tool, _)| !is_echo(tool));
    accepted_by.map(|(tool, argument)| Relation {
        basis: Basis::Observed,
        from: field_key.clone(),
        tool: tool.clone(),
        argument: argument.clone(),
    })
}
