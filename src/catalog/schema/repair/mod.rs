//! Repairs the common mistakes in a schema.
//!
//! Most clients never compile an input schema, so servers ship invalid ones unawares. A keyword is rewritten
//! where its meaning is plain, and skipped where it constrains nothing. Any other fault is left in, and
//! keeps the schema from compiling.

mod keywords;
mod pattern;
#[cfg(test)]
mod tests;
mod walk;

use std::collections::BTreeSet;

use indexmap::IndexMap;
use jsonschema::Draft;
use serde_json::{Map, Value, json};

use self::keywords::{KeywordRepair, read_keyword, type_name};
use self::pattern::portable;
use self::walk::for_each_subschema;

const DRAFT_4: &str = "http://json-schema.org/draft-04/schema#";
const DRAFT_2020: &str = "https://json-schema.org/draft/2020-12/schema";
/// What names a draft, however the rest of its URI is spelled, and the URI to read it by.
const DRAFT_NAMES: [(&str, &str); 7] = [
    ("/draft-03/", DRAFT_4),
    ("/draft-04/", DRAFT_4),
    ("/draft-06/", "http://json-schema.org/draft-06/schema#"),
    ("/draft-07/", "http://json-schema.org/draft-07/schema#"),
    ("2019-09/", "https://json-schema.org/draft/2019-09/schema"),
    ("2020-12/", DRAFT_2020),
    ("json-schema.org/schema", DRAFT_2020),
];
const BOUNDS: [(&str, &str); 2] = [("exclusiveMinimum", "minimum"), ("exclusiveMaximum", "maximum")];

type Keywords = Map<String, Value>;

#[derive(Debug)]
pub struct Repaired {
    pub schema: Value,
    /// The keywords that were left out because they constrain nothing as written.
    pub skipped: BTreeSet<String>,
}

/// `None` for a schema that needs no repair.
pub fn repair(listed: &Value) -> Option<Repaired> {
    if listed.is_null() {
        return None;
    }
    let (mut schema, mut skipped) = (listed.clone(), BTreeSet::new());
    if let Some(root) = schema.as_object_mut() {
        read_dialect(root);
    }
    let draft = Draft::default().detect(&schema);
    for_each_subschema(&mut schema, &mut |subschema| {
        read_shorthand(subschema);
        if draft == Draft::Draft4 && *subschema == true {
            *subschema = json!({});
        }
        if let Some(keywords) = subschema.as_object_mut() {
            repair_keywords(keywords, draft, &mut skipped);
        }
    });
    (schema != *listed).then_some(Repaired { schema, skipped })
}

fn repair_keywords(schema: &mut Keywords, draft: Draft, skipped: &mut BTreeSet<String>) {
    schema.retain(|keyword, value| match read_keyword(keyword, value) {
        KeywordRepair::AsWritten => true,
        KeywordRepair::Means(meant) => {
            *value = meant;
            true
        }
        KeywordRepair::Nothing => {
            skipped.insert(keyword.clone());
            false
        }
    });
    read_required_flags(schema);
    read_nullable(schema);
    read_patterns(schema);
    for (exclusive, inclusive) in BOUNDS {
        read_exclusive_bound(schema, exclusive, inclusive, draft);
    }
    // Draft 4 alone forbids an empty list here.
    if draft == Draft::Draft4 && schema.get("required") == Some(&json!([])) {
        schema.shift_remove("required");
    }
    if matches!(draft, Draft::Draft201909 | Draft::Draft202012) {
        read_fragment_id(schema, skipped);
    }
    if draft == Draft::Draft202012 {
        read_tuple(schema);
    }
}

fn read_dialect(root: &mut Keywords) {
    if let Some(Value::String(uri)) = root.get_mut("$schema")
        && Draft::default().detect(&json!({"$schema": uri})) == Draft::Unknown
        && let Some((_, known)) = DRAFT_NAMES.iter().find(|(name, _)| uri.contains(name))
    {
        *uri = (*known).to_owned();
    }
}

/// In place of a schema: null, PHP's empty object `[]`, a quoted boolean or the bare name of a type.
fn read_shorthand(schema: &mut Value) {
    *schema = match &*schema {
        Value::Null => json!({}),
        Value::Array(items) if items.is_empty() => json!({}),
        Value::String(text) => match (text.parse(), type_name(text)) {
            (Ok(flag), _) => Value::Bool(flag),
            (_, Some(name)) => json!({"type": name}),
            _ => return,
        },
        _ => return,
    };
}

