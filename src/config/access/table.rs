//! The rules on tables and columns, and their patterns.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize, Serializer};

/// A database, a schema and a table, and before them a server or a project.
const MAX_TABLE_PARTS: usize = 4;

#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(inline)]
pub struct TableRules {
    /// Where this is given, every other table is refused.
    pub allow: Option<Vec<TablePattern>>,
    /// Beats `allow`.
    pub deny: Vec<TablePattern>,
    /// The schema in which the server finds a table that is named without one.
    pub default_schema: Option<SchemaName>,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(inline)]
pub struct ColumnRules {
    /// The columns that may not be used at all, as `table.column` or `schema.table.column`.
    pub deny: Vec<ColumnPattern>,
}

impl TableRules {
    pub fn is_empty(&self) -> bool {
        self.allow.is_none() && self.deny.is_empty()
    }
}

/// One part of a dotted pattern, in which `*` stands for any characters.
#[derive(Clone, Debug, Serialize)]
pub struct NamePattern {
    pub text: String,
    pub is_quoted: bool,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
#[schemars(with = "String", inline)]
pub struct TablePattern {
    text: String,
    pub parts: Vec<NamePattern>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
#[schemars(with = "String", inline)]
pub struct ColumnPattern {
    text: String,
    pub table: Vec<NamePattern>,
    pub column: NamePattern,
}

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(try_from = "String")]
#[schemars(with = "String", inline)]
pub struct SchemaName(pub NamePattern);

impl TryFrom<String> for TablePattern {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let parts = split(&text, MAX_TABLE_PARTS)
            .map_err(|cause| format!("{text:?} {cause}. Write it like \"sales.orders\" or \"hr.*\""))?;
        Ok(Self { text, parts })
    }
}

impl TryFrom<String> for ColumnPattern {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let invalid =
            |cause| format!("{text:?} {cause}. Write it like \"crm.customers.password_hash\" or \"*.ssn\"");
        let mut table = split(&text, MAX_TABLE_PARTS + 1).map_err(invalid)?;
        let column = table.pop().filter(|_| !table.is_empty()).ok_or_else(|| invalid("names no table"))?;
        Ok(Self { text, table, column })
    }
}

impl TryFrom<String> for SchemaName {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let name =
            split(&text, 1).ok().and_then(|mut parts| parts.pop()).filter(|name| !name.text.contains('*'));
        name.map(Self)
            .ok_or_else(|| format!("{text:?} is not the name of one schema. Write it like \"public\""))
    }
}

/// The error is the end of a sentence.
fn split(mut text: &str, max_parts: usize) -> Result<Vec<NamePattern>, &'static str> {
    let mut parts = Vec::new();
    loop {
        let quoted = text.strip_prefix('"');
        let (name, rest) = match quoted {
            Some(quoted) => quoted.split_once('"').ok_or("has a quote that is never closed")?,
            None => text.split_at(
                text.find(|c: char| !c.is_alphanumeric() && !"_$-*".contains(c)).unwrap_or(text.len()),
            ),
        };
        parts.push(NamePattern { text: name.to_owned(), is_quoted: quoted.is_some() });
        match rest.strip_prefix('.') {
            None if !rest.is_empty() => {
                return Err(
                    "has a character that needs double quotes around its name; the only wildcard is *",
                );
            }
            _ if name.is_empty() => return Err("has an empty part"),
            _ if parts.len() > max_parts => return Err("has too many parts"),
            Some(next) => text = next,
            None => return Ok(parts),
        }
    }
}

impl fmt::Display for TablePattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl fmt::Display for ColumnPattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl Serialize for TablePattern {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl Serialize for ColumnPattern {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
