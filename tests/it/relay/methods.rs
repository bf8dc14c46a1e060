//! Methods are default-deny: those of the specification pass, and others only where they are configured.

use crate::support::*;

#[test]
fn the_specifications_other_requests_pass_both_ways() {
    let cases = [
        (
            "resources/list",
            json!({"cursor": "c"}),
            json!({"resources": [{"uri": "a:b", "name": "b"}], "nextCursor": "d"}),
        ),
        ("resources/templates/list", json!({}), json!({"resourceTemplates": []})),
        ("resources/read", json!({"uri": "a:b"}), json!({"contents": [{"uri": "a:b", "text": "words"}]})),
        ("prompts/list", json!({}), json!({"prompts": [{"name": "greet"}]})),
        ("prompts/get", json!({"name": "greet", "arguments": {"to": "you"}}), json!({"messages": []})),
        (
            "completion/complete",
            json!({"argument": {"name": "to", "value": "y"}}),
            json!({"completion": {"values": ["you"]}}),
        ),
    ];
    let scripts: Value =
        cases.iter().map(|(method, _, result)| (*method, json!({"result": result}))).collect();
    let holds =
        |whole: &Value, part: &Value| part.as_object().unwrap().iter().all(|(key, it)| whole[key] == *it);
    Pairing::each(&json!({"methods": scripts}), &[], |rig, agent, _| {
        for (method, params, result) in &cases {
            assert!(holds(agent.request(method, params.clone()).result(), result), "{method}");
            assert!(holds(&rig.witness.received(method)[0]["params"], params), "{method}");
        }
    });
}

#[test]
fn the_legacy_eras_own_messages_pass() {
    for pairing in Pairing::of(Era::Legacy) {
        let rig = pairing.rig(json!({}));
        let mut agent = pairing.connect(&rig, &[]);
        for method in ["ping", "logging/setLevel", "resources/subscribe", "resources/unsubscribe"] {
            assert_eq!(*agent.request(method, json!({"level": "info", "uri": "a:b"})).result(), json!({}));
            rig.witness.wait_for(method, 1);
        }
        agent.notify("notifications/roots/list_changed", json!({}));
        rig.witness.wait_for("notifications/roots/list_changed", 1);
    }
}

#[test]
fn any_other_method_stops_at_the_gate() {
    Pairing::each(&sample_spec(json!({})), &[], |rig, agent, _| {
        for method in
            ["vendor/reset", "resources/write", "Tools/Call", "tools/call/", "sampling/createMessage"]
        {
            let reply = agent.request(method, json!({"name": "delete_item"}));
            assert_eq!(reply.error_code(), Some(-32601), "{method}");
            assert_contains(&reply.error(), method);
            agent.notify(method, json!({"name": "delete_item"}));
        }
        agent.notify("notifications/vendor/reset", json!({"name": "delete_item"}));
        agent.call("get_item", json!({})).success();
        agent.close();
        let arrived = rig.witness.events("message");
        assert_eq!(arrived.iter().find(|message| message["params"]["name"] == "delete_item"), None);
    });
}

#[test]
fn a_configured_method_is_relayed() {
    let spec = json!({"methods": {"vendor/status": {"result": {"up": true}}}});
    let rig = Rig::new(spec).target_config(r#"methods = ["vendor/status", "notifications/vendor/seen"]"#);
    let mut agent = rig.connect(&[]);
    assert_eq!(agent.request("vendor/status", json!({})).result()["up"], true);
    assert_eq!(agent.request("vendor/reset", json!({})).error_code(), Some(-32601));
    agent.notify("notifications/vendor/seen", json!({}));
    rig.witness.wait_for("notifications/vendor/seen", 1);
}

#[test]
fn configuring_the_call_method_does_not_take_it_past_the_gate() {
    let rig = Rig::new(sample_spec(json!({})))
        .target_config(r#"methods = ["tools/call", "sampling/createMessage"]"#);
    let mut agent = rig.connect(&[]);
    agent.notify("tools/call", json!({"name": "delete_item"}));
    assert_eq!(agent.call("delete_item", json!({})).refusal(), Some("destructive"));
    agent.close();
    assert_eq!(rig.witness.called(), [] as [&str; 0]);
}

#[test]
fn the_server_cannot_send_the_agent_an_unknown_method_either() {
    let rig = Rig::new(sample_spec(json!({})));
    let mut agent = rig.connect(&[]);
    let script = json!([{"send": {"method": "vendor/shout"}}, {"ask": {"method": "vendor/run"}}, {"json": "{{answer}}"}]);
    assert_eq!(agent.play("get_item", script).data()["error"]["code"], -32601);
    assert_eq!(agent.unread, [] as [Value; 0]);
}
