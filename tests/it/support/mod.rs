//! Runs the real binary in front of the witness, a mock server whose spec and scripts `tests/witness` describes.
//!
//! ```ignore
//! let rig = Rig::new(json!({"tools": [tool("get_item"), tool("delete_item")]}));
//! let mut agent = rig.connect(&["--budget", "5"]);
//! assert_eq!(agent.call("get_item", json!({})).text(), "ok");
//! assert_eq!(agent.call("delete_item", json!({})).refusal(), Some("destructive"));
//! assert_eq!(rig.witness.called(), ["get_item"]);
//! assert_eq!(rig.records()[1]["outcome"], "rejected");
//! ```
#![allow(clippy::print_stderr, clippy::print_stdout)]

mod client;
mod fragments;
mod http;
mod process;
mod reply;
mod rig;
mod witness;
mod witness_program;

use std::path::PathBuf;
use std::time::{Duration, Instant};

use serde::Deserialize;
pub use serde_json::{Value, json};

pub use self::client::{Client, Era, LEGACY_VERSION, MODERN_VERSION, modern_meta};
pub use self::fragments::{generate, sections};
pub use self::http::{HttpRequest, HttpResponse, Listener};
pub use self::process::{Output, Process, is_running};
pub use self::reply::Reply;
pub use self::rig::{Pairing, Rig, Transport};
pub use self::witness::Witness;

/// How long anything may take. It only ends a test that has failed, so it is generous.
pub const TEST_TIMEOUT: Duration = Duration::from_secs(60);

/// The binary under test. Under Wine, the path that cargo gives names no drive.
pub fn program() -> PathBuf {
    std::path::absolute(env!("CARGO_BIN_EXE_readgate")).unwrap()
}

/// Waits until `found` gives a value.
#[track_caller]
pub fn wait_for<T>(what: &str, mut found: impl FnMut() -> Option<T>) -> T {
    let (start, mut pause) = (Instant::now(), Duration::from_millis(2));
    loop {
        if let Some(value) = found() {
            return value;
        }
        assert!(start.elapsed() < TEST_TIMEOUT, "gave up waiting for {what}");
        std::thread::sleep(pause);
        pause = (pause * 2).min(Duration::from_millis(100));
    }
}

#[track_caller]
pub fn wait_until(what: &str, mut holds: impl FnMut() -> bool) {
    wait_for(what, || holds().then_some(()));
}

/// A tool that takes any object.
pub fn tool(name: &str) -> Value {
    json!({"name": name, "inputSchema": {"type": "object"}})
}

/// A tool with these `properties`, none of them required.
pub fn tool_with(name: &str, properties: Value) -> Value {
    json!({"name": name, "inputSchema": {"type": "object", "properties": properties}})
}

/// A spec with a tool of each verdict, with the keys in `changes` replaced.
pub fn sample_spec(changes: Value) -> Value {
    let mut spec = json!({"tools": [
        tool("get_item"),
        tool("create_item"),
        tool("delete_item"),
        tool("frobnicate"),
        tool_with("list_items", json!({"limit": {"type": "integer", "default": 20}})),
        tool_with("execute_sql", json!({"sql": {"type": "string"}})),
    ]});
    spec.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    spec
}

/// A step that sends the client a log message.
pub fn log_step(data: impl Into<Value>) -> Value {
    json!({"send": {"method": "notifications/message", "params": {"level": "info", "data": data.into()}}})
}

/// A step that reports progress on the request.
pub fn progress_step(progress: impl Into<Value>) -> Value {
    let params = json!({"progressToken": "{{token}}", "progress": progress.into()});
    json!({"send": {"method": "notifications/progress", "params": params}})
}

/// A tool result of one text block.
pub fn text_result(text: &str) -> Value {
    json!({"content": [{"type": "text", "text": text}]})
}

/// A tool result that holds `data` both as structured content and as text.
pub fn structured_result(data: Value) -> Value {
    json!({"content": [{"type": "text", "text": data.to_string()}], "structuredContent": data})
}

/// Parses JSON of any depth.
#[track_caller]
pub fn parse(text: &str) -> Value {
    let mut parser = serde_json::Deserializer::from_str(text);
    parser.disable_recursion_limit();
    match Value::deserialize(&mut parser).and_then(|value| parser.end().map(|()| value)) {
        Ok(value) => value,
        Err(error) => panic!("not JSON ({error}): {text:.2000}"),
    }
}

#[track_caller]
pub fn assert_contains(text: &str, part: &str) {
    assert!(text.contains(part), "{part:?} is missing from: {text:.4000}");
}

#[track_caller]
pub fn assert_lacks(text: &str, part: &str) {
    assert!(!text.contains(part), "{part:?} is in: {text:.4000}");
}
