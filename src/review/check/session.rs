//! Whether the database itself would stop a write that the text of a statement does not show.

use serde::Deserialize;

use super::finding::{Finding, Level};
use super::names::{quoted, shown};
use super::rules::RuleSet;
use crate::wire::{counted, is_unprintable};

pub const QUERY: &str = include_str!("session.sql");

#[derive(Deserialize)]
pub struct DatabaseSession {
    pub user: String,
    pub database: String,
    pub version: String,
    is_superuser: bool,
    is_read_only: bool,
    /// How many tables, views and sequences the role may change, and the first of them.
    writable: usize,
    examples: Vec<(String, String)>,
    /// How many volatile functions it may call that run with their owner's rights.
    definers: usize,
}

impl DatabaseSession {
    pub fn can_write(&self) -> bool {
        !self.is_read_only && (self.is_superuser || self.writable > 0 || self.definers > 0)
    }

    /// Only a server that readgate starts can be given `read_only_session`.
    pub fn finding(&self, rules: &RuleSet, is_local: bool) -> Finding {
        const RISK: &str = "A SELECT can then write through a view or a function, which the gate cannot see.";
        const ADVICE: &str = "A database role that can only read is safer still.";
        let finding = |level, message: String| Finding::new("database_writes", level, message);
        let rights = match (self.is_superuser, self.writable, self.definers) {
            (true, ..) => "is a superuser".to_owned(),
            (_, 0, 0) => return finding(Level::Ok, "The database role may change no table.".to_owned()),
            (_, 0, count) => format!("may call {} as SECURITY DEFINER", counted(count, "volatile function")),
            (_, count, _) => format!("may change {}", counted(count, "table")),
        };
        if self.is_read_only {
            let level = if self.is_superuser { Level::Advice } else { Level::Ok };
            return finding(level, format!("The session is read-only, though its role {rights}. {ADVICE}"));
        }
        // Such a function need not write, and the role's grants are already as they should be.
        let level = if self.is_superuser || self.writable > 0 { Level::Problem } else { Level::Advice };
        let examples = self.examples.iter().filter(|_| !self.is_superuser);
        let found = finding(level, format!("The session can write: its role {rights}. {RISK}"))
            .about(examples.map(|(schema, name)| shown(&[schema, name])));
        if is_local {
            let (flags, config) =
                ("--read-only-session".to_owned(), rules.setting("read_only_session", true));
            return Finding { flags: Some(flags), config, ..found };
        }
        let sql = format!("ALTER ROLE {} SET default_transaction_read_only = on;", quoted(&self.user));
        let message = found.message + " The statement holds for every program that logs in with that role.";
        Finding { message, sql: Some(sql).filter(|sql| !sql.contains(is_unprintable)), ..found }
    }
}
