//! Iterates over JSON tokens, and tracks the path to the current one.

use std::borrow::Cow;
use std::fmt::Write as _;

use crate::wire::tokens::{Token, Tokens};
use crate::wire::{pointer_step, unescape};

const MAX_KEY_BYTES: usize = 1024;

/// One open object or array.
pub struct PathSegment<'a> {
    /// The current member's raw key. An array inherits the key of its parent.
    key: &'a str,
    is_array: bool,
    members: usize,
    pointer_end: usize,
}

impl<'a> PathSegment<'a> {
    /// Empty for a very long key, which would be decoded again for each value beneath it.
    pub fn key(&self) -> Cow<'a, str> {
        unescape(if self.key.len() <= MAX_KEY_BYTES { self.key } else { "" })
    }

    /// The current element's index, in an array.
    pub fn index(&self) -> Option<usize> {
        self.is_array.then(|| self.members.saturating_sub(1))
    }
}

/// After a token that starts a value, `path`, `name` and `pointer` describe that value.
pub struct JsonWalk<'a> {
    tokens: Tokens<'a>,
    levels: Vec<PathSegment<'a>>,
    just_opened: Option<Token<'a>>,
    pointer: String,
    /// How many levels of `pointer` are up to date. It is updated only on demand.
    levels_in_pointer: usize,
}

impl<'a> JsonWalk<'a> {
    pub fn new(json: &'a str) -> Self {
        let tokens = Tokens::new(json);
        Self { tokens, levels: Vec::new(), just_opened: None, pointer: String::new(), levels_in_pointer: 0 }
    }

    /// Where the token last returned ends.
    pub fn offset(&self) -> usize {
        self.tokens.offset()
    }

    pub fn path(&self) -> &[PathSegment<'a>] {
        &self.levels
    }

    /// The nearest key above the value, which is empty where there is none.
    pub fn name(&self) -> Cow<'a, str> {
        self.levels.last().map(PathSegment::key).unwrap_or_default()
    }

    pub fn pointer(&mut self) -> &str {
        let (unchanged, changed) = self.levels.split_at_mut(self.levels_in_pointer);
        self.pointer.truncate(unchanged.last().map_or(0, |level| level.pointer_end));
        for level in changed {
            let _ = match level.index() {
                Some(index) => write!(self.pointer, "/{index}"),
                None => self.pointer.write_str(&pointer_step(&unescape(level.key))),
            };
            level.pointer_end = self.pointer.len();
        }
        self.levels_in_pointer = self.levels.len();
        &self.pointer
    }
}

impl<'a> Iterator for JsonWalk<'a> {
    type Item = Token<'a>;

    #[inline]
    fn next(&mut self) -> Option<Token<'a>> {
        if let Some(opener) = self.just_opened.take() {
            let key = self.levels.last().map_or("", |level| level.key);
            self.levels.push(PathSegment {
                key,
                is_array: opener == Token::OpenArray,
                members: 0,
                pointer_end: 0,
            });
        }
        let token = self.tokens.next()?;
        match (token, self.levels.last_mut()) {
            (Token::Close, _) => drop(self.levels.pop()),
            (Token::Key(key), Some(level)) => level.key = key,
            (_, Some(level)) => level.members += 1,
            (_, None) => {}
        }
        self.just_opened = matches!(token, Token::OpenObject | Token::OpenArray).then_some(token);
        self.levels_in_pointer = self.levels_in_pointer.min(self.levels.len().saturating_sub(1));
        Some(token)
    }
}

/// The object or array that `text` starts with, or all of `text` if it is never closed.
pub fn container(text: &str) -> &str {
    Tokens::new(text).value().unwrap_or(text)
}
