//! The entities behind one tool that runs statements, and which of them have been read.

use std::collections::HashSet;

use indexmap::IndexMap;

use crate::probe::model::{Entity, ForeignKey};
use crate::redact::REDACTED;

pub const MAX_ENTITIES: usize = 5000;
pub const MAX_FIELDS: usize = 2000;
pub const MAX_CHOICES: usize = 64;
const MAX_NAME_BYTES: usize = 256;

#[derive(Default)]
pub struct Schema {
    /// By name.
    pub entities: IndexMap<String, Entity>,
    /// By the entity that has the key, and the key's name.
    pub keys: IndexMap<(String, String), ForeignKey>,
    /// The entities that can be sampled and have not been, each with where it was first seen.
    pub unread: IndexMap<String, FirstSeen>,
    /// The entities that a statement has read, or has failed to read.
    pub tried: HashSet<String>,
}

pub struct FirstSeen {
    pub observation: String,
    pub pointer: String,
}

impl Schema {
    pub fn mark_read(&mut self, name: &str) {
        self.unread.shift_remove(name);
        self.tried.insert(name.to_owned());
    }

    /// The keys whose two ends are known. A key that names no columns of its target means the primary key.
    pub fn foreign_keys(&self) -> impl Iterator<Item = ForeignKey> {
        self.keys.values().filter_map(|key| {
            let is_target = |it: &&Entity| it.name.eq_ignore_ascii_case(&key.to);
            let from = self.entities.get(&key.from)?;
            let to = self.entities.get(&key.to).or_else(|| self.entities.values().find(is_target))?;
            let to_fields = if key.to_fields.is_empty() { &to.primary_key } else { &key.to_fields };
            let spelled = |entity: &Entity, names: &[String]| -> Option<Vec<String>> {
                let like = |name: &String| entity.fields.iter().find(|it| it.name.eq_ignore_ascii_case(name));
                names
                    .iter()
                    .map(|name| Some(entity.field(name).or_else(|| like(name))?.name.clone()))
                    .collect()
            };
            let (fields, to_fields) = (spelled(from, &key.fields)?, spelled(to, to_fields)?);
            Some(ForeignKey { fields, to: to.name.clone(), to_fields, ..key.clone() })
        })
    }
}

/// Whether a server's text can stand as a name in a statement.
pub fn is_name(text: &str) -> bool {
    (1..=MAX_NAME_BYTES).contains(&text.len()) && !text.contains(REDACTED) && !text.contains(char::is_control)
}
