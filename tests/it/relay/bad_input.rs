//! Bad input gets an error that names the cause. Nothing is forwarded, and the next call works.

use crate::support::*;

/// Sends each line, and expects an error with its id, its code, and a word about the cause.
#[track_caller]
fn assert_errors(cases: &[(&[u8], Value, i64, &str)]) {
    for pairing in Pairing::of(Era::Legacy).filter(|pairing| pairing.server == Transport::Stdio) {
        let rig = pairing.rig(sample_spec(json!({})));
        let mut agent = pairing.connect(&rig, &[]);
        for (line, id, code, cause) in cases {
            agent.send_raw(line);
            let reply = Reply(agent.receive().unwrap());
            let line = String::from_utf8_lossy(line);
            assert_eq!((&reply["id"], reply.error_code()), (id, Some(*code)), "{line} got {}", reply.0);
            assert_contains(&reply.error(), cause);
        }
        agent.call("list_items", json!({})).success();
        assert_eq!(rig.witness.called(), ["list_items"]);
        assert_eq!(rig.witness.events("garbage"), [] as [Value; 0]);
    }
}

#[test]
fn a_line_that_is_not_json() {
    assert_errors(&[
        (b"hello", Value::Null, -32700, "JSON"),
        (b"{'jsonrpc': '2.0'}", Value::Null, -32700, "JSON"),
        (br#"{"jsonrpc":"2.0","method":"tools/call","params":{"name":"get_"#, Value::Null, -32700, "JSON"),
        (b"{\"jsonrpc\":\"2.0\",\"method\":\"\xff\xfe\"}", Value::Null, -32700, "UTF-8"),
    ]);
}

#[test]
fn json_that_is_not_a_request() {
    assert_errors(&[
        (b"42", Value::Null, -32600, "object"),
        (b"[]", Value::Null, -32600, "batch"),
        (br#"{"id":5,"method":"ping"}"#, json!(5), -32600, "jsonrpc"),
        (br#"{"jsonrpc":"1.0","id":"five","method":"ping"}"#, json!("five"), -32600, "jsonrpc"),
        (br#"{"jsonrpc":"2.0","id":6,"method":7}"#, json!(6), -32600, "method"),
        (br#"{"jsonrpc":"2.0","id":7}"#, json!(7), -32600, "method"),
        (br#"{"jsonrpc":"2.0","id":{},"method":"ping"}"#, Value::Null, -32600, "id"),
        (
            br#"{"jsonrpc":"2.0","id":null,"method":"tools/call","params":{"name":"get_item"}}"#,
            Value::Null,
            -32600,
            "id",
        ),
    ]);
}

#[test]
fn a_call_without_a_proper_name() {
    assert_errors(&[
        (br#"{"jsonrpc":"2.0","id":5,"method":"tools/call"}"#, json!(5), -32602, "name"),
        (
            br#"{"jsonrpc":"2.0","id":6,"method":"tools/call","params":{"name":["get_item"]}}"#,
            json!(6),
            -32602,
            "name",
        ),
        (
            br#"{"jsonrpc":"2.0","id":7,"method":"tools/call","params":{"name":null}}"#,
            json!(7),
            -32602,
            "name",
        ),
    ]);
}

#[test]
fn arguments_that_are_not_an_object() {
    let rig = Rig::new(sample_spec(json!({})));
    let mut agent = rig.connect(&[]);
    for arguments in [json!(r#"{"sql": "DROP TABLE t"}"#), json!(["DROP TABLE t"]), json!(1)] {
        let reply = agent.call("get_item", arguments);
        assert!(
            reply.error_code() == Some(-32602) || reply.refusal() == Some("invalid_arguments"),
            "{}",
            reply.0
        );
        assert_contains(&reply.to_string(), "arguments");
    }
    agent.call("list_items", json!({})).success();
    assert_eq!(rig.witness.called(), ["list_items"]);
}

#[test]
fn a_malformed_reply_fails_its_call_at_once() {
    Pairing::each(&sample_spec(json!({})), &[], |_, agent, _| {
        for reply in
            [json!({"id": "{{id}}", "result": "fine"}), json!({"id": "{{id}}", "result": {}, "error": {}})]
        {
            assert_contains(&agent.play("get_item", json!([{"send": reply}, "done"])).error(), "server");
        }
        agent.call("get_item", json!({})).success();
    });
}

#[test]
fn a_reply_that_is_almost_json_does_not_leave_its_call_waiting() {
    let rig = Rig::new(sample_spec(json!({})));
    let mut agent = rig.connect(&[]);
    let start = json!({"raw": r#"{"jsonrpc": "2.0", "id": {{id}}, "result": {"content": [], "x": "#});
    let mut reply_with =
        |value: Value| agent.play("get_item", json!([start, value, {"raw": "}}\n"}, "done"]));
    // Python writes NaN for a float that is none, and a server may cut its text inside a character.
    assert_contains(&reply_with(json!({"raw": "NaN"})).error(), "server");
    assert_eq!(reply_with(json!({"bytes": [34, 0xc3, 34]})).success()["x"], "\u{fffd}");
}
