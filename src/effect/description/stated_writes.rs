//! Finds where a description states that its tool, or a switch, writes.

use super::sentences::{Sentence, after_leads, is_form_of, sentences};
use crate::effect::vocabulary::{keys, prose, verbs};

/// The sentence that plainly says that the tool always writes. For a tool that `has_choices`, a list of verbs
/// only says what it can do.
pub fn stated_write(description: &str, has_choices: bool) -> Option<String> {
    let admits = |Sentence { words: sentence, is_whole, is_first, .. }: &Sentence<'_>| {
        // "Deletes the file if it exists" is plain enough, so only a hedge before the verb counts there.
        let certain = sentence.split(|word| prose::HEDGES.has(word)).next().unwrap_or_default();
        let is_unhedged = certain.len() == sentence.len() && !prose::OFFERS.has_any(sentence);
        // A first sentence is about the tool whatever its form. A later one may be advice to the caller.
        let is_about_tool = *is_first || (*is_whole && !is_advice(sentence));
        let says_so = (is_about_tool
            && (opens_with_write(certain) || (is_unhedged && joins_write(sentence))))
            || (is_unhedged && (continues_with_write(sentence) || prose::SIDE_EFFECTS.occurs_in(sentence)));
        (says_so && !has_choices) || denies_reading(sentence) || creates_on_demand(sentence)
    };
    sentences(description).find(admits).map(|sentence| sentence.words.join(" "))
}

/// Whether it opens with a read verb, and its first sentence has no verb that writes. This is for a person to
/// weigh, and proves nothing.
pub fn sounds_like_reading(description: &str) -> bool {
    let lists = [&verbs::READ_FIRMLY, &verbs::READ, &verbs::READ_OR_NOUN, &prose::READS];
    let sentence = sentences(description)
        .map(|sentence| sentence.words)
        .find(|words| !words.is_empty())
        .unwrap_or_default();
    let reads = |verb: &String| lists.iter().any(|list| is_form_of(list, verb));
    let joins_another = sentence
        .array_windows()
        .any(|[joint, verb]| verbs::CONJUNCTIONS.has(joint) && is_form_of(&prose::WRITES, verb));
    after_leads(&sentence, &prose::OPENING_LEADS).first().is_some_and(reads) && !joins_another
}

/// Whether a sentence about a switch says that turning it on writes.
pub fn switches_on(sentence: &[String]) -> bool {
    let rest = after_leads(sentence, &prose::SWITCH_LEADS);
    let opening = rest.get(..5).unwrap_or(rest);
    (opening.first().is_some_and(|verb| verb != "apply") && is_writing_switch(opening))
        || prose::STORES.occurs_in(sentence)
}

/// Whether a switch that is named or described by this phrase asks for a write.
pub fn is_writing_switch(phrase: &[String]) -> bool {
    let [verb, objects @ ..] = phrase else { return false };
    let is_noun = verb == "commit" && verbs::FACTS.has_any(objects);
    let leaves_trace = matches!(verb.as_str(), "update" | "updates") && keys::TRACES.has_any(objects);
    is_form_of(&keys::SWITCH_VERBS, verb) && !is_noun && !leaves_trace && !keys::NARROWINGS.has_any(objects)
}

/// "Set the limit to 10", "Then save it with save_note".
fn is_advice(sentence: &[String]) -> bool {
    let rest = after_leads(sentence, &prose::OPENING_LEADS);
    let lists = [&prose::WRITES, &verbs::READ_FIRMLY, &verbs::READ, &prose::READS];
    let opens_with_verb = rest.first().is_some_and(|verb| lists.iter().any(|list| is_form_of(list, verb)));
    !opens_with_verb || sentence.iter().any(|word| word.contains('_') || prose::ADVICE.has(word))
}

/// "Returns the note, creating it if needed", "Creates a new note if none exists".
fn creates_on_demand(sentence: &[String]) -> bool {
    let rest = after_leads(sentence, &prose::LEADS);
    let condition = rest.split(|word| word == "if").nth(1).unwrap_or_default();
    prose::CREATES_ON_DEMAND.occurs_in(sentence)
        || (rest.first().is_some_and(|verb| verb == "creates") && prose::ABSENCE.has_any(condition))
}

/// "This is not read-only", but not "Is not available in read-only mode".
fn denies_reading(sentence: &[String]) -> bool {
    let Some(position) =
        sentence.array_windows().position(|[first, second]| first == "read" && second == "only")
    else {
        return false;
    };
    let (before, after) = sentence.split_at(position);
    let near = before.split_at(position.saturating_sub(3)).1;
    let is_conditional = before
        .iter()
        .chain(after)
        .any(|word| matches!(word.as_str(), "if" | "when" | "mode" | "are" | "that"));
    prose::DENIALS.has_any(near) && !is_conditional
}

/// Whether `words` start with a write verb and what it acts on.
fn is_write(words: &[String]) -> bool {
    let [verb, objects @ ..] = words else { return false };
    let near = objects.get(..4).unwrap_or(objects);
    // "Commit history" and "Set of" are nouns, and "Updates metadata" is not.
    let is_noun = objects.first().is_some_and(|next| {
        (verbs::FACTS.has(next) && prose::WRITES.has(verb)) || prose::NOT_OBJECTS.has(next)
    });
    let is_harmless = is_form_of(&prose::HARMLESS_VERBS, verb) && prose::HARMLESS_OBJECTS.occurs_in(near);
    is_form_of(&prose::WRITES, verb) && !is_noun && !is_harmless
}

fn takes_object(words: &[String]) -> bool {
    words.get(1).is_some_and(|next| prose::OBJECTS.has(next))
}

/// "Saves the page", "Use this tool to delete a row".
fn opens_with_write(sentence: &[String]) -> bool {
    is_write(after_leads(sentence, &prose::OPENING_LEADS))
}

/// "Downloads a file and saves it". A word that is hardly ever a noun needs no article after it.
fn joins_write(sentence: &[String]) -> bool {
    let is_verb = |words: &[String]| {
        let is_no_noun = matches!(words, [verb, _, ..] if verb != "write" && is_form_of(&verbs::WRITE, verb));
        is_no_noun || takes_object(words) || words.iter().take(4).any(|word| word == "as")
    };
    let joints = sentence.iter().enumerate().filter(|(_, word)| matches!(word.as_str(), "and" | "then"));
    joints
        .map(|(index, _)| after_leads(sentence.split_at(index).1, &prose::LEADS))
        .any(|rest| is_write(rest) && is_verb(rest))
}

/// "It also marks them as read". A bare verb would be advice to the caller: "Set the limit to 10".
fn continues_with_write(sentence: &[String]) -> bool {
    let rest = after_leads(sentence, &prose::LEADS);
    let leads = sentence.split_at(sentence.len() - rest.len()).0;
    let has_subject = leads.iter().any(|word| matches!(word.as_str(), "it" | "this" | "will"));
    let is_third_person = rest.first().is_some_and(|verb| !prose::WRITES.has(verb));
    is_write(rest) && (has_subject || (is_third_person && (takes_object(rest) || !leads.is_empty())))
}
