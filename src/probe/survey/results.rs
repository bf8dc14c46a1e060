//! Records a result's fields, ids and collections.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::HashSet;
use std::sync::Arc;

use indexmap::IndexMap;
use serde_json::Value;

use super::field::{FieldKey, FieldStats, Occurrence, collection_of, shape_of};
use super::index::{Collection, MAX_IDS, ResultIndex, is_number, key};
use super::subject::Subject;
use crate::catalog::number_text;
use crate::observe::{Identifier, Observation};
use crate::probe::files::is_off_limits;
use crate::probe::skipped_names::{is_likely_secret, is_system_name};
use crate::probe::tool_set::ToolSet;
use crate::probe::usage::CallChain;
use crate::redact::REDACTED;
use crate::text::span::is_listed;
use crate::wire::{Json, unescape};

/// Fields that hold ids may go up to twice this limit, so that a wide result cannot crowd them out.
const MAX_FIELDS: usize = 512;
/// How much of one result is read.
const MAX_VALUES: usize = 100_000;
const MAX_COLLECTIONS: usize = 256;
const MAX_POINTER_BYTES: usize = 256;
/// The entities whose members differ in structure, so that one of them says nothing of the next.
pub const CONTAINERS: &str = "collection database dataset object schema table";

/// What a result is, which decides what in it is a lead.
#[derive(Default)]
pub enum ResultKind {
    #[default]
    Data,
    /// One entity's content, in which unlabelled words and paths are not ids.
    Document,
    /// A statement's rows. Only the columns that another tool takes count.
    Rows,
    /// A folder's entries. Only these count.
    Listing(HashSet<String>),
}

/// The call that gave a result.
pub struct ResultSource<'a> {
    pub tool: &'a str,
    pub tools: &'a ToolSet,
    pub kind: ResultKind,
    pub observation: Arc<str>,
    pub arguments: Arc<Value>,
    pub chain: CallChain,
    /// How many calls were forwarded before it.
    pub position: u64,
}

#[derive(Default)]
pub struct ResultScan {
    values: usize,
    ids: usize,
    has_content: bool,
    /// Whether the text has a labelled id. If so, its unlabelled words are not ids.
    has_labels: bool,
    /// The pointers of strings that are ids themselves, and so are not searched for more.
    id_pointers: HashSet<String>,
    collections: IndexMap<String, Collection>,
    /// The fields that were over the limit, or that are not worth keeping.
    skipped: HashSet<FieldKey>,
}

impl ResultScan {
    /// Returns whether the result had content: an item of a list, or any string other than a known id.
    pub fn run(index: &mut ResultIndex, source: &ResultSource<'_>, observation: &Observation) -> bool {
        let mut scan = Self::default();
        observation.identifiers(|found| scan.record_value(index, source, found, false));
        if scan.values < MAX_VALUES && !matches!(source.kind, ResultKind::Rows) {
            observation.text_identifiers(|found| scan.record_value(index, source, found, true));
        }
        for collection in scan.collections.into_values().rev() {
            let structure = (source.tool.to_owned(), shape_of(&collection.pointer));
            index.structures.entry(structure).or_default().add(collection);
        }
        scan.has_content
    }

    fn record_value(
        &mut self,
        index: &mut ResultIndex,
        source: &ResultSource<'_>,
        found: Identifier<'_>,
        in_text: bool,
    ) {
        self.values += 1;
        let Identifier { name, value, json_pointer: pointer } = found;
        let is_too_long = pointer.len().max(name.len()) > MAX_POINTER_BYTES;
        if self.values > MAX_VALUES || is_too_long || (in_text && self.id_pointers.contains(pointer)) {
            return;
        }
        let text = if value.starts_with('"') { unescape(value) } else { Cow::Borrowed(number_text(value)) };
        self.has_content |=
            collection_of(pointer).is_some() || (value.starts_with('"') && index.ids.get(&text).is_none());
        self.has_labels = self.has_labels || (in_text && Subject::new(name, "").id_kind.is_some());
        // An unlabelled number, or an unlabelled word in a nested field's text, is not an id.
        let is_plain_word =
            name.is_empty() && (self.has_labels || pointer.matches('/').count() > 1 || is_number(&text));
        let may_be_id = may_be_id(found, &text, in_text);
        let is_skipped = match &source.kind {
            ResultKind::Listing(entries) => !entries.contains(&*text),
            ResultKind::Document if in_text && matches!(name, "" | "path") => true,
            _ => in_text && (!may_be_id || is_plain_word),
        };
        let shape = shape_of(pointer);
        let name = if shape.ends_with("/*") && shape_of(name) == "*" && !in_text { "" } else { name };
        let field_key = FieldKey { tool: source.tool.to_owned(), shape, name: name.to_owned(), in_text };
        let position =
            (!is_skipped).then(|| self.position_of(index, source, field_key, is_number(&text))).flatten();
        let Some((position, (_, field))) =
            position.and_then(|at| Some((at, index.fields.get_index_mut(at)?)))
        else {
            return;
        };
        field.count_value(value, &text, source.position);
        let is_listed_entry = matches!(source.kind, ResultKind::Listing(_));
        if field.holds_ids()
            && may_be_id
            && self.ids < MAX_IDS
            && (is_listed_entry || is_lead(&field.subject, &text))
        {
            self.id_pointers.extend((!in_text).then(|| pointer.to_owned()));
            let occurrence = Occurrence {
                key: key(&field.subject.entity, &text),
                value: Json::from_valid(value.to_owned()),
                observation: Arc::clone(&source.observation),
                pointer: pointer.to_owned(),
                arguments: Arc::clone(&source.arguments),
            };
            self.record_id(index, source, position, occurrence);
        }
    }

