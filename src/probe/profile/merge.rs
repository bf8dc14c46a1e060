//! Adds a new profile to the last one. Where both describe the same thing, the new one wins.

use std::hash::Hash;

use indexmap::IndexMap;

use super::facts::Profile;
use crate::probe::model::{Basis, Choices, Entity, EntityKind};
use crate::probe::usage::MAX_WORKED_CALLS;

const MAX_EARLIER_SUMMARIES: usize = 4;
const MAX_CHOICES: usize = 64;
/// Of any one kind. The oldest go first.
const MAX_CLAIMS: usize = 20_000;

/// Counts are the highest of any one session, so that saving twice changes nothing.
pub fn merge(mut new: Profile, old: Profile) -> Profile {
    if new.tools.is_empty() {
        new.tools = old.tools;
    }
    new.calls.forwarded = new.calls.forwarded.max(old.calls.forwarded);
    new.calls.accepted = new.calls.accepted.max(old.calls.accepted);
    new.note = new.note.filter(|_| new.calls.accepted == 0);
    add(&mut new.statement_tools, old.statement_tools, |it| it.tool.clone(), |_, _| {});
    add(&mut new.entities, old.entities, identity, add_entity);
    add(
        &mut new.foreign_keys,
        old.foreign_keys,
        |it| (it.tool.clone(), it.from.clone(), it.fields.clone(), it.to.clone()),
        |_, _| {},
    );
    add(
        &mut new.files,
        old.files,
        |it| it.path.clone(),
        |new, old| {
            new.opened |= old.opened;
            new.folder = new.folder.take().or(old.folder);
        },
    );
    // One example of a tool is enough, but each statement says something new.
    add(
        &mut new.worked,
        old.worked,
        |it| (it.tool.clone(), (it.basis == Basis::Agent).then(|| it.arguments.clone())),
        |new, old| {
            new.objective = new.objective.take().or(old.objective);
        },
    );
    new.worked.drain(..new.worked.len().saturating_sub(MAX_WORKED_CALLS));
    add(
        &mut new.structures,
        old.structures,
        |it| it.tool.clone(),
        |new, old| {
            new.accepted_calls = new.accepted_calls.max(old.accepted_calls);
            new.fields = old.fields.into_iter().chain(new.fields.drain(..)).collect();
        },
    );
    add(&mut new.identifiers, old.identifiers, |it| it.field.clone(), |_, _| {});
    add(
        &mut new.enums,
        old.enums,
        |it| it.field.clone(),
        |new, old| {
            new.samples = new.samples.max(old.samples);
            add_values(&mut new.values, old.values);
        },
    );
    add(
        &mut new.relations,
        old.relations,
        |it| (it.from.clone(), it.tool.clone(), it.argument.clone()),
        |_, _| {},
    );
    add(&mut new.sequences, old.sequences, |it| it.tools.clone(), |_, _| {});
    add(
        &mut new.classifications,
        old.classifications,
        |it| it.tool.clone(),
        |new, old| {
            for (classification, count) in old.counts {
                new.counts
                    .entry(classification)
                    .and_modify(|known| *known = count.max(*known))
                    .or_insert(count);
            }
        },
    );
    let mut summaries = old.usage_summary.into_iter().chain(old.earlier_summaries);
    new.usage_summary = new.usage_summary.or_else(|| summaries.next());
    let others = summaries.filter(|summary| Some(summary) != new.usage_summary.as_ref());
    new.earlier_summaries = others.take(MAX_EARLIER_SUMMARIES).collect();
    new
}

/// Keeps the order of `old`. `keep` takes what is still worth having from a claim that is replaced.
fn add<T, K: Hash + Eq>(new: &mut Vec<T>, old: Vec<T>, key: impl Fn(&T) -> K, keep: impl Fn(&mut T, T)) {
    let mut all: IndexMap<K, T> = old.into_iter().map(|claim| (key(&claim), claim)).collect();
    for claim in new.drain(..) {
        if let (index, Some(replaced)) = all.insert_full(key(&claim), claim)
            && let Some((_, claim)) = all.get_index_mut(index)
        {
            keep(claim, replaced);
        }
    }
    let excess = all.len().saturating_sub(MAX_CLAIMS);
    new.extend(all.into_values().skip(excess));
}

/// Two databases of one server may each have a table of this name.
fn identity(entity: &Entity) -> (String, Option<String>) {
    (entity.name.clone(), entity.tools.first().filter(|_| entity.kind != EntityKind::Record).cloned())
}

fn add_entity(new: &mut Entity, old: Entity) {
    add(&mut new.tools, old.tools, String::clone, |_, _| {});
    add(
        &mut new.fields,
        old.fields,
        |field| field.name.clone(),
        |new, old| {
            new.unique |= old.unique;
            add_choices(&mut new.choices, old.choices);
        },
    );
    if new.primary_key.is_empty() {
        new.primary_key = old.primary_key;
    }
    new.estimated_rows = new.estimated_rows.or(old.estimated_rows);
    new.comment = new.comment.take().or(old.comment);
    new.sample = new.sample.take().or(old.sample);
}

/// A declared list is complete, and observed ones add up.
pub fn add_choices(known: &mut Option<Choices>, other: Option<Choices>) {
    match (known.as_mut(), other) {
        (Some(Choices { basis: Basis::Declared, .. }), _) | (_, None) => {}
        (Some(known), Some(other)) if other.basis == known.basis => {
            add_values(&mut known.values, other.values)
        }
        (_, other) => *known = other,
    }
}

fn add_values(values: &mut Vec<String>, more: Vec<String>) {
    values.extend(more);
    values.sort();
    values.dedup();
    values.truncate(MAX_CHOICES);
}
