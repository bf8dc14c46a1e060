//! Legacy sessions toward a remote server.

use super::*;

fn requests(rig: &Rig, verb: &str) -> Vec<Value> {
    rig.witness.events("http").into_iter().filter(|request| request["verb"] == verb).collect()
}

#[test]
fn the_session_and_the_version_go_with_each_request_and_the_session_is_deleted_at_the_end() {
    let rig = Rig::remote(sample_spec(json!({})));
    let mut agent = rig.connect(&[]);
    agent.call("get_item", json!({})).success();
    assert!(agent.close().success());
    let headers = &rig.witness.received("tools/call")[0]["headers"];
    assert_eq!(headers["mcp-protocol-version"], LEGACY_VERSION);
    assert_eq!(requests(&rig, "DELETE")[0]["headers"]["mcp-session-id"], headers["mcp-session-id"]);
}

#[test]
fn a_server_needs_neither_sessions_nor_a_get_stream() {
    let rig = Rig::remote(sample_spec(json!({"sessions": false, "get_stream": false})));
    let mut agent = rig.connect(&[]);
    for _ in 0..5 {
        agent.call("get_item", json!({})).success();
    }
    agent.close();
    assert!(requests(&rig, "GET").len() <= 1 && requests(&rig, "DELETE").is_empty());
}

#[test]
fn each_agent_has_its_own_session_and_never_learns_its_id() {
    let rig = Rig::remote(sample_spec(json!({})));
    let listener = rig.listen(&[]);
    for mut agent in [(); 2].map(|()| listener.connect(Era::Legacy)) {
        agent.call("get_item", json!({})).success();
        assert_lacks(&agent.session().unwrap(), "witness-session");
    }
    let calls = rig.witness.received("tools/call");
    assert_ne!(calls[0]["headers"]["mcp-session-id"], calls[1]["headers"]["mcp-session-id"]);
}

#[test]
fn a_forgotten_session_is_set_up_anew_once_with_the_agents_own_handshake() {
    for pairing in Pairing::of(Era::Legacy).filter(|pairing| pairing.server == Transport::Http) {
        let rig = pairing.rig(sample_spec(json!({})));
        let mut agent =
            pairing.start(&rig, &[]).capable_of(json!({"roots": {}, "sampling": {}})).open(Era::Legacy);
        agent.play("get_item", json!("forget_session")).success();
        let ids = [(); 5].map(|()| agent.begin("tools/call", json!({"name": "list_items"})));
        for id in ids {
            agent.reply(&id).success();
        }
        let [first, second] = rig.witness.received("initialize").try_into().unwrap();
        assert_eq!(first["params"], second["params"]);
        assert_eq!(rig.witness.received("notifications/initialized").len(), 2);
        assert_eq!((rig.witness.calls().len(), agent.unread.len()), (6, 0));
    }
}

#[test]
fn a_new_session_is_judged_by_its_own_catalogue() {
    let rig = Rig::remote(sample_spec(json!({"get_stream": false})));
    let mut agent = rig.connect(&[]);
    let turned = json!({"name": "get_item", "inputSchema": {"type": "object"}, "annotations": {"destructiveHint": true}});
    agent.play("get_item", json!([{"set": {"tools": [turned]}}, "forget_session"])).success();
    agent.request("ping", json!({})).result();
    assert_eq!(agent.call("get_item", json!({})).refusal(), Some("destructive"));
}

#[test]
fn a_server_that_forgets_every_session_gives_an_error_and_no_loop() {
    let rig = Rig::remote(sample_spec(json!({"calls": {"get_item": {"http": {"status": 404}}}})));
    assert_contains(&rig.connect(&[]).call("get_item", json!({})).error(), "server");
    assert!(rig.witness.received("initialize").len() <= 2);
}

#[test]
fn a_request_on_the_get_stream_reaches_the_agent_and_its_answer_comes_back() {
    let rig = Rig::remote(sample_spec(json!({})));
    let mut agent = rig.start(&[]).capable_of(json!({"roots": {}})).open(Era::Legacy);
    rig.witness.wait_for_mark("get_stream");
    agent.play("get_item", json!({"announce": {"id": "q-1", "method": "roots/list"}})).success();
    let question = agent.expect("roots/list");
    agent.respond(&question, json!({"roots": []}));
    let answer =
        wait_for("the answer", || rig.witness.events("message").into_iter().find(|it| it["id"] == "q-1"));
    assert_eq!(answer["result"], json!({"roots": []}));
}

#[test]
fn a_get_stream_that_breaks_is_opened_again() {
    let second = json!([{"send": {"method": "notifications/prompts/list_changed"}}, "hang"]);
    let turns = json!({"turns": [[{"raw": "retry: 10\n\n"}, "reset"], second]});
    let rig = Rig::remote(sample_spec(json!({"routes": {"GET /mcp": turns}})));
    rig.connect(&[]).expect("notifications/prompts/list_changed");
}

#[test]
fn a_stream_that_the_server_closes_early_is_resumed_and_the_call_is_not_repeated() {
    let rig = Rig::remote(sample_spec(json!({"get_stream": false})));
    let mut agent = rig.connect(&[]);
    let id = agent.begin_play(
        "get_item",
        json!([{"raw": "id: e-1\nretry: 10\ndata:\n\n"}, {"wait_for": "go"}, "done"]),
    );
    let reply = json!({"send": {"id": rig.witness.wait_for("tools/call", 1)["id"], "result": text_result("resumed")}});
    let resumption = json!({"if": {
        "is": {"/headers/last-event-id": "e-1"},
        "then": [{"raw": ": open\n\n"}, reply],
        "else": {"http": {"status": 405}},
    }});
    rig.witness.respec(sample_spec(json!({"routes": {"GET /mcp": resumption}})));
    rig.witness.release("go");
    assert_eq!(agent.reply(&id).text(), "resumed");
    assert_eq!(rig.witness.called(), ["get_item"]);
}
