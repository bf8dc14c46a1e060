//! Streams toward the agent: event by event, and with no harm from a client that is slow or gone.

use super::*;

#[test]
fn the_answer_is_json_unless_there_is_something_to_stream() {
    let rig = Rig::remote(sample_spec(json!({"sse": true})));
    let listener = rig.listen(&[]);
    let plain = listener.post().message(&scripted_call(json!([]))).send();
    assert_eq!(plain.header("content-type"), Some("application/json"));
    let streamed = listener.post().message(&scripted_call(progress_step(1))).send();
    assert!(streamed.is_stream());
    assert_eq!(streamed.header("x-accel-buffering"), Some("no"));
    assert_eq!(streamed.messages().count(), 2, "the reply ends the stream");
}

#[test]
fn an_event_is_relayed_before_the_next_exists() {
    Pairing::each(&sample_spec(json!({})), &[], |rig, agent, _| {
        let id = agent.begin_play("get_item", json!([progress_step(1), {"wait_for": "go"}]));
        agent.expect("notifications/progress");
        rig.witness.release("go");
        agent.reply(&id).success();
    });
}

#[test]
fn closing_a_modern_request_cancels_it_upstream() {
    for rig in [Rig::new, Rig::remote].map(|rig| rig(sample_spec(json!({})))) {
        let listener = rig.listen(&[]);
        let cancelled = || {
            let notices = rig
                .witness
                .received("notifications/cancelled")
                .into_iter()
                .map(|it| it["params"]["requestId"].clone());
            notices
                .chain(rig.witness.events("closed").into_iter().map(|it| it["id"].clone()))
                .collect::<Vec<_>>()
        };
        let listen = modern("subscriptions/listen", json!({"notifications": {"toolsListChanged": true}}));
        for (request, method, count) in [
            (scripted_call(json!("hang")), "tools/call", 1),
            (scripted_call(json!([progress_step(1), "hang"])), "tools/call", 2),
            (listen, "subscriptions/listen", 1),
        ] {
            let socket = listener.post().message(&request).begin();
            let id = rig.witness.wait_for(method, count)["id"].take();
            drop(socket);
            wait_until("the cancellation", || cancelled().contains(&id));
        }
    }
}

#[test]
fn a_legacy_client_that_vanishes_cancels_nothing_and_its_call_is_recorded() {
    let rig = Rig::new(sample_spec(json!({"calls": {"get_item": {"wait_for": "go"}}})));
    let mut agent = rig.listen(&[]).connect(Era::Legacy);
    let call = agent.message("tools/call", json!({"name": "get_item"}));
    let socket = agent.http_request().message(&call).begin();
    rig.witness.wait_for("tools/call", 1);
    drop(socket);
    agent.call("list_items", json!({})).success();
    rig.witness.release("go");
    wait_until("the outcome", || rig.records()[0]["outcome"] == "accepted");
    assert_eq!(rig.witness.received("notifications/cancelled"), [] as [Value; 0]);
}

/// The most memory that a process has held.
#[cfg(target_os = "linux")]
fn peak_megabytes(process: &Process) -> usize {
    let status = std::fs::read_to_string(format!("/proc/{}/status", process.pid())).unwrap();
    status.split_once("VmHWM:").unwrap().1.split_whitespace().next().unwrap().parse::<usize>().unwrap() >> 10
}

#[cfg(target_os = "linux")]
#[test]
fn a_client_that_stops_reading_holds_bounded_memory_and_stalls_no_other() {
    const FLOOD_MEGABYTES: usize = 64;
    let rig = Rig::new(sample_spec(json!({})));
    let listener = rig.listen(&[]);
    let mut other = listener.connect(Era::Modern);
    other.call("list_items", json!({})).success();
    let before = peak_megabytes(&listener.process);

    let mut event = progress_step("{{n}}");
    event["send"]["params"]["message"] = "{{pad:65536}}".into();
    let flood = json!([{"repeat": {"times": FLOOD_MEGABYTES * 16, "do": event}}, {"mark": "flooded"}]);
    let _unread = listener.post().message(&scripted_call(flood)).begin();
    rig.witness.wait_for_mark("flooded");
    other.call("list_items", json!({})).success();
    let growth = peak_megabytes(&listener.process) - before;
    assert!(growth < FLOOD_MEGABYTES / 2, "memory grew by {growth} MB");
}

#[test]
fn a_slow_client_of_a_remote_server_loses_nothing() {
    let rig = Rig::remote(sample_spec(json!({})));
    let listener = rig.listen(&[]);
    let mut event = progress_step("{{n}}");
    event["send"]["params"]["message"] = "{{pad:32768}}".into();
    let slow = listener.post().message(&scripted_call(json!({"repeat": {"times": 400, "do": event}}))).send();
    for _ in 0..20 {
        listener.connect(Era::Modern).call("list_items", json!({})).success();
    }
    let heard: Vec<_> = slow.messages().map(|message| message["params"]["progress"].as_u64()).collect();
    assert_eq!(heard, (1..=400).map(Some).chain([None]).collect::<Vec<_>>());
}
