//! A parser for the part of the shell language that bash, dash and zsh read alike. All else is an error.

mod commands;
mod cursor;
mod expansions;
mod redirections;
mod tree;
mod words;

pub use commands::{check_characters, parse};
pub use cursor::check_word_count;
pub use tree::{Body, Command, List, Redirection, Separator, Simple};
pub use words::split_assignment;
