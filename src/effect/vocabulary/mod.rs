//! The word lists. They hold words of English and of query languages, never tools or servers.

pub mod databases;
pub mod keys;
pub mod programs;
pub mod prose;
pub mod verbs;

use std::sync::OnceLock;

use ahash::{AHashMap, AHashSet};

/// Lower-case entries with white space between them, indexed on first use. The words of a phrase are joined by
/// `_`, and a line that starts with `#` is a comment.
pub struct Words {
    text: &'static str,
    set: OnceLock<AHashSet<&'static str>>,
    /// The entries by their first word.
    phrases: OnceLock<AHashMap<&'static str, Vec<&'static str>>>,
}

impl Words {
    pub const fn new(text: &'static str) -> Self {
        Self { text, set: OnceLock::new(), phrases: OnceLock::new() }
    }

    pub fn iter(&self) -> impl Iterator<Item = &'static str> {
        self.text.lines().filter(|line| !line.starts_with('#')).flat_map(str::split_ascii_whitespace)
    }

    fn set(&self) -> &AHashSet<&'static str> {
        self.set.get_or_init(|| self.iter().collect())
    }

    pub fn has(&self, word: &str) -> bool {
        self.set().contains(word)
    }

    pub fn has_in_any_case(&self, word: &str) -> bool {
        const MAX_ENTRY: usize = 64;
        let mut buffer = [0; MAX_ENTRY];
        let Some(lower) = buffer.get_mut(..word.len()) else { return false };
        lower.copy_from_slice(word.as_bytes());
        lower.make_ascii_lowercase();
        str::from_utf8(lower).is_ok_and(|lower| self.has(lower))
    }

    /// As [`Self::has_in_any_case`], and an entry that ends in `_` stands for every name that begins with it.
    pub fn has_or_starts(&self, name: &str) -> bool {
        let prefixes = name.match_indices('_').filter_map(|(index, _)| name.get(..=index));
        prefixes.chain([name]).any(|entry| self.has_in_any_case(entry))
    }

    pub fn has_any(&self, words: &[String]) -> bool {
        words.iter().any(|word| self.has(word))
    }

    /// Whether an entry, which may be a phrase, occurs in `words`.
    pub fn occurs_in(&self, words: &[String]) -> bool {
        let phrases = self.phrases.get_or_init(|| {
            let mut phrases: AHashMap<_, Vec<_>> = AHashMap::new();
            self.iter().for_each(|entry| {
                phrases.entry(entry.split('_').next().unwrap_or(entry)).or_default().push(entry)
            });
            phrases
        });
        words.iter().enumerate().any(|(start, first)| {
            let starts_here = |phrase: &&str| {
                phrase
                    .split('_')
                    .zip(start..)
                    .all(|(part, index)| words.get(index).is_some_and(|word| word == part))
            };
            phrases.get(first.as_str()).is_some_and(|candidates| candidates.iter().any(starts_here))
        })
    }

    /// Whether `text` ends in an entry.
    pub fn ends(&self, text: &str) -> bool {
        self.set().iter().any(|ending| text.ends_with(ending))
    }

    /// What follows each entry that `text` starts with.
    pub fn strip_from<'a>(&self, text: &'a str) -> impl Iterator<Item = &'a str> {
        const MAX_PREFIX: usize = 12;
        let splits = (1..=MAX_PREFIX).filter_map(|length| text.split_at_checked(length));
        splits.filter(|(head, _)| self.has(head)).map(|(_, rest)| rest)
    }
}
