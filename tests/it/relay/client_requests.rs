//! Roots and elicitation pass. Sampling, which lets a server drive the agent's model, is off by default.

use crate::support::*;

const SAMPLE: &str = "sampling/createMessage";
const ELICIT: &str = "elicitation/create";
const ALLOW_SAMPLING_ALONE: &str = r#"client_requests = ["sampling"]"#;

fn connect(pairing: Pairing, rig: &Rig) -> Client {
    let tasks = json!({"requests": {"sampling": {"createMessage": {}}, "elicitation": {"create": {}}}});
    let all =
        json!({"roots": {"listChanged": true}, "elicitation": {}, "sampling": {"tools": {}}, "tasks": tasks});
    pairing.start(rig, &[]).capable_of(all).open(pairing.era)
}

/// Each set of client capabilities that the server was told of.
fn declared(rig: &Rig) -> Vec<Value> {
    let pointers = ["/params/capabilities", "/params/_meta/io.modelcontextprotocol~1clientCapabilities"];
    let messages = rig.witness.events("message");
    messages.iter().flat_map(|message| pointers.map(|at| message.pointer(at).cloned())).flatten().collect()
}

fn asking(method: &str) -> Value {
    json!([{"ask": {"method": method, "params": {"message": "Which shelf?"}}}, {"json": "{{answer}}"}])
}

fn requiring(methods: &[&str]) -> Value {
    let request = |method| json!({"method": method, "params": {"message": format!("please {method}")}});
    let requests: Value = methods.iter().map(|method| (method.replace('/', "_"), request(method))).collect();
    json!({"result": {"resultType": "input_required", "inputRequests": requests, "requestState": "s"}})
}

#[test]
fn sampling_is_taken_out_of_the_agents_capabilities() {
    for pairing in Pairing::all() {
        let rig = pairing.rig(sample_spec(json!({})));
        let mut agent = connect(pairing, &rig);
        agent.call("get_item", json!({})).success();
        agent.request("prompts/list", json!({})).result();
        let declared = declared(&rig);
        assert_lacks(&json!(declared).to_string(), "sampling");
        assert_eq!(declared.last().unwrap()["roots"], json!({"listChanged": true}));
        assert_eq!(declared.last().unwrap()["elicitation"], json!({}));
    }
}

#[test]
fn the_config_decides_which_capabilities_are_declared() {
    for pairing in Pairing::all() {
        let rig = pairing.rig(sample_spec(json!({}))).target_config(ALLOW_SAMPLING_ALONE);
        connect(pairing, &rig).call("get_item", json!({})).success();
        let last = declared(&rig).pop().unwrap();
        assert_eq!(last["sampling"], json!({"tools": {}}));
        assert_eq!((last.get("roots"), last.get("elicitation")), (None, None));
    }
}

#[test]
fn legacy_requests_for_roots_and_elicitation_and_pings_pass() {
    for pairing in Pairing::of(Era::Legacy) {
        let rig = pairing.rig(sample_spec(json!({})));
        let mut agent = connect(pairing, &rig);
        for method in ["roots/list", ELICIT, "ping"] {
            let id = agent.begin_play("get_item", asking(method));
            let question = agent.expect(method);
            assert_eq!(question["params"]["message"], "Which shelf?");
            agent.respond(&question, json!({"shelf": method}));
            assert_eq!(agent.reply(&id).data()["result"], json!({"shelf": method}));
        }
    }
}

#[test]
fn a_legacy_request_for_sampling_is_answered_with_an_error_and_never_shown() {
    for pairing in Pairing::of(Era::Legacy) {
        let rig = pairing.rig(sample_spec(json!({})));
        let mut agent = connect(pairing, &rig);
        assert_contains(&agent.play("get_item", asking(SAMPLE)).data()["error"].to_string(), "sampling");
        agent.play("get_item", json!({"send": {"method": SAMPLE, "params": {}}})).success();
        assert_eq!(agent.unread, [] as [Value; 0]);
    }
}

