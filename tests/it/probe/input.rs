//! Bad input, and what the agent must never be shown.

use super::*;

#[test]
fn bad_input_says_what_to_do_and_starts_no_server() {
    let rig = rig(json!({}));
    let mut agent = rig.connect(&["--mode", "probe", "--budget", "1"]);
    let probe = |key: &str, value: Value| {
        let mut input =
            json!({"target": "shop", "tool": "get_note", "arguments": {}, "classification": "safe_read"});
        input[key] = value;
        ("execute_probe", input)
    };
    let invalid = "invalid_arguments";
    for ((tool, input), code, reason, next_step) in [
        (probe("classification", Value::Null), invalid, "`classification` is missing", "classification"),
        (probe("classification", json!("harmless")), invalid, "safe_read", "execute_probe"),
        (probe("arguments", json!("{}")), invalid, "`arguments`", "execute_probe"),
        (probe("tool", json!(7)), invalid, "`tool`", "execute_probe"),
        (probe("provenance", json!([{"json_pointer": "/a"}])), invalid, "source", "provenance"),
        (probe("approved", json!(true)), invalid, "no `approved`", "execute_probe"),
        (probe("target", json!("mall")), "unknown_target", "mall", "list_targets: shop"),
        (("inspect_target", json!({})), invalid, "`target`", "list_targets"),
        (("session_status", json!({"target": "shop", "cursor": "x"})), invalid, "cursor", "next_cursor"),
        (("list_targets", json!({"all": true})), invalid, "`all`", "no arguments"),
        (("search_tools", json!({"query": " ?"})), invalid, "no words", "search_tools"),
        (("inspect_tool", json!({})), invalid, "`tool_id`", "search_tools"),
        (
            ("inspect_tool", json!({"capability_id": "shop.get_note"})),
            invalid,
            "`tool_id`, not `capability_id`",
            "search_tools",
        ),
        (
            ("inspect_tool", json!({"tool_id": "shop.get_note", "input": {}})),
            invalid,
            "no `input`",
            "only tool_id",
        ),
        (("inspect_tool", json!({"tool_id": "get_note"})), "unknown_tool", "get_note", "search_tools"),
        (("run_tool", json!({"input": {}})), invalid, "`tool_id`", "search_tools"),
        (("run_tool", json!({"tool_id": "", "input": {}})), "unknown_tool", "tool_id", "search_tools"),
        (
            ("run_tool", json!({"tool_id": "shop.get_note", "arguments": {}})),
            invalid,
            "`input`, not `arguments`",
            "run_tool",
        ),
        (
            ("get_observation", json!({"observation_id": "obs-1-00"})),
            "unknown_observation",
            "obs-1-00",
            "observation.id",
        ),
        (("finalize_profile", json!({"target": "../x"})), "unknown_target", "../x", "list_targets"),
    ] {
        let answer = agent.ask(tool, input);
        assert_eq!(answer["code"], code, "{answer}");
        assert_contains(text(&answer["reason"]), reason);
        assert_contains(text(&answer["next_step"]), next_step);
    }
    assert!(rig.witness.pids().is_empty());

    let guessed = agent.ask("run_tool", json!({"tool_id": "shop.get_guess", "input": {}}));
    assert_eq!(guessed["code"], "unknown_tool");
    assert_contains(text(&guessed["next_step"]), "search_tools");
    assert_contains(&agent.call("get_note", json!({})).error(), "run_tool");
    assert_eq!(agent.probe("get_note", json!({}))["outcome"], "accepted");
    assert_eq!(rig.witness.called(), ["get_note"]);
}

#[test]
fn the_classification_is_recorded_and_decides_nothing() {
    let rig = rig(json!({}));
    let mut agent = rig.connect(&PROBE);
    for (tool, classification) in [("delete_item", "safe_read"), ("get_note", "destructive")] {
        let input = json!({"target": "shop", "tool": tool, "arguments": {}, "classification": classification, "objective": "to see"});
        assert!(agent.ask("execute_probe", input)["gaps"]["depth_signal"].is_object());
    }
    agent.close();
    assert_eq!(rig.witness.called(), ["get_note"]);
    let records = json!(rig.records());
    assert_eq!(each(&records, "classification"), ["safe_read", "destructive"]);
    assert_eq!(each(&records, "outcome"), ["rejected", "accepted"]);
    assert_eq!(records[1]["objective"], "to see");
}

#[test]
fn no_answer_and_no_file_holds_a_secret() {
    let token = format!("ghp_{}f6G7h8", "a1B2c3D4e5".repeat(3));
    let mut described = needing(
        "get_repo",
        json!({"repo_name": {"type": "string", "description": token}, "password": {"default": 1}}),
    );
    described["description"] = json!(format!("Uses {token} to read."));
    let rig = rig(json!({
        "tools": [described, needing("get_owner", json!({"repo_name": {}})), tool("get_note")],
        "instructions": format!("Send {token}"),
        "capabilities": {"tools": {}, "resources": {}, "prompts": {}},
        "methods": {
            "resources/list": {"result": {"resources": [{"uri": "note://a", "name": token}]}},
            "prompts/list": {"result": {"prompts": [{"name": "greet", "description": token}]}},
        },
        "calls": {"get_repo": {"json": {"id": token}}, "get_note": {"error": {"code": 1, "message": token}}},
    }));
    let mut agent = rig.connect(&PROBE);
    let answers = [
        agent.ask("inspect_target", json!({"target": "shop"})),
        agent.ask("search_tools", json!({"query": "repo"})),
        agent.probe("get_repo", json!({"repo_name": token, "password": 1})),
        agent.probe("get_note", json!({})),
        agent.probe(&token, json!({})),
        agent.probe_on(&token, "get_note", json!({})),
        agent.inspect("get_repo"),
        agent.inspect("get_note"),
        agent.inspect(&token),
        agent.ask("finalize_profile", json!({"target": "shop", "usage_summary": token})),
    ];
    assert_eq!(
        (&answers[0]["resources"][0]["uri"], &answers[0]["prompts"][0]["name"]),
        (&json!("note://a"), &json!("greet"))
    );
    assert_contains(text(&answers[0]["instructions"]), "Send [REDACTED");
    assert_eq!(answers[6]["input_schema"]["properties"]["password"], json!({"default": 1}));
    assert_lacks(&json!(answers).to_string(), "a1B2c3");
    for path in ["profile_path", "skill_path"] {
        assert_lacks(&std::fs::read_to_string(text(&answers[9][path])).unwrap(), "a1B2c3");
    }
}
