//! The literals that trigger the built-in rules. Text without any of them costs a single pass.
//!
//! There are some 350. An Aho-Corasick automaton of them takes milliseconds to build, which every start would
//! pay, so each position's last three bytes are looked up in a table instead.

use std::sync::LazyLock;

use super::commands::{PROGRAMS, Program};
use super::token_formats::{TOKEN_FORMATS, TokenFormat};
use super::vocabulary::{DECLARATIONS, PERSONAL_NAMES, SECRET_NOUNS};
use crate::text::span::{around, leading};

#[derive(Clone, Copy)]
pub enum Trigger {
    /// One of the format's marks.
    Token(&'static TokenFormat),
    /// The end of a word that may make a name secret.
    Noun,
    /// Part of a name that may be personal.
    Personal,
    Declaration,
    Program(&'static Program),
    Bearer,
    Url,
    /// The middle of a data source name such as `user:password@tcp(host)`.
    Dsn,
    /// The port of a line in `.pgpass`.
    Pgpass,
    /// The password of a user in Redis's access list.
    Acl,
    KeyHeader,
    KeyFooter,
    PuttyKey,
    /// A JSON escape or a blob, which may hide any of the others.
    Encoded,
}

const OTHERS: [(&str, Trigger); 18] = [
    ("identified ", Trigger::Noun),
    ("bearer ", Trigger::Bearer),
    ("://", Trigger::Url),
    ("@tcp(", Trigger::Dsn),
    (":543", Trigger::Pgpass),
    (":6432:", Trigger::Pgpass),
    (":6543:", Trigger::Pgpass),
    (":15432:", Trigger::Pgpass),
    (":25060:", Trigger::Pgpass),
    (":26257:", Trigger::Pgpass),
    ("Private-Lines: ", Trigger::PuttyKey),
    (":*:", Trigger::Pgpass),
    (" on >", Trigger::Acl),
    ("-----BEGIN ", Trigger::KeyHeader),
    ("-----END ", Trigger::KeyFooter),
    ("\\u00", Trigger::Encoded),
    ("\\/", Trigger::Encoded),
    ("\"blob\"", Trigger::Encoded),
];

const SLOT_BITS: u32 = 15;
const SLOTS: usize = 1 << SLOT_BITS;
/// What may come before a literal of two bytes, in either case.
const BEFORE_SHORT: &[u8] = b"\n\t \"'`([{<>=:,;|/_-.abcdefghijklmnopqrstuvwxyz0123456789";

/// A window holds the last three bytes, with their case folded.
fn roll(window: u32, byte: u8) -> u32 {
    (window | u32::from(byte | 32)) << 8
}

fn slot(window: u32) -> usize {
    (window.wrapping_mul(0x9e37_79b1) >> (u32::BITS - SLOT_BITS)) as usize
}

struct Entry {
    literal: &'static str,
    trigger: Trigger,
    /// The slot's next entry.
    next: u16,
}

pub struct Triggers {
    /// The first entry of each slot, counted from 1.
    slots: Vec<u16>,
    entries: Vec<Entry>,
}

static FOR_SECRETS: LazyLock<Triggers> = LazyLock::new(|| Triggers::new(&[]));
static FOR_ALL: LazyLock<Triggers> = LazyLock::new(|| Triggers::new(&PERSONAL_NAMES));

impl Triggers {
    pub fn get(personal_data: bool) -> &'static Self {
        if personal_data { &FOR_ALL } else { &FOR_SECRETS }
    }

    fn new(personal_names: &[(&str, &'static str)]) -> Self {
        let mut triggers = Self { slots: vec![0; SLOTS], entries: Vec::new() };
        for format in TOKEN_FORMATS.iter() {
            format.marks().for_each(|mark| triggers.add(mark, Trigger::Token(format)));
        }
        for program in &PROGRAMS {
            program.names.split(' ').for_each(|name| triggers.add(name, Trigger::Program(program)));
        }
        SECRET_NOUNS.split(' ').for_each(|noun| triggers.add(noun, Trigger::Noun));
        DECLARATIONS.split(' ').for_each(|word| triggers.add(word, Trigger::Declaration));
        let names = personal_names.iter().flat_map(|(_, names)| names.split(' '));
        for word in names.filter_map(|name| name.rsplit('_').max_by_key(|word| word.len())) {
            triggers.add(word, Trigger::Personal);
        }
        OTHERS.into_iter().for_each(|(literal, trigger)| triggers.add(literal, trigger));
        triggers
    }

    fn add(&mut self, literal: &'static str, trigger: Trigger) {
        for &before in if literal.len() < 3 { BEFORE_SHORT } else { b" " } {
            let window = literal.bytes().take(3).fold(roll(0, before), roll);
            let Some(slot) = self.slots.get_mut(slot(window)) else { continue };
            self.entries.push(Entry { literal, trigger, next: *slot });
            *slot = u16::try_from(self.entries.len()).unwrap_or(*slot);
        }
    }

    /// Each trigger in `text` from the offset `from` on, with the slice that it matched.
    pub fn find<'t>(&'static self, text: &'t str, from: usize) -> Matches<'t> {
        Matches { triggers: self, text, end: from, window: roll(0, b' '), entry: 0 }
    }
}

pub struct Matches<'t> {
    triggers: &'static Triggers,
    text: &'t str,
    /// Where the window ends.
    end: usize,
    window: u32,
    /// The next entry to try at `end`.
    entry: u16,
}

impl Matches<'_> {
    /// Moves on to the next position whose slot has an entry.
    fn advance(&mut self) -> Option<()> {
        let slots = self.triggers.slots.first_chunk::<SLOTS>()?;
        let (mut window, mut bytes) = (self.window, self.text.as_bytes().get(self.end..)?.iter());
        loop {
            window = roll(window, *bytes.next()?);
            let entry = *slots.get(slot(window))?;
            if entry != 0 {
                (self.end, self.window, self.entry) = (self.text.len() - bytes.len(), window, entry);
                return Some(());
            }
        }
    }
}

impl<'t> Iterator for Matches<'t> {
    type Item = (Trigger, &'t str);

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            if self.entry == 0 {
                self.advance()?;
            }
            let Entry { literal, trigger, next } = *self.triggers.entries.get(usize::from(self.entry) - 1)?;
            self.entry = next;
            let start = self.end.saturating_sub(literal.len().min(3));
            let span = start..start + literal.len();
            let Some(bytes) = self.text.as_bytes().get(span.clone()) else { continue };
            if bytes.iter().zip(literal.bytes()).all(|(found, wanted)| found.eq_ignore_ascii_case(&wanted))
                && let Some(found) = self.text.get(span)
                && fits(trigger, literal, self.text, found)
            {
                return Some((trigger, found));
            }
        }
    }
}

