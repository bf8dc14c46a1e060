//! Tells the agent that a result was cut, and by how much.

use std::fmt;

use serde_json::json;

use super::content::text_block;
use super::cutter::Omitted;
use crate::wire::{Json, Object, counted, meta};

#[derive(Clone, Copy, Debug)]
pub struct Note {
    pub(super) limit: usize,
    /// The size of the whole result, in bytes of JSON.
    pub(super) size: usize,
    pub(super) left_out: usize,
    pub(super) omitted: Omitted,
}

impl Note {
    /// Adds the note where a model reads it, and to a result's `_meta` for programs.
    pub fn add_to(&self, body: &mut Result<Object, Object>) {
        match body {
            Ok(result) => {
                let mut blocks = result.get("content").and_then(Json::array).unwrap_or_default();
                blocks.push(text_block(&self.to_string()));
                result.set("content", Json::array_of(&blocks));
                result.edit("_meta", |tags| tags.set(meta::TRUNCATED, self.figures()));
            }
            Err(error) => {
                let message = format!("{}\n{self}", error.string("message").unwrap_or_default());
                error.set("message", message.trim_start());
            }
        }
    }

    /// The text of the note that was added to this result, if one was.
    pub fn text_in(result: &Object) -> Option<String> {
        result.object("_meta")?.get(meta::TRUNCATED)?;
        result.get("content")?.array()?.last()?.object()?.string("text")
    }

    fn figures(&self) -> Json {
        json!({"limit": self.limit, "bytes": self.size, "bytes_left_out": self.left_out}).into()
    }

    /// What happened, without the advice.
    pub fn summary(&self) -> String {
        let Self { limit, size, left_out, omitted } = self;
        let counts = [
            (omitted.rows, "row"),
            (omitted.fields, "field"),
            (omitted.lines, "line"),
            (omitted.blocks, "content block"),
        ];
        let parts: Vec<String> = counts
            .into_iter()
            .filter(|(count, _)| *count > 0)
            .map(|(count, noun)| counted(count, noun))
            .chain(omitted.splits_line.then(|| "the end of a long line".to_owned()))
            .collect();
        let parts = if parts.is_empty() { String::new() } else { format!(" ({})", parts.join(", ")) };
        format!(
            "readgate cut this result to the limit of {limit} bytes (max_result_bytes): {left_out} of its {size} \
             bytes were left out{parts}"
        )
    }
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{}. It is incomplete, and a count or a cursor in it still stands for the whole. Ask for less: \
             a filter, fewer columns or a smaller page.",
            self.summary()
        )
    }
}