/// Draft 3 has `required` as a flag on each property.
fn read_required_flags(schema: &mut Keywords) {
    // A parent is visited first, and has read this flag.
    if schema.get("required").is_some_and(Value::is_boolean) {
        schema.shift_remove("required");
    }
    let properties = schema.get("properties").and_then(Value::as_object).into_iter().flatten();
    let flagged = properties.filter(|(_, property)| property.get("required") == Some(&Value::Bool(true)));
    let flagged: Vec<Value> = flagged.map(|(name, _)| name.as_str().into()).collect();
    if !flagged.is_empty()
        && let Value::Array(names) = schema.entry("required").or_insert_with(|| json!([]))
    {
        names.extend(flagged);
        *names = keywords::distinct(std::mem::take(names));
    }
}

/// OpenAPI 3.0 has `nullable` in place of the type `null`.
fn read_nullable(schema: &mut Keywords) {
    if schema.get("nullable") == Some(&Value::Bool(true))
        && let Some(types) = schema.get_mut("type")
    {
        let named = types.as_array().cloned().unwrap_or_else(|| vec![types.clone()]);
        *types = keywords::distinct(named.into_iter().chain(["null".into()])).into();
    }
}

fn read_patterns(schema: &mut Keywords) {
    if let Some(Value::String(pattern)) = schema.get_mut("pattern") {
        *pattern = portable(pattern);
    }
    let Some(Value::Object(by_pattern)) = schema.get_mut("patternProperties") else { return };
    // Two spellings of one pattern may now be equal, and then both subschemas must hold.
    let mut grouped = IndexMap::<String, Vec<Value>>::new();
    for (pattern, subschema) in std::mem::take(by_pattern) {
        grouped.entry(portable(&pattern)).or_default().push(subschema);
    }
    by_pattern.extend(grouped.into_iter().map(|(pattern, all)| match <[Value; 1]>::try_from(all) {
        Ok([only]) => (pattern, only),
        Err(all) => (pattern, json!({"allOf": all})),
    }));
}

/// In draft 4 an exclusive bound is a flag on the inclusive one. From draft 6 it is a number of its own.
fn read_exclusive_bound(schema: &mut Keywords, exclusive: &str, inclusive: &str, draft: Draft) {
    match (schema.get(exclusive).cloned(), draft == Draft::Draft4) {
        (Some(Value::Bool(_)), true) if schema.contains_key(inclusive) => {}
        (Some(Value::Bool(is_exclusive)), _) => {
            schema.shift_remove(exclusive);
            if is_exclusive && let Some(bound) = schema.shift_remove(inclusive) {
                schema.insert(exclusive.to_owned(), bound);
            }
        }
        (Some(bound @ Value::Number(_)), true) => {
            if let Value::Array(all) = schema.entry("allOf").or_insert_with(|| json!([])) {
                all.push(json!({inclusive: bound, exclusive: true}));
                schema.shift_remove(exclusive);
            }
        }
        _ => {}
    }
}

/// Up to draft 7, `$id` could be a fragment: an anchor, or the subschema's own pointer.
fn read_fragment_id(schema: &mut Keywords, skipped: &mut BTreeSet<String>) {
    let fragment = schema.get("$id").and_then(Value::as_str).and_then(|id| id.strip_prefix('#'));
    let Some(fragment) = fragment.filter(|fragment| !fragment.is_empty()).map(str::to_owned) else { return };
    schema.shift_remove("$id");
    if fragment.starts_with('/') {
        skipped.insert("$id".to_owned());
    } else {
        schema.entry("$anchor").or_insert(fragment.into());
    }
}

/// Before 2020-12, `prefixItems` was a list under `items`, and `items` was `additionalItems`.
fn read_tuple(schema: &mut Keywords) {
    if schema.get("items").is_some_and(Value::is_array) && !schema.contains_key("prefixItems") {
        for (old, new) in [("items", "prefixItems"), ("additionalItems", "items")] {
            if let Some(value) = schema.shift_remove(old) {
                schema.insert(new.to_owned(), value);
            }
        }
    }
    if let Some(Value::String(reference)) = schema.get_mut("$ref")
        && reference.contains("/items/")
    {
        let mut segments: Vec<&str> = reference.split('/').collect();
        let mut is_before_index = false;
        for segment in segments.iter_mut().rev() {
            if is_before_index && *segment == "items" {
                *segment = "prefixItems";
            }
            is_before_index = segment.parse::<usize>().is_ok();
        }
        *reference = segments.join("/");
    }
}
