//! Reads a name by its grammar: which word is the verb, and what that verb does.

use super::statement::Language;
use super::vocabulary::{languages, verbs};
use crate::catalog::words;

/// What a name says that its tool does, with the word that says it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Meaning {
    Reads(String),
    Silent,
    /// The word writes if it is the verb, but it may well be a noun: `build_status`.
    MayWrite(String),
    Writes(String),
    Destroys(String),
}

/// See the lists of the same names in the vocabulary.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Class {
    ReadFirmly,
    Read,
    ReadOrNoun,
    Destroy,
    Write,
    WriteMostly,
    WriteOrNoun,
    NounOrWrite,
    Vague,
    Preposition,
    Noun,
}

impl Class {
    fn of(word: &str) -> Self {
        Self::listed(word).or_else(|| Self::derived(word)).unwrap_or(Self::Noun)
    }

    fn listed(word: &str) -> Option<Self> {
        let lists = [
            (&verbs::READ_FIRMLY, Self::ReadFirmly),
            (&verbs::READ, Self::Read),
            (&verbs::READ_OR_NOUN, Self::ReadOrNoun),
            (&verbs::DESTROY, Self::Destroy),
            (&verbs::WRITE, Self::Write),
            (&verbs::WRITE_PHRASES, Self::Write),
            (&verbs::WRITE_MOSTLY, Self::WriteMostly),
            (&verbs::WRITE_OR_NOUN, Self::WriteOrNoun),
            (&verbs::LEADING_PHRASES, Self::WriteOrNoun),
            (&verbs::NOUN_OR_WRITE, Self::NounOrWrite),
            (&verbs::VAGUE, Self::Vague),
            (&verbs::PREPOSITIONS, Self::Preposition),
        ];
        lists.into_iter().find_map(|(list, class)| list.has(word).then_some(class))
    }

    /// A verb with something run on to it: `delete2`, `unassign`, `deleteuser`, `hget`.
    fn derived(word: &str) -> Option<Self> {
        let writing = |stem| Self::listed(stem).filter(|class| class.can_write());
        let numbered = || writing(word.trim_end_matches(|c: char| c.is_ascii_digit()));
        let prefixed = || {
            let class = verbs::PREFIXES.strip_from(word).find_map(writing)?;
            Some(if class == Self::Destroy { class } else { Self::WriteMostly })
        };
        let run_on = || {
            let rest = verbs::RUN_ON.strip_from(word).find(|rest| !verbs::ENDINGS.has(rest))?;
            writing(word.strip_suffix(rest)?)
        };
        let terse = || {
            let verb = verbs::TYPE_LETTERS.strip_from(word).next()?;
            let writes = verbs::TERSE_WRITES.has(verb).then_some(Self::Write);
            writes.or(verbs::TERSE_READS.has(verb).then_some(Self::Read))
        };
        numbered().or_else(prefixed).or_else(run_on).or_else(terse)
    }

    fn reads(self) -> bool {
        matches!(self, Self::ReadFirmly | Self::Read | Self::ReadOrNoun)
    }

    fn can_write(self) -> bool {
        matches!(
            self,
            Self::Destroy | Self::Write | Self::WriteMostly | Self::WriteOrNoun | Self::NounOrWrite
        )
    }
}

#[derive(Clone, Copy)]
struct Word<'a> {
    text: &'a str,
    class: Class,
}

impl Word<'_> {
    fn as_verb(self) -> Meaning {
        let text = self.text.replace('_', " ");
        match self.class {
            Class::Destroy => Meaning::Destroys(text),
            class if class.can_write() => Meaning::Writes(text),
            class if class.reads() => Meaning::Reads(text),
            _ => Meaning::Silent,
        }
    }

    fn in_doubt(self) -> Meaning {
        Meaning::MayWrite(self.text.to_owned())
    }
}

pub struct Name {
    /// Set phrases count as one word.
    words: Vec<String>,
    is_plain: bool,
}

