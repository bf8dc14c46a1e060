//! The agent sees the server itself, and the server sees the agent.

use crate::support::*;

#[test]
fn the_server_introduces_itself() {
    let capabilities = json!({"tools": {}, "resources": {"subscribe": true}, "experimental": {"x": {}}});
    let spec = sample_spec(json!({"capabilities": capabilities, "instructions": "Mind the gap."}));
    Pairing::each(&spec, &[], |_, agent, pairing| {
        let greeting = match pairing.era {
            Era::Legacy => agent.greeting.clone(),
            Era::Modern => agent.request("server/discover", json!({})).result().clone(),
        };
        let identity =
            greeting.get("serverInfo").unwrap_or(&greeting["_meta"]["io.modelcontextprotocol/serverInfo"]);
        assert_eq!(*identity, json!({"name": "witness", "version": "1.0.0"}));
        assert_eq!(greeting["capabilities"], capabilities);
        assert_eq!(greeting["instructions"], "Mind the gap.");
    });
}

#[test]
fn a_result_keeps_unknown_fields_and_every_digit_and_gains_only_its_observation_id() {
    let result = parse(
        r#"{"content": [{"type": "hologram", "depth": 3}], "resultType": "complete", "x-novel": [null, "é😀"],
            "structuredContent": {"id": 1915883588174806058, "huge": 123456789012345678901234567890, "exact": 0.10},
            "_meta": {"vendor/trace": "t-1"}}"#,
    );
    Pairing::each(&sample_spec(json!({"results": {"get_item": result}})), &[], |_, agent, _| {
        let reply = agent.call("get_item", json!({}));
        let mut expected = result.clone();
        expected["_meta"]["readgate/observation_id"] = reply.observation_id().into();
        assert_eq!(*reply.result(), expected);
    });
}

