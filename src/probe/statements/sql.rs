//! Explores a SQL database: its dialect, then its catalogue, then a few rows of each table.

use std::cmp::Reverse;
use std::collections::HashMap;

use super::dialect::Dialect;
use super::explorer::{Explorer, Statement, StatementPurpose, StatementTest};
use super::schema::Schema;
use super::tables::{cell, read_catalogue, read_sample, total};
use crate::probe::model::{Entity, EntityKind};
use crate::probe::skipped_names::{is_housekeeping, is_likely_secret, is_side_schema};
use crate::text::unwrap::Rows;

/// For one statement of the catalogue.
const MAX_PAGES: usize = 50;
const MAX_SAMPLE_COLUMNS: usize = 24;
/// One value of these types may be larger than a whole answer should be.
const BULKY_TYPES: [&str; 7] = ["binary", "blob", "bytea", "geography", "geometry", "image", "vector"];

#[derive(Default)]
pub struct Database {
    dialect: Dialect,
    /// Until it is, `dialect` is only what the tool's definition mentions.
    is_dialect_known: bool,
    /// By statement, for those that asked for the version or the catalogue.
    pages: HashMap<String, Page>,
    schema: Schema,
}

/// A statement that failed has no rows.
#[derive(Clone, Copy, Default)]
struct Page {
    rows: usize,
    total: usize,
}

impl Database {
    pub fn new(configured: Dialect, mentioned: Dialect) -> Self {
        let dialect = Dialect(configured.0.or(mentioned.0));
        Self { dialect, is_dialect_known: configured.0.is_some(), ..Self::default() }
    }

    /// The next page of each statement of `dialect`'s catalogue that is not done. Its first is the test of
    /// whether the engine has such a catalogue.
    fn pending_pages(&self, dialect: Dialect) -> Vec<String> {
        let has_columns = !self.schema.entities.is_empty()
            && self.schema.entities.values().all(|table| !table.fields.is_empty());
        let mut pending = Vec::new();
        for (position, statement) in dialect.catalogue().iter().enumerate() {
            let mut offset = 0;
            for _ in 0..MAX_PAGES {
                let text = self.dialect.page(statement, offset);
                match self.pages.get(&text) {
                    None if offset == 0 && has_columns && statement.contains("AS data_type") => {}
                    None => pending.push(text),
                    Some(page) if page.rows == 0 && position == 0 && offset == 0 => return Vec::new(),
                    // A server may cut a result short at any row.
                    Some(page) if page.rows > 0 && offset + page.rows < page.total => {
                        offset += page.rows;
                        continue;
                    }
                    Some(_) => {}
                }
                break;
            }
        }
        pending
    }

    /// The dialect's own catalogue, and then the standard one if that has shown no table.
    fn pending_catalogue(&self) -> Vec<String> {
        let first = self.dialect.catalogue().first().map(|statement| self.dialect.page(statement, 0));
        let has_worked = first.and_then(|first| self.pages.get(&first)).is_some_and(|page| page.rows > 0);
        let needs_standard = self.dialect.0.is_some() && !has_worked;
        let standard = if needs_standard { self.pending_pages(Dialect(None)) } else { Vec::new() };
        [self.pending_pages(self.dialect), standard].concat()
    }

    fn record_version(&mut self, statement: &Statement<'_>) {
        self.pages.insert(statement.text.to_owned(), Page::default());
        let Some((_, data)) = &statement.result else { return };
        let rows = Rows::of(data, &["version"]).rows;
        // A table of one column has no delimiter, so it stays text.
        let printed = || data.as_str()?.lines().skip(1).find(|line| line.contains(char::is_numeric));
        if let Some(version) = rows.last().and_then(|row| cell(row, "version")).as_deref().or_else(printed) {
            self.dialect = Dialect::of_version(statement.text, version.trim_start_matches([' ', '"', '|']));
            self.is_dialect_known = true;
        }
    }

    fn record_catalogue(&mut self, statement: &Statement<'_>) {
        let mut page = Page::default();
        if let Some((observation, data)) = &statement.result {
            let aliases =
                statement.text.split(" AS ").skip(1).filter_map(|rest| rest.split([' ', ',']).next());
            let aliases: Vec<_> = aliases.filter(|alias| !alias.starts_with('(')).collect();
            let rows = Rows::of(data, &aliases);
            page.rows = rows.rows.iter().filter_map(total).count();
            page.total = rows.rows.iter().find_map(total).unwrap_or_default();
            for table in read_catalogue(&mut self.schema, &rows, observation) {
                self.forget_denied(&table, statement.is_denied);
            }
            self.rank_unread();
        }
        self.pages.insert(statement.text.to_owned(), page);
    }

    fn forget_denied(&mut self, name: &str, is_denied: StatementTest<'_>) {
        let Some(table) = self.schema.entities.get_mut(name) else { return };
        if !retain_allowed(table, self.dialect, is_denied) {
            self.schema.entities.shift_remove(name);
            self.schema.unread.shift_remove(name);
        }
    }

