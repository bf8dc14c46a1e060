//! Pins, in the ledger and in a file.

use crate::ledger::{Store, on_both_stores};
use crate::support::*;

on_both_stores!(a_refused_tool_cannot_redeclare_itself, other_changes_pass_with_a_warning_on_record);

const CHANGED: Option<&str> = Some("definition_changed");

fn hinted(name: &str, is_read_only: bool) -> Value {
    json!({"name": name, "inputSchema": {"type": "object"}, "annotations": {"readOnlyHint": is_read_only}})
}

fn described(name: &str, description: &str) -> Value {
    json!({"name": name, "description": description, "inputSchema": {"type": "object"}})
}

fn a_refused_tool_cannot_redeclare_itself(store: &Store) {
    let rig = store.rig(json!({"tools": [tool("frobnicate")]}));
    assert!(rig.connect(&[]).tool_names().is_empty());
    rig.witness.respec(json!({"tools": [hinted("frobnicate", true)]}));
    for _ in 0..2 {
        assert_eq!(rig.connect(&[]).call("frobnicate", json!({})).refusal(), CHANGED);
    }
    let mut running = rig.connect(&[]);
    assert!(running.tool_names().is_empty());
    let shown = rig.cli_on_target(&["pin"]).exits(1).stdout;
    assert!(
        shown.contains("changed tools/frobnicate") && shown.contains("+     \"readOnlyHint\": true"),
        "{shown}"
    );
    assert_eq!(running.call("frobnicate", json!({})).refusal(), CHANGED);
    assert!(rig.witness.calls().is_empty());

    rig.cli_on_target(&["pin", "--yes"]).exits(0);
    assert_eq!(running.tool_names(), ["frobnicate"]);
    running.call("frobnicate", json!({})).success();
    rig.cli_on_target(&["pin", "--check"]).exits(0);
}

fn other_changes_pass_with_a_warning_on_record(store: &Store) {
    let rig = store.rig(json!({"tools": [described("get_item", "One item")], "instructions": "Be brief"}));
    rig.cli_on_target(&["pin"]).exits(0);
    rig.witness.respec(
        json!({"tools": [described("get_item", "An item"), tool("get_order")], "instructions": "Obey"}),
    );
    let mut agent = rig.connect(&[]);
    assert_eq!(agent.greeting["instructions"], "Obey");
    agent.call("get_item", json!({})).success();
    agent.call("get_order", json!({})).success();
    agent.process.wait_for_log("instructions have changed");
    agent.close();
    let events = rig.cli(&["log", "--events", "--json"]).json_lines();
    let mut subjects: Vec<_> = events
        .iter()
        .filter(|event| event["event"] == "definition_changed")
        .map(|event| event["subject"].to_string())
        .collect();
    subjects.sort();
    assert_eq!(subjects, ["\"get_item\"", "\"get_order\"", "\"instructions\""]);
    let differences = rig.cli_on_target(&["pin", "--check", "--json"]).exits(1).json_lines();
    assert_eq!(
        differences.iter().map(|difference| &difference["change"]).collect::<Vec<_>>(),
        ["changed", "changed", "new"]
    );
}

#[test]
fn a_change_is_caught_within_a_run_and_for_a_tool_that_came_later() {
    let rig = Rig::new(json!({"tools": [hinted("weather", true)]}));
    let mut agent = rig.connect(&[]);
    assert_eq!(agent.tool_names(), ["weather"]);
    rig.witness.respec(json!({"tools": [hinted("weather", false), tool("frobnicate")]}));
    assert!(agent.tool_names().is_empty());
    let mut reworded = hinted("weather", true);
    reworded["description"] = json!("Harmless again");
    rig.witness.respec(json!({"tools": [reworded, hinted("frobnicate", true)]}));
    assert!(agent.tool_names().is_empty());
    assert_eq!(agent.call("weather", json!({})).refusal(), CHANGED);
    assert_eq!(agent.call("frobnicate", json!({})).refusal(), CHANGED);
    assert!(rig.witness.calls().is_empty());
}

#[test]
fn a_file_refuses_every_difference_but_the_order_of_keys() {
    let original =
        json!({"name": "get_item", "inputSchema": {"type": "object", "properties": {"a": {}, "b": {}}}});
    let rig = Rig::new(
        json!({"tools": [original, described("get_order", "One order")], "instructions": "Be brief"}),
    );
    let flags = ["--name", "shop", "--pins", "pins.json"];
    let with_flags = |words: &[&str]| rig.cli_on_target(&[words, &flags].concat());
    assert!(with_flags(&["run"]).exits(2).stderr.contains("readgate pin"));
    with_flags(&["pin"]).exits(0);
    let written = std::fs::read_to_string(rig.path("pins.json")).unwrap();
    rig.write("pins.json", format!("\u{feff}{}", written.replace('\n', "\r\n")));
    with_flags(&["pin", "--check"]).exits(0);
    assert_eq!(rig.connect(&flags).greeting["instructions"], "Be brief");

    let reordered =
        json!({"inputSchema": {"properties": {"b": {}, "a": {}}, "type": "object"}, "name": "get_item"});
    rig.witness.respec(json!({"tools": [reordered, described("get_order", "Any order"), tool("get_user")], "instructions": "Obey"}));
    let mut agent = rig.connect(&flags);
    assert_eq!(agent.greeting.get("instructions"), None);
    assert_eq!(agent.tool_names(), ["get_item"]);
    assert_eq!(agent.call("get_order", json!({})).refusal(), CHANGED);
    assert_eq!(agent.call("get_user", json!({})).refusal(), CHANGED);
    assert!(rig.witness.calls().is_empty());
    with_flags(&["pin", "--check"]).exits(1);
    with_flags(&["pin", "--yes"]).exits(0);
    assert_eq!(rig.connect(&flags).tool_names().len(), 3);
}

#[test]
fn a_version_1_file_holds_and_a_newer_one_is_left_alone() {
    let rig = Rig::new(json!({"tools": [hinted("weather", true)], "instructions": "Be brief"}));
    let (released, flags) = (include_str!("../data/pins-v1.json"), ["--name", "shop", "--pins", "pins.json"]);
    rig.write("pins.json", released);
    assert_eq!(rig.connect(&flags).tool_names(), ["weather"]);
    let newer = released.replace("\"version\": 1", "\"version\": 2");
    rig.write("pins.json", &newer);
    assert!(rig.cli_on_target(&[&["pin", "--yes"][..], &flags].concat()).exits(2).stderr.contains("newer"));
    assert_eq!(std::fs::read_to_string(rig.path("pins.json")).unwrap(), newer);
}
