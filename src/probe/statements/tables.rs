//! Reads the rows of a catalogue, and of a sample, into what is known of the tables.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::sync::LazyLock;

use indexmap::{IndexMap, IndexSet};
use regex::Regex;

use super::schema::{FirstSeen, MAX_CHOICES, MAX_ENTITIES, MAX_FIELDS, Schema, is_name};
use crate::catalog::{scalar_text, singular_words};
use crate::probe::model::{Basis, Choices, Entity, EntityKind, Field, ForeignKey};
use crate::probe::skipped_names::is_likely_secret;
use crate::probe::survey::CATEGORIES;
use crate::redact::REDACTED;
use crate::text::span::is_listed;
use crate::text::unwrap::{Row, Rows};
use crate::wire::clip;

const COMMENT_CHARS: usize = 300;
const TYPE_CHARS: usize = 100;
const MAX_CHOICE_BYTES: usize = 40;

/// `CHECK (status IN ('a', 'b'))`, also as PostgreSQL prints it. The last group finds an alternative.
static LISTING_CHECK: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let pattern = r#"(?ix-u) CHECK [\s(]+ ["`\[]? (\w+) ["`\]]? \)? (?:::[\w\ ]+?)? \s*
        (?: IN \s* \( | =\ ANY\ \(+ARRAY\[ )
        ((?: \s* '(?u:[^']|'')*' (?:::[\w\ ]+)? \s* ,? )+)
        (?: [\])\s] | ::[\w\ ]+\[\] )+ (OR\b|AND\b)?"#;
    Regex::new(pattern).ok()
});

/// A cell as text. Printed tables spell a missing value in several ways.
pub fn cell<'a>(row: &'a Row, column: &str) -> Option<Cow<'a, str>> {
    let found =
        row.get(column).or_else(|| Some(row.iter().find(|(it, _)| it.eq_ignore_ascii_case(column))?.1));
    scalar_text(found?).filter(|text| !matches!(&**text, "" | "None" | "NULL" | "null" | "NaN" | r"\N"))
}

/// How many rows the whole statement has. A line that only looks like a row, such as one of types, has none.
pub fn total(row: &Row) -> Option<usize> {
    cell(row, "total")?.parse().ok()
}

/// Adds one page of a catalogue, and returns the tables that it named.
pub fn read_catalogue(schema: &mut Schema, page: &Rows, observation: &str) -> IndexSet<String> {
    let mut tables = IndexSet::new();
    let mut unique: IndexMap<(String, String), Vec<String>> = IndexMap::new();
    for (index, row) in page.rows.iter().enumerate().filter(|(_, row)| total(row).is_some()) {
        let Some(table) = table_of(schema, row) else { continue };
        let name = table.name.clone();
        read_table(table, row);
        let column = cell(row, "column_name").filter(|column| is_name(column)).map(Cow::into_owned);
        let constraint = (name.clone(), cell(row, "constraint_name").unwrap_or_default().into_owned());
        let kind = cell(row, "constraint_type").and_then(|kind| kind.to_lowercase().chars().next());
        match (kind, column) {
            (None, Some(column)) => read_column(table, column, row),
            (Some('p'), Some(column)) if !table.primary_key.contains(&column) => {
                table.primary_key.push(column)
            }
            (Some('u'), Some(column)) => unique.entry(constraint).or_default().push(column),
            (Some('f'), Some(column)) => read_foreign_key(schema, constraint, column, row),
            _ => {}
        }
        if !schema.tried.contains(&name) {
            let first_seen =
                || FirstSeen { observation: observation.to_owned(), pointer: page.pointer(index) };
            schema.unread.entry(name.clone()).or_insert_with(first_seen);
        }
        tables.insert(name);
    }
    for ((table, _), columns) in unique {
        if let ([column], Some(table)) = (columns.as_slice(), schema.entities.get_mut(&table)) {
            table.field_mut(column).into_iter().for_each(|field| field.unique = true);
        }
    }
    tables
}

fn qualified(schema: Option<&str>, table: &str) -> String {
    schema.map_or_else(|| table.to_owned(), |schema| format!("{schema}.{table}"))
}

/// A constraint adds no table, since it may be of one that this role cannot read.
fn table_of<'a>(schema: &'a mut Schema, row: &Row) -> Option<&'a mut Entity> {
    let (owner, table) = (cell(row, "table_schema"), cell(row, "table_name").filter(|it| is_name(it))?);
    if owner.as_ref().is_some_and(|owner| !is_name(owner)) {
        return None;
    }
    let name = qualified(owner.as_deref(), &table);
    if schema.entities.len() >= MAX_ENTITIES || cell(row, "constraint_type").is_some() {
        return schema.entities.get_mut(&name);
    }
    let new = || Entity { name: name.clone(), schema: owner.map(Cow::into_owned), ..Entity::default() };
    Some(schema.entities.entry(name.clone()).or_insert_with(new))
}

