//! Listening beyond loopback, and the health check that a container runs.

use super::*;

fn listen_widely(rig: &Rig, flags: &[&str]) -> Listener {
    Listener::of(Process::spawn(rig.target_command(&[&["run", "--listen", "0.0.0.0:0"], flags].concat())))
}

#[test]
fn beyond_loopback_callers_must_authenticate_unless_the_flag_says_otherwise() {
    for config in ["[auth]", &format!("auth.metrics_token = '{SCRAPER}'")] {
        let rig = Rig::new(sample_spec(json!({}))).config(config);
        let error = rig.cli_on_target(&["run", "--listen", "0.0.0.0:0"]).exits(2).stderr;
        assert_contains(&error, "--allow-unauthenticated");
        assert_lacks(&error, "listening");
    }
    let rig = Rig::new(sample_spec(json!({})));
    let listener = listen_widely(&rig, &["--allow-unauthenticated"]);
    call_at(&listener, "/mcp").send().reply().success();
    assert_contains(&listener.process.stderr(), "no caller is authenticated");
}

#[test]
fn the_flag_does_not_switch_authentication_off() {
    let rig = with_tokens(Rig::new(sample_spec(json!({}))), "");
    assert_eq!(call_at(&listen_widely(&rig, &["--allow-unauthenticated"]), "/mcp").send().status, 401);
}

#[test]
fn a_wide_listener_serves_any_host_and_no_unlisted_origin() {
    let rig = with_tokens(Rig::new(sample_spec(json!({}))), "");
    let listener = listen_widely(&rig, &[]);
    let call = bearing(call_at(&listener, "/mcp"), ADA).header("host", "gate.example");
    call.send().reply().success();
    for origin in ["http://gate.example", "http://localhost:6274"] {
        assert_eq!(call.clone().header("origin", origin).send().status, 403);
    }
}

#[test]
fn health_follows_the_listener() {
    let rig = with_tokens(Rig::new(json!({})), "");
    let listener = listen_widely(&rig, &[]);
    rig.cli(&["health", &listener.address]).exits(0);
    rig.cli(&["health", "--ready", &listener.address.replace("127.0.0.1", "0.0.0.0")]).exits(0);
    rig.cli(&["health", "8080"]).exits(2);
}

#[test]
fn health_exits_with_1_on_any_other_answer() {
    let routes = json!({"GET /healthz": "close", "GET /readyz": {"http": {"status": 503}}});
    let rig = Rig::remote(json!({"routes": routes}));
    let address = rig.witness.url().trim_start_matches("http://").trim_end_matches("/mcp");
    assert_contains(&rig.cli(&["health", address]).exits(1).stderr, "no listener answers");
    assert_contains(&rig.cli(&["health", "--ready", address]).exits(1).stderr, "/readyz with 503");
}
