//! Works out what an argument is for, from its key, its schema and the tool that takes it.

use crate::catalog::{Outline, words};
use crate::gate::description::Prose;
use crate::gate::name::{Meaning, Name};
use crate::gate::statement::Language;
use crate::gate::vocabulary::{keys, languages, prose, verbs};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Role {
    pub statement: Option<Language>,
    /// Its value chooses what the tool does.
    pub is_selector: bool,
    /// Its value is somewhere to write.
    pub is_output: bool,
    /// Its value is code that the tool runs.
    pub is_program: bool,
    /// It is a switch, and asks for a write in this position.
    pub writes_when: Option<bool>,
    /// It holds conditions on data.
    pub is_filter: bool,
}

impl Role {
    /// For a key that is declared more than once, every suspicion holds.
    pub fn merge(self, other: Self) -> Self {
        Self {
            statement: self.statement.max(other.statement),
            is_selector: self.is_selector || other.is_selector,
            is_output: self.is_output || other.is_output,
            is_program: self.is_program || other.is_program,
            writes_when: self.writes_when.max(other.writes_when),
            is_filter: self.is_filter && other.is_filter,
        }
    }
}

/// What a tool's name and description say about its arguments.
pub struct Context {
    /// The language of an argument that is just called `query`. `None` where that is a search phrase.
    query: Option<Language>,
    /// The language that the tool's definition names.
    language: Option<Language>,
    runs_statement: bool,
    makes_files: bool,
}

impl Context {
    pub fn new(name: &Name, description: &Prose) -> Self {
        let in_name = || name.words().iter().map(String::as_str);
        let opening = description.first_sentence();
        let runs_statement = name.runs_statement();
        let named = language_among(in_name()).or_else(|| language_among(opening.iter().map(String::as_str)));
        let language = named.or_else(|| {
            let has_engine =
                in_name().chain(description.words()).any(|word| languages::SQL_ENGINES.has(word));
            language_among(description.words())
                .or(has_engine.then_some(Language::Sql))
                .filter(|_| runs_statement)
        });
        let name_searches = prose::PHRASES.has_any(name.words());
        let searches = name_searches || prose::PHRASES.occurs_in(opening);
        let says_run = verbs::RUN.has_any(name.words()) || prose::RUNS.occurs_in(opening);
        let has_database =
            languages::DATABASES.has_any(name.words()) || languages::DATABASES.has_any(opening);
        let takes_query = languages::STATEMENT_NOUNS.has_any(name.words());
        let query = match language {
            Some(language) if runs_statement || says_run || !searches => Some(language),
            None if runs_statement && (verbs::RUN.has_any(name.words()) || !searches) => {
                Some(Language::Unnamed)
            }
            None if !searches && (takes_query || (says_run && has_database)) => Some(Language::Unnamed),
            _ => None,
        };
        Self { query, language, runs_statement, makes_files: keys::PRODUCTS.has_any(name.words()) }
    }

    /// The role of a key that the schema does not declare. A server may act on it all the same.
    pub fn undeclared(&self, key: &str, folded: &str) -> Role {
        let is_statement = keys::STATEMENTS.has(folded).then(|| self.language.unwrap_or(Language::Unnamed));
        Role {
            statement: language_of_key(folded)
                .or(is_statement)
                .or(self.query.filter(|_| keys::QUERIES.has(folded))),
            is_selector: keys::SELECTORS.has(folded),
            is_output: is_output_key(folded) || (self.makes_files && is_path_key(folded)),
            is_program: false,
            writes_when: switch(key, folded),
            is_filter: keys::FILTERS.has(folded),
        }
    }

    pub fn declared(&self, key: &str, folded: &str, outline: &Outline<'_>) -> Role {
        let by_key = self.undeclared(key, folded);
        let about = Prose::new(outline.description);
        let is_free_text = outline.admits("string") && outline.choices.is_empty();
        let is_filter = prose::FILTERS.occurs_in(about.first_sentence());
        let statement =
            self.statement(folded, &about, by_key.statement).filter(|_| outline.choices.is_empty());
        let is_saved_to = is_path_key(folded) && about.mentions(&prose::SAVES) && !is_filter;
        let is_unexplained = by_key.is_output && (about.is_empty() || is_output_key(folded));
        let switches_on = !outline.admits("string") && about.switches_on(&keys::SWITCH_VERBS);
        let is_selector =
            by_key.is_selector || (keys::POSSIBLE_SELECTORS.has(folded) && offers_both(outline));
        let is_run = about.mentions(&prose::RUNS) || (about.is_empty() && folded.contains("script"));
        Role {
            statement: statement.filter(|_| is_free_text || outline.admits("object")),
            is_selector: is_selector && !is_filter && statement.is_none(),
            is_output: (is_saved_to && is_free_text) || is_unexplained,
            is_program: keys::PROGRAMS.has(folded) && is_free_text && is_run && statement.is_none(),
            writes_when: by_key.writes_when.or(switches_on.then_some(true)).filter(|_| !is_filter),
            is_filter: by_key.is_filter,
        }
    }