fn read_table(table: &mut Entity, row: &Row) {
    if let Some(kind) = cell(row, "table_type").map(|kind| kind.to_lowercase()) {
        let is_stored = !["view", "foreign", "external"].iter().any(|word| kind.contains(word));
        table.kind = if is_stored { EntityKind::Table } else { EntityKind::View };
    }
    // Zero and less stand for a table that was never analyzed.
    let rows = cell(row, "estimated_rows").and_then(|rows| rows.parse().ok()).filter(|rows| *rows > 0);
    table.estimated_rows = rows.or(table.estimated_rows);
    table.comment = comment(row, "table_comment").or(table.comment.take());
    let clause = cell(row, "check_clause").unwrap_or_default();
    for found in LISTING_CHECK.iter().flat_map(|pattern| pattern.captures_iter(&clause)) {
        if let (Some(column), Some(list), None) = (found.get(1), found.get(2), found.get(3))
            && let Some(field) = table.field_mut(column.as_str())
        {
            field.choices = declared_choices(list.as_str());
        }
    }
}

fn read_column(table: &mut Entity, name: String, row: &Row) {
    if table.fields.len() >= MAX_FIELDS || table.field(&name).is_some() {
        return;
    }
    let declared = cell(row, "data_type").unwrap_or_default();
    let choices = declared.to_lowercase().starts_with("enum").then(|| declared_choices(&declared)).flatten();
    table.fields.push(Field {
        name,
        type_name: if choices.is_some() {
            "enum".to_owned()
        } else {
            clip(&declared, TYPE_CHARS).into_owned()
        },
        nullable: cell(row, "is_nullable").map(|flag| is_listed(&flag, "1 t true y yes")),
        choices,
        comment: comment(row, "column_comment"),
        ..Field::default()
    });
}

fn read_foreign_key(schema: &mut Schema, constraint: (String, String), column: String, row: &Row) {
    let Some(target) = cell(row, "to_table").filter(|target| is_name(target)) else { return };
    let (from, to) = (constraint.0.clone(), qualified(cell(row, "to_schema").as_deref(), &target));
    let new = || ForeignKey { from, to: to.clone(), ..ForeignKey::default() };
    let key = schema.keys.entry(constraint).or_insert_with(new);
    // The standard catalogue finds a target by a constraint's name, which not every engine keeps unique.
    if key.to != to {
        key.to.clear();
    }
    if !key.fields.contains(&column) {
        key.fields.push(column);
        key.to_fields.extend(cell(row, "to_column").map(Cow::into_owned));
    }
}

fn comment(row: &Row, column: &str) -> Option<String> {
    cell(row, column).map(|comment| clip(&comment, COMMENT_CHARS).into_owned())
}

/// The SQL strings in `list`.
fn declared_choices(list: &str) -> Option<Choices> {
    let marked = list.replace("''", "\0");
    let values: Vec<_> = marked.split('\'').skip(1).step_by(2).map(|it| it.replace('\0', "'")).collect();
    (1..=MAX_CHOICES).contains(&values.len()).then_some(Choices { basis: Basis::Declared, values })
}

/// Notes the values of the text columns that look like enums: they repeat much, or the name says so.
pub fn read_sample(table: &mut Entity, rows: &[Row]) {
    for field in table.fields.iter_mut().filter(|it| it.choices.is_none() && !is_likely_secret(&it.name)) {
        let texts: Vec<_> = rows.iter().filter_map(|row| cell(row, &field.name)).collect();
        let values: BTreeSet<_> = texts.iter().map(|text| text.to_string()).collect();
        let last_word = singular_words(&field.name).pop().unwrap_or_default();
        let is_label = |text: &String| {
            let is_word = text.starts_with(char::is_alphabetic) && !is_listed(text, "true false t f");
            is_word && text.len() <= MAX_CHOICE_BYTES && !text.contains(REDACTED) && !text.contains('@')
        };
        let is_enum = is_listed(&last_word, CATEGORIES) || values.len() * 2 <= texts.len();
        if is_enum && !values.is_empty() && !is_listed(&last_word, "id uuid") && values.iter().all(is_label) {
            field.choices = Some(Choices { basis: Basis::Observed, values: values.into_iter().collect() });
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_a_check_that_lists_every_value_makes_an_enum() {
        for (clause, expected) in [
            ("CHECK ((state = ANY (ARRAY['a'::text, 'it''s'::text])))", &["a", "it's"][..]),
            (
                "CHECK (((state)::text = ANY ((ARRAY['a'::character varying, 'é'::character varying])::text[])))",
                &["a", "é"],
            ),
            (
                "CREATE TABLE t (n INT CHECK (n > 0), state TEXT check(\"state\" in ('a', 'b c')), x)",
                &["a", "b c"],
            ),
            ("CHECK (((state = ANY (ARRAY['a'::text])) OR (n > 0)))", &[]),
            ("CHECK (state NOT IN ('a'))", &[]),
        ] {
            let mut table = Entity::default();
            table.fields.push(Field { name: "state".into(), ..Field::default() });
            read_table(&mut table, json!({"check_clause": clause}).as_object().unwrap());
            let found = table.fields.remove(0).choices.map(|choices| choices.values).unwrap_or_default();
            assert_eq!(found, expected, "{clause}");
        }
    }
}
