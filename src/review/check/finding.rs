//! One thing that a check found, and what to change about it.

use serde::Serialize;

use crate::redact::Redactor;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::IntoStaticStr)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Level {
    Ok,
    /// Worth a look. It does not fail the check.
    Advice,
    /// Protection is weaker than the rules suggest, or could not be checked.
    Problem,
}

/// `readgate check --json` prints these fields, so their names must not change.
#[derive(Debug, Serialize)]
pub struct Finding {
    pub target: String,
    /// Set where the finding is about one role's rules.
    pub role: Option<String>,
    pub check: &'static str,
    pub level: Level,
    /// Whole sentences.
    pub message: String,
    /// The tools, functions or tables that it is about.
    pub items: Vec<String>,
    /// The change as flags for a shell. Where there is a `config` too, either will do.
    pub flags: Option<String>,
    /// The change as TOML: a table's heading, and the whole new value of one key.
    pub config: Option<String>,
    /// The change as a statement for the database.
    pub sql: Option<String>,
}

impl Finding {
    pub(super) fn new(check: &'static str, level: Level, message: impl Into<String>) -> Self {
        let (target, role, items, flags, config, sql) = Default::default();
        Self { target, role, check, level, message: message.into(), items, flags, config, sql }
    }

    pub(super) fn about(self, items: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { items: items.into_iter().map(Into::into).collect(), ..self }
    }

    /// A change with a secret in it is left out, since it would not work with the secret masked.
    pub(super) fn redacted(self, redactor: &Redactor) -> Self {
        let redact = |text: &String| redactor.text(text).into_owned();
        let [flags, config, sql] =
            [self.flags, self.config, self.sql].map(|change| change.filter(|text| redact(text) == *text));
        let (message, items) = (redact(&self.message), self.items.iter().map(redact).collect());
        Self { message, items, flags, config, sql, ..self }
    }
}