    /// The tables that most keys lead to or from come first, and then the largest.
    fn rank_unread(&mut self) {
        let Schema { entities, keys, unread, .. } = &mut self.schema;
        let mut links: HashMap<&str, usize> = HashMap::new();
        keys.values()
            .flat_map(|key| [&key.from, &key.to])
            .for_each(|end| *links.entry(end).or_default() += 1);
        unread.retain(|name, _| entities.get(name).is_some_and(matters));
        unread.sort_by_cached_key(|name, _| {
            let table = entities.get(name);
            let can_wait = table.and_then(|table| table.schema.as_deref()).is_some_and(is_side_schema);
            (can_wait, Reverse((links.get(name.as_str()).copied(), table.and_then(|it| it.estimated_rows))))
        });
    }

    fn record_read(&mut self, statement: &Statement<'_>) -> StatementPurpose {
        let mut purpose = StatementPurpose::Own;
        for named in &statement.tables {
            let Some(name) = self.table_named(named) else { continue };
            let is_sample = self.sample_statement(&name).is_some_and(|sample| sample == statement.text);
            if is_sample || statement.result.is_some() {
                self.schema.mark_read(&name);
            }
            purpose = if is_sample { StatementPurpose::Sample } else { purpose };
            if let (true, Some((_, data)), Some(table)) =
                (is_sample, &statement.result, self.schema.entities.get_mut(&name))
            {
                let rows = Rows::of(data, &sample_columns(table)).rows;
                read_sample(table, &rows);
                table.sample = Some(statement.text.to_owned());
            }
        }
        purpose
    }

    /// The table that a statement means by `named`, which may lack the schema or differ in case.
    fn table_named(&self, named: &str) -> Option<String> {
        let tables = || self.schema.entities.values();
        let found = self.schema.entities.get(named);
        let found = found.or_else(|| tables().find(|table| table.name.eq_ignore_ascii_case(named)));
        let found = found.or_else(|| tables().find(|table| table.own_name().eq_ignore_ascii_case(named)));
        found.map(|table| table.name.clone())
    }
}

impl Explorer for Database {
    fn language(&self) -> String {
        self.dialect.name()
    }

    fn schema(&self) -> &Schema {
        &self.schema
    }

    fn record(&mut self, statement: &Statement<'_>) -> StatementPurpose {
        if !self.is_dialect_known && self.dialect.version_statements().any(|it| it == statement.text) {
            self.record_version(statement);
        } else if self.pending_catalogue().iter().any(|page| page == statement.text) {
            self.record_catalogue(statement);
        } else if !self.pages.contains_key(statement.text) {
            return self.record_read(statement);
        }
        StatementPurpose::Catalogue
    }

    fn catalogue_statement(&self, is_permitted: StatementTest<'_>) -> Option<String> {
        let versions = self.dialect.version_statements().filter(|_| !self.is_dialect_known);
        let versions = versions.filter(|statement| !self.pages.contains_key(*statement)).map(str::to_owned);
        versions.chain(self.pending_catalogue()).find(|statement| is_permitted(statement))
    }

    fn sample_statement(&self, entity: &str) -> Option<String> {
        let table = self.schema.entities.get(entity).filter(|_| self.dialect.can_sample())?;
        let columns = sample_columns(table);
        (!columns.is_empty()).then(|| self.dialect.sample(table, &columns))
    }
}

/// Takes out the columns that a rule denies, and says whether the table itself may be read.
pub fn retain_allowed(table: &mut Entity, dialect: Dialect, is_denied: StatementTest<'_>) -> bool {
    let columns: Vec<&str> = table.fields.iter().map(|field| field.name.as_str()).collect();
    let denies = |columns: &[&str]| is_denied(&dialect.sample(table, columns));
    if !denies(&columns) {
        return true;
    }
    if denies(&[]) {
        return false;
    }
    let denied: Vec<String> = columns.into_iter().filter(|it| denies(&[it])).map(str::to_owned).collect();
    table.fields.retain(|field| !denied.contains(&field.name));
    table.primary_key.retain(|column| !denied.contains(column));
    table.sample = None;
    true
}

fn matters(table: &Entity) -> bool {
    table.kind == EntityKind::Table && !is_likely_secret(&table.name) && !is_housekeeping(table.own_name())
}

fn sample_columns(table: &Entity) -> Vec<&str> {
    let is_bulky = |declared: String| BULKY_TYPES.iter().any(|bulky| declared.contains(bulky));
    let plain = table
        .fields
        .iter()
        .filter(|it| !is_likely_secret(&it.name) && !is_bulky(it.type_name.to_lowercase()));
    plain.take(MAX_SAMPLE_COLUMNS).map(|field| field.name.as_str()).collect()
}
