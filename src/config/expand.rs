//! `${NAME}`, `${NAME:-default}` and `${file:PATH}` in config values. `$${` is a literal `${`.

use std::path::{Path, PathBuf};

use super::{ConfigError, expand_home, read_text};

/// Expands values, and remembers the variables and files that they used.
pub struct Expander<'a> {
    /// What relative paths start from.
    folder: &'a Path,
    /// Each variable or file that was read, with its value.
    pub used: Vec<(String, String)>,
    /// Whether expansion failed because a variable or a file was missing.
    pub lacks_value: bool,
}

impl<'a> Expander<'a> {
    pub fn new(folder: &'a Path) -> Self {
        Self { folder, used: Vec::new(), lacks_value: false }
    }

    pub fn text(&mut self, written: &str) -> Result<String, ConfigError> {
        let (mut expanded, mut rest) = (String::new(), written);
        while let Some((before, after)) = rest.split_once("${") {
            if let Some(before) = before.strip_suffix('$') {
                expanded.extend([before, "${"]);
                rest = after;
                continue;
            }
            let (reference, after) = after
                .split_once('}')
                .ok_or_else(|| ConfigError::new("a `${` is never closed. Write `$${` for a literal one"))?;
            expanded.extend([before, &self.value_of(reference)?]);
            rest = after;
        }
        Ok(expanded + rest)
    }

    /// Like [`Self::text`], but also accepts `env:NAME`. An agent's client leaves that alone, unlike `${NAME}`.
    pub fn text_or_variable(&mut self, written: &str) -> Result<String, ConfigError> {
        match written.trim().strip_prefix("env:") {
            Some(name) => self.value_of(name),
            None => self.text(written),
        }
    }

    /// Expands a path, a leading `~` included, and resolves a relative one against the folder.
    pub fn path(&mut self, written: &str) -> Result<PathBuf, ConfigError> {
        let expanded = self.text(written)?;
        Ok(self.resolve_path(&expanded))
    }

    pub fn resolve_path(&self, path: &str) -> PathBuf {
        self.folder.join(expand_home(Path::new(path)))
    }

    fn value_of(&mut self, reference: &str) -> Result<String, ConfigError> {
        let (name, default) = reference.split_once(":-").map_or((reference, None), |(n, d)| (n, Some(d)));
        let found = match name.strip_prefix("file:") {
            Some(path) => {
                let path = self.resolve_path(path);
                // A default replaces a file that cannot be opened, but not one in the wrong encoding.
                match read_text(&path) {
                    Err(error) if std::fs::read(&path).is_ok() => return Err(error),
                    read => read.map(|text| text.trim().to_owned()),
                }
            }
            None => std::env::var(name).map_err(|_| {
                ConfigError::new(format!(
                    "the variable {name} is not set. Set it, or write ${{{name}:-default}}"
                ))
            }),
        };
        match (found, default) {
            (Ok(value), Some(default)) if value.is_empty() => Ok(default.to_owned()),
            (Ok(value), _) => {
                self.used.push((name.to_owned(), value.clone()));
                Ok(value)
            }
            (Err(_), Some(default)) => Ok(default.to_owned()),
            (Err(error), None) => {
                self.lacks_value = true;
                Err(error)
            }
        }
    }
}

/// Adds the variables that the strings in `value` refer to, whether or not they are set.
pub fn collect_variables(value: &toml::Value, names: &mut Vec<String>) {
    match value {
        toml::Value::String(written) => {
            let unescaped = written.replace("$${", "");
            let references = unescaped.split("${").skip(1).filter_map(|rest| Some(rest.split_once('}')?.0));
            names.extend(references.filter_map(|reference| reference.split(":-").next()).map(str::to_owned));
        }
        toml::Value::Array(items) => items.iter().for_each(|item| collect_variables(item, names)),
        toml::Value::Table(table) => table.values().for_each(|member| collect_variables(member, names)),
        _ => {}
    }
}

/// The flag if it was given, else the file's value, expanded.
pub fn flag_or_file<T>(
    flag: Option<T>,
    written: Option<&str>,
    expand: impl FnOnce(&str) -> Result<T, ConfigError>,
) -> Result<Option<T>, ConfigError> {
    flag.map(Ok).or_else(|| written.map(expand)).transpose()
}
