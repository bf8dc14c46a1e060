//! Named bearer tokens.

use super::*;

#[test]
fn a_request_without_a_known_token_gets_401_and_reaches_nothing() {
    let rig = with_tokens(Rig::new(sample_spec(json!({}))), &format!("metrics_token = '{SCRAPER}'"));
    let listener = rig.listen(&[]);
    let call = call_at(&listener, "/mcp");
    let hello = json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": {}});
    let mut requests = vec![
        call.clone(),
        call.clone().verb("GET").header("mcp-session-id", "1"),
        call.clone().verb("DELETE").header("mcp-session-id", "1"),
        call.clone().verb("OPTIONS"),
        call.clone().header("cookie", &format!("access_token={ADA}")),
        call_at(&listener, &format!("/mcp?access_token={ADA}")),
        call_at(&listener, "/mcp/"),
        call_at(&listener, "/mcp/witness"),
        listener.post().message(&hello),
    ];
    for value in [ADA, "", "Bearer", &format!("Basic {ADA}"), &format!("Bearer{ADA}")] {
        requests.push(call.clone().header("authorization", value));
    }
    let (longer, upper, both) = (format!("{ADA}0"), ADA.to_uppercase(), format!("{ADA}, Bearer {BOB}"));
    for token in ["ada", &ADA[..ADA.len() - 1], &longer, &upper, &both, "é", "a.b.c", SCRAPER] {
        requests.push(bearing(call.clone(), token));
    }
    for request in requests {
        let response = request.send();
        assert_eq!(response.status, 401, "{request:?}");
        assert!(response.header("www-authenticate").unwrap().starts_with("Bearer realm="));
    }
    let twice = bearing(call, ADA).also("authorization", &format!("Bearer {BOB}"));
    assert_eq!(twice.send().status, 400);
    assert_nothing_was_reached(&rig);
    assert_lacks(&listener.process.stderr().to_lowercase(), &ADA[..12]);
}

#[test]
fn a_strangers_body_is_not_asked_for() {
    let rig = with_tokens(Rig::new(sample_spec(json!({}))), "");
    let listener = rig.listen(&[]);
    let announced = listener.post().header("content-length", "1000").header("expect", "100-continue");
    assert_eq!(announced.send().status, 401);
    assert_eq!(bearing(announced, ADA).send().status, 100);
}

#[test]
fn each_token_calls_under_its_own_name() {
    let rig = with_tokens(Rig::new(sample_spec(json!({}))), "");
    let listener = rig.listen(&[]);
    caller(&listener, ADA).open(Era::Legacy).call("get_item", json!({})).success();
    call_at(&listener, "/mcp").header("authorization", &format!("bEARER  {BOB}")).send().reply().success();
    assert_eq!(scopes(&rig), ["token:ada", "token:bob"]);
}

#[test]
fn a_callers_token_and_cookies_stay_out_of_the_server() {
    for era in Era::BOTH {
        let rig = with_tokens(Rig::remote(sample_spec(json!({}))), "");
        let agent = caller(&rig.listen(&[]), ADA).header("cookie", &format!("id={ADA}"));
        agent.open(era).call("get_item", json!({})).success();
        assert_lacks(&rig.witness.transcript(), ADA);
    }
    let rig = with_tokens(Rig::new(sample_spec(json!({}))), "").env("BYSTANDER", "is-inherited");
    call_with(&rig.listen(&[]), ADA).reply().success();
    assert_contains(&rig.witness.transcript(), "is-inherited");
    assert_lacks(&rig.witness.transcript(), ADA);
}

#[test]
fn a_token_that_the_server_has_come_by_is_masked() {
    let rig = with_tokens(Rig::new(sample_spec(json!({}))), "");
    let mut agent = caller(&rig.listen(&[]), ADA).open(Era::Modern);
    let reply = agent.play("get_item", json!({"text": format!("I found {BOB} here")}));
    assert_eq!(reply.text(), "I found [REDACTED:credential] here");
}

#[test]
fn health_is_open_and_metrics_take_their_own_token() {
    let rig = with_tokens(Rig::new(sample_spec(json!({}))), &format!("metrics_token = '{SCRAPER}'"));
    let listener = rig.listen(&["--budget", "5"]);
    call_with(&listener, ADA).reply().success();
    assert_eq!(["/healthz", "/readyz", "/metrics"].map(|path| listener.get(path).status), [200, 200, 401]);
    let metrics = HttpRequest::get(&listener.url("/metrics"));
    assert_eq!(bearing(metrics.clone(), ADA).send().status, 401);
    assert_contains(&bearing(metrics, SCRAPER).send().text(), r#"scope="token:ada"} 4"#);

    let rig = with_tokens(Rig::new(json!({})), "");
    let listener = rig.listen(&[]);
    assert_contains(&listener.get("/metrics").text(), "auth.metrics_token");
    assert_eq!(listener.get("/.well-known/oauth-protected-resource").status, 404, "there is no issuer");
}

#[test]
fn a_token_file_may_end_as_editors_end_it() {
    let rig = Rig::new(sample_spec(json!({}))).config("auth.tokens.ada = '${file:ada.txt}'");
    rig.write("ada.txt", format!("\u{feff}{ADA}\r\n"));
    call_with(&rig.listen(&[]), ADA).reply().success();
}

#[test]
fn a_table_that_would_not_protect_is_refused() {
    for (toml, cause) in [
        ("[auth.tokens]".to_owned(), "is empty"),
        ("auth.tokens.ada = 'hunter2'".to_owned(), "auth.tokens.ada: a token is 16 or more"),
        ("auth.tokens.ada = '${UNSET_TOKEN}'".to_owned(), "UNSET_TOKEN is not set"),
        ("auth.tokens.ada = '${UNSET_TOKEN:-}'".to_owned(), "16 or more"),
        ("auth.tokens.ada = '$READGATE_AGENT_TOKEN'".to_owned(), "${NAME}"),
        (format!("auth.tokens.ada = 'Bearer {ADA}'"), "no `Bearer`"),
        (format!("auth.tokens = {{ ada = '{ADA}', bob = '{ADA}' }}"), "are the same"),
        (format!("auth = {{ tokens.ada = '{ADA}', metrics_token = '{ADA}' }}"), "are the same"),
        (format!("auth.tokens.'' = '{ADA}'"), "not empty"),
        (format!("auth.token.ada = '{ADA}'"), "`tokens`"),
        (format!("scope = 'team'\nauth.tokens.ada = '{ADA}'"), "a scope of its own"),
        ("auth.sessions_per_caller = 2".to_owned(), "no caller is"),
    ] {
        let error = refusal_of(&Rig::new(json!({})).config(&toml));
        assert_contains(&error, cause);
        assert_lacks(&error, ADA);
        assert_lacks(&error, "hunter2");
    }
}
