//! The claims in a description that make an argument need a check.

use std::ops::BitOr;

use super::sentences::{Sentence, after_leads, is_form_of, sentences, words_of};
use super::stated_writes::switches_on;
use crate::effect::languages::LanguageSet;
use crate::effect::name::{Name, subject};
use crate::effect::vocabulary::{databases, programs, prose, verbs};

#[derive(Clone, Copy)]
pub enum Claim {
    /// It mentions a database.
    Database,
    /// The tool runs a query, in no named language.
    RunsQuery,
    /// The tool runs something.
    RunsCode,
    RunsCommands,
    MentionsShell,
    MentionsPosixShell,
    MentionsOtherShell,
    MentionsProgram,
    MentionsRedis,
    MentionsChange,
    CallsTools,
    /// The tool can save to a path that it is given.
    OffersToSave,
    /// The argument is run.
    IsRun,
    /// The argument is run, and is no search phrase and in no named language.
    IsRunAsQuery,
    IsCode,
    /// The argument is a command, which may be the name of an operation.
    IsCommand,
    IsCommandLine,
    IsToolToCall,
    IsClause,
    /// The argument is the path of a file of statements.
    IsStatementFile,
    /// The argument is a path that is written.
    IsWritten,
}

type SentenceTest = fn(&[String]) -> bool;

const TESTS: [(Claim, SentenceTest); 21] = [
    (Claim::Database, |sentence| databases::DATABASES.has_any(sentence)),
    (Claim::RunsQuery, |sentence| is_run_as_query(sentence) && databases::STATEMENT_NOUNS.has_any(sentence)),
    (Claim::RunsCode, |sentence| run_object(sentence).is_some()),
    (Claim::RunsCommands, |sentence| runs_any(sentence, &["command", "commands"])),
    (Claim::MentionsShell, |sentence| {
        prose::SHELLS.has_any(sentence) || programs::PROGRAMS.has_any(sentence)
    }),
    (Claim::MentionsPosixShell, |sentence| {
        programs::POSIX_SHELLS.has_any(sentence) && !is_power_shell(sentence)
    }),
    (Claim::MentionsOtherShell, |sentence| {
        programs::OTHER_SHELLS.has_any(sentence) || is_power_shell(sentence)
    }),
    (Claim::MentionsProgram, |sentence| programs::PROGRAMS.has_any(sentence)),
    (Claim::MentionsRedis, |sentence| programs::REDIS.has_any(sentence)),
    (Claim::MentionsChange, |sentence| prose::CHANGES.has_any(sentence)),
    (Claim::CallsTools, |sentence| runs_any(sentence, &["endpoint", "procedure", "tool", "tools"])),
    (Claim::OffersToSave, |sentence| prose::OFFERS_TO_SAVE.occurs_in(sentence)),
    (Claim::IsRun, |sentence| prose::RUNS.occurs_in(sentence)),
    (Claim::IsRunAsQuery, is_run_as_query),
    (Claim::IsCode, |sentence| prose::CODE.has_any(sentence)),
    (Claim::IsCommand, |sentence| names_command(sentence) && prose::RUNS.occurs_in(sentence)),
    (Claim::IsCommandLine, names_command_line),
    (Claim::IsToolToCall, |sentence| prose::TOOL_TO_CALL.occurs_in(sentence)),
    (Claim::IsClause, |sentence| prose::CLAUSES.occurs_in(sentence)),
    (Claim::IsStatementFile, |sentence| prose::STATEMENT_FILES.occurs_in(sentence)),
    (Claim::IsWritten, |sentence| prose::SAVES.occurs_in(sentence)),
];

/// All that some sentence of a description claims.
#[derive(Clone, Copy, Debug, Default)]
pub struct Claims {
    bits: u32,
    /// The languages that it mentions, by their own names or by an engine's.
    pub mentioned: LanguageSet,
    /// The languages that it says the tool takes: "Runs a SQL query".
    pub taken: LanguageSet,
    /// The languages that it says the argument is in: "The SQL query".
    pub written_in: LanguageSet,
    /// A path is written even where the argument is left out.
    pub has_default_path: bool,
    /// The default is the name of a write: "Defaults to POST".
    pub has_writing_default: bool,
    /// The argument is a switch that writes when it is on.
    pub switches_on: bool,
}

