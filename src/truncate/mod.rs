//! Cuts a tool's result to `max_result_bytes`, and words the note that says so. Pure: no I/O and no clock.
//!
//! A result often holds its data twice, as text and as `structuredContent`. Both are cut to the same amount of
//! data, whatever their spacing and escapes, so that they show the same rows.

mod content;
mod cutter;
mod note;
#[cfg(test)]
mod tests;
mod text;

use std::collections::HashSet;
use std::sync::Arc;

use serde_json::Value;

use self::cutter::{Cutter, Omitted};
pub use self::note::Note;
use crate::catalog::{Schema, Tool, ValidationFailure, objects};
use crate::wire::{Json, Object};

const CONTENT: &str = "content";
const STRUCTURED: &str = "structuredContent";
/// What the note and the observation's id take of the limit.
const NOTE_BYTES: usize = 640;

/// A result or an error, with less in it.
struct Shortened {
    body: Object,
    omitted: Omitted,
}

/// Whether [`truncate`] would change `body`.
pub fn exceeds(body: &Result<Object, Object>, limit: usize) -> bool {
    let (Ok(members) | Err(members)) = body;
    // A request for input is no data, and its state must go back to the server whole.
    members.encoded_len() > limit && members.string("resultType").as_deref() != Some("input_required")
}

/// Cuts the result or error of a call to `tool`, if it is longer than `limit` bytes as JSON. The note is not
/// added yet, since it is no part of what is observed.
pub fn truncate(
    body: &mut Result<Object, Object>,
    limit: usize,
    tool: &Arc<Tool>,
    max_schema_cost: usize,
) -> Option<Note> {
    if !exceeds(body, limit) {
        return None;
    }
    let is_result = body.is_ok();
    let (Ok(members) | Err(members)) = body;
    let (size, allowance) = (members.encoded_len(), limit - NOTE_BYTES.min(limit / 2));
    let required = required_keys(tool);
    let mut shortened = shorten(members, allowance, &required);
    if is_result && shortened.as_ref().is_some_and(|it| !fits_schema(&it.body, tool, max_schema_cost)) {
        shortened = shorten(&as_error(members), allowance, &required);
    }
    let Shortened { body: kept, omitted } = shortened
        .unwrap_or_else(|| Shortened { body: emptied(members, is_result), omitted: Omitted::default() });
    let note = Note { limit, size, left_out: size.saturating_sub(kept.encoded_len()), omitted };
    *members = kept;
    Some(note)
}

/// The most of `body` that fits in `allowance` bytes, within a few percent. `None` if not even its frame does.
fn shorten(body: &Object, allowance: usize, required: &HashSet<&str>) -> Option<Shortened> {
    // Only this pass reads the whole result. The search then works on what it has kept.
    let most = cut_members(body, allowance, required);
    if most.body.encoded_len() <= allowance {
        return Some(most);
    }
    let (mut low, mut high, mut best) = (0, allowance, None);
    while high - low > low / 32 {
        let room = low.midpoint(high);
        let attempt = cut_members(&most.body, room, required);
        if attempt.body.encoded_len() <= allowance {
            (low, best) = (room + 1, Some(attempt));
        } else {
            high = room;
        }
    }
    best.map(|best| Shortened { omitted: best.omitted + most.omitted, ..best })
}

/// Cuts each member of a result or an error to `room` bytes of data.
fn cut_members(body: &Object, room: usize, required: &HashSet<&str>) -> Shortened {
    let mut shortened = Shortened { body: Object::default(), omitted: Omitted::default() };
    for (key, value) in body.iter() {
        let mut cutter = Cutter::new(required);
        let kept = match (key == CONTENT).then(|| value.array()).flatten() {
            Some(blocks) => content::cut_blocks(&mut cutter, &blocks, room),
            None => Json::from_valid(cutter.json(value.as_str(), room).into_owned()),
        };
        shortened.body.set(key, kept);
        // The members repeat each other, so a sum would count a row twice.
        shortened.omitted = shortened.omitted.max_each(cutter.omitted);
    }
    shortened
}

/// The keys that the output schema requires anywhere. Keeping one too many does no harm.
fn required_keys(tool: &Tool) -> HashSet<&str> {
    let lists = tool.output_schema().into_iter().flat_map(objects);
    lists
        .filter_map(|schema| schema.get("required")?.as_array())
        .flatten()
        .filter_map(Value::as_str)
        .collect()
}

/// Whether a client that checks results would take this one. True if the schema cannot be checked.
fn fits_schema(result: &Object, tool: &Arc<Tool>, max_cost: usize) -> bool {
    let Some(data) = result.get(STRUCTURED).and_then(Json::decode::<Value>) else { return true };
    let schema = Schema::compile_output(tool, max_cost);
    !schema.is_ok_and(|schema| matches!(schema.check(&data), Err(ValidationFailure::Invalid(_))))
}

/// The result as an error with text alone, which no client checks against the output schema.
fn as_error(result: &Object) -> Object {
    let mut error = result.clone().with("isError", Value::Bool(true));
    let has_content = error.get(CONTENT).and_then(Json::array).is_some_and(|blocks| !blocks.is_empty());
    if let Some(data) = error.remove(STRUCTURED).filter(|_| !has_content) {
        error.set(CONTENT, Json::array_of([&content::text_block(data.as_str())]));
    }
    error
}

/// An error with no more than the protocol needs.
fn emptied(body: &Object, is_result: bool) -> Object {
    let mut kept = body.clone();
    kept.retain(|key, value| matches!(key, "code" | "resultType") && value.as_str().len() < 32);
    if is_result { kept.with(CONTENT, Json::array_of([])).with("isError", Value::Bool(true)) } else { kept }
}
