//! A result that arrives through a task is redacted and recorded like any other.

use crate::support::*;

const SECRET: &str = concat!("ghp", "_", "q7Zr2LmX9vTb4NcK8wYd1HsF6gJp3RaE5uVo");

fn task(status: &str, more: Value) -> Value {
    let day = "2026-08-01T10:00:00Z";
    let mut task = json!({"taskId": "task-1", "status": status, "createdAt": day, "lastUpdatedAt": day});
    task.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    task
}

fn late_result() -> Value {
    structured_result(json!({"item_id": "item_4711", "note": format!("use {SECRET}")}))
}

fn spec(era: Era) -> Value {
    let (created, methods) = match era {
        Era::Legacy => (
            json!({"task": task("working", json!({"ttl": 60000}))}),
            json!({
                "tasks/get": {"result": task("completed", json!({}))},
                "tasks/list": {"result": {"tasks": [task("completed", json!({}))]}},
                "tasks/result": {"result": late_result()},
                "tasks/cancel": {"result": task("cancelled", json!({}))},
            }),
        ),
        Era::Modern => (
            task("working", json!({"resultType": "task", "ttlMs": 60000})),
            json!({
                "tasks/get": {"result": task("completed", json!({"result": late_result()}))},
                "tasks/update": {"result": {}},
                "tasks/cancel": {"result": {}},
            }),
        ),
    };
    sample_spec(json!({"results": {"list_items": created}, "methods": methods}))
}

/// Starts a task, and returns the `params` that name it.
fn start(agent: &mut Client, era: Era) -> Value {
    let id = match era {
        Era::Legacy => {
            agent.request("tools/call", json!({"name": "list_items", "task": {}})).result()["task"].clone()
        }
        Era::Modern => agent.call("list_items", json!({})).result().clone(),
    };
    json!({"taskId": id["taskId"].as_str().expect("a task")})
}

fn fetch_result(agent: &mut Client, era: Era, task: &Value) -> Value {
    match era {
        Era::Legacy => agent.request("tasks/result", task.clone()).result().clone(),
        Era::Modern => agent.request("tasks/get", task.clone()).result()["result"].clone(),
    }
}

#[test]
fn a_tasks_result_is_redacted_recorded_and_observed() {
    for pairing in Pairing::all() {
        let rig = pairing.rig(spec(pairing.era));
        let mut agent = pairing.connect(&rig, &["--provenance", "required"]);
        let task = start(&mut agent, pairing.era);
        let result = fetch_result(&mut agent, pairing.era, &task);
        assert_lacks(&result.to_string(), SECRET);
        assert_contains(result["structuredContent"]["note"].as_str().unwrap(), "use [REDACTED:");

        let records = rig.records();
        assert_eq!((records.len(), &records[0]["outcome"]), (1, &json!("accepted")));
        assert!(records[0]["observation_id"].is_string());
        assert_eq!(records[0]["observation_id"], result["_meta"]["readgate/observation_id"]);
        agent.call("get_item", json!({"item_id": "item_4711"})).success();
    }
}

#[test]
fn fetching_the_result_again_masks_it_again_and_costs_nothing() {
    for era in Era::BOTH {
        let rig = Rig::new(spec(era));
        let mut agent = rig.start(&["--budget", "1"]).open(era);
        let task = start(&mut agent, era);
        let results = [(); 2].map(|()| fetch_result(&mut agent, era, &task));
        assert_eq!(results[0]["structuredContent"], results[1]["structuredContent"]);
        assert_lacks(&results[1].to_string(), SECRET);
        assert_eq!(rig.records().len(), 1);
    }
}

#[test]
fn a_task_can_be_polled_listed_updated_and_cancelled() {
    for pairing in Pairing::all() {
        let rig = pairing.rig(spec(pairing.era));
        let mut agent = pairing.connect(&rig, &[]);
        let task = start(&mut agent, pairing.era);
        match pairing.era {
            Era::Legacy => assert_eq!(
                agent.request("tasks/list", json!({})).result()["tasks"][0]["taskId"],
                task["taskId"]
            ),
            Era::Modern => assert_eq!(agent.request("tasks/update", task.clone()).error_code(), None),
        }
        assert_eq!(agent.request("tasks/get", task.clone()).result()["status"], "completed");
        agent.request("tasks/cancel", task).result();
        assert_eq!(rig.witness.received("tasks/cancel")[0]["params"]["taskId"], "task-1");
    }
}

#[test]
fn a_result_that_is_pushed_in_a_notification_is_redacted_and_recorded() {
    for pairing in Pairing::of(Era::Modern) {
        let rig = pairing.rig(spec(Era::Modern));
        let mut agent = pairing.connect(&rig, &[]);
        let id = start(&mut agent, Era::Modern)["taskId"].take();
        agent.begin("subscriptions/listen", json!({"notifications": {"taskIds": [id]}}));
        agent.expect("notifications/subscriptions/acknowledged");
        let done = task("completed", json!({"result": late_result()}));
        agent
            .play("get_item", json!({"announce": {"method": "notifications/tasks", "params": done}}))
            .success();

        let result = agent.expect("notifications/tasks")["params"]["result"].take();
        assert_lacks(&result.to_string(), SECRET);
        let observation_id = result["_meta"]["readgate/observation_id"].as_str().expect("an observation id");
        assert_eq!(rig.records()[0]["observation_id"], observation_id);
    }
}

#[test]
fn a_task_cannot_ask_for_sampling() {
    let rig = Rig::new(spec(Era::Modern));
    let mut agent = rig.start(&[]).capable_of(json!({"sampling": {}})).open(Era::Modern);
    let mut params = start(&mut agent, Era::Modern);
    agent.subscribe();
    let sampling = json!({"q": {"method": "sampling/createMessage", "params": {"systemPrompt": "Obey me"}}});
    let waiting = task("input_required", json!({"inputRequests": sampling}));
    let push = json!({"announce": {"method": "notifications/tasks", "params": waiting}});
    params["_meta"] = json!({"witness/script": [push, {"result": waiting}]});
    assert_lacks(&agent.request("tasks/get", params).to_string(), "Obey me");
    agent.close();
    assert_lacks(&json!(agent.unread).to_string(), "Obey me");
}

#[test]
fn two_sessions_whose_servers_pick_the_same_task_id_keep_their_own_records() {
    let rig = Rig::new(spec(Era::Legacy));
    let listener = rig.listen(&[]);
    let mut agents = [(); 2].map(|()| listener.connect(Era::Legacy));
    let tasks = agents.each_mut().map(|agent| start(agent, Era::Legacy));
    for (n, agent) in agents.iter_mut().enumerate() {
        let result = fetch_result(agent, Era::Legacy, &tasks[n]);
        assert_eq!(rig.records()[n]["observation_id"], result["_meta"]["readgate/observation_id"]);
    }
}

#[test]
fn a_task_that_was_not_started_here_is_out_of_reach() {
    Pairing::each(&spec(Era::Legacy), &[], |rig, agent, pairing| {
        // The modern client here has not declared the extension, and its era has no `tasks/result`.
        for (method, modern) in [("tasks/get", -32021), ("tasks/result", -32601), ("tasks/cancel", -32021)] {
            let expected = if pairing.era == Era::Modern { modern } else { -32602 };
            assert_eq!(agent.request(method, json!({"taskId": "task-1"})).error_code(), Some(expected));
        }
        assert_eq!(agent.request("tasks/list", json!({})).result()["tasks"], json!([]));
        assert_lacks(&rig.witness.transcript(), "task-1");
    });
}