impl Claims {
    pub fn of(description: &str) -> Self {
        sentences(description).map(Self::of_sentence).fold(Self::default(), Self::bitor)
    }

    pub fn has(self, claim: Claim) -> bool {
        self.bits & (1 << claim as u32) != 0
    }

    fn of_sentence(Sentence { text, words, is_whole, is_first }: Sentence<'_>) -> Self {
        let (sentence, with_tag) = (words.as_slice(), words_of(text));
        let named = LanguageSet::named_in(&with_tag);
        let by_example = LanguageSet::sql().only_if(text.contains("SELECT"))
            | LanguageSet::with_id("cypher").only_if(text.contains("MATCH ("));
        let is_denied = prose::DENIALS.has_any(sentence) || sentence.iter().any(|word| word == "instead");
        // "To clear the error, call again" says nothing of the argument.
        let is_advice =
            !is_first && sentence.first().is_some_and(|first| first == "to") && text.contains(',');
        let is_taken = prose::RUNS.occurs_in(sentence)
            || (prose::STATEMENTS.has_any(sentence) && !prose::PHRASES.occurs_in(sentence));
        Self {
            bits: TESTS.iter().filter(|(_, test)| test(sentence)).map(|(claim, _)| 1 << *claim as u32).sum(),
            mentioned: named
                | by_example
                | LanguageSet::sql().only_if(databases::SQL_ENGINES.has_any(&with_tag)),
            taken: named.only_if(is_taken && !is_denied && !names_another_tool(sentence)),
            written_in: if declares_statement(sentence) { named_or_sql(named) } else { LanguageSet::NONE },
            has_default_path: describes_default_path(text),
            has_writing_default: names_writing_default(sentence),
            switches_on: is_whole && !is_advice && switches_on(sentence),
        }
    }
}

impl BitOr for Claims {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self {
            bits: self.bits | other.bits,
            mentioned: self.mentioned | other.mentioned,
            taken: self.taken | other.taken,
            written_in: self.written_in | other.written_in,
            has_default_path: self.has_default_path || other.has_default_path,
            has_writing_default: self.has_writing_default || other.has_writing_default,
            switches_on: self.switches_on || other.switches_on,
        }
    }
}

/// "A SELECT statement" names no language.
fn named_or_sql(named: LanguageSet) -> LanguageSet {
    if named.is_empty() { LanguageSet::sql() } else { named }
}

/// `PowerShell` is split into two words at its capital S.
pub fn is_power_shell(words: &[String]) -> bool {
    words.array_windows().any(|[first, second]| first == "power" && second == "shell")
}

fn names_another_tool(sentence: &[String]) -> bool {
    sentence.iter().any(|word| word.contains('_'))
}

fn is_run_as_query(sentence: &[String]) -> bool {
    prose::RUNS.occurs_in(sentence)
        && LanguageSet::named_in(sentence).is_empty()
        && !prose::PHRASES.occurs_in(sentence)
        && !names_attribute(sentence)
        && !names_another_tool(sentence)
}

/// What follows the verb of a sentence such as "Runs a command" or "Use this to call a tool".
fn run_object(sentence: &[String]) -> Option<&[String]> {
    let is_run = |word: &String| is_form_of(&verbs::RUN_ANYTHING, word);
    let leads = sentence.len() - after_leads(sentence, &prose::OPENING_LEADS).len();
    // "Call" is among the words that may lead up to a verb.
    let position = sentence.iter().take(leads + 1).rposition(is_run)?;
    sentence.get(position + 1..).filter(|object| object.first().is_some_and(|first| first != "this"))
}