impl Name {
    pub fn new(name: &str) -> Self {
        let mut joined: Vec<String> = Vec::new();
        for word in words(name) {
            match joined.last_mut() {
                // The humps of `GraphQL` and `PromQL` part no words.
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
        self.meaning_without(|word| verbs::RUN.has(word) || languages::STATEMENT_NOUNS.has(word))
    }

    /// Whether the name says that the tool runs a statement: `query`, `execute_sql`, `run_query`.
    pub fn runs_statement(&self) -> bool {
        let is_statement =
            |word: &String| languages::STATEMENT_NOUNS.has(word) || Language::named(word).is_some();
        let is_runner = |word: &String| verbs::RUN.has(word) || word == "read";
        let does_more = |word: &String| {
            !is_runner(word)
                && !is_statement(word)
                && !matches!(Class::of(word), Class::Noun | Class::Preposition)
        };
        let Some(last) = self.words.last() else { return false };
        let runs = verbs::RUN.has_any(&self.words) && self.words.iter().any(is_statement);
        let queries = self.words.iter().any(|word| word == "query");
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

    fn meaning_without(&self, is_excused: impl Fn(&str) -> bool) -> Meaning {
        let classify =
            |text| Word { text, class: if is_excused(text) { Class::Noun } else { Class::of(text) } };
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
        if matches!(meaning, Meaning::Reads(_)) && !self.is_plain { Meaning::Silent } else { meaning }
    }
}

fn is_phrase(first: &str, second: &str) -> bool {
    const LONGEST_WORD: usize = 16;
    let lists = [&verbs::WRITE_PHRASES, &verbs::LEADING_PHRASES, &verbs::NOUN_PHRASES];
    first.len() <= LONGEST_WORD && {
        let phrase = format!("{first}_{second}");
        lists.iter().any(|list| list.has(&phrase))
    }
}

/// What a clause adds after a conjunction. `None` where it is only another object: `list_users_and_teams`.
fn read_joined(previous: &[Word<'_>], clause: &[Word<'_>]) -> Option<Meaning> {
    let first = clause.first()?;
    let joins_verbs = previous.last().is_some_and(|word| word.class.reads());
    match (first.class, read_clause(clause)) {
        (Class::NounOrWrite, Meaning::Silent | Meaning::MayWrite(_)) if !joins_verbs => {
            Some(first.in_doubt())
        }
        (class, meaning) if class.can_write() => Some(meaning.max(first.as_verb())),
        (Class::Noun, Meaning::Silent) if !joins_verbs => None,
        (_, meaning) => Some(meaning),
    }
}

/// The first verb rules the clause. What stands before it is a namespace.
fn read_clause(clause: &[Word<'_>]) -> Meaning {
    let mut rest = clause;
    let mut meaning = Meaning::Silent;
    let mut may_read = true;
    while let [word, after @ ..] = rest {
        match word.class {
            Class::Noun => {}
            // In `reply_to_search`, what follows is an object.
            Class::Preposition => may_read = false,
            Class::NounOrWrite if rest.len() == clause.len() => meaning = read_leading_noun(*word, after),
            Class::NounOrWrite => {}
            class if class.reads() && !may_read => {}
            Class::WriteOrNoun => return read_verb_or_noun(*word, after),
            class if class.reads() => return read_objects(*word, after),
            _ => return meaning.max(read_objects(*word, after)),
        }
        rest = after;
    }
    meaning
}

fn ends_in_fact(words: &[Word<'_>]) -> bool {
    words.last().is_some_and(|word| verbs::FACTS.has(word.text))
}

/// `tag_resource` writes, while `tag` and `tag_details` may not.
fn read_leading_noun(noun: Word<'_>, after: &[Word<'_>]) -> Meaning {
    if after.is_empty() || ends_in_fact(after) { noun.in_doubt() } else { noun.as_verb() }
}

/// `deploy_site` writes, `deploy_get` reads, and `deploy_list` and `deploy_status` may do either.
fn read_verb_or_noun(word: Word<'_>, after: &[Word<'_>]) -> Meaning {
    let mut phrase = after.iter().take_while(|next| next.class != Class::Preposition);
    let Some(position) = phrase.position(|next| next.class.reads()) else {
        let own = if ends_in_fact(after) { word.in_doubt() } else { word.as_verb() };
        return own.max(read_objects(Word { class: Class::Vague, ..word }, after));
    };
    let (before, from_verb) = after.split_at(position);
    let meaning =
        from_verb.split_first().map_or(Meaning::Silent, |(verb, objects)| read_objects(*verb, objects));
    let is_firm = from_verb.first().is_some_and(|verb| verb.class == Class::ReadFirmly);
    match read_objects(Word { class: Class::Vague, ..word }, before) {
        Meaning::Silent if is_firm => meaning,
        between => meaning.max(between).max(word.in_doubt()),
    }
}

/// The verb's meaning, unless a word after it is the real verb.
fn read_objects(verb: Word<'_>, objects: &[Word<'_>]) -> Meaning {
    let ends_in_plural = objects.last().is_some_and(|word| word.text.ends_with('s'));
    let mut meaning = verb.as_verb();
    let mut after_preposition = false;
    for (index, word) in objects.iter().enumerate() {
        let is_last = index + 1 == objects.len();
        after_preposition |= word.class == Class::Preposition;
        let instead = match (verb.class, word.class) {
            (_, Class::Destroy | Class::Write) if is_last => word.as_verb(),

            (Class::ReadFirmly, _) => continue,
            (_, Class::Destroy | Class::Write) => word.as_verb(),
            _ if after_preposition => continue,
            (_, Class::WriteMostly) if ends_in_plural && verbs::ATTRIBUTIVE.has(word.text) => continue,
            (_, Class::WriteMostly) if ends_in_plural => word.in_doubt(),
            (_, Class::WriteMostly) => word.as_verb(),
            (Class::ReadOrNoun | Class::Vague, Class::WriteOrNoun) if is_last => word.in_doubt(),
            _ => continue,
        };
        meaning = meaning.max(instead);
    }
    meaning
}
