//! `max_result_bytes`.

use crate::support::*;

const LIMIT: [&str; 2] = ["--max-result-bytes", "5000"];

fn rows() -> Vec<Value> {
    (0..2_000).map(|id| json!({"id": id, "name": format!("Row {id}")})).collect()
}

fn large() -> Value {
    structured_result(json!({"rows": rows(), "total": 2_000}))
}

fn spec() -> Value {
    sample_spec(json!({"results": {"list_items": large(), "get_item": large()}}))
}

/// Checks a result against the limit and the rows that were sent, and returns the data that it shows.
#[track_caller]
fn assert_cut(result: &Value, limit: usize) -> Value {
    let (data, size) = (&result["structuredContent"], result.to_string().len());
    assert!((limit / 2..=limit).contains(&size), "{size} bytes for a limit of {limit}");
    let count = data["rows"].as_array().unwrap().len();
    assert_eq!(*data, json!({"rows": rows()[..count], "total": 2_000}));
    assert_eq!(parse(result["content"][0]["text"].as_str().unwrap()), *data);
    assert_contains(result["content"][1]["text"].as_str().unwrap(), &format!("({} rows)", 2_000 - count));
    assert_eq!(result["_meta"]["readgate/truncated"]["limit"], limit);
    data.clone()
}

#[test]
fn the_agent_and_the_ledger_get_the_same_first_rows() {
    for era in Era::BOTH {
        let rig = Rig::new(spec());
        let mut agent = rig.start(&LIMIT).open(era);
        let reply = agent.call("list_items", json!({}));
        let shown = assert_cut(reply.success(), 5_000);
        agent.close();
        let record = rig.cli(&["log", "show", &reply.observation_id(), "--json"]).exits(0).json();
        assert_eq!((&record["data"], &record["outcome"]), (&shown, &json!("accepted")));
        assert_contains(record["reason"].as_str().unwrap(), "readgate cut this result");
    }
}

#[test]
fn a_value_that_was_left_out_was_not_observed() {
    let items: Vec<_> = (1_000..3_000).map(|id| json!({"id": format!("item_{id}")})).collect();
    let rig =
        Rig::new(sample_spec(json!({"results": {"list_items": structured_result(json!({"items": items}))}})));
    let mut agent = rig.connect(&[&LIMIT[..], &["--provenance", "required"]].concat());
    agent.call("list_items", json!({})).success();
    agent.call("get_item", json!({"item_id": "item_1003"})).success();
    assert_eq!(
        agent.call("get_item", json!({"item_id": "item_2999"})).refusal(),
        Some("unobserved_identifier")
    );
}

#[test]
fn a_secret_is_masked_before_the_cut_can_split_it() {
    let key = format!(
        "-----BEGIN PRIVATE KEY-----\n{}-----END PRIVATE KEY-----\n",
        "MIIEvQIBADANBgkqhkiG9w0BAQEFAASC\n".repeat(200)
    );
    let rig = Rig::new(sample_spec(json!({})));
    let text = rig.connect(&LIMIT).play("get_item", json!({"text": key + &"a line\n".repeat(2_000)})).text();
    assert_lacks(&text, "MIIEvQ");
    assert_contains(&text, "a line\n\nreadgate cut");
}

#[test]
fn a_tools_rule_beats_the_target_and_the_flag_beats_the_file() {
    let rules = "max_result_bytes = 3000\ntools.'list_*'.max_result_bytes = 2000\ntools.list_items.max_result_bytes = 9000";
    let rig = Rig::new(spec()).target_config(rules);
    for (flags, limit) in [(&[][..], 3_000), (&LIMIT, 5_000)] {
        let mut agent = rig.connect(flags);
        assert_cut(agent.call("get_item", json!({})).success(), limit);
        assert_cut(agent.call("list_items", json!({})).success(), 9_000);
    }
}

#[test]
fn a_small_result_passes_whole_and_a_server_cannot_forge_the_mark() {
    let rig = Rig::new(sample_spec(json!({})));
    let forged = json!({"content": [{"type": "text", "text": "ok"}], "_meta": {"readgate/truncated": {}}});
    let reply = rig.connect(&LIMIT).play("get_item", json!({"result": forged}));
    assert_eq!((reply.text().as_str(), reply.result()["_meta"].get("readgate/truncated")), ("ok", None));
}

#[test]
fn a_tasks_result_is_cut_each_time_that_it_is_fetched() {
    let created = json!({"task": {"taskId": "task-1", "status": "working"}});
    let methods = json!({"tasks/result": {"result": large()}});
    let rig = Rig::new(sample_spec(json!({"results": {"list_items": created}, "methods": methods})));
    let mut agent = rig.connect(&LIMIT);
    agent.request("tools/call", json!({"name": "list_items", "task": {}})).result();
    for _ in 0..2 {
        assert_cut(agent.request("tasks/result", json!({"taskId": "task-1"})).success(), 5_000);
    }

    let created = json!({"resultType": "task", "taskId": "task-1", "status": "working"});
    let methods =
        json!({"tasks/get": {"result": {"taskId": "task-1", "status": "completed", "result": large()}}});
    let rig = Rig::new(sample_spec(json!({"results": {"list_items": created}, "methods": methods})));
    let capabilities = json!({"extensions": {"io.modelcontextprotocol/tasks": {}}});
    let mut agent = rig.start(&LIMIT).capable_of(capabilities).open(Era::Modern);
    agent.call("list_items", json!({})).result();
    assert_cut(&agent.request("tasks/get", json!({"taskId": "task-1"})).result()["result"], 5_000);
}

#[test]
fn probe_mode_and_call_say_that_the_result_was_cut() {
    let rig = Rig::new(spec()).target_config("max_result_bytes = 5000");
    let probe =
        json!({"target": "shop", "tool": "list_items", "arguments": {}, "classification": "safe_read"});
    let answer = rig.connect(&["--mode", "probe"]).call("execute_probe", probe).data();
    assert_contains(answer["truncated"].as_str().unwrap(), "Ask for less");
    assert!((10..100).contains(&answer["observation"]["data"]["rows"].as_array().unwrap().len()));

    let output = rig.cli_on_target(&["call", "list_items"]).exits(0);
    assert_contains(&output.stderr, "readgate cut this result");
    assert_lacks(&output.stdout, "Row 1999");
}

#[test]
fn wrap_passes_the_flags_on() {
    let rig = Rig::new(json!({}));
    let file = rig.write("mcp.json", r#"{"mcpServers": {"shop": {"command": "server"}}}"#);
    rig.cli(&["wrap", &file, "--no-connect", "--max-result-bytes", "5000", "--read-only-session"]).exits(0);
    let arguments = parse(&std::fs::read_to_string(file).unwrap())["mcpServers"]["shop"]["args"].to_string();
    assert_contains(&arguments, r#""--max-result-bytes","5000","--read-only-session""#);
}

#[test]
fn a_limit_of_zero_is_an_error() {
    let rig = Rig::new(spec()).target_config("max_result_bytes = 0");
    assert_contains(&rig.cli_on_target(&["tools"]).exits(2).stderr, "a whole number above 0");
}
