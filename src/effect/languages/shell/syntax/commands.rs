//! Lists, pipelines and commands.

use std::mem;

use super::cursor::{Parsed, Parser, is_name_char};
use super::tree::{Body, Command, List, Pipeline, Redirection, Separator, Simple};
use super::words::split_assignment;
use crate::effect::languages::error::{CheckResult, StatementError};
use crate::effect::languages::shell::word::Word;

const CLOSING_KEYWORDS: [&str; 7] = ["then", "elif", "else", "fi", "do", "done", "}"];

/// `depth` lists are open already, and no more than `max_depth` may be. That bounds the recursion.
pub fn parse(line: &str, depth: usize, max_depth: usize) -> Parsed<List> {
    check_characters(line)?;
    let mut parser = Parser {
        rest: line,
        depth,
        max_depth,
        words: 0,
        is_one_line: !line.trim_end().contains('\n'),
        is_in_substitution: false,
        substitutions: Vec::new(),
        here_document: None,
    };
    parser.whole()
}

/// Shells, terminals and the programs' own parsers each give control characters a meaning of their own.
pub fn check_characters(text: &str) -> CheckResult {
    if text.contains(|c: char| c.is_control() && !matches!(c, '\t' | '\n')) {
        return Err(StatementError::unreadable("it holds a control character, such as a carriage return"));
    }
    Ok(())
}

impl Parser<'_> {
    /// Reads all that is left as one list.
    pub fn whole(&mut self) -> Parsed<List> {
        let list = self.list()?;
        if !self.rest.is_empty() || self.here_document.is_some() {
            return Err(self.error("unexpected text"));
        }
        Ok(list)
    }

    /// Reads a list and the `)` after it.
    pub fn parenthesized(&mut self) -> Parsed<List> {
        if self.peek() == Some('(') {
            return Err(self.error("arithmetic, which can set variables,"));
        }
        let list = self.list()?;
        if self.eat(")") { Ok(list) } else { Err(self.error("no `)`")) }
    }

    fn list(&mut self) -> Parsed<List> {
        self.depth += 1;
        if self.depth > self.max_depth {
            return Err(StatementError::too_large(format!("it nests deeper than {} levels", self.max_depth)));
        }
        let (mut list, mut separator) = (List::new(), Separator::Sequence);
        loop {
            self.skip_lines()?;
            let is_closed = matches!(self.peek(), None | Some(')'))
                || CLOSING_KEYWORDS.iter().any(|keyword| self.is_at_keyword(keyword));
            if is_closed && separator == Separator::Sequence && !list.is_empty() {
                break;
            }
            let mut pipeline = self.pipeline(separator)?;
            separator = Separator::Sequence;
            if self.eat("&&") {
                separator = Separator::And;
            } else if self.eat("||") {
                separator = Separator::Or;
            } else if self.eat("&") {
                pipeline.commands.iter_mut().for_each(|command| command.is_background = true);
            } else if !self.eat(";") && !matches!(self.peek(), None | Some('\n' | ')')) {
                return Err(self.error("unexpected text"));
            }
            list.push(pipeline);
        }
        self.depth -= 1;
        Ok(list)
    }

    fn pipeline(&mut self, separator: Separator) -> Parsed<Pipeline> {
        let is_negated = self.eat("! ");
        let mut commands = vec![self.command()?];
        while !self.rest.starts_with("||") && self.eat("|") {
            if self.eat("&") {
                self.allow_extension()?;
            }
            self.skip_lines()?;
            commands.push(self.command()?);
        }
        Ok(Pipeline { separator, is_negated, commands })
    }

    fn command(&mut self) -> Parsed<Command> {
        self.skip_blanks();
        let outer = mem::take(&mut self.substitutions);
        let mut redirections = Vec::new();
        let body = match self.compound()? {
            Some(body) => {
                self.skip_blanks();
                while self.redirection(&mut redirections)? {
                    self.skip_blanks();
                }
                body
            }
            None => Body::Simple(self.simple(&mut redirections)?),
        };
        let substitutions = mem::replace(&mut self.substitutions, outer);
        Ok(Command { body, redirections, substitutions, is_background: false })
    }

    fn compound(&mut self) -> Parsed<Option<Body>> {
        Ok(Some(if self.eat("(") {
            Body::Subshell(self.parenthesized()?)
        } else if self.eat_keyword("{") {
            Body::Group(vec![self.list_until("}")?])
        } else if self.eat_keyword("if") {
            Body::Group(self.branches()?)
        } else if self.eat_keyword("while") || self.eat_keyword("until") {
            Body::While(vec![self.list_until("do")?, self.list_until("done")?])
        } else if self.eat_keyword("for") {
            self.skip_blanks();
            let variable = self.take_while(is_name_char).to_owned();
            Body::For { variable, values: self.loop_values()?, list: self.list_until("done")? }
        } else {
            return Ok(None);
        }))
    }

    fn list_until(&mut self, keyword: &str) -> Parsed<List> {
        let list = self.list()?;
        self.expect_keyword(keyword).map(|()| list)
    }

    fn branches(&mut self) -> Parsed<Vec<List>> {
        let mut lists = Vec::new();
        while lists.is_empty() || self.eat_keyword("elif") {
            lists.extend([self.list_until("then")?, self.list()?]);
        }
        if self.eat_keyword("else") {
            lists.push(self.list()?);
        }
        self.expect_keyword("fi").map(|()| lists)
    }

    /// Reads `in WORDS; do`.
    fn loop_values(&mut self) -> Parsed<Vec<Word>> {
        let mut values = Vec::new();
        self.skip_blanks();
        self.expect_keyword("in")?;
        self.skip_blanks();
        while !self.eat(";") && self.peek() != Some('\n') {
            values.push(self.word()?);
            self.skip_blanks();
        }
        self.skip_lines()?;
        self.expect_keyword("do").map(|()| values)
    }

    fn simple(&mut self, redirections: &mut Vec<Redirection>) -> Parsed<Simple> {
        let mut simple = Simple::default();
        loop {
            self.skip_blanks();
            if self.redirection(redirections)? {
                continue;
            }
            match self.peek() {
                None | Some('\n' | ';' | '&' | '|' | ')') => break,
                // The command is judged twice, which nesting must not multiply.
                Some('#') if self.depth == 1 => simple.comment = self.comment()?,
                _ if simple.words.is_empty() && split_assignment(self.rest).is_some() => {
                    simple.assignments.push(self.word()?);
                }
                _ => simple.words.push(self.word()?),
            }
        }
        let is_empty = simple.words.is_empty() && simple.assignments.is_empty() && redirections.is_empty();
        if is_empty { Err(self.error("no command")) } else { Ok(simple) }
    }
}