    /// The language of the statement that a declared argument holds, if it holds one.
    fn statement(&self, folded: &str, about: &Prose, by_key: Option<Language>) -> Option<Language> {
        if language_of_key(folded).is_some() {
            return by_key;
        }
        if keys::CONDITIONS.has(folded) && (about.mentions(&prose::CLAUSES) || folded == "whereclause") {
            let is_sql =
                language_among(about.words()).or(self.language).is_none_or(|named| named == Language::Sql);
            return Some(if is_sql && self.language.is_some() {
                Language::SqlCondition
            } else {
                Language::Other
            });
        }
        let opening = about.first_sentence();
        let is_query = keys::QUERIES.has(folded) || keys::STATEMENTS.has(folded);
        let is_text = keys::TEXTS.has(folded);
        if declares_statement(opening) && (is_query || is_text || about.mentions(&prose::RUNS)) {
            return language_among(opening.iter().map(String::as_str)).or(Some(Language::Sql));
        }
        // An executor that names its language runs what it is given, however it describes that.
        let must_run = self.runs_statement && self.language.is_some();
        if prose::PHRASES.occurs_in(opening) && !must_run {
            return None;
        }
        let described = language_among(about.words());
        match by_key {
            // A `statement` may be a bank's or a person's.
            Some(Language::Unnamed)
                if self.query.is_none() && !about.is_empty() && !about.mentions(&prose::RUNS) =>
            {
                described
            }
            Some(Language::Unnamed) => described.or(by_key),
            Some(_) => by_key,
            None if is_query => described.or(about
                .mentions(&prose::RUNS)
                .then_some(Language::Unnamed)
                .filter(|_| self.query.is_some())),
            None if is_text && self.runs_statement && folded != "source" => self.language,
            None => None,
        }
    }
}

/// The one language that `words` name, or `Unnamed` for several.
fn language_among<'a>(words: impl Iterator<Item = &'a str>) -> Option<Language> {
    let mut words = words.peekable();
    let mut found = None;
    while let Some(word) = words.next() {
        let is_likeness = words.peek().is_some_and(|next| matches!(*next, "like" | "style"));
        let Some(named) = Language::named(word) else { continue };
        let named = if is_likeness { Language::Other } else { named };
        found = Some(if found.is_none_or(|earlier| earlier == named) { named } else { Language::Unnamed });
    }
    found
}

/// "The SQL query to run" does, and "The id of a SQL query" does not.
fn declares_statement(sentence: &[String]) -> bool {
    let subject = sentence.iter().take_while(|word| !verbs::PREPOSITIONS.has(word) || *word == "to");
    let mut from_language = subject.skip_while(|word| Language::named(word).is_none() && *word != "select");
    from_language.next().is_some_and(|language| {
        let mut next = from_language.take(3).peekable();
        (next.peek().is_none() && language != "select")
            || next.any(|word| prose::STATEMENTS.has(word) && (word != "to" || language != "select"))
    })
}

/// `sql`, `sql_text`, `setupSql`, `cypher_query`.
fn language_of_key(folded: &str) -> Option<Language> {
    const LONGEST_KEY: usize = 40;
    if folded.len() > LONGEST_KEY
        || !(folded.contains("ql") || folded.contains("cypher") || folded.contains("flux"))
    {
        return None;
    }
    let splits = (1..=folded.len()).rev().filter_map(|length| folded.split_at_checked(length));
    splits.filter(|(_, ending)| ending.is_empty() || keys::STATEMENT_ENDINGS.has(ending)).find_map(
        |(stem, ending)| {
            // `mysql` alone names an engine, and `nosql_query` is not SQL.
            let is_engine = ending.is_empty() && languages::SQL_ENGINES.has(stem);
            let is_sql = stem.ends_with("sql") && !is_engine && !stem.ends_with("nosql");
            Language::named(stem).or(is_sql.then_some(Language::Sql))
        },
    )
}

fn is_output_key(folded: &str) -> bool {
    keys::OUTPUTS.strip_from(folded.trim_start_matches("local")).any(|rest| keys::PLACES.has(rest))
}

fn is_path_key(folded: &str) -> bool {
    keys::PATH_ENDINGS.iter().any(|ending| folded.ends_with(ending))
        && !folded.ends_with("timeout")
        && !folded.ends_with("layout")
}

fn switch(key: &str, folded: &str) -> Option<bool> {
    if keys::SAFETIES.has(folded) {
        return Some(false);
    }
    let words = words(key);
    let mut words = words.iter().skip_while(|word| keys::SWITCH_LEADS.has(word));
    let asks = words.next().is_some_and(|verb| keys::SWITCH_VERBS.has(verb))
        && !words.any(|word| keys::SWITCH_EXCUSES.has(word));
    (asks || keys::SWITCH_VERBS.has(folded)).then_some(true)
}

fn offers_both(outline: &Outline<'_>) -> bool {
    let names: Vec<_> = outline.choices.iter().map(|choice| Name::new(choice)).collect();
    names.iter().any(|name| matches!(name.meaning(), Meaning::Reads(_)))
        && names.iter().any(Name::has_plain_write)
}
