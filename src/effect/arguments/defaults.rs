//! The defaults in a tool's schema that do more than read, so that leaving their arguments out is refused.

use std::collections::HashMap;
use std::sync::Arc;

use serde_json::Value;

use crate::effect::facts::{Objection, ObjectionKind};

/// The objection to leaving out the member `key` of an object.
pub struct UnsafeDefault {
    pub key: String,
    pub objection: Objection,
}

impl UnsafeDefault {
    /// Whether a server may use the default where the call gives this value.
    pub fn applies_to(&self, given: Option<&Value>) -> bool {
        given.is_none_or(|value| is_blank(value, self.objection.kind))
    }
}

#[derive(Default)]
pub struct UnsafeDefaults {
    pub top: Vec<Arc<UnsafeDefault>>,
    /// By the key of the object.
    pub by_parent: HashMap<String, Vec<Arc<UnsafeDefault>>>,
}

fn is_blank(value: &Value, default: ObjectionKind) -> bool {
    match value {
        Value::Null => true,
        Value::String(text) => text.trim().is_empty(),
        Value::Array(items) => items.is_empty(),
        Value::Object(_) => false,
        Value::Bool(_) | Value::Number(_) => default != ObjectionKind::Switch,
    }
}
