//! Finds what a `$ref` points to, within its own document.
//!
//! The `referencing` crate rejects a whole document for one reference that it cannot retrieve. Redaction and
//! probe mode must follow the other references in such a schema, so here a broken one just has no target.

use std::collections::HashMap;
use std::sync::OnceLock;

use percent_encoding::percent_decode_str;
use serde_json::Value;

const REFERENCE_KEYS: [&str; 3] = ["$ref", "$dynamicRef", "$recursiveRef"];
const NAME_KEYS: [&str; 4] = ["$id", "id", "$anchor", "$dynamicAnchor"];

pub struct References<'a> {
    root: &'a Value,
    /// Subschemas by their anchor, or by the last segment of their `$id`.
    named: OnceLock<HashMap<&'a str, &'a Value>>,
}

impl<'a> References<'a> {
    pub fn new(root: &'a Value) -> Self {
        Self { root, named: OnceLock::new() }
    }

    /// Finding the names reads the whole schema, and most references need none.
    fn named(&self, name: &str) -> Option<&'a Value> {
        let names_of = |schema: &'a Value| {
            let names = NAME_KEYS.iter().filter_map(move |key| schema.get(key)?.as_str());
            names.map(move |name| (last_segment(name.trim_matches('#')), schema))
        };
        self.named.get_or_init(|| objects(self.root).flat_map(names_of).collect()).get(name).copied()
    }

    /// The subschemas that `schema` itself refers to.
    pub fn targets(&self, schema: &'a Value) -> impl Iterator<Item = &'a Value> {
        REFERENCE_KEYS.iter().filter_map(move |key| self.resolve(schema.get(key)?.as_str()?))
    }

    fn resolve(&self, reference: &str) -> Option<&'a Value> {
        let (resource, fragment) = reference.split_once('#').unwrap_or((reference, ""));
        let base = if resource.is_empty() { self.root } else { self.named(last_segment(resource))? };
        let fragment = percent_decode_str(fragment).decode_utf8_lossy();
        base.pointer(&fragment).or_else(|| self.named(&fragment))
    }
}

fn last_segment(uri: &str) -> &str {
    uri.rsplit('/').next().unwrap_or(uri)
}

/// Every object in the document.
pub fn objects(root: &Value) -> impl Iterator<Item = &Value> {
    let mut pending = vec![root];
    let values = std::iter::from_fn(move || {
        let value = pending.pop()?;
        match value {
            Value::Object(members) => pending.extend(members.values().rev()),
            Value::Array(items) => pending.extend(items.iter().rev()),
            _ => {}
        }
        Some(value)
    });
    values.filter(|value| value.is_object())
}

#[cfg(test)]
pub mod tests;
