//! The config file's text, for what parsing loses: the order of a table's keys, and the line of each.

use std::path::PathBuf;

use toml::de::DeTable;

use super::ConfigError;

#[derive(Default)]
pub struct ConfigSource {
    pub path: PathBuf,
    pub text: String,
}

impl ConfigSource {
    /// The keys of a top-level table, as they follow each other in the file.
    pub fn keys_in_order(&self, name: &str) -> Vec<String> {
        let Ok(root) = DeTable::parse(&self.text) else { return Vec::new() };
        let table = root.get_ref().get(name).and_then(|table| table.get_ref().as_table());
        let mut keys: Vec<_> = table.into_iter().flat_map(DeTable::keys).collect();
        keys.sort_by_key(|key| key.span().start);
        keys.into_iter().map(|key| key.get_ref().to_string()).collect()
    }

    /// An error about the value that these keys lead to, with its line.
    pub fn error_at(&self, keys: &[&str], message: impl Into<String>) -> ConfigError {
        let line = self.line_of(keys).map(|line| format!(", line {line}")).unwrap_or_default();
        ConfigError::new(message).within(keys.join(".")).within(format_args!("{}{line}", self.path.display()))
    }

    fn line_of(&self, keys: &[&str]) -> Option<usize> {
        let (root, (last, above)) = (DeTable::parse(&self.text).ok()?, keys.split_last()?);
        let table =
            above.iter().try_fold(root.get_ref(), |table, key| table.get(*key)?.get_ref().as_table())?;
        let (key, _) = table.get_key_value(*last)?;
        Some(self.text.get(..key.span().start)?.matches('\n').count() + 1)
    }
}
