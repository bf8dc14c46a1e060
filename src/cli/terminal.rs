//! Terminal output. Whatever passes through here is escaped first, since it may be a server's text.

use std::io::{self, IsTerminal, Write};
use std::sync::atomic::{AtomicBool, Ordering};

use anstyle::AnsiColor;
use serde::Serialize;

use crate::wire::{Json, is_unprintable, printable};

static READER_HAS_LEFT: AtomicBool = AtomicBool::new(false);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Style {
    #[default]
    Plain,
    Bold,
    Good,
    Warning,
    Bad,
}

/// Escaped text in one style: a line, or a part of one.
#[derive(Clone, Debug)]
pub struct Text(String, Style);

impl Style {
    pub fn on(self, text: impl AsRef<str>) -> Text {
        Text(printable(text.as_ref()).into_owned(), self)
    }

    fn ansi(self) -> anstyle::Style {
        match self {
            Self::Plain => anstyle::Style::new(),
            Self::Bold => anstyle::Style::new().bold(),
            Self::Good => AnsiColor::Green.on_default(),
            Self::Warning => AnsiColor::Yellow.on_default(),
            Self::Bad => AnsiColor::Red.on_default(),
        }
    }
}

impl<T: AsRef<str>> From<T> for Text {
    fn from(text: T) -> Self {
        Style::Plain.on(text)
    }
}

impl Text {
    pub fn width(&self) -> usize {
        self.0.chars().count()
    }
}

/// One line with its escape codes. anstream strips them where colour is not wanted.
fn render(pieces: impl IntoIterator<Item = Text>) -> String {
    let styled = |Text(text, style): Text| format!("{0}{text}{0:#}", style.ansi());
    pieces.into_iter().map(styled).collect::<String>() + "\n"
}

/// Writes to stdout what needs no escaping.
pub fn verbatim(bytes: &[u8]) -> io::Result<()> {
    write_out(io::stdout().lock(), bytes)
}

/// A reader may leave early, as `head` does. The command goes on, so that it still does its work and a failed
/// check still fails.
fn write_out(mut stdout: impl Write, bytes: &[u8]) -> io::Result<()> {
    match stdout.write_all(bytes).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => {
            READER_HAS_LEFT.store(true, Ordering::Relaxed);
            Ok(())
        }
        written => written,
    }
}

pub fn reader_has_left() -> bool {
    READER_HAS_LEFT.load(Ordering::Relaxed)
}

/// One line on stdout.
pub fn line(text: impl Into<Text>) -> io::Result<()> {
    pieces([text.into()])
}

/// One line on stdout, in several styles.
pub fn pieces(pieces: impl IntoIterator<Item = Text>) -> io::Result<()> {
    write_out(anstream::stdout().lock(), render(pieces).as_bytes())
}

/// One line of JSON on stdout.
pub fn json(value: &impl Serialize) -> io::Result<()> {
    verbatim((escape_json(&serde_json::to_string(value)?) + "\n").as_bytes())
}

/// Replaces the control characters in one line of JSON with `\u` escapes, so that a terminal ignores them.
pub fn escape_json(encoded: &str) -> String {
    let mut safe = String::with_capacity(encoded.len() + 1);
    for character in encoded.chars() {
        match character {
            '\t' => safe.push(' '),
            _ if is_unprintable(character) => {
                safe.extend(character.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")));
            }
            _ => safe.push(character),
        }
    }
    safe
}

/// Prints a result for a person: a string line by line, anything else as indented JSON. Each line starts with
/// `margin`, so that a server cannot forge a line of readgate's.
pub fn data(data: &Json, margin: &str) -> io::Result<()> {
    let print = |text: String| line(format!("{margin}{text}"));
    match data.decode::<serde_json::Value>() {
        Some(serde_json::Value::String(text)) => {
            text.lines().try_for_each(|text| print(text.replace('\t', "    ")))
        }
        Some(value) => format!("{value:#}").lines().try_for_each(|text| print(escape_json(text))),
        None => print(escape_json(data.as_str())),
    }
}

/// A remark for the person, on stderr, so that it stays out of piped output.
pub fn note(text: impl Into<Text>) {
    write_err([text.into()]);
}

pub fn error(message: &str) {
    write_err([Style::Bad.on("error: "), message.into()]);
}

fn write_err(pieces: impl IntoIterator<Item = Text>) {
    // With stderr closed there is nowhere left to complain.
    let _ = anstream::stderr().write_all(render(pieces).as_bytes());
}

/// Asks the person a question that defaults to no. With nobody at a terminal, the answer is no.
pub fn confirm(question: &str) -> io::Result<bool> {
    if !io::stdin().is_terminal() {
        return Ok(false);
    }
    write!(io::stderr(), "{} [y/N] ", printable(question))?;
    let mut answer = String::new();
    io::stdin().read_line(&mut answer)?;
    Ok(["y", "yes"].contains(&answer.trim().to_lowercase().as_str()))
}
