//! A parsed command line.

use crate::effect::languages::shell::word::Word;

pub type List = Vec<Pipeline>;

pub struct Pipeline {
    pub separator: Separator,
    pub is_negated: bool,
    pub commands: Vec<Command>,
}

/// The operator before a pipeline.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Separator {
    Sequence,
    And,
    Or,
}

pub struct Command {
    pub body: Body,
    pub redirections: Vec<Redirection>,
    /// The lists that run when its words are expanded.
    pub substitutions: Vec<List>,
    pub is_background: bool,
}

pub enum Body {
    Simple(Simple),
    Subshell(List),
    /// The list between braces, or the conditions and branches of an `if`.
    Group(Vec<List>),
    /// The condition and the body of `while` or `until`.
    While(Vec<List>),
    For {
        variable: String,
        values: Vec<Word>,
        list: List,
    },
}

#[derive(Default)]
pub struct Simple {
    pub assignments: Vec<Word>,
    pub words: Vec<Word>,
    /// The words of a comment after it, which an interactive zsh passes as arguments.
    pub comment: Vec<Word>,
}

pub enum Redirection {
    Input(Word),
    /// A here-document or a here-string.
    Text(Word),
    Output(Word),
    /// `2>&1`.
    Join,
}
