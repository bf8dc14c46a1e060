//! The schemas that real servers write all work.

use crate::support::*;

#[test]
fn each_draft_and_each_kind_of_reference_is_understood() {
    let below_ten =
        |draft: &str, bound: Value| json!({"$schema": draft, "type": "object", "properties": {"n": bound}});
    let number = json!({"exclusiveMaximum": 10});
    let tree = json!({"type": "object", "properties": {"n": number, "next": {"$ref": "#"}}});
    let cases = [
        (
            below_ten(
                "http://json-schema.org/draft-04/schema#",
                json!({"maximum": 10, "exclusiveMaximum": true}),
            ),
            json!({"n": 10}),
        ),
        (below_ten("http://json-schema.org/draft-07/schema#", number.clone()), json!({"n": 10})),
        (below_ten("https://json-schema.org/draft/2020-12/schema", number.clone()), json!({"n": 10})),
        (json!({"type": "object", "properties": {"pair": {"prefixItems": [number]}}}), json!({"pair": [10]})),
        (
            json!({"type": "object", "properties": {"n": {"$ref": "#/$defs/small"}}, "$defs": {"small": number}}),
            json!({"n": 10}),
        ),
        (tree, json!({"next": {"next": {"n": 10}}})),
    ];
    let tools = cases
        .iter()
        .enumerate()
        .map(|(n, (schema, _))| json!({"name": format!("get_{n}"), "inputSchema": schema}));
    let rig = Rig::new(json!({"tools": tools.collect::<Value>()}));
    let mut agent = rig.connect(&[]);
    for (n, (schema, unfit)) in cases.iter().enumerate() {
        let name = format!("get_{n}");
        assert_eq!(agent.call(&name, unfit.clone()).refusal(), Some("invalid_arguments"), "{schema}");
        agent.call(&name, parse(&unfit.to_string().replace("10", "9"))).success();
    }
    assert_eq!(rig.witness.calls().len(), cases.len());
}

#[test]
fn a_schema_that_points_elsewhere_disables_its_own_tool_and_is_never_fetched() {
    let elsewhere = Witness::remote(json!({}));
    let remote = tool_with("get_remote", json!({"n": {"$ref": elsewhere.url()}}));
    let rig = Rig::new(json!({"tools": [remote, tool("get_item")]}));
    let mut agent = rig.connect(&[]);
    assert_eq!(agent.tool_names(), ["get_item"]);
    assert_eq!(agent.call("get_remote", json!({"n": 1})).refusal(), Some("unusable_schema"));
    agent.call("get_item", json!({})).success();
    assert_eq!(elsewhere.events("http"), [] as [Value; 0]);
}

#[test]
fn an_error_result_is_not_held_to_the_output_schema() {
    let mut typed = tool("get_item");
    typed["outputSchema"] = json!({"type": "object", "required": ["id"]});
    let mut failure = text_result("No such item");
    failure["isError"] = true.into();
    let rig = Rig::new(json!({"tools": [typed], "results": {"get_item": failure}}));
    let reply = rig.connect(&[]).call("get_item", json!({}));
    assert_eq!((reply.text().as_str(), reply.refusal()), ("No such item", None));
}
