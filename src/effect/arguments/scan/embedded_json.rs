//! Scans JSON that is passed as a string.

use std::borrow::Cow;

use super::quotes::with_double_quotes;
use super::{Position, Scan, is_request};
use crate::effect::arguments::findings::shown;
use crate::effect::arguments::objections;
use crate::effect::arguments::role::ArgumentRole;
use crate::effect::facts::{Effect, Objection, ObjectionKind};
use crate::effect::languages::{StatementRole, writing_stage};
use crate::effect::vocabulary::keys;
use crate::wire::tokens::{Token, Tokens};
use crate::wire::{is_json, unescape};

/// How many strings may enclose JSON. Each one costs another pass over the text.
const MAX_STRING_DEPTH: usize = 4;
const MAX_LEVELS: usize = 256;

impl<'a> Scan<'a> {
    pub(super) fn embedded_json(&mut self, position: Position<'a>, key: &str, text: &str) {
        self.tokens(position, key, text);
        if let Some(json) = with_double_quotes(text) {
            self.tokens(position, key, &json);
        }
    }

    /// Reads token by token, so that a repeated key or a syntax error hides nothing.
    fn tokens(&mut self, outer: Position<'a>, outer_key: &str, json: &str) {
        let too_deep = |problem: String, next_step| {
            Objection::new(
                ObjectionKind::Limit,
                Effect::Unknown,
                format!("the JSON in `{}` {problem}", shown(outer_key)),
                next_step,
            )
        };
        if outer.string_depth == MAX_STRING_DEPTH {
            return self.add(too_deep(
                format!("is inside more than {MAX_STRING_DEPTH} strings"),
                "Send it as plain JSON.",
            ));
        }
        if let Some(stage) = writing_stage(json) {
            self.add(objections::writing_stage(stage));
        }
        let mut role = if is_json(json) {
            outer.role
        } else {
            // A statement that only starts like JSON was checked as a whole, and the strings in it are its literals.
            ArgumentRole {
                statement: StatementRole::default(),
                sql_part: None,
                is_condition: false,
                is_searched: false,
                ..outer.role
            }
        };
        let has_key = |key: &str| json.contains(&format!("\"{key}\""));
        role.is_filter &= !is_request(outer_key, || keys::REQUEST_PARTS.iter().any(has_key));
        self.check_defaults(outer, |default| !has_key(&default.key));
        let mut current = (
            Position { role, is_declared: false, string_depth: outer.string_depth + 1, ..outer },
            Cow::Borrowed(outer_key),
        );
        let (mut open, depth) = (Vec::new(), self.objects.len());
        for token in Tokens::new(json) {
            match token {
                Token::OpenObject | Token::OpenArray if open.len() == MAX_LEVELS => {
                    self.add(too_deep(format!("nests deeper than {MAX_LEVELS} levels"), "Flatten it."));
                    break;
                }
                Token::OpenObject | Token::OpenArray => {
                    if token == Token::OpenObject {
                        self.open_object(current.0, &current.1, true);
                    }
                    open.push((current.0, shown(&current.1).into_owned(), token));
                }
                Token::Close => {
                    let Some((position, key, opening)) = open.pop() else { continue };
                    if opening == Token::OpenObject {
                        self.close_object();
                    }
                    current = (position, Cow::Owned(key));
                }
                Token::Key(quoted) => {
                    let key = unescape(quoted);
                    current =
                        (self.enter(open.last().map_or(current.0, |(position, ..)| *position), &key), key);
                }
                Token::String(quoted) => self.text(current.0, &current.1, &unescape(quoted)),
                Token::Scalar(scalar) => self.scalar(current.0, &current.1, scalar),
            }
        }
        while self.objects.len() > depth {
            self.close_object();
        }
    }
}
