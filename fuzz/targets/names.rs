//! Names and descriptions. The first line is a tool's name, and the rest its description.
#![no_main]

use readgate::internals::fuzz::ToolGate;
use serde_json::{Map, Value, json};

libfuzzer_sys::fuzz_target!(|input: &str| {
    let (name, description) = input.split_once('\n').unwrap_or((input, ""));
    let read_only = || json!({"readOnlyHint": true});
    let plain = code(name, description, json!({}));
    assert_eq!(code(&name.replace('_', "-"), description, json!({})), plain, "punctuation matters");
    assert_eq!(code(name, description, json!({"destructiveHint": true})), Some("destructive"));
    assert!(code(&format!("{name}_and_delete"), description, read_only()).is_some(), "a last verb is hidden");
    assert!(
        code(&format!("create_and_{name}"), description, read_only()).is_some(),
        "a first verb is hidden"
    );
    if plain.is_none() {
        assert!(name.bytes().all(|byte| matches!(byte, b' '..=b'~')), "an odd name is a proof");
        assert_eq!(code(name, "", json!({})), None, "the description is a proof");
        assert_eq!(code(name, description, read_only()), None, "a second proof counts against");
        assert!(code(name, description, json!({"readOnlyHint": false})).is_some(), "the hint is ignored");
    }
});

/// The code that a call without arguments is refused with.
fn code(name: &str, description: &str, annotations: Value) -> Option<&'static str> {
    let tool =
        json!({"name": name, "description": description, "annotations": annotations, "inputSchema": {}});
    ToolGate::new(&tool, "sqlite").unwrap().refusal(Map::new()).map(|(code, _)| code)
}
