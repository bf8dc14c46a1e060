//! Replaces secrets with placeholders, and leaves every other byte as it was.
//!
//! `document` walks JSON, including JSON nested in strings and text inside base64, and passes plain text to `scan`.
//! Both ask `structure` what records and tables say about their values, and yield `Edit`s, which are applied once at
//! the end. `names` alone decides what a name means.

mod assignment;
mod bare;
mod code;
mod commands;
mod credentials;
mod declarations;
mod document;
mod edit;
mod encoded;
mod id_arguments;
mod inherited;
mod keys;
mod known_secrets;
mod literal;
mod mark;
mod message;
mod names;
mod notation;
mod output_schema;
mod personal;
mod private_key;
mod pseudonym;
mod records;
mod region;
mod rules;
mod scan;
mod separator;
mod structure;
mod suspects;
mod threshold;
mod token_formats;
mod triggers;
mod url;
mod values;
mod vocabulary;

use std::borrow::Cow;

use parking_lot::RwLock;
use serde_json::Value;

use self::document::DocumentScanner;
use self::edit::Extent;
pub use self::edit::{REDACTED, Tally};
pub use self::id_arguments::IdArguments;
use self::known_secrets::KnownSecrets;
pub use self::message::{Envelope, Redacted};
use self::names::{IsIdArgument, NameClassifier};
use self::region::{Location, Region};
use self::rules::RedactionRules;
use self::scan::Scanner;
use crate::config::{self, ConfigError};
use crate::wire::{Json, Object};

/// A placeholder can move the boundary of a word or a cell, and so expose a secret next to it. Text in which
/// something was masked is therefore scanned again.
const MAX_PASSES: usize = 4;

/// What is known of the call that a message answers.
#[derive(Clone, Copy, Default)]
pub struct Context<'a> {
    /// Placeholders are chosen to fit it.
    pub output_schema: Option<&'a Value>,
    pub is_id_argument: Option<IsIdArgument<'a>>,
    /// The names of the target and the scope. Without them there are no pseudonyms.
    pub scope: Option<[&'a str; 2]>,
}

pub struct Redactor {
    rules: RedactionRules,
    known_secrets: RwLock<KnownSecrets>,
}

impl Redactor {
    /// `credentials` are all the named values that readgate passes to the server, whether secret or not.
    pub fn new(config: &config::Redaction, credentials: &[(String, String)]) -> Result<Self, ConfigError> {
        let rules = RedactionRules::new(config)?;
        let redactor = Self { known_secrets: RwLock::default(), rules };
        redactor.set_credentials(credentials);
        Ok(redactor)
    }

    /// Replaces those that the redactor was made with.
    pub fn set_credentials(&self, credentials: &[(String, String)]) {
        self.known_secrets
            .write()
            .set_configured(credentials::secrets_among(credentials, &self.rules.exempt_keys));
    }

    /// Masks `value` from now on. Of the values added in this way, only the latest are kept.
    pub fn add_secret(&self, value: &str) {
        self.known_secrets.write().add(value);
    }

    pub fn text<'a>(&self, text: &'a str) -> Cow<'a, str> {
        let mut text = Cow::Borrowed(text);
        for _ in 0..MAX_PASSES {
            let masked = self.with_scanner(Context::default(), |scanner| {
                let edits = document::text_edits(scanner, &text, 0);
                (!edits.is_empty()).then(|| edit::apply(&text, &edits).into_owned())
            });
            let Some(masked) = masked else { break };
            text = Cow::Owned(masked);
        }
        text
    }

    /// Redacts JSON that is all data, such as a call's arguments.
    pub fn json(&self, json: &Json, tally: &mut Tally) -> Json {
        let location = Location { region: Region::Data, key: None, output_schema: None };
        self.with_scanner(Context::default(), |scanner| redacted(scanner, json, location, tally))
            .unwrap_or_else(|| json.clone())
    }

    /// Redacts the result, error or params of a server's message, except for fields that the protocol needs
    /// intact.
    pub fn body(&self, body: &mut Object, output_schema: Option<&Value>, tally: &mut Tally) {
        self.body_in(body, Context { output_schema, ..Context::default() }, tally);
    }

    fn body_in(&self, body: &mut Object, context: Context<'_>, tally: &mut Tally) {
        let message = if body.get("mode").is_some() { Region::Request } else { Region::Message };
        let changed: Vec<(String, Json)> = self.with_scanner(context, |scanner| {
            let change = |(key, value): (&str, &Json)| {
                let region = message.under(key, scanner.names);
                let location = Location { region, key: Some(key), output_schema: context.output_schema };
                redacted(scanner, value, location, tally).map(|value| (key.to_owned(), value))
            };
            body.iter().filter_map(change).collect()
        });
        for (key, value) in changed {
            body.set(&key, value);
        }
    }

    fn with_scanner<T>(&self, context: Context<'_>, work: impl FnOnce(Scanner<'_>) -> T) -> T {
        let (rules, known_secrets) = (&self.rules, self.known_secrets.read());
        let names = NameClassifier::new(&rules.exempt_keys, rules.personal_data, context.is_id_argument);
        work(Scanner { rules, known_secrets: &known_secrets, names: &names, scope: context.scope })
    }
}

/// `None` where there is nothing to mask.
fn redacted(scanner: Scanner<'_>, json: &Json, location: Location<'_>, tally: &mut Tally) -> Option<Json> {
    let mut masked: Option<Json> = None;
    for _ in 0..MAX_PASSES {
        let text = masked.as_ref().unwrap_or(json).as_str();
        let edits = DocumentScanner::new(scanner, text, location, 0).edits();
        if edits.is_empty() {
            break;
        }
        edits.iter().for_each(|edit| tally.count(edit.kind));
        masked = Some(Json::from_valid(edit::apply(text, &edits).into_owned()));
        if edits.iter().all(|edit| edit.extent == Extent::JsonValue) {
            break;
        }
    }
    masked
}

#[cfg(test)]
mod tests;
