//! readgate judges by the server's current catalogue, which it fetches by itself.

use crate::support::*;

/// The catalogue after `get_item` has turned destructive and `get_novelty` has come.
fn later_tools() -> Value {
    let mut turned = tool("get_item");
    turned["annotations"] = json!({"destructiveHint": true});
    json!([turned, tool("get_novelty")])
}

#[test]
fn a_tool_on_the_third_page_can_be_called_before_the_agent_lists() {
    Pairing::each(&sample_spec(json!({"page_size": 2})), &[], |_, agent, _| {
        agent.call("list_items", json!({})).success();
        assert_eq!(agent.unread, [] as [Value; 0], "the pages that readgate fetched are its own");
    });
}

#[test]
fn one_fetch_serves_many_calls() {
    Pairing::each(&sample_spec(json!({})), &[], |rig, agent, _| {
        let ids: Vec<_> = (0..10).map(|_| agent.begin("tools/call", json!({"name": "get_item"}))).collect();
        ids.iter().for_each(|id| drop(agent.reply(id).success().clone()));
        agent.call("list_items", json!({})).success();
        assert_eq!(rig.witness.received("tools/list").len(), 1);
    });
}

#[test]
fn list_changed_makes_it_stale() {
    let changed =
        json!([{"set": {"tools": later_tools()}}, {"send": {"method": "notifications/tools/list_changed"}}]);
    Pairing::each(&sample_spec(json!({})), &[], |rig, agent, _| {
        agent.play("get_item", changed.clone()).success();
        assert_eq!(agent.call("get_item", json!({})).refusal(), Some("destructive"));
        assert_eq!(agent.call("list_items", json!({})).error_code(), Some(-32602));
        agent.call("get_novelty", json!({})).success();
        assert_eq!(rig.witness.called(), ["get_item", "get_novelty"]);
    });
}

#[test]
fn a_listing_by_the_agent_makes_it_stale() {
    Pairing::each(&sample_spec(json!({})), &[], |rig, agent, _| {
        agent.call("get_item", json!({})).success();
        rig.witness.respec(json!({"tools": later_tools()}));
        assert_eq!(agent.tool_names(), ["get_novelty"]);
        assert_eq!(agent.call("get_item", json!({})).refusal(), Some("destructive"));
        agent.call("get_novelty", json!({})).success();
    });
}

#[test]
fn its_time_to_live_makes_it_stale() {
    let rig = Rig::new(sample_spec(json!({"ttl_ms": 1})));
    let mut agent = rig.start(&[]).open(Era::Modern);
    agent.call("get_item", json!({})).success();
    rig.witness.respec(json!({"tools": later_tools()}));
    wait_until("the change to be seen", || {
        agent.call("get_item", json!({})).refusal() == Some("destructive")
    });
}

#[test]
fn a_time_to_live_of_zero_does_not_cost_a_fetch_for_each_call() {
    let rig = Rig::new(sample_spec(json!({"ttl_ms": 0})));
    let mut agent = rig.start(&[]).open(Era::Modern);
    (0..30).for_each(|_| drop(agent.call("get_item", json!({})).success().clone()));
    assert!(rig.witness.received("tools/list").len() < 30);
}

#[test]
fn a_change_during_the_fetch_is_not_lost() {
    let old_page = json!({"result": {"tools": [tool("get_item"), tool("list_items")]}});
    let racing = json!([{"send": {"method": "notifications/tools/list_changed"}}, old_page]);
    let rig = Rig::new(json!({"tools": later_tools(), "methods": {"tools/list": {"turns": [racing, []]}}}));
    let mut agent = rig.connect(&[]);
    agent.call("list_items", json!({}));
    assert_eq!(agent.call("get_item", json!({})).refusal(), Some("destructive"));
}

#[test]
fn without_a_catalogue_nothing_is_forwarded_and_the_next_call_tries_again() {
    let failing = json!({"tools/list": {"error": {"code": -32603, "message": "The index is warming up"}}});
    Pairing::each(&sample_spec(json!({"methods": failing})), &[], |rig, agent, _| {
        assert_contains(&agent.call("get_item", json!({})).error(), "The index is warming up");
        rig.witness.respec(sample_spec(json!({})));
        agent.call("list_items", json!({})).success();
        assert_eq!(rig.witness.called(), ["list_items"]);
    });
}

#[test]
fn a_name_that_is_listed_twice_gets_the_stricter_verdict() {
    let (plain, destructive) = (tool("get_item"), later_tools()[0].take());
    for (tools, page_size) in
        [([&plain, &destructive], 2), ([&destructive, &plain], 2), ([&plain, &destructive], 1)]
    {
        let rig = Rig::new(json!({"tools": tools, "page_size": page_size}));
        assert!(rig.connect(&[]).call("get_item", json!({})).refusal().is_some());
        assert_eq!(rig.witness.called(), [] as [&str; 0]);
    }
}

#[test]
fn a_call_that_is_cancelled_while_the_catalogue_loads_is_never_sent() {
    let rig = Rig::new(sample_spec(json!({"methods": {"tools/list": {"wait_for": "go"}}})));
    let mut agent = rig.connect(&[]);
    let id = agent.begin("tools/call", json!({"name": "get_item"}));
    rig.witness.wait_for("tools/list", 1);
    agent.notify("notifications/cancelled", json!({"requestId": id}));
    agent.request("ping", json!({})).result();
    rig.witness.release("go");
    agent.call("list_items", json!({})).success();
    assert_eq!(rig.witness.called(), ["list_items"]);
}

#[test]
fn an_agent_that_calls_in_a_version_the_server_lacks_is_told_which_it_has() {
    let error = json!({"code": -32022, "message": "Unsupported", "data": {"supported": ["2027-01-01"]}});
    for pairing in Pairing::of(Era::Modern) {
        let rig = pairing.rig(sample_spec(json!({"methods": {"tools/list": {"error": error}}})));
        assert_eq!(pairing.connect(&rig, &[]).call("get_item", json!({}))["error"], error);
    }
}

#[test]
fn cancelling_the_call_that_began_the_fetch_fails_no_other() {
    let rig = Rig::new(sample_spec(json!({"methods": {"tools/list": {"wait_for": "go"}}})));
    let mut agent = rig.connect(&[]);
    let first = agent.begin("tools/call", json!({"name": "get_item"}));
    rig.witness.wait_for("tools/list", 1);
    let second = agent.begin("tools/call", json!({"name": "list_items"}));
    agent.notify("notifications/cancelled", json!({"requestId": first}));
    agent.request("ping", json!({})).result();
    rig.witness.release("go");
    agent.reply(&second).success();
}
