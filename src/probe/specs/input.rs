//! Validates a probe tool's input against its spec.

use serde_json::{Map, Value, json};

use super::{InputField, ToolSpec};
use crate::probe::answer::ProbeError;
use crate::wire::clip;

/// A tool's validated input.
pub struct ToolInput<'a>(&'a Value);

impl ToolSpec {
    /// A null member counts as absent, since some clients send null for optional members.
    pub fn validate<'a>(&self, arguments: &'a Value) -> Result<ToolInput<'a>, ProbeError> {
        let input = ToolInput(arguments);
        let mut keys = arguments.as_object().into_iter().flat_map(Map::keys);
        let unknown =
            keys.find(|key| self.fields().all(|field| field.name != *key)).map(|key| clip(key, 100));
        let missing = self.required.iter().find(|field| input.get(field.name).is_none());
        let reason = match (unknown, missing) {
            (Some(key), Some(field)) => format!("{} takes `{}`, not `{key}`", self.kind, field.name),
            (Some(key), None) => format!("{} takes no `{key}`", self.kind),
            (None, Some(field)) => format!("`{}` is missing", field.name),
            (None, None) => {
                match self.fields().find_map(|field| field.validation_error(input.get(field.name)?)) {
                    Some(reason) => reason,
                    None => return Ok(input),
                }
            }
        };
        Err(ProbeError::invalid(reason, self.next_step(&input)))
    }

    fn next_step(&self, input: &ToolInput<'_>) -> String {
        let names =
            |fields: &[InputField]| fields.iter().map(|field| field.name).collect::<Vec<_>>().join(", ");
        let lacks = |name| self.fields().any(|field| field.name == name) && input.text(name).is_empty();
        let first = match () {
            () if lacks("tool_id") => "Call search_tools for a tool_id. ",
            () if lacks("target") => "Call list_targets for a target's name. ",
            () => "",
        };
        let usage = match (names(&self.required), names(&self.optional)) {
            (required, _) if required.is_empty() => "no arguments".to_owned(),
            (required, optional) if optional.is_empty() => format!("only {required}"),
            (required, optional) => format!("{required}, and optionally {optional}"),
        };
        format!("{first}Call {} with {usage}.", self.kind)
    }
}

impl InputField {
    fn validation_error(&self, value: &Value) -> Option<String> {
        let name = self.name;
        if let Some(choices) = self.schema.get("enum").and_then(Value::as_array) {
            return (!choices.contains(value)).then(|| format!("`{name}` must be one of {}", json!(choices)));
        }
        let error = jsonschema::validate(&self.schema, value).err()?;
        // The value is left out, since it may be large or secret.
        Some(format!("`{name}{}` is wrong: {}", error.instance_path(), error.masked_with("the value")))
    }
}

impl<'a> ToolInput<'a> {
    pub fn get(&self, name: &str) -> Option<&'a Value> {
        self.0.get(name).filter(|value| !value.is_null())
    }

    /// Empty where it was left out.
    pub fn text(&self, name: &str) -> &'a str {
        self.get(name).and_then(Value::as_str).unwrap_or_default()
    }

    /// `None` where it was left out or is empty.
    pub fn optional(&self, name: &str) -> Option<&'a str> {
        Some(self.text(name)).filter(|text| !text.is_empty())
    }

    /// The `cursor` of a list that is paged by position.
    pub fn offset(&self) -> Result<usize, ProbeError> {
        self.optional("cursor").map_or(Ok(0), |cursor| cursor.parse().map_err(|_| ProbeError::bad_cursor()))
    }
}
