//! Finds the secrets in a text.

use super::assignment::{self, Assignment};
use super::document::{Context, Document};
use super::edit::{self, Edit};
use super::handed::{self, Handed};
use super::names::{Role, holds_value};
use super::place::Place;
use super::triggers::{self, Trigger};
use super::{Rules, personal, private_key, shapes, url};
use crate::observe::MAX_NESTING;
use crate::observe::embedded::json_in;
use crate::observe::span::{cut, span_of};
use crate::observe::table::{self, Part};

/// A value that was no secret is searched for further names only up to this length, which keeps the scan linear.
const MAX_REREAD: usize = 256;

#[derive(Clone, Copy)]
pub struct Scanner<'r> {
    pub rules: &'r Rules,
    pub handed: &'r Handed,
}

impl<'r> Scanner<'r> {
    /// A quick proof that `text` holds no secret, even inside JSON strings.
    pub fn is_clean(self, text: &str) -> bool {
        !self.has_patterns() && !triggers::occur_in(text) && !self.handed.may_occur_in(text)
    }

    fn has_patterns(self) -> bool {
        self.rules.personal_data || !self.rules.patterns.is_empty()
    }

    /// The edits to `text`, in order. JSON in it is read as JSON, so that it stays valid.
    pub fn edits(self, text: &str, nesting: usize) -> Vec<Edit<'r>> {
        if self.is_clean(text) {
            return Vec::new();
        }
        let documents: Vec<&str> = if nesting < MAX_NESTING { json_in(text).collect() } else { Vec::new() };
        let is_all_json = documents.first().is_some_and(|json| json.len() == text.trim().len());
        let mut edits = if is_all_json { Vec::new() } else { self.plain_edits(text) };
        let spans: Vec<_> = documents.iter().map(|json| span_of(text, json)).collect();
        edits.retain(|edit| !edit::overlaps(&spans, &(edit.span.start..edit.span.start + 1)));
        for (json, span) in documents.into_iter().zip(spans) {
            let found = Document::new(self, json, nesting + 1).edits(Context::at(Place::Data));
            edits.extend(found.into_iter().map(|edit| edit.shifted(span.start)));
        }
        edit::merge(&mut edits);
        edits
    }

    /// The edits for handed credentials alone.
    pub fn handed_edits(self, text: &str) -> Vec<Edit<'r>> {
        let mut edits =
            self.handed.find(text).map(|secret| Edit::masking(text, secret, handed::KIND)).collect();
        edit::merge(&mut edits);
        edits
    }

    fn plain_edits(self, text: &str) -> Vec<Edit<'r>> {
        let mut edits = Vec::new();
        let mut mask = |secret: &str, kind: &'r str| edits.push(Edit::masking(text, secret, kind));
        let has_names = self.follow_triggers(text, &mut mask);
        if has_names || self.rules.personal_data {
            self.read_tables(text, &mut mask);
        }
        if self.rules.personal_data {
            personal::find(text, |found, kind| mask(found, kind));
        }
        for (kind, regex) in &self.rules.patterns {
            regex
                .find_iter(text)
                .filter(|found| !found.is_empty())
                .for_each(|found| mask(found.as_str(), kind));
        }
        edits.retain(|edit| !self.is_spared(cut(text, edit.span.start).0));
        edits.extend(self.handed_edits(text));
        if !edits.is_empty() {
            let placeholders = edit::placeholders(text);
            edits.retain(|edit| !edit::overlaps(&placeholders, &edit.span));
        }
        edits
    }

    /// Whether what follows `before` is assigned to a cursor or an exempt key.
    fn is_spared(self, before: &str) -> bool {
        matches!(self.rules.names.role(assignment::name_ending(before)), Role::Cursor | Role::Exempt)
    }

    /// Runs the rule of each trigger, and says whether one was a part of a name.
    fn follow_triggers(self, text: &str, mask: &mut impl FnMut(&str, &'r str)) -> bool {
        // Where the last token and the last assignment that were read end.
        let (mut token_end, mut assignment_end) = (0, 0);
        for (trigger, literal) in triggers::find(text) {
            let start = span_of(text, literal).start;
            let secret = match trigger {
                Trigger::Shape(index) if start >= token_end => {
                    let Some(token) = shapes::token_at(text, literal, index) else { continue };
                    let is_real = shapes::is_real(token, literal);
                    token_end = if is_real || token.len() > MAX_REREAD {
                        span_of(text, token).end
                    } else {
                        token_end
                    };
                    shapes::SHAPES.get(index).filter(|_| is_real).map(|shape| (token, shape.kind))
                }
                Trigger::Name | Trigger::Bearer if start >= assignment_end => {
                    let name = assignment::name_around(text, literal);
                    let found = match trigger {
                        Trigger::Bearer => Some(assignment::bearer(text, literal)),
                        _ => assignment::to(text, name, &self.rules.names),
                    };
                    let is_read =
                        |found: &&Assignment<'_>| found.secret.is_some() || found.value.len() > MAX_REREAD;
                    assignment_end =
                        span_of(text, found.as_ref().filter(is_read).map_or(name, |found| found.value)).end;
                    found.and_then(|found| found.secret)
                }
                Trigger::Url => url::password_at(text, literal).map(|secret| (secret, "password")),
                Trigger::Dsn => url::dsn_password_at(text, literal).map(|secret| (secret, "password")),
                Trigger::PrivateKey => private_key::block_at(text, literal).map(|key| (key, "private_key")),
                _ => None,
            };
            if let Some((secret, kind)) = secret {
                mask(secret, kind);
            }
        }
        assignment_end > 0
    }

    fn read_tables(self, text: &str, mask: &mut impl FnMut(&str, &'r str)) {
        table::split(text, |part| {
            let Part::Cell { column, left, text } = part else { return };
            let secrecy = self.rules.names.secrecy(if holds_value(column) { left } else { column });
            if let Some((secret, kind)) =
                secrecy.and_then(|secrecy| Some((secrecy.secret_in(text)?, secrecy.kind)))
            {
                mask(secret, kind);
            }
        });
    }
}
