//! Who may call, and how callers are kept apart.

use super::*;

#[test]
fn a_foreign_origin_or_host_is_forbidden() {
    let rig = Rig::new(sample_spec(json!({})));
    let listener = rig.listen(&[]);
    let call = listener.post().message(&modern_call("get_item", json!({})));
    for (name, value) in [
        ("origin", "https://elsewhere.example"),
        ("origin", "null"),
        ("origin", "http://localhost.elsewhere.example"),
        ("origin", "http://127.0.0.1.elsewhere.example"),
        ("origin", "http://localhost@elsewhere.example"),
        ("host", "elsewhere.example"),
        ("host", "localhost.elsewhere.example:80"),
    ] {
        for verb in ["POST", "GET", "DELETE"] {
            assert_eq!(
                call.clone().verb(verb).header(name, value).send().status,
                403,
                "{verb} {name}: {value}"
            );
        }
    }
    assert_eq!(rig.witness.called(), [] as [&str; 0]);
}

#[test]
fn loopback_and_configured_origins_and_hosts_are_served() {
    let config = "http = { allowed_origins = ['https://app.example'], allowed_hosts = ['gate.example'] }";
    let rig = Rig::new(sample_spec(json!({}))).config(config);
    let listener = rig.listen(&[]);
    let call = listener.post().message(&modern_call("get_item", json!({})));
    for (name, value, status) in [
        ("origin", "http://localhost:6274", 200),
        ("origin", "http://[::1]:6274", 200),
        ("origin", "https://app.example", 200),
        ("origin", "http://app.example", 403),
        ("origin", "https://app.example:8443", 403),
        ("host", "LOCALHOST:8080", 200),
        ("host", "[::1]:8080", 200),
        ("host", "gate.example", 200),
    ] {
        assert_eq!(call.clone().header(name, value).send().status, status, "{name}: {value}");
    }
}

#[test]
fn a_callers_credentials_never_go_upstream() {
    for era in Era::BOTH {
        let rig = Rig::remote(sample_spec(json!({})));
        let client = rig.listen(&[]).client().header("authorization", "Bearer callers-own");
        client.header("cookie", "id=callers-own").open(era).call("get_item", json!({})).success();
        assert_lacks(&rig.witness.transcript(), "callers-own");
    }
}

#[test]
fn callers_with_the_same_id_and_progress_token_share_a_child_and_never_mix() {
    let rig = Rig::new(sample_spec(json!({})));
    let listener = rig.listen(&[]);
    let call = |n: usize| scripted_call(json!([{"wait_for": "go"}, progress_step(n), {"json": n}]));
    let sockets: Vec<_> = (0..12).map(|n| listener.post().message(&call(n)).begin()).collect();
    rig.witness.wait_for("tools/call", sockets.len());
    rig.witness.release("go");
    for (n, socket) in sockets.into_iter().enumerate() {
        let [progress, reply] =
            HttpResponse::read(socket).unwrap().messages().collect::<Vec<_>>().try_into().unwrap();
        assert_eq!(progress["params"], json!({"progressToken": "token", "progress": n}));
        assert_eq!((&reply["id"], Reply(reply.clone()).data()), (&json!(1), json!(n)));
    }
    let calls = rig.witness.received("tools/call");
    assert!(calls.iter().all(|call| call["pid"] == calls[0]["pid"]));
}

#[test]
fn one_caller_cannot_cancel_anothers_request() {
    for era in Era::BOTH {
        let rig = Rig::new(sample_spec(json!({})));
        let listener = rig.listen(&[]);
        let (mut patient, mut other) = (listener.connect(era), listener.connect(era));
        let id = patient.begin_play("get_item", json!({"wait_for": "go"}));
        let upstream_id = rig.witness.wait_for("tools/call", 1)["id"].take();
        for guess in [&id, &upstream_id] {
            other.notify("notifications/cancelled", json!({"requestId": guess}));
        }
        other.call("get_item", json!({})).success();
        rig.witness.release("go");
        patient.reply(&id).success();
        assert_eq!(rig.witness.received("notifications/cancelled"), [] as [Value; 0]);
    }
}

#[test]
fn a_new_session_or_another_era_does_not_refill_the_budget() {
    let rig = Rig::new(sample_spec(json!({})));
    let listener = rig.listen(&["--budget", "1"]);
    listener.connect(Era::Legacy).call("get_item", json!({})).success();
    for era in Era::BOTH {
        assert_eq!(listener.connect(era).call("get_item", json!({})).refusal(), Some("budget_exhausted"));
    }
}

#[test]
fn several_targets_are_served_each_at_its_own_path() {
    let depot = Witness::remote(json!({"tools": [tool("get_stock")]}));
    let rig = Rig::new(sample_spec(json!({}))).target_config(&format!("[targets.depot]\n{}", depot.entry()));
    let listener = rig.listen(&[]);
    let mut agent = listener.client_at("/mcp/depot").open(Era::Legacy);
    assert_eq!(agent.tool_names(), ["get_stock"]);
    assert_eq!(agent.call("get_item", json!({})).error_code(), Some(-32602));
    listener.client_at("/mcp/shop").open(Era::Modern).call("get_item", json!({})).success();

    let ping = json!({"jsonrpc": "2.0", "id": 9, "method": "ping"});
    let crossed =
        HttpRequest::post(&listener.url("/mcp/shop")).header("mcp-session-id", &agent.session().unwrap());
    assert_eq!(crossed.message(&ping).send().status, 404, "a session belongs to one target");
    let unnamed = listener.post().message(&modern_call("get_item", json!({}))).send();
    assert_eq!(unnamed.status, 404);
    assert_contains(&unnamed.text(), "/mcp/");
}
