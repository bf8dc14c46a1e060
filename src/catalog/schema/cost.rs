//! Measures a schema before it is compiled: a few lines of `$ref` can stand for billions of subschemas.

use std::collections::HashMap;

use serde_json::Value;

use super::references::References;

/// Compiling and validating recurse, so a chain of subschemas must fit a thread's stack.
const MOST_DEPTH: usize = 128;
/// Keywords whose members have names of the author's choosing.
const MAPS: [&str; 4] = ["properties", "patternProperties", "dependentSchemas", "dependencies"];
/// Keywords that apply no subschema.
const INERT: [&str; 6] = ["$defs", "definitions", "const", "default", "enum", "examples"];

/// The error completes "the input schema ...".
pub fn check(root: &Value, most_cost: usize) -> Result<(), String> {
    let mut meter = Meter { references: References::new(root), known: HashMap::new() };
    match meter.measure(root, 0) {
        None => Err(format!("nests more than {MOST_DEPTH} subschemas deep")),
        Some(size) if size.subschemas > most_cost => Err(format!(
            "has more than {most_cost} subschemas with every `$ref` followed, which is past limits.schema_cost"
        )),
        Some(_) => Ok(()),
    }
}

#[derive(Clone, Copy)]
struct Size {
    subschemas: usize,
    height: usize,
}

struct Meter<'a> {
    references: References<'a>,
    known: HashMap<*const Value, Size>,
}

impl<'a> Meter<'a> {
    /// `None` where the schema is too deep.
    fn measure(&mut self, schema: &'a Value, depth: usize) -> Option<Size> {
        if let Some(size) = self.known.get(&std::ptr::from_ref(schema)) {
            return Some(*size).filter(|size| depth + size.height <= MOST_DEPTH);
        }
        if depth >= MOST_DEPTH {
            return None;
        }
        // A recursive reference meets this entry, and so counts once.
        let mut size = Size { subschemas: 1, height: 1 };
        self.known.insert(schema, size);
        let applied: Vec<_> = subschemas(schema).into_iter().chain(self.references.targets(schema)).collect();
        for subschema in applied {
            let inner = self.measure(subschema, depth + 1)?;
            size.subschemas = size.subschemas.saturating_add(inner.subschemas);
            size.height = size.height.max(inner.height + 1);
        }
        self.known.insert(schema, size);
        Some(size)
    }
}

fn subschemas(schema: &Value) -> Vec<&Value> {
    let mut found = Vec::new();
    for (keyword, value) in schema.as_object().into_iter().flatten() {
        match value {
            _ if INERT.contains(&keyword.as_str()) => {}
            Value::Object(members) if MAPS.contains(&keyword.as_str()) => found.extend(members.values()),
            Value::Array(items) => found.extend(items),
            _ => found.push(value),
        }
    }
    found.retain(|value| value.is_object());
    found
}
