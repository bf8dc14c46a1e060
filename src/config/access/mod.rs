//! The rules on what may be read.

mod path;
mod table;
mod url;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use self::path::{PathPattern, has_drive, is_absolute};
pub use self::table::{ColumnPattern, ColumnRules, NamePattern, SchemaName, TableRules};
pub use self::url::UrlPattern;

/// One set of rules: a target's, or a role's.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Access {
    pub tables: TableRules,
    pub columns: ColumnRules,
    pub paths: Lists<PathPattern>,
    pub urls: Lists<UrlPattern>,
}

impl Access {
    pub fn limits_tables(&self) -> bool {
        !self.tables.is_empty() || !self.columns.deny.is_empty()
    }

    pub fn is_empty(&self) -> bool {
        let Self { tables, columns, paths, urls } = self;
        tables.is_empty() && columns.deny.is_empty() && paths.is_empty() && urls.is_empty()
    }
}

/// What may be named, and what may not.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(inline, bound = "P: JsonSchema + Serialize")]
pub struct Lists<P> {
    /// Where this is given, everything else is refused.
    pub allow: Option<Vec<P>>,
    /// Beats `allow`.
    pub deny: Vec<P>,
}

impl<P> Lists<P> {
    pub fn is_empty(&self) -> bool {
        self.allow.is_none() && self.deny.is_empty()
    }
}

impl<P> Default for Lists<P> {
    fn default() -> Self {
        Self { allow: None, deny: Vec::new() }
    }
}
