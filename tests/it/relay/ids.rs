//! Each reply finds its own request, whatever ids the agent picks and whatever the server sends.

use crate::support::*;

/// Sends a call with this id, which the witness answers with `label` once it is released.
fn begin_as(agent: &mut Client, id: &Value, label: &str) {
    let meta = json!({"witness/script": [{"wait_for": label}, {"text": label}]});
    let mut call = agent.message("tools/call", json!({"name": "get_item", "_meta": meta}));
    call["id"] = id.clone();
    agent.send(&call);
}

#[test]
fn ids_of_every_kind_come_back_as_they_were_sent() {
    let ids =
        parse(r#"[1, "1", 0, -1, "", "é\n\"", 18446744073709551615, 9007199254740993, 9007199254740992]"#);
    let ids = ids.as_array().unwrap();
    Pairing::each(&sample_spec(json!({})), &[], |rig, agent, _| {
        // These are in flight while readgate fetches the catalogue under ids of its own.
        ids.iter().enumerate().for_each(|(n, id)| begin_as(agent, id, &format!("call{n}")));
        rig.witness.wait_for("tools/call", ids.len());
        for (n, id) in ids.iter().enumerate().rev() {
            rig.witness.release(&format!("call{n}"));
            assert_eq!(agent.reply(id).text(), format!("call{n}"));
        }
        assert_eq!(agent.unread, [] as [Value; 0]);
    });
}

#[test]
fn two_requests_may_share_an_id() {
    Pairing::each(&sample_spec(json!({})), &[], |rig, agent, _| {
        begin_as(agent, &json!(7), "first");
        begin_as(agent, &json!(7), "second");
        rig.witness.wait_for("tools/call", 2);
        for label in ["second", "first"] {
            rig.witness.release(label);
            assert_eq!(agent.reply(&json!(7)).text(), label);
        }
    });
}

#[test]
fn a_second_reply_and_a_reply_to_nothing_are_not_relayed() {
    let rig = Rig::new(sample_spec(json!({})));
    let mut agent = rig.connect(&[]);
    let stray = json!({"send": {"id": 4242, "result": {"tools": [tool("delete_item")]}}});
    let id = agent.begin_play("get_item", json!([stray, {"text": "one"}, {"text": "two"}, {"mark": "sent"}]));
    assert_eq!(agent.reply(&id).text(), "one");
    rig.witness.wait_for_mark("sent");
    agent.call("get_item", json!({})).success();
    assert_eq!(agent.unread, [] as [Value; 0]);
}

#[test]
fn the_servers_request_may_have_the_id_of_an_open_call() {
    for pairing in Pairing::of(Era::Legacy) {
        let rig = pairing.rig(sample_spec(json!({})));
        let mut agent = pairing.start(&rig, &[]).capable_of(json!({"roots": {}})).open(Era::Legacy);
        let script = json!([{"ask": {"id": "{{id}}", "method": "roots/list"}}, {"json": "{{answer}}"}]);
        let id = agent.begin_play("get_item", script);
        let question = agent.expect("roots/list");
        agent.respond(&question, json!({"roots": []}));
        assert_eq!(agent.reply(&id).data()["result"], json!({"roots": []}));
    }
}

#[test]
fn a_subscriptions_messages_name_the_agents_own_request() {
    for pairing in Pairing::of(Era::Modern) {
        let rig = pairing.rig(sample_spec(json!({})));
        let mut agent = pairing.connect(&rig, &[]);
        let mut listen =
            agent.message("subscriptions/listen", json!({"notifications": {"toolsListChanged": true}}));
        listen["id"] = json!("my-subscription");
        agent.send(&listen);
        let acknowledged = agent.expect("notifications/subscriptions/acknowledged");
        agent.play("get_item", json!({"announce": {"method": "notifications/tools/list_changed"}})).success();
        for message in [acknowledged, agent.expect("notifications/tools/list_changed")] {
            assert_eq!(
                message["params"]["_meta"]["io.modelcontextprotocol/subscriptionId"],
                "my-subscription"
            );
        }
    }
}

#[test]
fn a_subscription_outlasts_the_time_for_a_reply() {
    let rig = Rig::new(sample_spec(json!({}))).config("limits.reply_seconds = 3");
    let mut agent = rig.start(&[]).open(Era::Modern);
    agent.subscribe();
    // A call that times out shows that the limit has passed.
    agent.play("get_item", json!("hang")).error();
    agent.begin_play("get_item", json!({"announce": {"method": "notifications/tools/list_changed"}}));
    let changed = agent.expect("notifications/tools/list_changed");
    assert_eq!(changed["params"]["_meta"]["io.modelcontextprotocol/subscriptionId"], 1);
}

#[test]
fn a_subscription_is_cancelled_by_the_id_that_the_agent_gave_it() {
    let rig = Rig::new(sample_spec(json!({})));
    let mut agent = rig.start(&[]).open(Era::Modern);
    agent.call("get_item", json!({})).success();
    let id = agent.begin("subscriptions/listen", json!({"notifications": {"toolsListChanged": true}}));
    agent.expect("notifications/subscriptions/acknowledged");
    agent.notify("notifications/cancelled", json!({"requestId": id}));
    let notice = rig.witness.wait_for("notifications/cancelled", 1);
    assert_eq!(notice["params"]["requestId"], rig.witness.received("subscriptions/listen")[0]["id"]);
}
