//! Reads a name by its grammar: which word is the verb, and what that verb does.

mod class;
mod grammar;

use self::class::Class;
pub use self::grammar::Meaning;
use self::grammar::{Word, read_clause, read_joined};
use super::vocabulary::{databases, verbs};
use crate::catalog::words;

pub struct Name {
    /// Fixed phrases count as one word.
    words: Vec<String>,
    is_plain: bool,
}

impl Name {
    pub fn new(name: &str) -> Self {
        let mut joined: Vec<String> = Vec::new();
        for word in words(name) {
            match joined.last_mut() {
                // `GraphQL` and `PromQL` are one word each, despite their capitals.
                Some(last) if word == "ql" => last.push_str("ql"),
                Some(last) if is_phrase(last, &word) => *last = format!("{last}_{word}"),
                _ => joined.push(word),
            }
        }
        Self { words: joined, is_plain: name.bytes().all(|byte| matches!(byte, b' '..=b'~')) }
    }

    pub fn words(&self) -> &[String] {
        &self.words
    }

    pub fn meaning(&self) -> Meaning {
        self.meaning_without(|_| false)
    }

    /// The meaning of a query executor's name, where running is excused and `query` is no verb.
    pub fn meaning_as_executor(&self) -> Meaning {
        self.meaning_without(|word| verbs::RUN.has(word) || databases::STATEMENT_NOUNS.has(word))
    }

    /// The meaning of the name apart from a verb such as `run`, which does not say what happens.
    pub fn meaning_without_running(&self) -> Meaning {
        self.meaning_without(|word| verbs::RUN_ANYTHING.has(word))
    }

    /// The meaning of the name without a verb for running or forwarding something: `start_process`, `send_request`.
    pub fn meaning_without_handing_on(&self) -> Meaning {
        let is_handed_on =
            |word: &String| verbs::SHELLS.has(word) || matches!(&**word, "process" | "request");
        let hands_on = self.words.last().is_some_and(is_handed_on);
        self.meaning_without(|word| {
            verbs::RUN_ANYTHING.has(word)
                || (hands_on && matches!(word, "launch" | "make" | "request" | "send" | "spawn" | "start"))
        })
    }

    /// Whether the name ends in a word that may be a verb or the subject of many operations: `git_stash`.
    pub fn may_be_topic(&self) -> bool {
        let classes: Vec<_> = self.words.iter().map(|word| Class::of(word)).collect();
        matches!(classes.split_last(), Some((Class::WriteOrNoun | Class::NounOrWrite, before))
            if !before.iter().any(|class| class.can_write()))
    }

    /// Whether the name says that the tool runs a statement: `query`, `execute_sql`, `run_query`.
    pub fn runs_statement(&self, is_language: impl Fn(&str) -> bool) -> bool {
        let is_statement = |word: &String| databases::STATEMENT_NOUNS.has(word) || is_language(word);
        let is_runner = |word: &String| verbs::RUN.has(word) || word == "read";
        let does_more = |word: &String| {
            !is_runner(word)
                && !is_statement(word)
                && !matches!(Class::of(word), Class::Noun | Class::Preposition)
                && !verbs::FACTS.has(word)
        };
        let subject = subject(&self.words);
        let Some(last) = subject.last() else { return false };
        let runs = verbs::RUN.has_any(&self.words) && self.words.iter().any(is_statement);
        let queries = subject.iter().any(|word| word == "query");
        let says_so = runs || queries || is_statement(last) || verbs::RUN.has(last);
        self.is_plain
            && says_so
            && !verbs::CONJUNCTIONS.has_any(&self.words)
            && !self.words.iter().any(does_more)
    }

    /// Whether a word is a write verb and no noun, wherever it stands.
    pub fn has_plain_write(&self) -> bool {
        self.words
            .iter()
            .any(|word| matches!(Class::of(word), Class::Destroy | Class::Write | Class::WriteMostly))
    }

    /// Whether a word can be a write verb, though it may be a noun.
    pub fn has_write_verb(&self) -> bool {
        self.words
            .iter()
            .map(|word| Class::of(word))
            .any(|class| class.can_write() && class != Class::NounOrWrite)
    }

    fn meaning_without(&self, is_excused: impl Fn(&str) -> bool) -> Meaning {
        let classify = |text| match text {
            _ if is_excused(text) => Word { text, class: Class::Noun },
            "extract" if verbs::EXTRACTED.has_any(&self.words) => Word { text, class: Class::Vague },
            _ => Word { text, class: Class::of(text) },
        };
        let mut clauses = self
            .words
            .split(|word| verbs::CONJUNCTIONS.has(word))
            .map(|clause| clause.iter().map(String::as_str).map(classify).collect::<Vec<_>>());
        let mut previous = clauses.next().unwrap_or_default();
        let mut meaning = read_clause(&previous);
        for clause in clauses {
            if let Some(joined) = read_joined(&previous, &clause) {
                meaning = meaning.max(joined);
            }
            previous = clause;
        }
        if matches!(meaning, Meaning::Reads(_)) && !self.is_plain { Meaning::Neutral } else { meaning }
    }
}

/// The words of a name or a sentence before its first preposition.
pub fn subject(words: &[String]) -> &[String] {
    words.split(|word| verbs::PREPOSITIONS.has(word)).next().unwrap_or_default()
}

fn is_phrase(first: &str, second: &str) -> bool {
    const MAX_WORD: usize = 16;
    let lists = [&verbs::WRITE_PHRASES, &verbs::LEADING_PHRASES, &verbs::NOUN_PHRASES];
    first.len() <= MAX_WORD && {
        let phrase = format!("{first}_{second}");
        lists.iter().any(|list| list.has(&phrase))
    }
}
