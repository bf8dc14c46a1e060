//! Marks the ids in a forwarded call's arguments as used.

use std::sync::Arc;

use serde_json::Value;

use super::field::{Consumer, FieldKey, FieldStats, collection_of, shape_of};
use super::index::{ResultIndex, is_number, key};
use super::signature::{ParameterRole, ProbeSignature, ToolParameter};
use super::subject::Subject;
use crate::catalog::scalar_text;
use crate::probe::call::ProbeCall;
use crate::probe::usage::CallChain;
use crate::redact::REDACTED;
use crate::wire::pointer_step;

const MAX_ARGUMENTS: usize = 1000;
const MAX_ID_BYTES: usize = 1024;
const MAX_USES: usize = 16;
const MAX_SAVED_ARGUMENTS: usize = 64;

/// One scalar among a call's arguments.
struct ScalarArgument {
    pointer: String,
    /// The pointer without the indexes of arrays.
    parameter: String,
    text: String,
}

pub struct ArgumentScan<'a> {
    pub index: &'a mut ResultIndex,
    pub call: &'a ProbeCall<'a>,
}

impl ArgumentScan<'_> {
    /// Returns the longest chain of calls that led to one of the ids.
    pub fn run(&mut self, signature: &ProbeSignature) -> Option<CallChain> {
        let (mut arguments, mut source) = (Vec::new(), None::<CallChain>);
        flatten(self.call.arguments, "", "", &mut arguments);
        for argument in arguments {
            let position = signature.parameters.iter().position(|it| it.pointer == argument.parameter);
            let parameter = position.and_then(|position| signature.parameters.get(position));
            let keys = self.keys_of(&argument, position.zip(parameter));
            let is_from_result =
                keys.iter().any(|key| self.index.ids.get(key).is_some_and(|id| !id.fields.is_empty()));
            if !is_from_result && let Some(parameter) = parameter {
                self.save_argument(parameter);
            }
            for key in keys {
                let chain = self.use_id(&key, &argument.parameter);
                source = source.into_iter().chain(chain).max_by_key(|chain| chain.len());
            }
        }
        source
    }

    /// The keys of the ids that an argument may refer to.
    fn keys_of(
        &self,
        argument: &ScalarArgument,
        parameter: Option<(usize, &ToolParameter)>,
    ) -> Vec<Arc<str>> {
        let (text, name) =
            (argument.text.as_str(), argument.parameter.rsplit('/').next().unwrap_or_default());
        let is_reference = parameter.is_some_and(|(_, it)| it.role == ParameterRole::Reference)
            || self.index.names.is_identifier(name);
        let subject = parameter.map_or_else(|| Subject::new(name, ""), |(_, it)| it.subject.clone());
        let own = is_reference.then(|| key(&subject.entity, text));
        let mut keys: Vec<Arc<str>> = if is_number(text) {
            let (cited, position) =
                (cited_shape(self.call.citations, &argument.pointer), parameter.map(|it| it.0));
            let takes = |it: &Consumer| it.tool == self.call.tool && Some(it.parameter) == position;
            let matched = self.ids_in_fields(text, |_, field| field.consumers.iter().any(takes));
            // If no field matches the parameter by name, the citation says which field the value came from.
            if matched.is_empty() {
                self.ids_in_fields(text, |field_key, _| cited.as_ref() == Some(&field_key.shape))
            } else {
                matched
            }
        } else {
            // A listing shows file names, but the next call passes a whole path.
            let last_step = text.rsplit(['/', '\\']).next().filter(|_| subject.id_kind == Some("path"));
            [text]
                .into_iter()
                .chain(last_step)
                .filter(|text| self.index.ids.get(text).is_some())
                .map(Arc::from)
                .collect()
        };
        keys.extend(own);
        keys.sort_unstable();
        keys.dedup();
        keys
    }

    /// The keys under which the chosen fields have shown the number `text`.
    fn ids_in_fields(&self, text: &str, is_chosen: impl Fn(&FieldKey, &FieldStats) -> bool) -> Vec<Arc<str>> {
        let fields = self.index.fields.iter().filter(|(field_key, field)| is_chosen(field_key, field));
        fields
            .map(|(_, field)| key(&field.subject.entity, text))
            .filter(|key| self.index.ids.get(key).is_some())
            .collect()
    }

    fn use_id(&mut self, key: &Arc<str>, parameter: &str) -> Option<CallChain> {
        let usage = (self.call.tool.to_owned(), self.call.result.is_some().then(|| parameter.to_owned()));
        let id = self.index.ids.entry(key);
        let (is_first_use, fields, chain) = (id.uses.is_empty(), id.fields.clone(), id.chain.clone());
        if id.uses.len() < MAX_USES && !id.uses.contains(&usage) {
            id.uses.push(usage.clone());
        }
        if is_first_use && !fields.is_empty() {
            self.index.ids.unused -= 1;
            self.index.ids.traversed += 1;
        }
        for (position, rank) in fields {
            let Some((field_key, field)) = self.index.fields.get_index_mut(position) else { continue };
            let occurrence = field.unused.remove(&rank);
            field.record_use(&usage);
            field.used += usize::from(is_first_use);
            let collection =
                if field_key.in_text { Some(&*field_key.shape) } else { collection_of(&field_key.shape) };
            if let Some(shape) = collection
                && let Some(structure) =
                    self.index.structures.get_mut(&(field_key.tool.clone(), shape.to_owned()))
            {
                structure.sample(key, occurrence.as_ref().map(|seen| &*seen.observation));
            }
            if occurrence.is_some() && usage.1.is_some() {
                field.example = occurrence;
            }
        }
        chain
    }

    /// Saves a value that other tools are likely to need too, such as the path of a repository.
    fn save_argument(&mut self, parameter: &ToolParameter) {
        let is_reusable =
            parameter.is_required && parameter.role == ParameterRole::Reference && parameter.subject.is_named;
        let has_room = self.index.saved_arguments.len() < MAX_SAVED_ARGUMENTS
            || self.index.saved_arguments.contains_key(&parameter.pointer);
        if is_reusable
            && has_room
            && self.call.result.is_some()
            && let Some(value) =
                self.call.arguments.pointer(&parameter.pointer).filter(|value| scalar_text(value).is_some())
        {
            self.index.saved_arguments.insert(parameter.pointer.clone(), value.clone());
        }
    }
}

