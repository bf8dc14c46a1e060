//! Line framing and strict parsing, and that a lenient server reads no call but the one that was judged.
#![no_main]

#[path = "../../tests/witness/lenient.rs"]
mod lenient;

use readgate::internals::fuzz::{MessageOutcome, from_agent, from_server, lines};
use serde::de::IgnoredAny;
use serde_json::{Value, json};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    check_framing(input);
    check_from_agent(input);
    match from_server(input) {
        Ok(sent) | Err(sent) => assert_one_line_of_json(&sent),
    }
});

/// Wherever the stream is cut, the lines are those that a plain split gives.
fn check_framing(input: &[u8]) {
    const LIMIT: usize = 100;
    let expected: Vec<_> = input
        .split(|byte| *byte == b'\n')
        .filter(|line| line.len() > LIMIT || !line.trim_ascii().is_empty())
        .map(|line| (line.len() <= LIMIT).then(|| line.to_vec()))
        .collect();
    let cut = input.iter().map(|byte| usize::from(*byte)).sum::<usize>() % (input.len() + 1);
    let (first, second) = input.split_at(cut);
    assert_eq!(lines(first, second, LIMIT), expected);
}

fn check_from_agent(input: &[u8]) {
    match from_agent(input) {
        MessageOutcome::Judged { name, arguments, sent } => {
            let judged = [(json!(name), arguments)];
            assert_one_line_of_json(&sent);
            assert_calls(&sent, &judged);
            // Nor was anything changed on the way to the gate.
            assert_calls(str::from_utf8(input).unwrap().trim_start_matches('\u{feff}'), &judged);
        }
        MessageOutcome::Relayed(sent) => {
            assert_one_line_of_json(&sent);
            assert_calls(&sent, &[]);
        }
        MessageOutcome::Refused(answer) => assert_one_line_of_json(&answer),
        MessageOutcome::Withheld => {}
    }
}

/// A server may end a message at CR as well as at LF.
fn assert_one_line_of_json(text: &str) {
    assert!(!text.contains(['\r', '\n']), "more than one line: {text:?}");
    assert!(text.starts_with('{') && serde_json::from_str::<IgnoredAny>(text).is_ok(), "not JSON: {text}");
}

/// Reads `text` with folded keys and batches, once with the first of two equal keys and once with the last.
fn assert_calls(text: &str, expected: &[(Value, Value)]) {
    for messages in [true, false].into_iter().filter_map(|first_wins| lenient::messages(text, first_wins)) {
        let calls = messages.iter().filter(|message| message["method"] == "tools/call").map(|call| {
            let arguments = call["params"].get("arguments").filter(|given| !given.is_null());
            (call["params"]["name"].clone(), arguments.cloned().unwrap_or(json!({})))
        });
        assert_eq!(calls.collect::<Vec<_>>(), expected, "in {text}");
    }
}
