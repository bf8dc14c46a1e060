//! What is known of a word before the shell expands it.

use std::fmt;

use crate::effect::languages::error::excerpt;

/// What a word becomes, from the most known to the least.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Shape {
    #[default]
    Literal,
    /// A path under `~` or `$HOME`. Its text starts with `~`.
    Home,
    /// The pipe of a process substitution.
    Pipe,
    /// One word, whose unknown parts are variables that no accepted line can set.
    Environment,
    /// One word, which the agent may be able to choose.
    One,
    /// Any number of words that each start with the prefix: a glob, a list in braces, or a list of names.
    Pattern,
    /// Any words at all, since an unquoted expansion is split at spaces.
    Any,
}

/// What is known of the text that a word expands to, from the least to the most.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Content {
    #[default]
    Unknown,
    /// It does not start with `-`.
    NoOption,
    /// It is not empty, has no space or glob character, and starts with neither `-` nor `@`.
    Name,
}

#[derive(Clone, Debug)]
pub enum ExpansionSource {
    Variable(String),
    /// An index into the substitutions of the word's command.
    Substitution(usize),
}

#[derive(Clone, Debug, Default)]
pub struct Word {
    /// The word without its quotes. An expansion stands as it was written.
    text: String,
    /// How many bytes of `text` come before the first expansion.
    known: usize,
    shape: Shape,
    content: Content,
    /// If it has just one expansion: what is expanded, and where in `text` that ends.
    source: Option<(ExpansionSource, usize)>,
}

fn is_name(text: &str) -> bool {
    !text.starts_with(['-', '@']) && text.chars().all(|c| c.is_ascii_alphanumeric() || "_./^~@-".contains(c))
}

impl Word {
    pub fn new(text: &str) -> Self {
        Self::unknown(text, "", Shape::Literal)
    }

    /// A word that starts with `prefix`. Messages show its rest as `written`.
    pub fn unknown(prefix: &str, written: &str, shape: Shape) -> Self {
        Self { text: [prefix, written].concat(), known: prefix.len(), shape, ..Self::default() }
    }

    pub fn with_content(self, content: Content) -> Self {
        Self { content, ..self }
    }

    pub fn push(&mut self, text: &str) {
        self.text.push_str(text);
        if self.shape <= Shape::Home {
            self.known = self.text.len();
        }
    }

    pub fn push_expansion(&mut self, written: &str, shape: Shape) {
        (self.shape, self.source) = (self.shape.max(shape), None);
        self.push(written);
    }

    pub fn push_source(&mut self, written: &str, shape: Shape, source: ExpansionSource) {
        let is_first = self.shape == Shape::Literal;
        self.push_expansion(written, shape);
        self.source = is_first.then_some((source, self.text.len()));
    }

    /// The word as it is, given what each variable and substitution is known to yield.
    pub fn resolved(&self, content_of: impl Fn(&ExpansionSource) -> Content) -> Self {
        let mut word = self.clone();
        let Some((source, end)) = word.source.take() else { return word };
        let (is_split, suffix) = (self.shape == Shape::Any, self.text.get(end..).unwrap_or_default());
        let (shape, content) = match (content_of(&source), source) {
            // The expansion may be empty, and so leave the text after it at the start.
            _ if suffix.starts_with('-') => return word,
            (Content::Name, ExpansionSource::Variable(_)) => (Shape::One, Content::Name),
            (Content::Name, ExpansionSource::Substitution(_)) if is_split && self.known == 0 => {
                (Shape::Pattern, Content::Name)
            }
            (Content::Name | Content::NoOption, _) if !is_split => (self.shape, Content::NoOption),
            _ => return word,
        };
        word.shape = shape;
        if self.known == 0 {
            word.content = if is_name(suffix) { content } else { Content::NoOption };
        }
        word
    }

    /// Marks all from the byte `start` as unknown.
    pub fn forget_from(&mut self, start: usize, shape: Shape) {
        self.shape = self.shape.max(shape);
        self.known = self.known.min(start);
        (self.content, self.source) = (Content::Unknown, None);
    }

    /// What follows the first `start` bytes of the prefix, such as an option's attached value.
    pub fn after(&self, start: usize) -> Self {
        let text = self.text.get(start..).unwrap_or_default().to_owned();
        Self { text, known: self.known.saturating_sub(start), shape: self.shape, ..Self::default() }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn shape(&self) -> Shape {
        self.shape
    }

    pub fn prefix(&self) -> &str {
        self.text.get(..self.known).unwrap_or_default()
    }

    pub fn literal(&self) -> Option<&str> {
        (self.shape == Shape::Literal).then_some(&self.text)
    }

    pub fn is(&self, text: &str) -> bool {
        self.literal() == Some(text)
    }

    pub fn is_single(&self) -> bool {
        self.shape <= Shape::One
    }

    /// Whether it is written as an option. A lone `-` is an operand.
    pub fn is_option(&self) -> bool {
        self.prefix().starts_with('-') && !self.is("-")
    }

    /// Whether an expansion could make an option of it that cannot be seen.
    pub fn may_hide_option(&self) -> bool {
        let has_known_start =
            self.shape == Shape::Literal || self.known > 0 || self.content > Content::Unknown;
        self.shape == Shape::Any || !has_known_start
    }

    pub fn content(&self) -> Content {
        if self.may_hide_option() || self.prefix().starts_with('-') {
            Content::Unknown
        } else if self.literal().is_some_and(|text| !text.is_empty() && is_name(text)) {
            Content::Name
        } else {
            self.content.max(Content::NoOption)
        }
    }
}

impl fmt::Display for Word {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}`", excerpt(&self.text))
    }
}
