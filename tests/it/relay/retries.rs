//! The retry that follows an `input_required` result is gated and counted like any call.

use crate::support::*;

/// It has the look of a secret, and must pass untouched all the same.
const STATE: &str = "eyJhbGciOiJIUzI1NiJ9.eyJzdGVwIjoxLCJzaGVsZiI6bnVsbH0.c2lnbmF0dXJlLW9mLXRoZS1zdGF0ZQ";

fn spec() -> Value {
    let question = json!({"shelf": {"method": "elicitation/create", "params": {"message": "Which shelf?"}}});
    let script = json!({"if": {
        "is": {"/params/requestState": STATE},
        "then": {"json": "{{/params/inputResponses}}"},
        "else": {"result": {"resultType": "input_required", "inputRequests": question, "requestState": STATE}},
    }});
    sample_spec(json!({"methods": {"tools/call": script}}))
}

fn retry(agent: &mut Client, tool: &str, arguments: Value) -> Reply {
    let responses = json!({"shelf": {"action": "accept", "content": {"shelf": "top"}}});
    let params =
        json!({"name": tool, "arguments": arguments, "requestState": STATE, "inputResponses": responses});
    agent.request("tools/call", params)
}

#[test]
fn a_retry_completes_the_call_in_the_process_that_asked() {
    for pairing in Pairing::of(Era::Modern) {
        let rig = pairing.rig(spec());
        let mut agent = pairing.connect(&rig, &[]);
        assert_eq!(agent.call("get_item", json!({})).result()["requestState"], STATE);
        let reply = retry(&mut agent, "get_item", json!({}));
        assert_eq!(reply.data()["shelf"]["content"]["shelf"], "top");

        let (calls, records) = (rig.witness.received("tools/call"), rig.records());
        assert_eq!(calls[0]["pid"], calls[1]["pid"]);
        assert_eq!((records.len(), &records[1]["observation_id"]), (2, &json!(reply.observation_id())));
    }
}

#[test]
fn a_retry_cannot_change_into_a_write() {
    let rig = Rig::new(spec());
    let mut agent = rig.start(&[]).open(Era::Modern);
    agent.call("execute_sql", json!({"sql": "SELECT 1"})).success();
    assert_eq!(
        retry(&mut agent, "execute_sql", json!({"sql": "DROP TABLE t"})).refusal(),
        Some("write_statement")
    );
    assert_eq!(retry(&mut agent, "delete_item", json!({})).refusal(), Some("destructive"));
    assert_eq!(rig.witness.calls().len(), 1);
}

#[test]
fn a_retry_spends_the_budget() {
    let rig = Rig::new(spec());
    let mut agent = rig.start(&["--budget", "2"]).open(Era::Modern);
    agent.call("get_item", json!({})).success();
    retry(&mut agent, "get_item", json!({})).success();
    assert_eq!(retry(&mut agent, "get_item", json!({})).refusal(), Some("budget_exhausted"));
    assert_eq!(rig.witness.calls().len(), 2);
}