/// "Runs any shell command", but neither "Runs the df command" nor "Runs a SQL command".
fn runs_any(sentence: &[String], nouns: &[&str]) -> bool {
    run_object(sentence).map(subject).is_some_and(|object| {
        let is_particular =
            object.first().is_some_and(|first| first == "the") && !prose::GIVEN.has_any(object);
        object.iter().take(6).any(|word| nouns.contains(&word.as_str()))
            && !is_particular
            && LanguageSet::named_in(object).is_empty()
            && !names_another_tool(object)
    })
}

fn names_command(sentence: &[String]) -> bool {
    let subject = subject(sentence);
    subject.iter().take(MAX_WORDS_BEFORE_NOUN).any(|word| matches!(word.as_str(), "command" | "commands"))
        && LanguageSet::named_in(subject).is_empty()
        && !names_attribute(sentence)
}

/// "The shell command", "A bash script", "Arguments to pass to kubectl".
fn names_command_line(sentence: &[String]) -> bool {
    let is_program = |word: &String| prose::SHELLS.has(word) || programs::PROGRAMS.has(word);
    let (subject, opening) = (subject(sentence), sentence.get(..MAX_WORDS_BEFORE_NOUN).unwrap_or(sentence));
    let has_noun = |nouns: &[&str]| {
        subject.iter().take(MAX_WORDS_BEFORE_NOUN).any(|word| nouns.contains(&word.as_str()))
    };
    let has_line = opening.array_windows().any(|[command, line]| command == "command" && line == "line");
    (names_command(sentence) && (has_line || subject.iter().any(is_program)))
        || (has_noun(&["code", "script"]) && prose::SHELLS.has_any(subject) && !names_attribute(sentence))
        || (has_noun(&["args", "arguments", "argv", "flags"]) && (has_line || opening.iter().any(is_program)))
}

/// "The id of a saved query" and "SQL query parameters" describe something about a statement.
fn names_attribute(sentence: &[String]) -> bool {
    subject(sentence).last().is_some_and(|noun| prose::ATTRIBUTES.has(noun))
}

/// "The SQL query to run" does. "The id of a SQL query" and "SQL keywords to search for" do not.
fn declares_statement(sentence: &[String]) -> bool {
    let subject = subject(sentence);
    let position = subject.iter().position(|word| !LanguageSet::named(word).is_empty() || word == "select");
    let Some((before, [language, after @ ..])) = position.map(|position| subject.split_at(position)) else {
        return false;
    };
    let has_noun = after.iter().take(3).any(|word| prose::STATEMENTS.has(word));
    (has_noun || (after.is_empty() && language != "select"))
        && before.len() <= MAX_WORDS_BEFORE_NOUN
        && !prose::PHRASES.has_any(before)
        && !prose::DENIALS.has_any(subject)
        && !prose::SEARCHED_FOR.occurs_in(sentence)
        && !names_attribute(sentence)
}

/// As in "A single, valid, read-only SQL query".
const MAX_WORDS_BEFORE_NOUN: usize = 6;

fn names_writing_default(sentence: &[String]) -> bool {
    let mut rest = sentence.iter().skip_while(|word| !matches!(word.as_str(), "default" | "defaults"));
    let default = rest.find(|word| !matches!(word.as_str(), "default" | "defaults" | "is" | "to"));
    default.is_some_and(|word| Name::new(word).has_write_verb())
}

/// "Defaults to `page.png`" says that something is written, and "If omitted, the content is returned" does not.
fn describes_default_path(sentence: &str) -> bool {
    let sentence = sentence.to_lowercase();
    let after = |leads: &[&str]| {
        let (_, rest) = leads.iter().find_map(|lead| sentence.split_once(lead))?;
        let is_absent = ["none", "null", "return", "inline", "stdout", "empty", "not "];
        (!is_absent.iter().any(|word| rest.contains(word))).then_some(rest)
    };
    let fallback = after(&["if not specified", "if not provided", "if not given", "if omitted"]);
    after(&["defaults to", "default:", "default is"]).is_some()
        || fallback.is_some_and(|rest| ["save", "writ", "temp"].iter().any(|stem| rest.contains(stem)))
}
