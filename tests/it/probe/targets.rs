//! Several targets, and servers that fail.

use super::*;

fn beside(name: &str, other: &Witness) -> Rig {
    Rig::new(shop(json!({}))).target_config(&format!("[targets.{name:?}]\n{}", other.entry()))
}

fn states(agent: &mut Client) -> Vec<Value> {
    each(&agent.ask("list_targets", json!({}))["targets"], "state")
}

#[test]
fn a_broken_target_harms_no_other_and_is_started_again_with_back_off() {
    let broken = Witness::local(json!({"on_start": [{"stderr": "no licence"}, {"exit": 3}]}));
    let rig = beside("tills", &broken);
    let mut agent = rig.connect(&PROBE);
    assert_eq!(states(&mut agent), ["not_started", "not_started"]);
    let answers: Vec<_> = (0..40).map(|_| agent.probe_on("tills", "get_note", json!({}))).collect();
    assert!(answers.iter().all(|answer| answer["code"] == "server_failed" && answer["outcome"] == "failed"));
    assert_contains(text(&answers[39]["reason"]), "no licence");
    assert!((2..12).contains(&broken.pids().len()), "{} starts", broken.pids().len());
    assert!(rig.witness.pids().is_empty());

    let found = agent.ask("search_tools", json!({"query": "note"}));
    assert_eq!(each(&found["tools"], "tool_id"), ["shop.get_note"]);
    assert_eq!(each(&found["unavailable_targets"], "name"), ["tills"]);
    assert_eq!(states(&mut agent), ["connected", "failing"]);

    broken.respec(shop(json!({})));
    let depth = wait_for("a new start", || {
        let mut answer = agent.probe_on("tills", "get_note", json!({}));
        (answer["outcome"] == "accepted").then(|| answer["gaps"]["depth_signal"].take())
    });
    assert_eq!((&depth["probes_executed"], &depth["probes_remaining"]), (&json!(1), &json!(99)));
}

#[test]
fn a_server_that_dies_is_started_again_and_what_was_learned_stays() {
    let rig = rig(json!({"calls": {"get_note": {"exit": 9}}}));
    let mut agent = rig.connect(&PROBE);
    agent.probe("list_items", json!({}));
    assert_eq!(agent.probe("get_note", json!({}))["code"], "server_failed");
    let gaps = agent.probe("get_item", json!({"item_id": "itm-1"}))["gaps"].take();
    assert_eq!(
        (&gaps["untraversed_identifiers_total"], &gaps["depth_signal"]["probes_executed"]),
        (&json!(4), &json!(3))
    );
    assert!(agent.close().success());
    assert_eq!(rig.witness.pids().len(), 2);
    wait_until("the servers to end", || !rig.witness.pids().into_iter().any(is_running));
}

#[test]
fn a_server_that_never_starts_holds_up_no_other_and_ends_with_readgate() {
    let silent = Witness::local(json!({"methods": {"initialize": "hang"}}));
    let rig = beside("tills", &silent);
    let mut agent = rig.connect(&PROBE);
    agent.begin("tools/call", json!({"name": "inspect_target", "arguments": {"target": "tills"}}));
    silent.wait_for("initialize", 1);
    assert_eq!(agent.probe("get_note", json!({}))["outcome"], "accepted");
    let found = agent.ask("search_tools", json!({"query": "note"}));
    assert_eq!(
        (&found["tools_total"], &found["unavailable_targets"][0]["state"]),
        (&json!(1), &json!("starting"))
    );
    agent.close();
    assert_eq!(silent.pids().len(), 1);
    wait_until("the server to end", || !silent.pids().into_iter().any(is_running));
}

#[test]
fn probes_that_arrive_together_share_one_start_and_an_exact_budget() {
    let rig = rig(json!({}));
    let mut agent = rig.connect(&["--mode", "probe", "--budget", "7"]);
    let run = json!({"name": "run_tool", "arguments": {"tool_id": "shop.list_items", "input": {}}});
    let ids: Vec<_> = (0..20).map(|_| agent.begin("tools/call", run.clone())).collect();
    assert_eq!(ids.iter().filter(|id| agent.reply(id).data()["outcome"] == "accepted").count(), 7);
    assert_eq!((rig.witness.called().len(), rig.witness.pids().len()), (7, 1));
    assert_eq!(agent.gaps()["depth_signal"]["probes_executed"], 7);
}

#[test]
fn no_server_can_claim_the_tool_id_of_another() {
    let other = Witness::local(json!({"tools": [tool("get_note")]}));
    let rig = beside("shop.eu", &other);
    rig.witness.respec(json!({"tools": [tool("eu.get_note")]}));
    let mut agent = rig.connect(&PROBE);
    let found = agent.ask("search_tools", json!({"query": "note"}))["tools"].take();
    for tool_id in each(&found, "tool_id") {
        assert_eq!(agent.ask("run_tool", json!({"tool_id": tool_id, "input": {}}))["outcome"], "accepted");
    }
    assert_eq!([rig.witness.called(), other.called()], [["eu.get_note"], ["get_note"]]);
}
