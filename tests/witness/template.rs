//! Placeholders in a step. A string that is one placeholder becomes its value, whatever the type.
//!
//! | placeholder | value |
//! |---|---|
//! | `{{id}}`, `{{token}}` | the request's id and its progress token |
//! | `{{/params/arguments/x}}` | any part of the request, by JSON pointer |
//! | `{{n}}` | the round of the enclosing `repeat`, from 1 |
//! | `{{answer}}` | the client's whole reply to the last `ask` |
//! | `{{outcome}}` | how the last `write`, `read`, `run` or `connect` went: `ok...` or `error: ...` |
//! | `{{pid}}`, `{{env:NAME}}`, `{{origin}}` | the process, a variable, and `http://host:port` |
//! | `{{pad:N}}` | N letters |

use serde_json::{Value, json};

#[derive(Default)]
pub struct Bindings {
    pub request: Value,
    pub round: u64,
    pub answer: Value,
    pub outcome: String,
    pub origin: String,
}

impl Bindings {
    pub fn fill(&self, template: &Value) -> Value {
        match template {
            Value::String(text) => text
                .strip_prefix("{{")
                .and_then(|name| name.strip_suffix("}}"))
                .filter(|name| !name.contains("{{"))
                .and_then(|name| self.value_of(name))
                .unwrap_or_else(|| self.fill_text(text).into()),
            Value::Array(items) => items.iter().map(|item| self.fill(item)).collect(),
            Value::Object(members) => members.iter().map(|(k, v)| (k.clone(), self.fill(v))).collect(),
            other => other.clone(),
        }
    }

    /// Fills prose, where a string stands without its quotes.
    pub fn fill_text(&self, text: &str) -> String {
        self.interpolate(text, |value| value.as_str().map_or_else(|| value.to_string(), str::to_owned))
    }

    /// Fills raw JSON, where every value stands as JSON.
    pub fn fill_json(&self, text: &str) -> String {
        self.interpolate(text, Value::to_string)
    }

    fn interpolate(&self, mut rest: &str, write: impl Fn(&Value) -> String) -> String {
        let mut filled = String::new();
        while let Some((before, after)) = rest.split_once("{{") {
            filled += before;
            let known = after.split_once("}}").and_then(|(name, after)| Some((self.value_of(name)?, after)));
            filled += &known.as_ref().map_or_else(|| "{{".to_owned(), |(value, _)| write(value));
            rest = known.map_or(after, |(_, after)| after);
        }
        filled + rest
    }

    fn value_of(&self, name: &str) -> Option<Value> {
        Some(match name.split_once(':').unwrap_or((name, "")) {
            _ if name.starts_with('/') => self.request.pointer(name).cloned().unwrap_or_default(),
            ("id", "") => self.request["id"].clone(),
            ("token", "") => self.request["params"]["_meta"]["progressToken"].clone(),
            ("n", "") => json!(self.round),
            ("answer", "") => self.answer.clone(),
            ("outcome", "") => json!(self.outcome),
            ("origin", "") => json!(self.origin),
            ("pid", "") => json!(std::process::id()),
            ("env", variable) => json!(std::env::var(variable).ok()),
            ("pad", length) => json!("x".repeat(length.parse().ok()?)),
            _ => return None,
        })
    }
}
