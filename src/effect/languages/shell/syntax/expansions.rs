//! What follows a `$`, and backquotes.

use std::mem;

use super::cursor::{Parsed, Parser, ends_word, is_name_char};
use crate::effect::languages::error::CheckResult;
use crate::effect::languages::shell::known::is_environment_setting;
use crate::effect::languages::shell::word::{ExpansionSource, Shape, Word};

impl Parser<'_> {
    pub fn dollar(&mut self, word: &mut Word, is_quoted: bool) -> CheckResult {
        let start = self.rest;
        self.take_char();
        let (shape, source) = match self.peek() {
            None | Some(' ' | '\t' | '\n' | '/' | '|' | ')' | ';' | '.') => (Shape::Literal, None),
            Some('"' | '\'') if is_quoted => (Shape::Literal, None),
            Some('\\') if self.rest.starts_with("\\|") => (Shape::Literal, None),
            Some('\'') => return self.dollar_quoted(word),
            Some('(') if self.eat("((") => (self.arithmetic()?, None),
            Some('(') if self.eat("(") => (Shape::One, Some(self.substitution()?)),
            _ => self.parameter(word.text().is_empty())?,
        };
        let written = self.since(start);
        match (shape, source) {
            (Shape::Literal, _) => word.push(written),
            (Shape::Home, _) => word.push_expansion("~", shape),
            (_, Some(source)) => {
                word.push_source(written, if is_quoted { shape } else { Shape::Any }, source)
            }
            (_, None) => word.push_expansion(written, if is_quoted { shape } else { Shape::Any }),
        }
        Ok(())
    }

    /// dash has no `$'...'`, and reads a `$` and single quotes. Both end at the same quote, unless it is escaped.
    fn dollar_quoted(&mut self, word: &mut Word) -> CheckResult {
        self.take_char();
        let text = self.take_until("'")?;
        if ["\\t", "\\n", "\\r"].iter().any(|escape| text.starts_with(escape)) {
            // In no shell is it empty, or the start of an option.
            word.push("$");
        }
        word.push_expansion(text, Shape::One);
        if text.ends_with('\\') { Err(self.error("an escaped quote in `$'...'`")) } else { Ok(()) }
    }

    fn parameter(&mut self, starts_word: bool) -> Parsed<(Shape, Option<ExpansionSource>)> {
        let has_braces = self.eat("{");
        let is_special = self.rest.starts_with(['?', '$']);
        let name = if is_special { self.take_char() } else { self.take_while(is_name_char) };
        let has_default = has_braces && self.eat(":-");
        if has_default {
            self.take_while(|c| is_name_char(c) || "./:-".contains(c));
        }
        // zsh evaluates `$name[subscript]` as arithmetic. Shells differ on whether `$$(` opens a substitution.
        if name.is_empty() || (has_braces && !self.eat("}")) || self.rest.starts_with(['[', '(', '{']) {
            return Err(self.error("an expansion other than `$NAME`, `${NAME}` or `$(command)`"));
        }
        let ends_folder = self.peek().is_none_or(|c| matches!(c, '/' | '"') || ends_word(c));
        let source = Some(ExpansionSource::Variable(name.to_owned()));
        Ok(match name {
            // zsh edits a value with `$NAME:s/a/b/`.
            _ if has_default || self.rest.strip_prefix(':').is_some_and(|rest| !rest.starts_with('$')) => {
                (Shape::One, None)
            }
            "HOME" if starts_word && ends_folder => (Shape::Home, None),
            _ if is_environment_setting(name) => (Shape::Environment, source),
            _ => (Shape::One, source),
        })
    }

    /// Only numbers: the value of a variable would be evaluated too, and may hold a substitution.
    fn arithmetic(&mut self) -> Parsed<Shape> {
        self.take_while(|c| c.is_ascii_digit() || " +-*/%".contains(c));
        if self.eat("))") { Ok(Shape::One) } else { Err(self.error("arithmetic on more than plain numbers")) }
    }

    pub fn substitution(&mut self) -> Parsed<ExpansionSource> {
        let was_in_substitution = mem::replace(&mut self.is_in_substitution, true);
        let list = self.parenthesized()?;
        self.is_in_substitution = was_in_substitution;
        self.substitutions.push(list);
        Ok(ExpansionSource::Substitution(self.substitutions.len() - 1))
    }

    pub fn backquoted(&mut self, word: &mut Word, shape: Shape) -> CheckResult {
        let start = self.rest;
        self.take_char();
        let inside = self.take_until("`")?;
        if inside.contains(['\\', '"', '\n', '!']) {
            return Err(
                self.error("backquotes around text that shells read differently, where `$(...)` would do,")
            );
        }
        let mut inner = Parser {
            rest: inside,
            is_in_substitution: true,
            substitutions: Vec::new(),
            here_document: None,
            ..*self
        };
        self.substitutions.push(inner.whole()?);
        self.words = inner.words;
        word.push_source(
            self.since(start),
            shape,
            ExpansionSource::Substitution(self.substitutions.len() - 1),
        );
        Ok(())
    }
}
