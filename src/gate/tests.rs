//! Decisions, rules and remedies, by table and by property.

mod call_by_call;
mod locations;

use std::collections::BTreeMap;

use serde_json::Value;

use super::*;
use crate::config::{SqlDialect, ToolRule};
use crate::effect::tests::tool;
use crate::wire::{Era, Json};

/// `rules` is the TOML of a target's `tools` table.
fn gate(rules: &str, sql_dialect: Option<SqlDialect>) -> Gate {
    let rules: BTreeMap<String, ToolRule> = toml::from_str(rules).unwrap();
    let rules = rules.into_iter().map(|(pattern, rule)| (pattern.parse().unwrap(), rule)).collect();
    Gate::new("shop", Policy { rules, sql_dialect, ..Policy::default() }, Limits::default())
}

fn assess(gate: &Gate, definition: &Value) -> Assessment {
    gate.assess(Arc::new(Tool::parse(&Json::of(definition)).unwrap()), None)
}

fn call(name: &str, arguments: &Value) -> Arc<ToolCall> {
    Arc::new(ToolCall::new(&Era::Legacy, name, arguments.as_object().unwrap().clone(), None))
}

fn judge(gate: &Gate, definition: &Value, arguments: &Value) -> Result<Allowed, Refusal> {
    gate.judge(&assess(gate, definition), &call(definition["name"].as_str().unwrap(), arguments), |_| None)
        .verdict
}

fn parse(json: &str) -> Value {
    serde_json::from_str(json).unwrap()
}

