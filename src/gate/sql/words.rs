//! Word lists, kept as text in `lists/` and indexed on first use.

use std::collections::HashSet;
use std::sync::OnceLock;

/// No listed word is longer.
const LONGEST: usize = 64;

/// Lower-case words with white space between them. A line that starts with `#` is a comment.
pub struct Words {
    text: &'static str,
    index: OnceLock<HashSet<&'static [u8]>>,
}

impl Words {
    pub const fn new(text: &'static str) -> Self {
        Self { text, index: OnceLock::new() }
    }

    /// Ignores ASCII case.
    pub fn contains(&self, word: &str) -> bool {
        let mut buffer = [0; LONGEST];
        let Some(lower) = buffer.get_mut(..word.len()) else { return false };
        lower.copy_from_slice(word.as_bytes());
        lower.make_ascii_lowercase();
        self.index.get_or_init(|| self.each().map(str::as_bytes).collect()).contains(&*lower)
    }

    fn each(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.text.lines().filter(|line| !line.starts_with('#')).flat_map(str::split_ascii_whitespace)
    }
}

/// The words that begin a statement other than a read, in any dialect.
pub static STATEMENTS: Words = Words::new(include_str!("lists/statements.txt"));
