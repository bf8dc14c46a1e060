//! Finds the secrets in JSON, by its structure and by the text of each string.

use std::cell::OnceCell;

use serde_json::Value;

use super::edit::{self, Edit, Extent};
use super::encoded::{self, Run};
use super::mark::{Mark, Meaning};
use super::names::NameClass;
use super::output_schema::SchemaFitter;
use super::region::{Location, Region};
use super::scan::Scanner;
use super::suspects::Suspects;
use super::threshold::SecretRule;
use super::{code, personal, structure, url, values};
use crate::text::MAX_NESTING;
use crate::text::embedded::json_in;
use crate::text::span::{cut, span_of};
use crate::text::walk::JsonWalk;
use crate::wire::tokens::Token;
use crate::wire::{Offsets, unescape};

/// The edits to `text`, in order. JSON in it is read as JSON, so that it stays valid.
pub fn text_edits<'r>(scanner: Scanner<'r>, text: &str, nesting: usize) -> Vec<Edit<'r>> {
    let documents: Vec<&str> = if nesting < MAX_NESTING { json_in(text).collect() } else { Vec::new() };
    let is_all_json = documents.first().is_some_and(|json| json.len() == text.trim().len());
    let mut edits = if is_all_json { Vec::new() } else { scanner.plain_edits(text) };
    let spans: Vec<_> = documents.iter().map(|json| span_of(text, json)).collect();
    // Inside embedded JSON an edit stays only if it is a whole string, which a header outside may have named. One
    // that starts before the JSON and covers it stays too.
    edits.retain(|edit| {
        !edit::overlaps(&spans, &(edit.span.start..edit.span.start))
            || (edit.extent == Extent::Scalar && edit.is_whole_string_in(text))
    });
    for (json, span) in documents.into_iter().zip(&spans) {
        let location = Location { region: Region::Data, key: None, output_schema: None };
        let found = DocumentScanner::new(scanner, json, location, nesting + 1).edits();
        // JSON in source code holds examples, as its strings do.
        let is_real = |edit: &Edit<'_>| {
            is_all_json
                || !edit.is_by_name()
                || text
                    .get(edit.span.clone())
                    .is_none_or(|secret| code::permits_literal(text, secret, SecretRule::PASSWORD))
        };
        let placed = |edit: Edit<'r>| Edit {
            extent: if is_all_json { edit.extent } else { Extent::Text },
            ..edit.shifted(span.start)
        };
        edits.extend(found.into_iter().map(placed).filter(is_real));
    }
    edit::merge(&mut edits);
    let (masked, mut from): (Vec<_>, _) = (edits.iter().map(|edit| edit.span.clone()).collect(), 0);
    while let Some(start) = encoded::next_start(text, from).filter(|_| !is_all_json) {
        let (before, run) = (cut(text, start).0, Run::at(cut(text, start).1));
        let span = span_of(text, run.text);
        from = span.end.max(start + 1);
        if !edit::overlaps(&masked, &span)
            && !edit::overlaps(&spans, &span)
            && !scanner.is_exempt(before)
            && !url::is_media_data(before)
        {
            edits.extend(encoded_edit(scanner, &run, nesting).map(|edit| edit.shifted(start)));
        }
    }
    edits.sort_by_key(|edit| edit.span.start);
    edits
}

/// The edit that replaces `run` with its masked text, encoded again.
fn encoded_edit<'r>(scanner: Scanner<'r>, run: &Run<'_>, nesting: usize) -> Option<Edit<'r>> {
    let (text, charset) =
        run.decode().filter(|(text, _)| nesting < MAX_NESTING && !encoded::is_media(text))?;
    let edits = text_edits(scanner, &text, nesting + 1);
    let kind = edits.first()?.kind;
    Some(Edit::new(0..run.text.len(), kind, run.encode(&edit::apply(&text, &edits), charset)))
}

/// What is known of a value before it is read.
#[derive(Clone, Copy)]
struct ValueContext {
    region: Region,
    /// The depth in the document at which the output schema's root applies.
    schema_depth: usize,
}

pub struct DocumentScanner<'r, 'j> {
    scanner: Scanner<'r>,
    json: &'j str,
    location: Location<'j>,
    nesting: usize,
    walk: JsonWalk<'j>,
    suspects: Suspects<'r, 'j>,
    may_match_untriggered: bool,
    /// This and the next are made on first use, since that reads the whole document or schema.
    marks: OnceCell<Vec<Mark<'j>>>,
    fitter: Option<SchemaFitter<'j>>,
    masked_keys: usize,
    edits: Vec<Edit<'r>>,
}

