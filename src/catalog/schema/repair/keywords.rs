//! What one keyword means, where its value is not of the kind that it should be.

use indexmap::IndexMap;
use serde_json::{Number, Value};

use super::walk::{LIST_KEYWORDS, MAP_KEYWORDS, SINGLE_KEYWORDS};

/// Each JSON type, with its names in the languages that servers are written in.
const TYPE_NAMES: [(&str, &[&str]); 7] = [
    ("array", &["list", "tuple"]),
    ("boolean", &["bool"]),
    ("integer", &["int", "int32", "int64", "long"]),
    ("null", &["none"]),
    ("number", &["float", "float32", "float64", "double"]),
    ("object", &["dict", "map"]),
    ("string", &["str"]),
];

pub enum KeywordRepair {
    AsWritten,
    Means(Value),
    /// It constrains nothing.
    Nothing,
}

/// The kind of value that a keyword takes.
enum KeywordKind {
    /// An annotation, whose value must pass this test.
    Annotation(fn(&Value) -> bool),
    Bound,
    Choices,
    Count,
    Divisor,
    Flag,
    Names,
    SchemaList,
    SchemaMap,
    Subschema,
    Text,
    Types,
}

fn kind_of(keyword: &str) -> Option<KeywordKind> {
    Some(match keyword {
        "$anchor" | "$comment" | "$id" | "$schema" | "contentEncoding" | "contentMediaType"
        | "description" | "format" | "title" => KeywordKind::Annotation(Value::is_string),
        "deprecated" | "readOnly" | "writeOnly" => KeywordKind::Annotation(Value::is_boolean),
        "examples" => KeywordKind::Annotation(Value::is_array),
        "exclusiveMaximum" | "exclusiveMinimum" | "maximum" | "minimum" => KeywordKind::Bound,
        "enum" => KeywordKind::Choices,
        "maxContains" | "maxItems" | "maxLength" | "maxProperties" | "minContains" | "minItems"
        | "minLength" | "minProperties" => KeywordKind::Count,
        "multipleOf" => KeywordKind::Divisor,
        "uniqueItems" => KeywordKind::Flag,
        "required" => KeywordKind::Names,
        "$ref" | "pattern" => KeywordKind::Text,
        "type" => KeywordKind::Types,
        "dependentRequired" => KeywordKind::SchemaMap,
        _ if LIST_KEYWORDS.contains(&keyword) => KeywordKind::SchemaList,
        _ if MAP_KEYWORDS.contains(&keyword) => KeywordKind::SchemaMap,
        _ if SINGLE_KEYWORDS.contains(&keyword) => KeywordKind::Subschema,
        _ => return None,
    })
}

pub fn read_keyword(keyword: &str, value: &Value) -> KeywordRepair {
    let Some(kind) = kind_of(keyword) else { return KeywordRepair::AsWritten };
    let is_empty_list = value.as_array().is_some_and(Vec::is_empty);
    match (kind, value) {
        (_, Value::Null) => KeywordRepair::Nothing,
        (KeywordKind::Annotation(fits), _) if !fits(value) => KeywordRepair::Nothing,
        (KeywordKind::SchemaList | KeywordKind::SchemaMap | KeywordKind::Types, _) if is_empty_list => {
            KeywordRepair::Nothing
        }
        (KeywordKind::Subschema, _) if is_empty_list && keyword == "items" => KeywordRepair::Nothing,
        (KeywordKind::Bound | KeywordKind::Count | KeywordKind::Divisor, Value::String(text)) => text
            .parse::<Number>()
            .map_or(KeywordRepair::AsWritten, |number| KeywordRepair::Means(number.into())),
        // Generators write these for "no limit".
        (KeywordKind::Count, Value::Number(count)) if count.as_i64().is_some_and(i64::is_negative) => {
            KeywordRepair::Nothing
        }
        (KeywordKind::Divisor, Value::Number(divisor)) if divisor.as_i64() == Some(0) => {
            KeywordRepair::Nothing
        }
        (KeywordKind::Flag, Value::String(text)) => {
            text.parse().map_or(KeywordRepair::AsWritten, |flag| KeywordRepair::Means(Value::Bool(flag)))
        }
        (KeywordKind::Names, Value::String(_)) | (KeywordKind::SchemaList, Value::Object(_)) => {
            KeywordRepair::Means(vec![value.clone()].into())
        }
        (KeywordKind::Names, Value::Object(members)) if members.is_empty() => KeywordRepair::Nothing,
        (KeywordKind::Choices | KeywordKind::Names, Value::Array(items)) => {
            KeywordRepair::Means(distinct(items.clone()).into())
        }
        (KeywordKind::Types, Value::Array(names)) if names.iter().any(is_any_type) => KeywordRepair::Nothing,
        (KeywordKind::Types, Value::Array(names)) => {
            KeywordRepair::Means(distinct(names.iter().map(read_type)).into())
        }
        (KeywordKind::Types, name) if is_any_type(name) => KeywordRepair::Nothing,
        (KeywordKind::Types, name) => KeywordRepair::Means(read_type(name)),
        _ => KeywordRepair::AsWritten,
    }
}

fn is_any_type(name: &Value) -> bool {
    name.as_str()
        .is_some_and(|name| ["", "*", "any", "unknown"].iter().any(|any| any.eq_ignore_ascii_case(name)))
}

fn read_type(name: &Value) -> Value {
    let known = if name.is_null() { Some("null") } else { name.as_str().and_then(type_name) };
    known.map_or_else(|| name.clone(), Value::from)
}

/// JSON Schema's own name for a type.
pub fn type_name(written: &str) -> Option<&'static str> {
    let is_written = |name: &&str| name.eq_ignore_ascii_case(written);
    TYPE_NAMES
        .iter()
        .find(|(name, others)| is_written(name) || others.iter().any(is_written))
        .map(|(name, _)| *name)
}

/// In their order, without repeats.
pub fn distinct(values: impl IntoIterator<Item = Value>) -> Vec<Value> {
    let by_text: IndexMap<String, Value> =
        values.into_iter().map(|value| (value.to_string(), value)).collect();
    by_text.into_values().collect()
}
