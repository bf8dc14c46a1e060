//! One of the arguments that make up a command line, and its value in a call.

use serde_json::Value;

use crate::effect::declarations::ArgumentPath;
use crate::effect::members::Member;

pub struct CommandPart {
    pub path: ArgumentPath,
    pub default: Value,
}

impl CommandPart {
    pub fn new(member: &Member<'_>) -> Self {
        Self { path: member.path.clone(), default: member.outline.default.cloned().unwrap_or_default() }
    }

    /// `None` where a server could take another key for this one.
    pub fn value<'a>(&'a self, arguments: &'a Value) -> Option<&'a Value> {
        match (self.path.find(arguments), arguments.pointer(&self.path.pointer)) {
            (_, None | Some(Value::Null)) => Some(&self.default),
            (found, _) => found,
        }
    }
}

/// Every string and key in `value`.
pub fn texts_in(value: &Value) -> Vec<&str> {
    match value {
        Value::String(text) => vec![text],
        Value::Array(items) => items.iter().flat_map(texts_in).collect(),
        Value::Object(members) => members
            .iter()
            .flat_map(|(key, value)| texts_in(value).into_iter().chain([key.as_str()]))
            .collect(),
        Value::Null | Value::Bool(_) | Value::Number(_) => Vec::new(),
    }
}

pub fn is_empty(value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::String(text) => text.is_empty(),
        Value::Array(items) => items.is_empty(),
        Value::Object(members) => members.is_empty(),
        Value::Bool(_) | Value::Number(_) => false,
    }
}
