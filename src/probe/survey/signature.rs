//! A tool's parameters, each with its role in exploring the server.

use std::collections::HashSet;

use serde_json::Value;

use super::subject::{MatchStrength, Subject, nouns};
use crate::catalog::{Outline, Outliner, Tool, singular_words};
use crate::config::LanguageName;
use crate::effect::{PathRole, ToolProfile};
use crate::text::span::is_listed;
use crate::wire::{clip, pointer_step};

const MAX_PARAMETERS: usize = 64;
const MAX_DEPTH: usize = 3;
const MAX_NAME_BYTES: usize = 128;
const MAX_DESCRIPTION_CHARS: usize = 400;

const LIST_WORDS: &str = "browse find glob list ls search";
const ORDER_WORDS: &str = "asc ascending desc descending direction orderby reverse sort";
const PAGING_WORDS: &str =
    "continuation count cursor first head last limit max offset page pagination skip tail take top";
const TIME_WORDS: &str = "after before created date day hour latest modified newer newest older period recent since time timestamp until";
const FILTER_WORDS: &str = "category exclude filter include kind label min state status tag type where";
const TEXT_WORDS: &str =
    "body content expression keyword message pattern prompt q query search sql statement text";
/// A tool with one of these in its name takes a statement, and gives no rows of it.
const PLAN_WORDS: &str = "analyze cost dry estimate explain format lint optimize plan translate validate";

pub struct ProbeSignature {
    pub nouns: Vec<String>,
    /// Whether its name suggests that it returns a list.
    pub lists: bool,
    pub claims_to_read: bool,
    pub is_deprecated: bool,
    pub parameters: Vec<ToolParameter>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ParameterRole {
    /// Identifies the entity to read.
    Reference,
    Order,
    Paging,
    Time,
    Filter,
    Other,
}

pub struct ToolParameter {
    /// Its keys from the root of the arguments.
    pub path: Vec<String>,
    pub pointer: String,
    pub is_required: bool,
    pub role: ParameterRole,
    pub subject: Subject,
    /// Where it is a statement whose rows the tool returns.
    language: Option<LanguageName>,
    pub is_path: bool,
    pub is_list: bool,
    pub takes_text: bool,
    pub takes_number: bool,
    /// A value from the schema, with the kind of citation that supports it, if there is one.
    pub declared_value: Option<(Value, Option<&'static str>)>,
    /// The words of its description, or else of the tool's.
    description_words: HashSet<String>,
}

struct SignatureBuilder<'a> {
    tool: &'a Tool,
    profile: &'a ToolProfile,
    outliner: Outliner<'a>,
    signature: ProbeSignature,
}

impl ProbeSignature {
    pub fn of(tool: &Tool, profile: &ToolProfile) -> Self {
        let signature = Self {
            nouns: nouns(tool.name()),
            lists: has_word(tool.name(), LIST_WORDS),
            claims_to_read: profile.definition.proof.is_some(),
            is_deprecated: has_word(&clip(tool.description(), MAX_DESCRIPTION_CHARS), "deprecated"),
            parameters: Vec::new(),
        };
        let outliner = Outliner::new(tool.input_schema());
        let root = outliner.outline(tool.input_schema());
        let mut builder = SignatureBuilder { tool, profile, outliner, signature };
        builder.read(&root, &[], true);
        builder.signature
    }

    pub fn statement(&self) -> Option<(&ToolParameter, LanguageName)> {
        self.parameters.iter().find_map(|parameter| Some((parameter, parameter.language?)))
    }

    /// The path of the file or folder that the tool is about. A repository's own path only says where.
    pub fn path(&self) -> Option<&ToolParameter> {
        self.parameters
            .iter()
            .find(|it| it.is_path && !(it.subject.is_named && it.subject.entity == "repository"))
    }

    /// The strength and position of the parameter that best matches a field.
    pub fn best_parameter(&self, field: &Subject, is_numeric: bool) -> Option<(MatchStrength, usize)> {
        let strength = |(index, parameter): (usize, &ToolParameter)| {
            let is_described = || {
                parameter.subject.id_kind.is_none()
                    && field.id_kind.is_some()
                    && parameter.description_words.contains(&field.entity)
            };
            let strength = field
                .match_strength(&parameter.subject, &self.nouns)
                .or_else(|| is_described().then_some(MatchStrength::Weak))?;
            let takes = parameter.role == ParameterRole::Reference
                && (parameter.takes_text || (is_numeric && parameter.takes_number));
            takes.then_some((strength, parameter.is_required, std::cmp::Reverse(index)))
        };
        let best = self.parameters.iter().enumerate().filter_map(strength).max();
        best.map(|(strength, _, index)| (strength, index.0))
    }

    /// Whether the tool returns the content of one entity, as `read_file` does.
    pub fn returns_content(&self) -> bool {
        let names_entity = |it: &ToolParameter| {
            it.role == ParameterRole::Reference && self.nouns.last() == Some(&it.subject.entity)
        };
        !self.lists && self.required().any(|(_, parameter)| names_entity(parameter))
    }