#[test]
fn the_config_decides_which_legacy_requests_pass() {
    let pairing = Pairing::of(Era::Legacy).next().unwrap();
    let rig = pairing.rig(sample_spec(json!({}))).target_config(ALLOW_SAMPLING_ALONE);
    let mut agent = connect(pairing, &rig);
    assert!(agent.play("get_item", asking(ELICIT)).data().get("error").is_some());
    let id = agent.begin_play("get_item", asking(SAMPLE));
    let question = agent.expect(SAMPLE);
    agent.respond(&question, json!({"model": "m"}));
    assert_eq!(agent.reply(&id).data()["result"]["model"], "m");
    assert_eq!(agent.unread, [] as [Value; 0]);
}

#[test]
fn input_requests_for_roots_and_elicitation_pass() {
    for pairing in Pairing::of(Era::Modern) {
        let (rig, script) = (pairing.rig(sample_spec(json!({}))), requiring(&["roots/list", ELICIT]));
        let reply = connect(pairing, &rig).play("get_item", script.clone());
        for key in ["resultType", "inputRequests", "requestState"] {
            assert_eq!(reply.result()[key], script["result"][key]);
        }
    }
}

#[test]
fn an_input_request_for_sampling_never_reaches_the_agent_by_any_method() {
    for pairing in Pairing::of(Era::Modern) {
        let rig = pairing.rig(sample_spec(json!({})));
        let mut agent = connect(pairing, &rig);
        for method in ["tools/call", "prompts/get", "resources/read"] {
            for asked in [&[SAMPLE][..], &[ELICIT, SAMPLE], &["vendor/run"]] {
                let named = if method == "resources/read" { "uri" } else { "name" };
                let reply = agent.request(
                    method,
                    json!({named: "get_item", "_meta": {"witness/script": requiring(asked)}}),
                );
                assert_lacks(&reply.to_string(), &format!("please {}", asked.last().unwrap()));
            }
        }
    }
}

#[test]
fn the_config_lets_an_input_request_for_sampling_through() {
    let rig = Rig::new(sample_spec(json!({}))).target_config(ALLOW_SAMPLING_ALONE);
    let mut agent = rig.start(&[]).capable_of(json!({"sampling": {}})).open(Era::Modern);
    let reply = agent.play("get_item", requiring(&[SAMPLE]));
    assert_eq!(reply.result()["inputRequests"]["sampling_createMessage"]["method"], SAMPLE);
}

#[test]
fn the_server_can_withdraw_its_question() {
    let rig = Rig::new(sample_spec(json!({})));
    let mut agent = rig.start(&[]).capable_of(json!({"elicitation": {}})).open(Era::Legacy);
    let withdrawal = json!({"send": {"method": "notifications/cancelled", "params": {"requestId": "q"}}});
    agent
        .play("get_item", json!([{"send": {"id": "q", "method": ELICIT, "params": {}}}, withdrawal]))
        .success();
    let question = agent.expect(ELICIT);
    assert_eq!(agent.expect("notifications/cancelled")["params"]["requestId"], question["id"]);
}

#[test]
fn what_the_server_asks_is_recorded_whether_it_passes_or_not() {
    for era in Era::BOTH {
        let rig = Rig::new(sample_spec(json!({})));
        let mut agent = rig.start(&[]).capable_of(json!({"elicitation": {}})).open(era);
        for method in [ELICIT, SAMPLE] {
            let request = json!({"send": {"id": method, "method": method, "params": {}}});
            agent.play("get_item", if era == Era::Legacy { request } else { requiring(&[method]) });
        }
        agent.close();
        let events = rig.cli(&["log", "--events", "--json"]).exits(0).json_lines();
        let asked = events.iter().filter(|event| event["event"] == "server_request");
        let asked: Value = asked.map(|event| json!([event["subject"], event["detail"]["passed"]])).collect();
        assert_eq!(asked, json!([[ELICIT, true], [SAMPLE, false]]));
    }
}
