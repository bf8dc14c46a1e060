//! Redaction, and the search for identifiers in what it leaves. The input is tried as text and as JSON.
#![no_main]

use std::sync::LazyLock;

use readgate::internals::fuzz::{Redactor, identifiers};
use serde::de::IgnoredAny;
use serde_json::json;

/// Long enough to be masked inside a word too.
const HANDED: &str = "h4nded-0ver-k3y";
static REDACTOR: LazyLock<Redactor> = LazyLock::new(|| Redactor::new(HANDED).unwrap());

libfuzzer_sys::fuzz_target!(|text: &str| {
    let masked = REDACTOR.text(text);
    assert!(!masked.contains(HANDED), "the credential is left in {masked:?}");
    check_json(&json!({"output": text}).to_string());
    check_json(text);
    assert_eq!(REDACTOR.text(&masked), masked, "a second pass changes the text");
});

fn check_json(text: &str) {
    let Some(masked) = REDACTOR.json(text) else { return assert!(!is_json(text), "JSON is refused") };
    assert!(is_json(&masked), "not JSON: {masked}");
    assert!(!masked.contains(HANDED), "the credential is left in {masked}");
    for value in identifiers(&masked) {
        assert!(is_json(&value), "an identifier is not JSON: {value}");
    }
    assert_eq!(REDACTOR.json(&masked).as_ref(), Some(&masked), "a second pass changes the JSON");
}

fn is_json(text: &str) -> bool {
    serde_json::from_str::<IgnoredAny>(text).is_ok()
}