/// Whether the text around `found`, which is `literal` in any case, fits its trigger.
fn fits(trigger: Trigger, literal: &str, text: &str, found: &str) -> bool {
    if matches!(trigger, Trigger::Token(_) | Trigger::KeyHeader | Trigger::KeyFooter) {
        return found == literal;
    }
    let (before, after) = around(text, found);
    let ends_word = |after: &str| match after.as_bytes() {
        [b'a'..=b'z', ..] => false,
        [b'A'..=b'Z', rest @ ..] => {
            found.ends_with(|c: char| c.is_ascii_lowercase())
                || rest.first().is_some_and(u8::is_ascii_lowercase)
        }
        _ => true,
    };
    let starts_word = || {
        !before.ends_with(|c: char| c.is_ascii_lowercase())
            || found.starts_with(char::is_uppercase)
            || before.ends_with("\\n")
    };
    match trigger {
        Trigger::Noun => {
            literal.ends_with(' ')
                || ends_word(after)
                || after.strip_prefix(['s', 'S']).is_some_and(ends_word)
        }
        Trigger::Personal => literal.len() > 3 || starts_word() || ends_word(after),
        Trigger::Declaration => ends_word(after),
        Trigger::Pgpass => {
            literal.ends_with(':') || leading(after, |byte| byte.is_ascii_digit()).1.starts_with(':')
        }
        Trigger::Program(_) => found == literal && after.starts_with([' ', '"', '\'', '\\', '\n', '\r', ':']),
        _ => true,
    }
}
