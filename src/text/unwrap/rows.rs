//! Finds the rows of a statement in its unwrapped result, in whichever layout the server gives them.

use serde_json::{Map, Value};

use crate::text::span::is_listed;
use crate::wire::pointer_step;

const ROW_KEYS: &str = "data items records recordset result results rows statements values";
const HEADER_KEYS: &str = "column_names columnnames columns fields header headers";

pub type Row = Map<String, Value>;

#[derive(Default)]
pub struct Rows {
    pub rows: Vec<Row>,
    /// The pointer of the array, or of the one row that stands alone.
    base: String,
    is_alone: bool,
}

impl Rows {
    /// `columns` are those that the statement selects. They name the cells of rows that have no header.
    pub fn of(data: &Value, columns: &[&str]) -> Self {
        Self::find(data, columns, String::new()).unwrap_or_default()
    }

    /// Where a row stands in the data.
    pub fn pointer(&self, index: usize) -> String {
        if self.is_alone { self.base.clone() } else { format!("{}/{index}", self.base) }
    }

    fn find(data: &Value, columns: &[&str], base: String) -> Option<Self> {
        match data {
            Value::Array(items) => {
                let rows: Vec<_> = items.iter().filter_map(|item| row(item, columns)).collect();
                let nested = || {
                    let mut containers = items.iter().enumerate();
                    containers.find_map(|(index, item)| Self::find(item, columns, format!("{base}/{index}")))
                };
                if rows.is_empty() { nested() } else { Some(Self { rows, base, is_alone: false }) }
            }
            Value::Object(members) => {
                if let Some(only) = row(data, columns) {
                    return Some(Self { rows: vec![only], base, is_alone: true });
                }
                let header = members.iter().find(|(key, _)| is_listed(key, HEADER_KEYS));
                let header = header.and_then(|(_, header)| names(header));
                let mut members: Vec<_> =
                    members.iter().filter(|(key, _)| !is_listed(key, HEADER_KEYS)).collect();
                members.sort_by_key(|(key, _)| !is_listed(key, ROW_KEYS));
                let columns = header.as_deref().unwrap_or(columns);
                members
                    .into_iter()
                    .find_map(|(key, it)| Self::find(it, columns, base.clone() + &pointer_step(key)))
            }
            _ => None,
        }
    }
}

/// An object that has most of the columns, or an array with one cell for each.
fn row(value: &Value, columns: &[&str]) -> Option<Row> {
    match value {
        Value::Object(members) => {
            let has = |column: &&&str| members.keys().any(|key| key.eq_ignore_ascii_case(column));
            (columns.iter().filter(has).count() * 2 >= columns.len().max(1)).then(|| members.clone())
        }
        Value::Array(cells) if cells.len() == columns.len() && !cells.iter().all(is_container) => {
            Some(columns.iter().map(|column| (*column).to_owned()).zip(cells.iter().cloned()).collect())
        }
        _ => None,
    }
}

fn is_container(value: &Value) -> bool {
    value.is_array() || value.is_object()
}

fn names(header: &Value) -> Option<Vec<&str>> {
    header.as_array()?.iter().map(|column| column.get("name").unwrap_or(column).as_str()).collect()
}
