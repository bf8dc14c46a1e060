//! Reads the value of a selector, such as `action: "delete"` or `method: "POST"`.

use crate::effect::name::{Meaning, Name};
use crate::effect::vocabulary::verbs;

/// No operation has a longer name, and a longer command line is too much to check.
const MAX_BYTES: usize = 2_000;

/// Whether the value is the name of a write beyond doubt: `delete`, `write_file`, `POST`.
pub fn names_write(value: &str) -> bool {
    let is_name = value.len() <= MAX_BYTES && !value.trim().contains(char::is_whitespace);
    is_name && matches!(Name::new(value).meaning_without_running(), Meaning::Writes(_) | Meaning::Destroys(_))
}

/// Whether the value asks for a write, or may.
pub fn asks_for_write(value: &str) -> bool {
    if value.len() > MAX_BYTES {
        return true;
    }
    let name = Name::new(value);
    // A command line can chain or redirect, and its verb can stand anywhere.
    let is_line = value.trim().contains(char::is_whitespace);
    if value.contains([';', '|', '&', '>', '`', '\n']) && value.contains(char::is_alphabetic)
        || value.contains("$(")
    {
        return true;
    }
    match name.meaning() {
        Meaning::Writes(_) | Meaning::Destroys(_) => true,
        Meaning::MayWrite(_) => !is_fact(&name),
        Meaning::Reads(_) | Meaning::Neutral => (is_line && name.has_plain_write()) || is_disguised(value),
    }
}

/// Whether the value is a read verb, or names something to be told: `list`, `status`.
pub fn asks_for_read(value: &str) -> bool {
    let name = Name::new(value);
    let reads = matches!(name.meaning(), Meaning::Reads(_))
        || (name.words().len() == 1 && is_fact(&name))
        || matches!(value, "HEAD" | "OPTIONS");
    reads && !asks_for_write(value)
}

fn is_fact(name: &Name) -> bool {
    name.words().last().is_some_and(|last| verbs::FACTS.has(last))
}

/// A server that ignores case takes `dElEtE` and `poſt` for verbs, though they split into other words.
fn is_disguised(value: &str) -> bool {
    let folded = value.to_uppercase().to_lowercase();
    folded != value && matches!(Name::new(&folded).meaning(), Meaning::Writes(_) | Meaning::Destroys(_))
}
