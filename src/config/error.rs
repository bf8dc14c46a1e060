//! Config errors that point at their cause.

use std::path::Path;

#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct ConfigError(String);

impl ConfigError {
    pub fn new(message: impl Into<String>) -> Self {
        Self(message.into())
    }

    /// Says where in the config the error lies.
    pub fn within(self, place: impl std::fmt::Display) -> Self {
        Self(format!("{place}: {}", self.0))
    }

    /// Gives the line by its number alone, since the line itself may hold a credential.
    pub fn in_toml(path: &Path, text: &str, error: &toml::de::Error) -> Self {
        let before = error.span().and_then(|span| text.get(..span.start));
        let line =
            before.map(|before| format!(", line {}", before.matches('\n').count() + 1)).unwrap_or_default();
        let cause =
            unknown_key(error.message()).unwrap_or_else(|| error.message().trim().replace('\n', "; "));
        Self(format!("{}{line}: {cause}", path.display()))
    }
}

/// Rewords serde's "unknown field `a`, expected one of `b`, `c`".
fn unknown_key(message: &str) -> Option<String> {
    let (key, expected) = message.strip_prefix("unknown field `")?.rsplit_once("`, expected")?;
    let nearest = nearest(key, expected.split('`').skip(1).step_by(2))?;
    Some(format!("unknown key `{key}`. The nearest known key is `{nearest}`"))
}

/// The candidate most like `word`.
pub fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word = word.to_lowercase();
    let likeness = |candidate: &str| strsim::jaro_winkler(&word, &candidate.to_lowercase());
    candidates.into_iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b)))
}
