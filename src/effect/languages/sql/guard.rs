//! Decides whether a text is nothing but read-only SQL statements.
//!
//! The text is split into tokens as the engine would split it ([`lexer`]). The tokens are searched for what
//! writes ([`token_rules`], [`calls`]), the kind of statement is recognized ([`form`]), and its query is parsed
//! ([`parser`]) and walked ([`tree`]). The rules on tokens do not rely on the parser, so a clause that the
//! parser misreads still hides nothing.
//!
//! One text can have several tokenizations: one for each dialect when none is given, and one for each server
//! setting that moves the end of a string. Each statement that any of them shows must be a clean read in one,
//! and write in no other.

use std::collections::BTreeMap;

use sqlparser::tokenizer::{Location, TokenWithSpan};

use super::engines::Engines;
use super::error::{CheckResult, ErrorKind, Missing, StatementError};
use super::form::InnerQuery;
use super::functions::Functions;
use super::lexicon::Lexicon;
use super::parser::ParseError;
use super::statements::Statements;
use super::tokenization::Tokenization;
use super::tree::CleanTree;
use super::{calls, form, lexer, parser, simplify, tables, token_rules, tree};
use crate::config::SqlDialect;
use crate::effect::languages::interface::Options;

/// Checks one text.
pub struct Guard<'a> {
    functions: Functions<'a>,
    max_depth: usize,
}

/// What the tokenizations of one statement have shown so far.
#[derive(Default)]
struct Tokenizations {
    clean: Vec<Tokenization>,
    /// Those that an engine might run, although they were not parsed.
    unparsed: Vec<Tokenization>,
    /// Whether PostgreSQL could run the text at all.
    may_be_postgres: bool,
    /// Why the one that got furthest was not understood.
    failure: Option<(Location, StatementError)>,
    /// The tables in the first tree.
    tables: Option<Vec<String>>,
}

/// The statements of a text: the first under no key, and each later one by where it starts.
type Seen = BTreeMap<Option<Location>, Tokenizations>;

/// Checks a whole text, and adds the tables that it names, also where it is no read.
pub fn check(text: &str, options: &Options, tables: &mut Vec<String>) -> CheckResult {
    let guard = Guard::new(options);
    guard.check_text(text, tables)?;
    guard.finish(tables)
}

impl<'a> Guard<'a> {
    pub fn new(options: &'a Options) -> Self {
        Self {
            functions: Functions::new(Engines(options.sql_dialect), &options.sql_functions),
            max_depth: options.max_depth,
        }
    }

    /// Checks text that need not parse, by its tokens alone. Passing proves nothing.
    pub fn check_fragment(&self, fragment: &str) -> CheckResult {
        // With something before it, whatever follows a semicolon in it is a second statement.
        let text = format!("1, {fragment}");
        for lexicon in self.lexicons(&text) {
            let tokens = Statements::of(lexer::split(&text, lexicon)?)?.only()?;
            let query = InnerQuery::whole(&tokens);
            let lexed = Tokenization { dialect: lexicon.dialect, tokens, query, aliases: Vec::new() };
            token_rules::check(&lexed, self.functions.engines, &self.functions)?;
            token_rules::check_unparsed(&lexed, &[])?;
            calls::check(&lexed, &self.functions, &calls::evident_aliases(&lexed.tokens))?;
        }
        self.finish(&mut Vec::new())
    }

    /// Judges the texts that the calls would run, and then all the calls.
    fn finish(&self, tables: &mut Vec<String>) -> CheckResult {
        for text in self.functions.quoted_queries.take() {
            self.check_text(&text, tables).map_err(|error| StatementError {
                reason: format!("in the query that a function is given as text, {}", error.reason),
                ..error
            })?;
        }
        if !self.functions.quoted_queries.borrow().is_empty() {
            return Err(StatementError::may_write("a query that is given as text runs text in its turn"));
        }
        self.functions.finish()
    }

    fn check_text(&self, text: &str, tables: &mut Vec<String>) -> CheckResult {
        let (engines, mut seen) = (self.functions.engines, Seen::new());
        let checked = self.check_dialects(text, &mut seen);
        if checked.is_err() && (seen.len() != 1 || seen.values().any(|statement| statement.tables.is_none()))
        {
            let lexed = engines.each().find_map(|dialect| lexer::split(text, Lexicon::of(dialect)).ok());
            tables.extend(lexed.iter().flat_map(|lexed| tables::by_keywords(&lexed.tokens, engines)));
        } else {
            tables.extend(seen.into_values().flat_map(|statement| {
                match statement.tables {
                    Some(tables) => tables,
                    None => statement
                        .clean
                        .iter()
                        .take(1)
                        .flat_map(|lexed| tables::by_keywords(&lexed.tokens, engines))
                        .collect(),
                }
            }));
        }
        checked
    }

    /// Where one dialect finds the text clean and another has a doubt, naming the dialect is the remedy.
    fn check_dialects(&self, text: &str, seen: &mut Seen) -> CheckResult {
        let is_doubt =
            |error: &StatementError| matches!(error.kind, ErrorKind::MayWrite | ErrorKind::Unreadable);
        let (mut is_clean_in_one, mut doubt) = (false, None);
        for dialect in self.functions.engines.each() {
            match self.try_dialect(text, dialect, seen) {
                Ok(is_clean) => is_clean_in_one |= is_clean,
                Err(error) if is_doubt(&error) => _ = doubt.get_or_insert(error),
                Err(error) => return Err(doubt.unwrap_or(error)),
            }
        }
        seen.entry(None).or_default();
        let conclude = || seen.values_mut().try_for_each(|statement| self.conclude(statement));
        let has_remedy = is_clean_in_one && self.functions.engines.0.is_none();
        // The dialect is not named: the agent wrote the text, and a wrong one is how a write would get through.
        doubt.map_or_else(conclude, Err).map_err(|error| {
            match has_remedy && is_doubt(&error) && self.functions.are_known() {
                true => StatementError { missing: Some(Missing::Dialect), ..error },
                false => error,
            }
        })
    }