impl<'r, 'j> DocumentScanner<'r, 'j> {
    pub fn new(scanner: Scanner<'r>, json: &'j str, location: Location<'j>, nesting: usize) -> Self {
        Self {
            scanner,
            json,
            location,
            nesting,
            walk: JsonWalk::new(json),
            suspects: Suspects::new(json, scanner.names),
            may_match_untriggered: scanner.may_match_untriggered(json),
            marks: OnceCell::new(),
            fitter: None,
            masked_keys: 0,
            edits: Vec::new(),
        }
    }

    pub fn edits(mut self) -> Vec<Edit<'r>> {
        let is_named = || {
            self.location.region == Region::Data
                && self.location.key.is_some_and(|key| self.scanner.names.secret_rule(key).is_some())
        };
        if !self.may_match_untriggered && !is_named() && !self.suspects.any_in(0..self.json.len()) {
            return Vec::new();
        }
        let root = ValueContext { region: self.location.region, schema_depth: 0 };
        let mut open: Vec<ValueContext> = Vec::new();
        while let Some(token) = self.walk.next() {
            let parent = open.last().copied();
            let context = |document: &Self| parent.map_or(root, |parent| document.context_in(parent));
            match token {
                Token::Close => drop(open.pop()),
                Token::Key(raw) => self.key(raw, parent.unwrap_or(root).region),
                Token::OpenObject | Token::OpenArray => open.push(context(&self)),
                Token::Scalar(raw) => self.number(raw, context(&self)),
                Token::String(raw) => self.string(raw, context(&self)),
            }
        }
        self.edits
    }

    fn context_in(&self, parent: ValueContext) -> ValueContext {
        let path = self.walk.path();
        let is_settled = matches!(parent.region, Region::Data | Region::Structured)
            && self.scanner.rules.exempt_keys.is_empty();
        let region = match path.last().filter(|level| !is_settled && level.index().is_none()) {
            Some(level) => parent.region.under(&level.key(), self.scanner.names),
            None => parent.region,
        };
        ValueContext {
            region,
            schema_depth: if parent.region == Region::Structured { parent.schema_depth } else { path.len() },
        }
    }

    fn is_suspect(&mut self, raw: &str) -> bool {
        (self.may_match_untriggered && self.scanner.may_match_untriggered(raw))
            || self.suspects.any_in(span_of(self.json, raw))
    }

    /// What the document's structure says about the scalar `raw`.
    fn marks(&self, raw: &str) -> &[Mark<'j>] {
        let marks =
            self.marks.get_or_init(|| structure::in_json(self.json, self.location.key, self.scanner.names));
        let position = |bound: *const u8| marks.partition_point(|mark| mark.scalar.text.as_ptr() < bound);
        let bounds = raw.as_bytes().as_ptr_range();
        marks.get(position(bounds.start)..position(bounds.end)).unwrap_or_default()
    }

    fn key(&mut self, raw: &str, region: Region) {
        // No token is as short as most keys are.
        let is_plain = raw.len() < 18 && !self.may_match_untriggered && !raw.contains([':', '=', ' ']);
        if is_plain
            || !(region.has_meaningful_keys() || region == Region::ContentBlock)
            || !self.is_suspect(raw)
        {
            return;
        }
        let mut edits = text_edits(self.scanner, &unescape(raw), self.nesting);
        if let Some(last) = edits.last_mut() {
            // Masked keys are numbered, since duplicate keys would lose a member.
            self.masked_keys += 1;
            if self.masked_keys > 1 {
                last.replacement.push_str(&format!("#{}", self.masked_keys));
            }
        }
        self.push_string_edits(raw, edits);
    }

    fn string(&mut self, raw: &str, context: ValueContext) {
        let is_marked = context.region.has_meaningful_keys() && !self.marks(raw).is_empty();
        if context.region == Region::Verbatim
            || !(is_marked || context.region == Region::Blob || self.is_suspect(raw))
        {
            return;
        }
        let text = unescape(raw);
        let mut edits = self.edits_to(raw, &text, context.region);
        let Some(kind) = edits.first().map(|edit| edit.kind) else { return };
        if context.region != Region::Text && url::is_address(&text) {
            url::keep_address_valid(&text, &mut edits);
        }
        let values = || (Value::from(&*text), Value::from(edit::apply(&text, &edits)));
        match self.schema_substitute(context, kind, values) {
            Some(value) => self.replace(raw, kind, &value),
            None => self.push_string_edits(raw, edits),
        }
    }

    fn number(&mut self, raw: &str, context: ValueContext) {
        // Shorter numbers under a secret's name are counts and flags.
        let is_number = raw.len() >= 3 && raw.ends_with(|c: char| c.is_ascii_digit());
        let is_marked = || context.region.has_meaningful_keys() && !self.marks(raw).is_empty();
        if !is_number || context.region == Region::Verbatim || !(is_marked() || self.is_suspect(raw)) {
            return;
        }
        let Some(Edit { kind, replacement, .. }) = self.edits_to(raw, raw, context.region).into_iter().next()
        else {
            return;
        };
        let masked = Value::from(replacement);
        let values = || (serde_json::from_str(raw).unwrap_or_default(), masked.clone());
        let value = self.schema_substitute(context, kind, values).unwrap_or(masked);
        self.replace(raw, kind, &value);
    }

    /// The edits to `text`, which is the scalar `raw` without its quotes and escapes.
    fn edits_to(&self, raw: &str, text: &str, region: Region) -> Vec<Edit<'r>> {
        let marks = if region.has_meaningful_keys() { self.marks(raw) } else { &[] };
        for mark in marks {
            // A mark on an option such as `-pPASSWORD` starts inside the string.
            let marked = cut(text, span_of(raw, mark.scalar.text).start.saturating_sub(1)).1;
            if let Meaning::Secret(rule) = mark.meaning
                && let Some(secret) = rule.secret_in(marked)
            {
                let edit = self.scanner.mask(text, secret, rule.kind);
                if secret.len() == text.len() {
                    return vec![Edit { extent: Extent::JsonValue, ..edit }];
                }
                let mut edits = self.scanner.known_secret_edits(text);
                edits.insert(0, edit);
                edit::merge(&mut edits);
                return edits;
            }
        }
        let is_marked =
            |meaning: fn(&Meaning) -> bool| self.marks(raw).iter().any(|mark| meaning(&mark.meaning));
        let is_media = marks.iter().any(|mark| matches!(mark.meaning, Meaning::Media));
        if is_media
            && Run::at(text).text.len() == text.trim_end().len()
            && encoded::next_start(text, 0) == Some(0)
        {
            return self.scanner.known_secret_edits(text);
        }
        if region == Region::Blob || (values::is_base64_file(text) && !self.scanner.starts_with_token(text)) {
            let start =
                if text.starts_with("data:") { text.find(',').map_or(0, |comma| comma + 1) } else { 0 };
            let (before, data) = cut(text, start);
            let is_text = encoded::may_be_text(data)
                && !url::is_media_data(before)
                && !is_marked(|meaning| matches!(meaning, Meaning::Media));
            let edit = (is_text && region != Region::Opaque && !self.is_cursor(text))
                .then(|| encoded_edit(self.scanner, &Run::at(data), self.nesting));
            return match edit.flatten() {
                Some(edit) => vec![edit.shifted(start)],
                None if region == Region::Blob => Vec::new(),
                None => self.scanner.known_secret_edits(text),
            };
        }
        let mut edits = text_edits(self.scanner, text, self.nesting);
        if region == Region::Definition {
            edits.retain(|edit| !is_example(text, edit));
        }
        if marks.iter().any(|mark| matches!(mark.meaning, Meaning::Id)) {
            edits.retain(|edit| edit.kind != personal::CARD);
        }
        if !edits.is_empty() && (region == Region::Opaque || self.is_cursor(text)) {
            return self.scanner.known_secret_edits(text);
        }
        edits
    }

    fn is_cursor(&self, text: &str) -> bool {
        matches!(self.scanner.names.classify(&self.walk.name()), NameClass::Cursor)
            && !text.contains(' ')
            && !text.contains("://")
    }

    /// A substitute for a value whose masked form would violate the output schema.
    fn schema_substitute(
        &mut self,
        context: ValueContext,
        kind: &str,
        values: impl FnOnce() -> (Value, Value),
    ) -> Option<Value> {
        let schema = self.location.output_schema.filter(|_| context.region == Region::Structured)?;
        let fitter = self.fitter.get_or_insert_with(|| SchemaFitter::new(schema));
        fitter.substitute(self.walk.path().get(context.schema_depth..)?, kind, values)
    }

    fn replace(&mut self, raw: &str, kind: &'r str, value: &Value) {
        let replacement = value.to_string();
        if replacement != raw {
            self.edits.push(Edit::new(span_of(self.json, raw), kind, replacement));
        }
    }

    /// Adds edits to the decoded text of the string `raw`, converted to the offsets and escapes of the JSON.
    fn push_string_edits(&mut self, raw: &str, edits: Vec<Edit<'r>>) {
        let (start, mut offsets) = (span_of(self.json, raw).start, Offsets::new(raw));
        self.edits.extend(edits.into_iter().map(|edit| {
            let span = offsets.raw_offset(edit.span.start)..offsets.raw_offset(edit.span.end);
            Edit { span, replacement: edit::escaped(edit.replacement), ..edit }.shifted(start)
        }));
    }
}

/// Whether the edit would mask only a description's example, such as `Authorization: Bearer abc`.
fn is_example(text: &str, edit: &Edit<'_>) -> bool {
    let is_in_url = cut(text, edit.span.end).1.starts_with('@');
    edit.is_by_name() && !is_in_url && !text.get(edit.span.clone()).is_some_and(values::looks_random)
}
