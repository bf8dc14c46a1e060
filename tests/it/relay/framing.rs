//! Lines on stdio: noise, size, and arrival in pieces.

use crate::support::*;

#[test]
fn noise_on_the_servers_stdout_is_logged_and_neither_relayed_nor_fatal() {
    let noise = json!([
        {"raw": "Shop server v2 starting\n\n  \r\n{\"level\":\"info\",\"msg\":\"warmed up\"}\n[1,2]\n42\n"},
        {"bytes": [255, 254, 10]},
    ]);
    let rig = Rig::new(sample_spec(json!({"on_start": noise})));
    let mut agent = rig.connect(&[]);
    assert_eq!(agent.play("get_item", noise).text(), "ok");
    agent.process.wait_for_log("Shop server v2 starting");
    agent.process.wait_for_log("warmed up");
    agent.close();
    assert_eq!(agent.unread, [] as [Value; 0]);
}

#[test]
fn the_servers_stderr_is_passed_on_and_a_flood_of_it_blocks_nothing() {
    let rig = Rig::new(sample_spec(json!({})));
    let mut agent = rig.connect(&[]);
    let flood = json!({"repeat": {"times": 50, "do": {"stderr": "{{pad:4000}}"}}});
    agent.play("get_item", json!([flood, {"stderr": "the cache is cold"}])).success();
    agent.process.wait_for_log("the cache is cold");
}

#[test]
fn a_notification_may_come_before_the_first_reply() {
    let rig = Rig::new(sample_spec(json!({"on_start": log_step("early")})));
    let mut agent = rig.connect(&[]);
    assert_eq!(agent.expect("notifications/message")["params"]["data"], "early");
}

#[test]
fn five_megabytes_pass_whole_in_each_direction() {
    let words = "é word ".repeat(5 << 17);
    for pairing in Pairing::of(Era::Legacy).filter(|pairing| pairing.agent == pairing.server) {
        let rig =
            pairing.rig(sample_spec(json!({"calls": {"get_item": {"text": "{{/params/arguments/note}}"}}})));
        assert!(pairing.connect(&rig, &[]).call("get_item", json!({"note": words})).text() == words);
    }
}

#[test]
fn a_list_of_two_megabytes_passes_whole() {
    let mut tools: Vec<Value> = (0..500).map(|n| tool(&format!("get_item_{n}"))).collect();
    tools.iter_mut().for_each(|tool| tool["description"] = "Shows an item. ".repeat(280).into());
    let rig = Rig::new(json!({"tools": tools}));
    let mut agent = rig.connect(&[]);
    assert!(agent.request("tools/list", json!({})).result()["tools"] == json!(tools));
    agent.call("get_item_499", json!({})).success();
}

#[test]
fn a_message_may_arrive_a_byte_at_a_time_from_either_side() {
    let rig = Rig::new(sample_spec(json!({"calls": {"get_item": {"drip": "echo"}}})));
    let mut agent = rig.connect(&[]);
    let arguments = json!({"word": "é€😀"});
    let call = agent.message("tools/call", json!({"name": "get_item", "arguments": arguments}));
    for byte in format!("{call}\n").bytes() {
        agent.process.write(&[byte]).unwrap();
        std::thread::sleep(std::time::Duration::from_millis(1));
    }
    assert_eq!(agent.reply(&call["id"]).data(), arguments);
}

#[test]
fn crlf_endings_and_blank_lines_are_fine_on_either_side() {
    let crlf =
        json!([{"raw": "{\"jsonrpc\":\"2.0\",\"id\":{{id}},\"result\":{\"content\":[]}}\r\n"}, "done"]);
    let rig = Rig::new(sample_spec(json!({"calls": {"get_item": crlf}})));
    let mut agent = rig.connect(&[]);
    let call = agent.message("tools/call", json!({"name": "get_item"}));
    agent.send_raw(format!("\r\n\n{call}\r"));
    agent.reply(&call["id"]).success();
    assert_eq!(agent.unread, [] as [Value; 0]);
}

#[test]
fn requests_that_are_piped_in_all_at_once_are_answered_before_the_end() {
    let rig = Rig::new(sample_spec(json!({"era": "legacy"})));
    let mut agent = rig.start(&[]);
    let hello = json!({"protocolVersion": LEGACY_VERSION, "capabilities": {}, "clientInfo": {"name": "sh", "version": "1"}});
    agent.begin("initialize", hello);
    agent.notify("notifications/initialized", json!({}));
    let id = agent.begin("tools/call", json!({"name": "get_item"}));
    assert!(agent.close().success());
    assert_eq!(agent.reply(&id).text(), "ok");
}

#[test]
fn a_byte_order_mark_before_the_first_message_is_skipped_on_either_side() {
    let rig =
        Rig::new(sample_spec(json!({"on_start": {"raw": "\u{feff}"}}))).config("limits.reply_seconds = 20");
    let agent = rig.start(&[]);
    agent.process.write("\u{feff}".as_bytes()).unwrap();
    agent.open(Era::Legacy).call("get_item", json!({})).success();
}

#[test]
fn half_a_surrogate_pair_in_a_result_passes() {
    // JavaScript writes one where a server has cut a text inside an emoji.
    let reply = r#"{"jsonrpc":"2.0","id":{{id}},"result":{"content":[{"type":"text","text":"cut \ud83d"}]}}"#;
    let rig = Rig::new(sample_spec(json!({"calls": {"get_item": [{"raw": format!("{reply}\n")}, "done"]}})));
    let mut agent = rig.listen(&[]).connect(Era::Legacy);
    let call = agent.message("tools/call", json!({"name": "get_item"}));
    assert_contains(&agent.http_request().message(&call).send().text(), r#""text":"cut "#);
    assert_eq!(rig.cli(&["log", "--json"]).exits(0).json()["outcome"], "accepted");
}
