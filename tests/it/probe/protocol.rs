//! Both eras and both transports, on both sides.

use super::*;

#[test]
fn any_agent_reaches_a_server_of_either_era() {
    for pairing in Pairing::all() {
        let era = if pairing.era == Era::Legacy { "modern" } else { "legacy" };
        let rig = pairing.rig(shop(json!({"era": era}))).target_config("");
        let mut agent = pairing.connect(&rig, &PROBE);
        let listed = agent.request("tools/list", json!({}));
        assert_eq!(listed.tool_names().len(), 9);
        for key in ["resultType", "ttlMs", "cacheScope"] {
            assert_eq!(listed.result().get(key).is_some(), pairing.era == Era::Modern, "{key}");
        }
        assert!(rig.witness.received("initialize").is_empty());
        assert_eq!(agent.probe("list_items", json!({}))["observation"]["identifiers_total"], 8);
        assert_eq!(agent.probe("delete_item", json!({}))["code"], "destructive");
        assert_eq!(rig.witness.called(), ["list_items"]);
        assert_eq!(agent.request("resources/list", json!({})).error_code(), Some(-32601));
        agent.request("ping", json!({})).result();
    }
}

#[test]
fn a_version_is_agreed_or_refused() {
    let rig = rig(json!({}));
    let mut agent = rig.start(&PROBE);
    for (asked, agreed) in [("2025-03-26", "2025-03-26"), ("1999-01-01", LEGACY_VERSION)] {
        let hello = agent.request("initialize", json!({"protocolVersion": asked, "capabilities": {}}));
        assert_eq!(hello.result()["protocolVersion"], agreed);
        assert_contains(text(&hello.result()["instructions"]), "search_tools");
    }
    let mut meta = modern_meta(&json!({}));
    let found = agent.request("server/discover", json!({"_meta": meta})).result().clone();
    assert_eq!(
        (&found["supportedVersions"], &found["resultType"]),
        (&json!([MODERN_VERSION]), &json!("complete"))
    );
    assert_eq!(found["_meta"]["io.modelcontextprotocol/serverInfo"]["name"], "readgate");

    meta["io.modelcontextprotocol/clientCapabilities"].take();
    assert_eq!(agent.request("tools/list", json!({"_meta": meta})).error_code(), Some(-32602));
    meta["io.modelcontextprotocol/protocolVersion"] = json!("2099-01-01");
    let refused = agent.request("tools/list", json!({"_meta": meta}));
    assert_eq!(refused.error_code(), Some(-32022));
    assert_eq!(refused["error"]["data"], json!({"supported": [MODERN_VERSION], "requested": "2099-01-01"}));
}

#[test]
fn a_subscription_is_acknowledged_and_promises_nothing() {
    for pairing in Pairing::of(Era::Modern).filter(|pairing| pairing.server == Transport::Stdio) {
        let rig = rig(json!({}));
        let mut agent = pairing.connect(&rig, &PROBE);
        let id = agent.begin("subscriptions/listen", json!({"notifications": {"toolsListChanged": true}}));
        let expected = json!({"_meta": {"io.modelcontextprotocol/subscriptionId": id}, "notifications": {}});
        assert_eq!(agent.expect("notifications/subscriptions/acknowledged")["params"], expected);
    }
}

#[test]
fn a_cancelled_probe_is_cancelled_upstream_and_recorded() {
    let rig = rig(json!({"calls": {"get_note": "hang"}}));
    let mut agent = rig.connect(&PROBE);
    let id = agent.begin(
        "tools/call",
        json!({"name": "run_tool", "arguments": {"tool_id": "shop.get_note", "input": {}}}),
    );
    rig.witness.wait_for("tools/call", 1);
    agent.notify("notifications/cancelled", json!({"requestId": id}));
    rig.witness.wait_for("notifications/cancelled", 1);
    assert_eq!(agent.probe("list_items", json!({}))["outcome"], "accepted");
    agent.close();
    assert!(agent.unread.is_empty());
    assert_eq!(rig.records()[0]["code"], "cancelled");
}
