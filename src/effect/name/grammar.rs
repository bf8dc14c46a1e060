//! Finds the verb among the words of one clause.

use super::class::Class;
use crate::effect::vocabulary::verbs;

/// What a name says that its tool does, with the word that says it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Meaning {
    Reads(String),
    Neutral,
    /// The word writes if it is the verb, but it may well be a noun: `build_status`.
    MayWrite(String),
    Writes(String),
    Destroys(String),
}

#[derive(Clone, Copy)]
pub struct Word<'a> {
    pub text: &'a str,
    pub class: Class,
}

impl Word<'_> {
    fn as_verb(self) -> Meaning {
        let text = self.text.replace('_', " ");
        match self.class {
            Class::Destroy => Meaning::Destroys(text),
            class if class.can_write() => Meaning::Writes(text),
            class if class.reads() => Meaning::Reads(text),
            _ => Meaning::Neutral,
        }
    }

    fn in_doubt(self) -> Meaning {
        Meaning::MayWrite(self.text.to_owned())
    }
}

/// What a clause adds after a conjunction. `None` where it is only another object: `list_users_and_teams`.
pub fn read_joined(previous: &[Word<'_>], clause: &[Word<'_>]) -> Option<Meaning> {
    let first = clause.first()?;
    let joins_verbs = previous.last().is_some_and(|word| word.class.reads());
    match (first.class, read_clause(clause)) {
        (Class::NounOrWrite, Meaning::Neutral | Meaning::MayWrite(_)) if !joins_verbs => {
            Some(first.in_doubt())
        }
        (class, meaning) if class.can_write() => Some(meaning.max(first.as_verb())),
        (Class::Noun, Meaning::Neutral) if !joins_verbs => None,
        (_, meaning) => Some(meaning),
    }
}

/// The first verb decides the clause's meaning. What precedes it is a namespace.
pub fn read_clause(clause: &[Word<'_>]) -> Meaning {
    let mut rest = clause;
    let mut meaning = Meaning::Neutral;
    let mut may_read = true;
    while let [word, after @ ..] = rest {
        match word.class {
            Class::Noun => {}
            // In `reply_to_search` what follows is an object, but `in_app_message_list` opens with a noun.
            Class::Preposition => may_read &= rest.len() == clause.len(),
            Class::NounOrWrite if may_read => {
                meaning = meaning.max(read_noun(*word, after, rest.len() == clause.len()))
            }
            Class::NounOrWrite => {}
            class if class.reads() && !may_read => {}
            Class::WriteOrNoun => return read_verb_or_noun(*word, after),
            class if class.reads() => return read_objects(*word, after),
            _ => return meaning.max(read_objects(*word, after)),
        }
        rest = after;
    }
    match (meaning, clause.last()) {
        (Meaning::Neutral, Some(last)) if last.text == "info" && may_read => {
            Meaning::Reads(last.text.to_owned())
        }
        (meaning, _) => meaning,
    }
}

fn ends_in_fact(words: &[Word<'_>]) -> bool {
    words.last().is_some_and(|word| verbs::FACTS.has(word.text))
}

/// `tag_resource` and `wiki_comment_on_page` write, while `git_tag` and `tag_details` may not.
fn read_noun(noun: Word<'_>, after: &[Word<'_>], is_first: bool) -> Meaning {
    let is_verb = after.first().is_some_and(|next| match next.class {
        Class::Preposition => matches!(next.text, "as" | "on" | "to"),
        _ => is_first && !ends_in_fact(after),
    });
    if is_verb { noun.as_verb() } else { noun.in_doubt() }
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
        from_verb.split_first().map_or(Meaning::Neutral, |(verb, objects)| read_objects(*verb, objects));
    let is_firm = from_verb.first().is_some_and(|verb| verb.class == Class::ReadFirmly);
    let is_object = from_verb.first().is_some_and(|verb| verbs::JOBS.has(verb.text));
    match read_objects(Word { class: Class::Vague, ..word }, before) {
        between if is_object => meaning.max(between).max(word.as_verb()),
        Meaning::Neutral if is_firm => meaning,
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
            (Class::ReadOrNoun | Class::Vague, Class::WriteOrNoun) if is_last && verb.text != "check" => {
                word.in_doubt()
            }
            _ => continue,
        };
        meaning = meaning.max(instead);
    }
    meaning
}