    fn position_of(
        &mut self,
        index: &mut ResultIndex,
        source: &ResultSource<'_>,
        at: FieldKey,
        is_numeric: bool,
    ) -> Option<usize> {
        let known = index.fields.get_index_of(&at);
        if known.is_some() || self.skipped.len() >= MAX_FIELDS || self.skipped.contains(&at) {
            return known;
        }
        let field = FieldStats::new(&at, index.names.is_identifier(&at.name), is_numeric, source.tools);
        let capacity = match source.kind {
            ResultKind::Rows if field.consumers.is_empty() || !field.subject.is_named => 0,
            _ if field.holds_ids() => 2 * MAX_FIELDS,
            _ if at.in_text => 0,
            _ => MAX_FIELDS,
        };
        if index.fields.len() >= capacity {
            self.skipped.insert(at);
            return None;
        }
        Some(index.fields.insert_full(at, field).0)
    }

    fn record_id(
        &mut self,
        index: &mut ResultIndex,
        source: &ResultSource<'_>,
        position: usize,
        seen: Occurrence,
    ) {
        let Some((field_key, field)) = index.fields.get_index_mut(position) else { return };
        let id = index.ids.entry(&seen.key);
        let (is_used, is_new) = (!id.uses.is_empty(), id.fields.is_empty());
        // A text that holds ids counts as a collection of them.
        let pointer = if field_key.in_text { Some(&*seen.pointer) } else { collection_of(&seen.pointer) };
        let has_room =
            |at: &&str| self.collections.len() < MAX_COLLECTIONS || self.collections.contains_key(*at);
        if let Some(pointer) = pointer.filter(has_room) {
            let empty = || Collection::new(&seen.observation, pointer);
            let collection = self.collections.entry(pointer.to_owned()).or_insert_with(empty);
            collection.add(&seen.key);
            collection.is_sampled |= is_used;
        }
        if id.fields.iter().any(|(known, _)| *known == position) {
            return;
        }
        self.ids += 1;
        let rank = (Reverse(source.position), self.ids);
        id.fields.push((position, rank));
        id.chain.get_or_insert_with(|| Arc::clone(&source.chain));
        id.uses.iter().for_each(|usage| field.record_use(usage));
        field.example.get_or_insert_with(|| seen.clone());
        if is_used {
            field.used += 1;
        } else {
            field.unused.insert(rank, seen);
            index.ids.unused += usize::from(is_new);
        }
    }
}

/// Whether this id is worth suggesting.
fn is_lead(subject: &Subject, text: &str) -> bool {
    match subject.id_kind {
        Some("path") => !is_off_limits(text),
        None if text.contains(char::is_whitespace) => false,
        _ if is_listed(&subject.entity, CONTAINERS) => !is_system_name(text) && !is_likely_secret(text),
        Some("id" | "number") => true,
        _ => !text.starts_with('.') && !is_likely_secret(text),
    }
}

fn may_be_id(found: Identifier<'_>, text: &str, in_text: bool) -> bool {
    let is_date_or_amount =
        text.contains([':', '.', '-']) && text.bytes().all(|byte| b"0123456789:.-+TZ".contains(&byte));
    // A whole result such as "ok".
    let is_status_word =
        found.json_pointer.is_empty() && !in_text && !text.contains(|c: char| c.is_ascii_digit());
    // Two spaces separate the columns of a listing.
    let is_one_value = !text.contains('\n') && !text.contains("  ");
    let is_no_value = matches!(text, "" | "true" | "false") || text.contains(REDACTED);
    is_one_value && !(is_no_value || is_status_word || (is_date_or_amount && found.name.is_empty()))
}
