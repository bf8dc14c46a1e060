//! Catalogues without end, and schemas that are small to send and costly to use.

use super::messages::nested;
use super::*;

/// Answers every `tools/list` with `tools` and a cursor that it has not given before.
fn endless(tools: Value) -> Value {
    let page = json!({"result": {"tools": tools, "nextCursor": "after {{id}}"}});
    json!({"methods": {"tools/list": page}})
}

fn with_schema(schema: Value) -> Value {
    json!({"tools": [tool("get_item"), {"name": "get_costly", "inputSchema": schema}]})
}

#[test]
fn a_catalogue_without_end_is_given_up_on() {
    let wordy = json!({"name": "get_{{id}}", "description": "{{pad:30000}}"});
    for (tools, limit) in [
        (json!([]), "pages"),
        (json!(["get_a{{id}}", "get_b{{id}}", "get_c{{id}}"].map(tool)), "tools"),
        (json!([wordy]), "catalogue_bytes"),
    ] {
        for pairing in [STDIO, HTTP] {
            let rig =
                limited(pairing, endless(tools.clone()), "pages = 20\ntools = 30\ncatalogue_bytes = 200000");
            let mut agent = connect(pairing, &rig);
            assert_past(&agent.request("tools/list", json!({})), limit);
            assert_past(&agent.call("get_item", json!({})), limit);
            assert!(rig.witness.received("tools/list").len() <= 3 * 20);
            rig.witness.respec(sample_spec(json!({})));
            assert_works(&mut agent);
        }
    }
}

#[test]
fn a_schema_whose_references_multiply_disables_its_own_tool() {
    let level = |n: usize| {
        let next = json!({"$ref": format!("#/$defs/d{}", n + 1)});
        (format!("d{n}"), if n < 30 { json!({"allOf": [next, next, next]}) } else { json!({}) })
    };
    let schema = json!({"$ref": "#/$defs/d0", "$defs": Value::from_iter((0..=30).map(level))});
    let rig = limited(STDIO, with_schema(schema), "");
    let mut agent = connect(STDIO, &rig);
    let reply = agent.call("get_costly", json!({}));
    assert_eq!(reply.refusal(), Some("unusable_schema"));
    assert_contains(&reply.text(), "limits.schema_cost");
    assert_works(&mut agent);
}

#[test]
fn a_costly_pattern_is_cut_short() {
    let text = format!("{}!", "a".repeat(5_000));
    for (pattern, code) in [
        ("^(a+)+$", "invalid_arguments"),
        (r"^(a|a(?=a))+\1$", "invalid_arguments"),
        ("^((a{1000}){1000}){1000}$", "unusable_schema"),
    ] {
        let rig = limited(STDIO, with_schema(json!({"properties": {"a": {"pattern": pattern}}})), "");
        let mut agent = connect(STDIO, &rig);
        assert_eq!(agent.call("get_costly", json!({"a": text})).refusal(), Some(code), "{pattern}");
        assert_works(&mut agent);
    }
}

#[test]
fn a_definition_as_deep_as_can_be_configured_costs_only_its_own_tool() {
    let negated = |levels| (0..levels).fold(json!({}), |inner, _| Value::from_iter([("not", inner)]));
    // The envelope, the result, the array of tools and the tool are four of the levels.
    for (schema, passes) in
        [(negated(100), true), (negated(250), false), (json!({"default": nested(251)}), false)]
    {
        for pairing in [STDIO, HTTP] {
            let page = with_schema(schema.clone()).to_string();
            let spec = json!({"methods": {"tools/list": super::replies::raw_reply(pairing, &page)}});
            let rig = limited(pairing, spec, "nesting = 256");
            let mut agent = connect(pairing, &rig);
            assert_eq!(agent.tool_names().len(), 1 + usize::from(passes));
            assert_eq!(agent.call("get_costly", json!({})).refusal().is_none(), passes);
            assert_works(&mut agent);
        }
    }
}