fn cited_shape(citations: &Value, argument: &str) -> Option<String> {
    let citation =
        citations.as_array()?.iter().find(|it| it.get("json_pointer").is_some_and(|at| at == argument))?;
    citation.pointer("/source/json_pointer")?.as_str().map(shape_of)
}

fn flatten(value: &Value, pointer: &str, parameter: &str, found: &mut Vec<ScalarArgument>) {
    match value {
        _ if found.len() == MAX_ARGUMENTS || pointer.len() > MAX_ID_BYTES => {}
        Value::Object(members) => members.iter().for_each(|(name, member)| {
            let step = pointer_step(name);
            flatten(member, &format!("{pointer}{step}"), &format!("{parameter}{step}"), found);
        }),
        Value::Array(items) => {
            for (at, item) in items.iter().enumerate() {
                flatten(item, &format!("{pointer}/{at}"), parameter, found);
            }
        }
        Value::String(_) | Value::Number(_) => {
            let text =
                scalar_text(value).filter(|text| text.len() <= MAX_ID_BYTES && !text.contains(REDACTED));
            let (pointer, parameter) = (pointer.to_owned(), parameter.to_owned());
            found.extend(text.map(|text| ScalarArgument { pointer, parameter, text: text.into_owned() }));
        }
        Value::Bool(_) | Value::Null => {}
    }
}