    fn lexicons(&self, text: &str) -> impl Iterator<Item = Lexicon> {
        self.functions.engines.each().flat_map(move |dialect| Lexicon::all_for(dialect, text))
    }

    /// Whether the text is a clean read in this dialect. Fails only on what rules it out whatever the others show.
    fn try_dialect(&self, text: &str, dialect: SqlDialect, seen: &mut Seen) -> Result<bool, StatementError> {
        let mut is_clean = false;
        for lexicon in Lexicon::all_for(dialect, text) {
            match lexicon.is_default {
                true => is_clean = self.try_lexicon(text, lexicon, seen)?,
                false => {
                    _ = self.try_lexicon(text, lexicon, seen).map_err(StatementError::under_other_settings)?
                }
            }
        }
        Ok(is_clean)
    }

    fn try_lexicon(&self, text: &str, lexicon: Lexicon, seen: &mut Seen) -> Result<bool, StatementError> {
        let Statements { runnable, flaw } = Statements::of(lexer::split(text, lexicon)?)?;
        let may_prove = flaw.is_none() && lexicon.is_default;
        let mut is_clean = may_prove && !runnable.is_empty();
        if let Some(flaw) = flaw {
            seen.entry(None).or_default().fail(Location::empty(), flaw);
        }
        for (index, tokens) in runnable.into_iter().enumerate() {
            let start = tokens.first().map(|first| first.span.start).filter(|_| index > 0);
            let statement = seen.entry(start).or_default();
            if let Some(start) = start {
                let reason = "only some engines or settings find a statement here";
                statement.fail(Location::empty(), StatementError::unreadable(reason).at(start));
            }
            is_clean &= self.try_statement(tokens, lexicon.dialect, may_prove, statement)?;
        }
        Ok(is_clean)
    }

    /// Whether these tokens are known to be a clean read.
    fn try_statement(
        &self,
        tokens: Vec<TokenWithSpan>,
        dialect: SqlDialect,
        may_prove: bool,
        seen: &mut Tokenizations,
    ) -> Result<bool, StatementError> {
        seen.may_be_postgres |= dialect == SqlDialect::Postgres;
        let query = form::query_in(&tokens, self.functions.engines)?;
        let lexed = Tokenization { dialect, tokens, query, aliases: Vec::new() };
        token_rules::check(&lexed, self.functions.engines, &self.functions)?;
        let (is_cleared, clean_before) = (seen.has_cleared(&lexed), seen.clean.len());
        if !may_prove || is_cleared {
            seen.unparsed.push(lexed);
        } else if query.is_empty() {
            seen.clean.push(lexed);
        } else {
            self.judge_query(lexed, seen)?;
        }
        Ok(is_cleared || seen.clean.len() > clean_before)
    }

    fn judge_query(&self, lexed: Tokenization, seen: &mut Tokenizations) -> CheckResult {
        let query = lexed.query;
        let walk = |tree: &_| tree::check(tree, &self.functions, self.max_depth, seen.may_be_postgres);
        let judge = |tokens| parser::parse(tokens, lexed.dialect, self.max_depth, walk);
        let outcome = judge(query.tokens(&lexed.tokens)).or_else(|failure| match failure {
            ParseError::Syntax(..) => {
                let simpler = simplify::rewrite(&query.tokens(&lexed.tokens), lexed.dialect);
                let tree = judge(simpler.ok_or(failure)?)?;
                // This tree is not quite the statement's own, so it cannot excuse a writing keyword.
                token_rules::check_unparsed(&lexed, &[]).map_err(ParseError::Final)?;
                Ok(tree)
            }
            ParseError::Final(_) => Err(failure),
        });
        match outcome {
            Ok(CleanTree { column_lists: mut aliases, tables }) => {
                seen.tables.get_or_insert(tables);
                aliases.sort_unstable();
                calls::check(&lexed, &self.functions, &aliases)?;
                seen.clean.push(Tokenization { aliases, ..lexed });
            }
            Err(ParseError::Syntax(at, error)) => {
                seen.fail(at, error);
                seen.unparsed.push(lexed);
            }
            Err(ParseError::Final(error)) => return Err(error),
        }
        Ok(())
    }

    fn conclude(&self, seen: &mut Tokenizations) -> CheckResult {
        let Some(clean) = seen.clean.first() else {
            return Err(seen.failure.take().map_or_else(StatementError::empty, |(_, error)| error));
        };
        let check = |lexed: &Tokenization| {
            if !lexed.query.is_empty() && !seen.has_cleared(lexed) {
                token_rules::check_unparsed(lexed, &clean.tokens)?;
            }
            // Where the tokens lie elsewhere, an alias in one tokenization can be a call in the other.
            match seen.clean.iter().find(|clean| clean.spans().eq(lexed.spans())) {
                Some(twin) => calls::check(lexed, &self.functions, &twin.aliases),
                None => calls::check(lexed, &self.functions, &calls::evident_aliases(&lexed.tokens)),
            }
        };
        seen.unparsed.iter().try_for_each(check).map_err(StatementError::under_other_settings)
    }
}

impl Tokenizations {
    fn has_cleared(&self, lexed: &Tokenization) -> bool {
        self.clean.iter().any(|clean| clean.tokens == lexed.tokens)
    }

    fn fail(&mut self, at: Location, error: StatementError) {
        if self.failure.as_ref().is_none_or(|(furthest, _)| at > *furthest) {
            self.failure = Some((at, error));
        }
    }
}