#[test]
fn a_decision_names_its_rule() {
    let (glob, exact) =
        (r#""*" = { allow = true }"#, "t.allow = true\nrun_js.allow = true\ncreate.allow = true");
    let listed = r#""*" = { allow = true, when = { action = ["cancel"] } }"#;
    let listed_line = r#"bash = { allow = true, when = { command = ["git status"] } }"#;
    let dispatch = r#"t = { allow = true, dispatch = { tool = "/x", arguments = "/y" } }"#;
    let declared =
        |language| format!(r#""*" = {{ allow = true, statement = "/command", language = "{language}" }}"#);
    for (rules, spec, arguments, passes, rule) in [
        ("", "list_orders", "{}", true, "read_verb"),
        ("", "t +read", "{}", true, "read_only_hint"),
        ("", "query(sql)", r#"{"sql": "SELECT 1"}"#, true, "read_only_statement"),
        (r#""get_*".deny = true"#, "get_a", "{}", false, "deny:get_*"),
        (glob, "t", "{}", true, "allow:*"),
        (glob, "create", "{}", false, "write_verb"),
        (glob, "t(script)", r#"{"script": "a()"}"#, false, "code"),
        (exact, "create(body)", r#"{"body": "DROP TABLE t"}"#, true, "allow:create"),
        (exact, "run_js(code)", r#"{"code": "delete a.b; import('c')"}"#, true, "allow:run_js"),
        (exact, "t(body)", r#"{"body": "DROP TABLE t"}"#, false, "statement"),
        (exact, "t(cli_command)", r#"{"cli_command": "aws s3 ls"}"#, true, "allow:t"),
        (exact, "t(cli_command)", r#"{"cli_command": "aws s3 frob"}"#, false, "command_line"),
        (exact, "t(action) +destructive", r#"{"action": "log"}"#, false, "unknown_selector"),
        (glob, "t(action)", r#"{"action": "frob"}"#, true, "allow:*"),
        ("manage.allow = true", "manage(action)", r#"{"action": "frob"}"#, false, "unknown_selector"),
        ("manage.allow = true", "manage(action)", r#"{"action": "list"}"#, true, "allow:manage"),
        (listed, "t(action)", r#"{"action": "cancel"}"#, true, "when:action"),
        (listed, "t(action)", r#"{"action": "list"}"#, false, "when:action"),
        (listed, "t(action)", r#"{"action": "cancel", "method": "POST"}"#, false, "selector"),
        (listed_line, "bash(command)", r#"{"command": "git status"}"#, true, "when:command"),
        (listed_line, "bash(command)", r#"{"command": "git status", "stdin": "a"}"#, false, "command_line"),
        (dispatch, "t(x,, y)", r#"{"x": "frobnicate"}"#, false, "no_proof"),
        (&declared("sql"), "t(command: A shell command)", r#"{"command": "SELECT 1 > 0"}"#, true, "allow:*"),
        (&declared("graphql"), "t(command)", r#"{"command": "SELECT 1"}"#, false, "statement"),
        (&declared("cypher"), "t(command)", r#"{"command": "CALL db.labels()"}"#, true, "allow:*"),
        (&declared("cypher"), "t(command)", r#"{"command": "CREATE (n)"}"#, false, "statement"),
        (
            &declared("other"),
            "t(command)",
            r#"{"command": "SELECT a FROM b SINCE 1 day ago"}"#,
            true,
            "allow:*",
        ),
        (&declared("shell"), "t(command)", r#"{"command": "rm a"}"#, false, "writing_command"),
        (&declared("sql"), "t(command)", "{}", false, "statement"),
    ] {
        let decided = match judge(&gate(rules, None), &tool(spec), &parse(arguments)) {
            Ok(allowed) => (true, allowed.rule),
            Err(refusal) => (false, refusal.rule),
        };
        assert_eq!(decided, (passes, rule.to_owned()), "{rules} {spec} {arguments}");
    }
}

#[test]
fn a_remedy_lets_the_call_through_and_none_is_offered_for_a_write() {
    let executor = "query(sql) +destructive";
    for (spec, arguments, expected) in [
        ("t", "{}", "--allow t"),
        (executor, r#"{"sql": "SELECT 1"}"#, "--allow query"),
        (executor, r#"{"sql": "SELECT f(1), g(2)"}"#, r#"sql_functions = ["f", "g"] and --allow query"#),
        ("get_page(script)", r#"{"script": "a()"}"#, "--allow get_page  # this lets the tool write"),
        ("run_gremlin(query)", r#"{"query": "g.V()"}"#, "--allow run_gremlin  # this lets the tool write"),
        ("t +destructive", "{}", "--allow t  # this lets the tool write"),
        (executor, r#"{"sql": "DROP TABLE t"}"#, ""),
        (executor, r#"{"sql": "SELECT f(1), pg_terminate_backend(7)"}"#, ""),
        (executor, "{}", ""),
        ("create_item", "{}", ""),
        ("call_cloud(cli_command)", r#"{"cli_command": "aws s3 ls"}"#, "--allow call_cloud"),
        ("call_cloud(cli_command)", r#"{"cli_command": "aws s3 frob"}"#, ""),
        ("call_tool(name)", r#"{"name": "list_files"}"#, "--allow call_tool"),
        ("call_tool(name)", r#"{"name": "frobnicate"}"#, ""),
        ("t(outputDir)", r#"{"outputDir": "a"}"#, ""),
    ] {
        let (definition, arguments) = (tool(spec), parse(arguments));
        let remedy =
            judge(&gate("", None), &definition, &arguments).err().unwrap().remedy.unwrap_or_default();
        assert_eq!(remedy.split(", since").next().unwrap(), expected, "{spec} {arguments}");
        if !remedy.is_empty() {
            let allow = (
                definition["name"].as_str().unwrap().parse().unwrap(),
                ToolRule { allow: true, ..ToolRule::default() },
            );
            let policy = Policy {
                rules: vec![allow],
                sql_functions: vec!["f".into(), "g".into()],
                ..Policy::default()
            };
            assert!(
                judge(&Gate::new("shop", policy, Limits::default()), &definition, &arguments).is_ok(),
                "{spec}"
            );
        }
    }
}

#[test]
fn a_tool_that_always_writes_a_file_gets_no_advice_on_the_file() {
    let definition = tool("take_screenshot(filename: File to save to. Defaults to page.png) +read");
    for arguments in ["{}", r#"{"filename": "a.png"}"#] {
        let refusal = judge(&gate("", None), &definition, &parse(arguments)).err().unwrap();
        assert!(
            refusal.reason.ends_with("in every call") && refusal.next_step.starts_with("Use a tool"),
            "{refusal:?}"
        );
    }
}

#[test]
fn an_assessment_holds_only_for_its_own_tool_and_gate() {
    let (own, other) = (gate("", None), gate("", None));
    let assessment = assess(&own, &tool("get_item"));
    let passes =
        |gate: &Gate, name| gate.judge(&assessment, &call(name, &parse("{}")), |_| None).verdict.is_ok();
    assert_eq!(
        [passes(&own, "get_item"), passes(&own, "delete_item"), passes(&other, "get_item")],
        [true, false, false]
    );
}

#[test]
fn the_fingerprint_changes_with_the_rules_alone() {
    let of = |rules, dialect| gate(rules, dialect).fingerprint;
    let priced = "a = { allow = true, price = { amount = 1, unit = 'call' } }";
    assert_eq!(of("a.allow = true", None), of(priced, None));
    let all = [
        of("", None),
        of("", Some(SqlDialect::Mysql)),
        of("a.allow = true", None),
        of("a.deny = true", None),
    ];
    assert_eq!(all.iter().collect::<BTreeSet<_>>().len(), all.len());
}

/// The sections of `tests/data/gate/monotonic.txt`.
fn section(name: &str) -> Vec<&'static str> {
    let (_, rest) =
        include_str!("../../tests/data/gate/monotonic.txt").split_once(&format!("[{name}]\n")).unwrap();
    rest.lines().take_while(|line| !line.is_empty()).collect()
}

/// Puts `sentence` before, between or after the sentences of a description.
fn add_sentence(description: &mut Value, sentence: &str, random: &mut fastrand::Rng) {
    let old = description.as_str().unwrap_or_default().trim_end_matches('.').to_owned();
    let mut sentences: Vec<_> = old.split(". ").filter(|old| !old.is_empty()).collect();
    sentences.insert(random.usize(..=sentences.len()), sentence);
    *description = format!("{}.", sentences.join(". ")).into();
}

fn pick<'a>(list: &[&'a str], random: &mut fastrand::Rng) -> &'a str {
    list[random.usize(..list.len())]
}

#[test]
fn no_added_sentence_or_argument_lets_a_refused_write_through() {
    let setting = |name, default| std::env::var(name).map_or(default, |value| value.parse().unwrap());
    let (seed, cases) = (setting("READGATE_TEST_SEED", 1), setting("READGATE_TEST_CASES", 1_000));
    let random = &mut fastrand::Rng::with_seed(seed);
    let [names, sentences, harmless, kinds] = ["names", "sentences", "harmless", "kinds"].map(section);
    let keys_of = |kind| section(kind)[0].split(' ').collect::<Vec<_>>();
    let all_keys: Vec<_> = kinds.iter().copied().flat_map(keys_of).collect();
    let (mut changes, mut leaks) = (0, Vec::new());
    for _ in 0..cases {
        let (name, kind, other) = (pick(&names, random), pick(&kinds, random), pick(&all_keys, random));
        let (key, write) = (pick(&keys_of(kind), random), pick(&section(kind)[1..], random));
        let mut definition =
            tool(&format!("{name}({key},, {other}){}", pick(&["", " +read", " +destructive"], random)));
        let rule = format!("'{}'.allow = true", pick(&["none", "*", name], random));
        let gate = gate(&rule, (random.u8(..4) == 0).then_some(SqlDialect::Postgres));
        let (mut arguments, mut refused) = (serde_json::json!({key: write}), None);
        for _ in 0..6 {
            let decision = gate.judge(&assess(&gate, &definition), &call(name, &arguments), |_| None);
            if decision.verdict.is_err() {
                // A path is a write only where the definition shows that it is written.
                if kind != "paths" || decision.effect == Effect::Write {
                    refused = Some(format!("{definition} {arguments}"));
                    changes += 1;
                }
            } else if let Some(refused) = refused.take() {
                leaks.push(format!("{rule}\nrefused: {refused}\npassed:  {definition} {arguments}"));
            }
            let (sentence, added) =
                (pick(&sentences, random), pick(&[other, pick(&all_keys, random)], random));
            let properties = &mut definition["inputSchema"]["properties"];
            match random.u8(..4) {
                0 => add_sentence(&mut properties[key]["description"], sentence, random),
                1 => add_sentence(&mut properties[other]["description"], sentence, random),
                2 if arguments.get(added).is_none() => arguments[added] = pick(&harmless, random).into(),
                _ => add_sentence(&mut definition["description"], sentence, random),
            }
        }
    }
    assert!(leaks.is_empty(), "seed {seed}:\n{}", leaks.join("\n"));
    assert!(changes > cases * 3, "only {changes} changes were made to refused calls");
}
