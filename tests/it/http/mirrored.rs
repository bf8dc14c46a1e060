//! The headers that mirror a modern request are checked on the way in, and made on the way out.

use super::*;

fn spec() -> Value {
    let mirrored = |kind: &str, header: &str| json!({"type": kind, "x-mcp-header": header});
    let properties = json!({
        "region": mirrored("string", "Region"),
        "shelf": mirrored("integer", "Shelf"),
        "view": {"type": "object", "properties": {"brief": mirrored("boolean", "Brief")}},
    });
    json!({"tools": [tool_with("get_stock", properties), tool("get_item"), tool("delete_item"), tool("get_é")]})
}

#[track_caller]
fn assert_mismatch(request: HttpRequest) {
    let response = request.send();
    let (status, reply) = (response.status, response.reply());
    assert_eq!((status, reply.error_code(), &reply["id"]), (400, Some(-32020), &json!(1)), "{request:?}");
}

#[test]
fn a_standard_header_that_is_missing_repeated_or_wrong_is_a_mismatch() {
    let rig = Rig::new(spec());
    let listener = rig.listen(&[]);
    let call = listener.post().message(&modern_call("get_item", json!({})));
    for (name, wrong) in
        [("mcp-method", "tools/list"), ("mcp-name", "delete_item"), ("mcp-protocol-version", LEGACY_VERSION)]
    {
        assert_mismatch(call.clone().without(name));
        assert_mismatch(call.clone().header(name, wrong));
        assert_mismatch(call.clone().also(name, wrong));
    }
    assert_mismatch(call.clone().header("mcp-name", "GET_ITEM"));
    assert_mismatch(call.clone().header("mcp-name", "=?base64?not base64?="));
    assert_mismatch(call.body(modern_call("delete_item", json!({})).to_string()));
    assert_mismatch(
        listener.post().message(&modern("resources/read", json!({"uri": "a:b"}))).header("mcp-name", "a:c"),
    );
    assert_eq!(rig.witness.called(), [] as [&str; 0]);
}

#[test]
fn a_parameter_header_must_agree_with_its_argument() {
    let rig = Rig::new(spec());
    let listener = rig.listen(&[]);
    let call = |arguments| listener.post().message(&modern_call("get_stock", arguments));
    assert_mismatch(call(json!({"region": "eu"})));
    assert_mismatch(call(json!({"region": "eu"})).header("mcp-param-region", "us"));
    assert_mismatch(call(json!({})).header("mcp-param-region", "us"));
    assert_mismatch(call(json!({"shelf": 4})).header("mcp-param-shelf", "5"));
    assert_mismatch(call(json!({"view": {"brief": true}})).header("mcp-param-brief", "false"));
    assert_eq!(rig.witness.called(), [] as [&str; 0]);

    for agreeing in [
        call(json!({"region": "eu"})).header("MCP-PARAM-REGION", "eu"),
        call(json!({"region": "Zürich"})).header("mcp-param-region", "=?base64?WsO8cmljaA==?="),
        call(json!({"shelf": 4.0})).header("mcp-param-shelf", "4"),
        call(json!({})).header("mcp-name", "=?base64?Z2V0X3N0b2Nr?="),
    ] {
        agreeing.send().reply().success();
    }
}

#[test]
fn the_headers_are_made_for_the_server() {
    let rig = Rig::remote(spec());
    let mut agent = rig.start(&["--allow", "get_é"]).open(Era::Modern);
    let mut headers_for = |tool: &str, arguments: Value| {
        agent.call(tool, arguments).success();
        rig.witness.received("tools/call").pop().unwrap()["headers"].take()
    };
    let headers = headers_for("get_stock", json!({"region": "eu", "shelf": -7, "view": {"brief": true}}));
    let names =
        ["protocol-version", "method", "name", "param-region", "param-shelf", "param-brief", "session-id"];
    let values = names.map(|name| &headers[format!("mcp-{name}")]);
    assert_eq!(json!(values), json!([MODERN_VERSION, "tools/call", "get_stock", "eu", "-7", "true", null]));

    for (region, header) in [
        (json!({}), Value::Null),
        (json!({"region": "Zürich"}), json!("=?base64?WsO8cmljaA==?=")),
        (json!({"region": " eu"}), json!("=?base64?IGV1?=")),
        (json!({"region": "a\r\nb: c"}), json!("=?base64?YQ0KYjogYw==?=")),
        (json!({"region": "=?base64?ZXU=?="}), json!("=?base64?PT9iYXNlNjQ/WlhVPT89?=")),
    ] {
        assert_eq!(headers_for("get_stock", region)["mcp-param-region"], header);
    }
    assert_eq!(headers_for("get_é", json!({}))["mcp-name"], "=?base64?Z2V0X8Op?=");
    assert_eq!(rig.witness.received("tools/list")[0]["headers"]["mcp-method"], "tools/list");
}

#[test]
fn a_legacy_agents_headers_cannot_name_another_call_to_the_server() {
    let rig = Rig::remote(spec());
    let mut agent = rig.listen(&[]).connect(Era::Legacy);
    let call = agent.message("tools/call", json!({"name": "get_item"}));
    let request = agent.http_request().header("mcp-method", "tools/call").header("mcp-name", "delete_item");
    request.message(&call).send().reply();
    assert!(rig.witness.events("http").iter().all(|request| request["headers"]["mcp-name"] != "delete_item"));
}

#[test]
fn a_tool_with_an_invalid_annotation_is_left_out_for_a_remote_server() {
    let annotated = |name, kind: &str, header: &str| {
        tool_with(name, json!({"a": {"type": kind, "x-mcp-header": header}}))
    };
    let tools = [
        annotated("get_a", "string", "Two words"),
        annotated("get_b", "number", "B"),
        annotated("get_c", "string", "C"),
    ];
    let rig = Rig::remote(json!({"tools": tools}));
    assert_eq!(rig.start(&[]).open(Era::Modern).tool_names(), ["get_c"]);
}

#[test]
fn a_local_servers_protocol_errors_get_the_statuses_that_http_gives_them() {
    let rig = Rig::new(spec());
    let listener = rig.listen(&[]);
    for (code, status) in [(-32022, 400), (-32021, 400), (-32601, 404), (-32603, 200)] {
        let response =
            listener.post().message(&scripted_call(json!({"error": {"code": code, "message": "no"}}))).send();
        assert_eq!((response.status, response.reply().error_code()), (status, Some(code)));
    }
}
