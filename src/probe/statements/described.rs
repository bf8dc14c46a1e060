//! Reads a table's columns from a tool that describes one. They are used where no catalogue can be read.

use serde_json::Value;

use super::schema::{MAX_FIELDS, is_name};
use super::tables::cell;
use crate::probe::model::{Entity, Field};
use crate::probe::survey::{ProbeSignature, ToolParameter};
use crate::text::span::is_listed;
use crate::text::unwrap::{Row, Rows};

const SCHEMAS: &str = "schema";
const TABLES: &str = "object table";
const NAME_KEYS: [&str; 4] = ["column_name", "column", "field", "name"];
const TYPE_KEYS: [&str; 3] = ["data_type", "column_type", "type"];

/// The table that `arguments` name, if `data` lists its columns.
pub fn described_table(
    tool: &str,
    signature: &ProbeSignature,
    arguments: &Value,
    data: &Value,
) -> Option<Entity> {
    let argument = |entities| {
        parameters(signature, entities)
            .filter_map(|it| arguments.pointer(&it.pointer)?.as_str())
            .find(|it| is_name(it))
    };
    let (schema, table) = (argument(SCHEMAS), argument(TABLES)?);
    let list = data.get("columns").or(data.get("fields")).unwrap_or(data);
    let rows = NAME_KEYS.iter().map(|key| Rows::of(list, &[key]).rows).find(|rows| !rows.is_empty())?;
    let first =
        |row: &Row, keys: &[&str]| keys.iter().find_map(|key| cell(row, key)).map(|text| text.into_owned());
    let fields = rows.iter().take(MAX_FIELDS).filter_map(|row| {
        let name = first(row, &NAME_KEYS).filter(|name| is_name(name))?;
        Some(Field { name, type_name: first(row, &TYPE_KEYS).filter(|it| is_name(it))?, ..Field::default() })
    });
    let fields = Some(fields.collect::<Vec<_>>()).filter(|fields| !fields.is_empty())?;
    Some(Entity {
        name: schema.map_or_else(|| table.to_owned(), |schema| format!("{schema}.{table}")),
        schema: schema.map(str::to_owned),
        tools: vec![tool.to_owned()],
        fields,
        ..Entity::default()
    })
}

/// The arguments that name `table` to such a tool.
pub fn described_by(signature: &ProbeSignature, table: &Entity) -> Value {
    let names = [(SCHEMAS, table.schema.as_deref()), (TABLES, Some(table.own_name()))];
    names
        .into_iter()
        .filter_map(|(entities, name)| Some((parameters(signature, entities).next()?.name(), name?)))
        .collect()
}

fn parameters<'a>(
    signature: &'a ProbeSignature,
    entities: &'a str,
) -> impl Iterator<Item = &'a ToolParameter> {
    signature.parameters.iter().filter(move |parameter| is_listed(&parameter.subject.entity, entities))
}
