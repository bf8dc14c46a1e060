//! The reader of command lines, under small limits on size and nesting.
#![no_main]

use readgate::internals::fuzz::ToolGate;
use serde_json::{Map, json};

const MAX_BYTES: usize = 3000;
const MAX_DEPTH: usize = 8;

thread_local! {
    static GATE: ToolGate = {
        let command = json!({"type": "string", "description": "The shell command to run"});
        let schema = json!({"type": "object", "properties": {"command": command}});
        let tool = json!({"name": "run_command", "inputSchema": schema});
        ToolGate::proving(&tool, MAX_BYTES, MAX_DEPTH).unwrap()
    };
}

fn refusal(line: &str) -> Option<(&'static str, String)> {
    GATE.with(|gate| gate.refusal(Map::from_iter([("command".to_owned(), json!(line))])))
}

libfuzzer_sys::fuzz_target!(|line: &str| {
    if let Some((_, reason)) = refusal(line) {
        return assert!(reason.chars().count() < 2000, "the reason repeats too much: {reason}");
    }
    assert!(line.len() <= MAX_BYTES, "a line past the limit passed");
    let passes = |text: &str| refusal(text).is_none();
    // A read leaves no quote, comment or here-document open that could hide what follows it.
    for rest in ["\nrm a", ";rm a", " >a"] {
        assert!(!passes(&format!("{line}{rest}")), "it hides {rest:?}");
    }
    let (open, close) = ("( ".repeat(MAX_DEPTH), ")".repeat(MAX_DEPTH));
    assert!(!passes(&format!("{open}{line}\n{close}")), "a line past the depth passed");
    // Another shell must find the same in it.
    let quoted = line.replace('\'', r"'\''");
    assert!(!passes(&format!("sh -c '{quoted}\nrm a'")), "it hides a command from an inner shell");
});
