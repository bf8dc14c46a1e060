//! What one call is expected to cost, by the operator's price.

use serde::Serialize;
use serde_json::Value;

use crate::catalog::{Outliner, Tool};
use crate::config::Price;
use crate::wire::pointer_key;

#[derive(Serialize)]
pub struct Cost<'a> {
    /// `None` where neither the input nor the schema's default says how many units there are.
    amount: Option<f64>,
    quantity: Option<f64>,
    unit: &'a str,
}

pub fn estimate<'a>(price: &'a Price, input: &Value, tool: Option<&Tool>) -> Cost<'a> {
    let quantity = match &price.per {
        None => Some(1.0),
        Some(pointer) => {
            let given = input.pointer(pointer).filter(|given| !given.is_null());
            given.or_else(|| default_at(tool?.input_schema(), pointer)).and_then(count)
        }
    };
    // Twelve significant digits hide the error of binary fractions, as in 3 times 0.1.
    let amount = quantity.and_then(|quantity| format!("{:.11e}", quantity * price.amount).parse().ok());
    Cost { amount, quantity, unit: &price.unit }
}

fn count(value: &Value) -> Option<f64> {
    match value {
        Value::Number(number) => number.as_f64().filter(|count| *count >= 0.0),
        Value::Array(items) => Some(items.len() as f64),
        Value::String(text) => Some(text.chars().count() as f64),
        _ => None,
    }
}

fn default_at<'a>(schema: &'a Value, pointer: &str) -> Option<&'a Value> {
    let outliner = Outliner::new(schema);
    let member = |outer: &'a Value, step: &str| {
        let key = pointer_key(step);
        outliner.outline(outer).members.into_iter().find(|(name, _)| *name == key).map(|(_, inner)| inner)
    };
    outliner.outline(pointer.split('/').skip(1).try_fold(schema, member)?).default
}
