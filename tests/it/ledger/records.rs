use std::io::{BufRead, BufReader};

use super::{Store, on_both_stores, shop};
use crate::support::*;

on_both_stores!(
    each_ending_is_on_record,
    filters_narrow_the_list,
    follow_prints_calls_as_they_end,
    results_can_be_left_out
);

fn each_ending_is_on_record(store: &Store) {
    let rig = store.rig(shop());
    let mut agent = rig.connect(&["--name", "shop", "--scope", "desk"]);
    let observation = agent.call("list_items", json!({"big": 18446744073709551615_u64})).observation_id();
    agent.call("delete_item", json!({}));
    agent.call("no\0such", json!({}));
    agent.play(
        "get_item",
        json!({"result": {"isError": true, "content": [{"type": "text", "text": "no such item"}]}}),
    );
    agent.play("get_item", json!({"error": {"code": -32603, "message": "broken"}}));
    agent.begin_play("get_item", json!("hang"));
    rig.witness.wait_for("tools/call", 4);
    agent.process.kill();

    let records = rig.records();
    let endings: Vec<_> = records.iter().map(|record| json!([record["outcome"], record["code"]])).collect();
    let expected = json!([
        ["accepted", null],
        ["rejected", "destructive"],
        ["rejected", "unknown_tool"],
        ["failed", "tool_error"],
        ["failed", "server_error"],
        ["unknown", null],
    ]);
    assert_eq!(json!(endings), expected);
    let first = &records[0];
    assert_eq!(
        json!([first["target"], first["scope"], first["observation_id"]]),
        json!(["shop", "desk", observation])
    );
    assert_eq!(first["arguments"], json!({"big": 18446744073709551615_u64}));
    assert!(first["duration_ms"].as_f64().unwrap() > 0.0);
    assert_eq!(records[3]["reason"], "no such item");
    assert_eq!(
        rig.cli(&["log", "show", &observation, "--json"]).exits(0).json()["data"]["items"][1]["id"],
        "itm-2"
    );
    rig.cli(&["log", "show", "99"]).exits(2);
    rig.cli(&["log", "verify"]).exits(0);
}

fn filters_narrow_the_list(store: &Store) {
    let rig = store.rig(shop());
    for name in ["north", "south"] {
        let mut agent = rig.connect(&["--name", name]);
        for tool in ["list_items", "get_item", "delete_item"] {
            agent.call(tool, json!({}));
        }
        agent.close();
    }
    let ids = |filter: &str| {
        let words: Vec<_> = ["log", "--json"].into_iter().chain(filter.split(' ')).collect();
        rig.cli(&words)
            .exits(0)
            .json_lines()
            .iter()
            .map(|record| record["id"].as_i64().unwrap())
            .collect::<Vec<_>>()
    };
    assert_eq!(ids("--target south"), [4, 5, 6]);
    assert_eq!(ids("--tool *_item --outcome accepted"), [2, 5]);
    assert_eq!(ids("--code destructive --target north"), [3]);
    assert_eq!(ids("--since 2d").len(), 6);
    assert!(ids("--until 2020-01-01").is_empty());
    assert_eq!(ids(&format!("--since {}", rig.records()[3]["time"].as_str().unwrap())), [4, 5, 6]);
    assert!(rig.cli(&["log", "--since", "yesterday"]).exits(2).stderr.contains("such as 30m"));
}

fn follow_prints_calls_as_they_end(store: &Store) {
    let rig = store.rig(shop());
    let follower = Process::spawn(rig.command(&["log", "--follow", "--json"]));
    let mut lines = BufReader::new(follower.take_stdout())
        .lines()
        .map(|line| serde_json::from_str::<Value>(&line.unwrap()).unwrap());
    let mut agent = rig.connect(&[]);
    let slow = agent.begin_play("get_order", json!({"wait_for": "go"}));
    rig.witness.wait_for("tools/call", 1);
    agent.call("get_item", json!({}));
    assert_eq!(lines.next().unwrap()["tool"], "get_item");
    rig.witness.release("go");
    agent.reply(&slow);
    let record = lines.next().unwrap();
    assert_eq!(json!([record["tool"], record["outcome"]]), json!(["get_order", "accepted"]));
}

fn results_can_be_left_out(store: &Store) {
    let rig = store.rig(shop()).config("[ledger]\nstore_results = false");
    let mut agent = rig.connect(&["--provenance", "required"]);
    agent.call("list_items", json!({}));
    agent.call("get_order", json!({"order_id": 42})).success();
    agent.close();
    let shown = rig.cli(&["log", "show", "1", "--json"]).exits(0).json();
    assert_eq!(json!([shown["outcome"], shown["data"]]), json!(["accepted", null]));
    assert_eq!(store.count("outcomes WHERE data IS NOT NULL OR terms IS NOT NULL"), 0);
}