    pub fn required(&self) -> impl Iterator<Item = (usize, &ToolParameter)> {
        self.parameters.iter().enumerate().filter(|(_, parameter)| parameter.is_required)
    }
}

impl ToolParameter {
    pub fn name(&self) -> String {
        self.path.join(".")
    }
}

impl<'a> SignatureBuilder<'a> {
    fn read(&mut self, object: &Outline<'a>, above: &[String], is_required: bool) {
        for &(name, schema) in object.members.iter().filter(|(name, _)| name.len() <= MAX_NAME_BYTES) {
            let (path, known) = ([above, &[name.to_owned()]].concat(), &self.signature.parameters);
            if known.len() == MAX_PARAMETERS || known.iter().any(|it| it.path == path) {
                continue;
            }
            let is_required = is_required && object.required.contains(&name);
            let outline = self.outliner.outline(schema);
            if outline.members.is_empty() || outline.is_list() || path.len() == MAX_DEPTH {
                let parameter = self.parameter(path, &outline, is_required);
                self.signature.parameters.push(parameter);
            } else {
                self.read(&outline, &path, is_required);
            }
        }
    }

    fn parameter(&self, path: Vec<String>, outline: &Outline<'_>, is_required: bool) -> ToolParameter {
        let name = path.last().map_or("", String::as_str);
        let pointer: String = path.iter().map(|key| pointer_step(key)).collect();
        // The `path` of a tool that lists or searches is a folder, even if the tool finds files.
        let own_name = if self.signature.lists && name == "path" { "directory" } else { name };
        let subject = Subject::new(own_name, self.signature.nouns.last().map_or("", String::as_str));
        let description =
            if outline.description.is_empty() { self.tool.description() } else { outline.description };
        let description = if is_required { clip(description, MAX_DESCRIPTION_CHARS) } else { "".into() };
        let (takes_text, takes_number) =
            (outline.admits("string"), outline.admits("integer") || outline.admits("number"));
        let is_free_text = takes_text && !outline.is_enum;
        let gives_rows = is_free_text && !outline.is_list() && !has_word(self.tool.name(), PLAN_WORDS);
        let language = self.profile.statement_language(&pointer, name).filter(|_| gives_rows);
        let may_be_path = self.profile.signature.role(name).path != PathRole::No;
        ToolParameter {
            role: role(name, &subject, outline, is_required, takes_text || takes_number),
            language: language.filter(|_| is_required || self.profile.definition.is_executor),
            is_path: is_free_text && may_be_path && subject.id_kind == Some("path"),
            is_list: outline.is_list(),
            declared_value: declared_value(outline, subject.id_kind.is_some()),
            description_words: singular_words(&description).into_iter().collect(),
            path,
            pointer,
            is_required,
            subject,
            takes_text,
            takes_number,
        }
    }
}

fn has_word(text: &str, list: &str) -> bool {
    singular_words(text).iter().any(|word| is_listed(word, list))
}

fn role(
    name: &str,
    subject: &Subject,
    outline: &Outline<'_>,
    is_required: bool,
    is_scalar: bool,
) -> ParameterRole {
    let (words, has) = (singular_words(name), |list| has_word(name, list));
    let is_open = is_scalar && outline.choices.is_empty();
    // An optional `name` is more often a search filter than an identifier.
    let is_id = subject.id_kind.is_some_and(|id_kind| id_kind != "name" || is_required || subject.is_named);
    match words.iter().map(String::as_str).collect::<Vec<_>>().as_slice() {
        ["order", "by"] | ["ordering"] => ParameterRole::Order,
        ["order"] if !is_required || !is_open => ParameterRole::Order,
        _ if has(ORDER_WORDS) => ParameterRole::Order,
        ["page", "number" | "num"] | ["next", "token"] | ["size"] => ParameterRole::Paging,
        _ if is_open && is_id => ParameterRole::Reference,
        _ if has(PAGING_WORDS) && !has(TIME_WORDS) => ParameterRole::Paging,
        ["from" | "to" | "start" | "end"] | ["updated", ..] if !is_required => ParameterRole::Time,
        _ if has(TIME_WORDS) => ParameterRole::Time,
        _ if has(FILTER_WORDS) || !outline.choices.is_empty() => ParameterRole::Filter,
        _ if is_required && is_open && !has(TEXT_WORDS) => ParameterRole::Reference,
        _ if is_required || has("context format timeout verbose") => ParameterRole::Other,
        _ => ParameterRole::Filter,
    }
}

fn declared_value(outline: &Outline<'_>, is_id: bool) -> Option<(Value, Option<&'static str>)> {
    let default =
        outline.default.filter(|default| !default.is_null()).map(|it| (it.clone(), Some("schema_default")));
    let choice = || outline.choices.first().map(|choice| (Value::from(*choice), Some("enum")));
    let quoted = || Some((quoted_choice(outline.description).filter(|_| !is_id)?.into(), None));
    default.or_else(choice).or_else(quoted).filter(|(value, _)| value.to_string().len() <= MAX_NAME_BYTES)
}

/// The first of the choices that a description quotes, as in `'local', 'remote' or 'all'`.
fn quoted_choice(description: &str) -> Option<&str> {
    let is_word =
        |text: &&str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'_');
    let mut quoted = description.split(['\'', '"', '`']).skip(1).step_by(2).filter(is_word);
    let is_example = ["e.g", "example", "such as"].iter().any(|mark| description.contains(mark));
    quoted.next().filter(|_| quoted.next().is_some() && !is_example)
}