#[test]
fn arguments_and_meta_arrive_as_they_were_sent() {
    let arguments =
        parse(r#"{"z": 18446744073709551615, "a": [1.0, -0.50, null], "é": "line\nbreak \u2028"}"#);
    Pairing::each(&sample_spec(json!({})), &[], |rig, agent, _| {
        agent.call_with_meta("list_items", arguments.clone(), json!({"vendor/trace": {"span": 7}})).success();
        agent.request("tools/call", json!({"name": "list_items", "x-novel": true})).success();
        let calls = rig.witness.calls();
        assert_eq!(
            calls[0]["arguments"].to_string(),
            arguments.to_string(),
            "no default, and the same order"
        );
        assert_eq!(calls[0]["_meta"]["vendor/trace"], json!({"span": 7}));
        assert_eq!((calls[1].get("arguments"), &calls[1]["x-novel"]), (None, &json!(true)));
    });
}

#[test]
fn progress_and_logs_arrive_once_in_order_and_before_the_result() {
    Pairing::each(&sample_spec(json!({})), &[], |_, agent, _| {
        let script = json!({"repeat": {"times": 50, "do": [progress_step("{{n}}"), log_step("{{n}}")]}});
        let meta = json!({"witness/script": script, "progressToken": "p", "io.modelcontextprotocol/logLevel": "info"});
        agent.call_with_meta("get_item", json!({}), meta).success();
        let expected = (1..=50).flat_map(|n| {
            [json!({"progressToken": "p", "progress": n}), json!({"level": "info", "data": n})]
        });
        let heard: Vec<Value> = agent.unread.drain(..).map(|mut message| message["params"].take()).collect();
        assert_eq!(heard, expected.collect::<Vec<_>>());
        agent.call("get_item", json!({})).success();
        assert_eq!(agent.unread, [] as [Value; 0]);
    });
}

#[test]
fn list_changes_reach_a_listening_agent_once() {
    Pairing::each(&sample_spec(json!({})), &[], |rig, agent, pairing| {
        agent.subscribe();
        if (pairing.server, pairing.era) == (Transport::Http, Era::Legacy) {
            rig.witness.wait_for_mark("get_stream");
        }
        let announce =
            |list: &str| json!({"announce": {"method": format!("notifications/{list}/list_changed")}});
        agent.play("get_item", json!([announce("tools"), announce("prompts")])).success();
        agent.expect("notifications/prompts/list_changed");
        let methods: Vec<_> = agent.unread.iter().map(|message| &message["method"]).collect();
        assert_eq!(methods, ["notifications/tools/list_changed"]);
    });
}

#[test]
fn a_cancellation_reaches_the_call_that_it_names() {
    for pairing in Pairing::all().filter(|it| it.era == Era::Legacy || it.agent == Transport::Stdio) {
        let rig = pairing.rig(sample_spec(json!({})));
        let mut agent = pairing.connect(&rig, &[]);
        let kept = agent.begin_play("get_item", json!({"wait_for": "go"}));
        rig.witness.wait_for("tools/call", 1);
        let dropped = agent.begin_play("get_item", json!("hang"));
        let upstream_id = rig.witness.wait_for("tools/call", 2)["id"].take();
        agent.notify("notifications/cancelled", json!({"requestId": dropped, "reason": "no longer needed"}));

        if (pairing.server, pairing.era) == (Transport::Http, Era::Modern) {
            let closed = wait_for("the stream to close", || rig.witness.events("closed").pop());
            assert_eq!(closed["id"], upstream_id);
        } else {
            let notice = rig.witness.wait_for("notifications/cancelled", 1);
            assert_eq!(notice["params"], json!({"requestId": upstream_id, "reason": "no longer needed"}));
        }
        rig.witness.release("go");
        agent.reply(&kept).success();
        assert_eq!(agent.unread, [] as [Value; 0], "a cancelled request gets no reply");
    }
}

#[test]
fn many_calls_are_in_flight_at_once_and_each_gets_its_own_answer() {
    let spec = sample_spec(json!({"calls": {"get_item": [{"wait_for": "go"}, "echo"]}}));
    Pairing::each(&spec, &[], |rig, agent, _| {
        let begin = |n| agent.begin("tools/call", json!({"name": "get_item", "arguments": {"n": n}}));
        let ids: Vec<Value> = (0..24).map(begin).collect();
        rig.witness.wait_for("tools/call", ids.len());
        agent.call("list_items", json!({})).success();
        rig.witness.release("go");
        for (n, id) in ids.iter().enumerate() {
            assert_eq!(agent.reply(id).data(), json!({"n": n}));
        }
    });
}

#[test]
fn the_servers_errors_pass_whole() {
    let error = json!({"code": -32050, "message": "The shelf is empty", "data": {"retry": [1, 2]}, "x": 1});
    Pairing::each(&sample_spec(json!({})), &[], |_, agent, _| {
        assert_eq!(agent.play("get_item", json!({"error": error}))["error"], error);
        let failed = agent.play("get_item", json!({"result": {"content": [], "isError": true}}));
        assert_eq!((&failed.result()["isError"], failed.refusal()), (&json!(true), None));
    });
}

#[test]
fn readgates_own_requests_keep_to_the_era_that_the_server_first_heard() {
    Pairing::each(&sample_spec(json!({"era": "first"})), &[], |rig, agent, pairing| {
        agent.call("get_item", json!({})).success();
        let is_modern = |message: &Value| {
            message["params"]["_meta"].get("io.modelcontextprotocol/protocolVersion").is_some()
        };
        for message in rig.witness.events("message").iter().filter(|message| message.get("id").is_some()) {
            assert_eq!(is_modern(message), pairing.era == Era::Modern, "{message}");
        }
    });
}

#[test]
fn an_agent_that_tries_the_modern_era_on_a_legacy_server_can_fall_back() {
    for pairing in Pairing::of(Era::Modern) {
        let rig = pairing.rig(sample_spec(json!({"era": "legacy"})));
        let mut agent = pairing.connect(&rig, &[]);
        let code = agent.request("server/discover", json!({})).error_code().expect("no era is translated");
        assert!(!(-32022..=-32020).contains(&code), "{code} would tell the agent that the server is modern");
        agent.open(Era::Legacy).call("get_item", json!({})).success();
    }
}

#[test]
fn a_handshake_with_a_modern_server_gets_that_servers_own_error() {
    for pairing in Pairing::of(Era::Legacy) {
        let rig = pairing.rig(sample_spec(json!({"era": "modern"})));
        let mut agent = pairing.start(&rig, &[]);
        let hello = json!({"protocolVersion": LEGACY_VERSION, "capabilities": {}, "clientInfo": {"name": "a", "version": "1"}});
        assert_eq!(agent.request("initialize", hello)["error"]["data"]["supported"], json!([MODERN_VERSION]));
        agent.open(Era::Modern).call("get_item", json!({})).success();
    }
}

#[test]
fn the_server_hears_the_agents_own_handshake_once_and_before_all_else() {
    for pairing in Pairing::of(Era::Legacy) {
        let rig = pairing.rig(sample_spec(json!({})));
        pairing.connect(&rig, &[]).call("get_item", json!({})).success();
        let methods: Value = rig.witness.events("message").iter().map(|it| it["method"].clone()).collect();
        assert_eq!(methods, json!(["initialize", "notifications/initialized", "tools/list", "tools/call"]));
        assert_eq!(rig.witness.received("initialize")[0]["params"]["clientInfo"]["name"], "test-agent");
    }
}
