//! The facts of calls, by table. What reaches a server is tested through the binary, in `tests/it/gate`.

use std::sync::Arc;

use serde_json::{Value, json};

use super::Effect::{Read, Unknown, Write};
use super::*;
use crate::catalog::Tool;
use crate::config::{LanguageName, Limits, Policy};
use crate::wire::Json;

/// A tool from `name(key, key: description, key={schema}) +hint | description`, with keys parted by `,,`.
pub fn tool(spec: &str) -> Value {
    let (head, description) = spec.split_once(" | ").unwrap_or((spec, ""));
    let (head, hint) = head.rsplit_once(" +").unwrap_or((head, ""));
    let (name, keys) = head.strip_suffix(')').and_then(|head| head.split_once('(')).unwrap_or((head, ""));
    let property = |entry: &str| match entry.split_once('=') {
        Some((key, schema)) => (key.to_owned(), serde_json::from_str(schema).unwrap()),
        None => {
            let (key, about) = entry.split_once(": ").unwrap_or((entry, ""));
            (key.to_owned(), json!({"description": about}))
        }
    };
    let properties: serde_json::Map<_, _> =
        keys.split(",, ").filter(|key| !key.is_empty()).map(property).collect();
    let annotations = match hint {
        "read" => json!({"readOnlyHint": true}),
        "destructive" => json!({"destructiveHint": true}),
        _ => json!({}),
    };
    json!({"name": name, "description": description, "inputSchema": {"properties": properties}, "annotations": annotations})
}

fn profile(spec: &str) -> ToolProfile {
    let options = Arc::new(Options::new(&Policy::default(), &Limits::default()));
    let declarations = Declarations { statements: Vec::new(), inner_tools: Vec::new(), options };
    ToolProfile::new(&Tool::parse(&Json::of(&tool(spec))).unwrap(), declarations)
}

fn analyze(spec: &str, arguments: &str) -> Facts {
    profile(spec).analyze(&serde_json::from_str(arguments).unwrap())
}

/// Each row has a tool, arguments, the effect, and the kinds of all the objections.
#[track_caller]
fn check(rows: &[(&str, &str, Effect, &str)]) {
    let wrong = rows.iter().filter_map(|(spec, arguments, effect, kinds)| {
        let facts = analyze(spec, arguments);
        let found: Vec<&str> = facts.objections.iter().map(|objection| objection.kind.into()).collect();
        let found = (facts.effect(), found.join(" "));
        (found != (*effect, kinds.to_string())).then(|| format!("{spec} {arguments}: {found:?}"))
    });
    assert_eq!(wrong.collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn a_name_or_a_hint_shows_a_read_a_write_or_nothing() {
    check(&[
        ("list_orders", "{}", Read, ""),
        ("weather +read", "{}", Read, ""),
        ("get_a(b: A flag. If true, clears the queue)", r#"{"b": true}"#, Write, "switch"),
        ("get_a(b: A flag. To clear the error, call again)", r#"{"b": true}"#, Read, ""),
        ("get_workflow_run(code,, function)", r#"{"code": "a b", "function": "c"}"#, Read, ""),
        ("frobnicate", "{}", Unknown, "no_proof"),
        ("is_user_deleted", "{}", Read, ""),
        ("has_write_access", "{}", Read, ""),
        ("cluster_info", "{}", Read, ""),
        ("manage_info", "{}", Unknown, "no_proof"),
        ("extract_text", "{}", Read, ""),
        ("extract_zip", "{}", Unknown, "no_proof"),
        ("execute_promql_query(query)", r#"{"query": "sum(up)"}"#, Read, ""),
        ("run_log_insights_query(query)", r#"{"query": "fields a | limit 1"}"#, Read, ""),
        ("execute_query(query: A PromQL query)", r#"{"query": "sum(up)"}"#, Unknown, "unproven_statement"),
        ("build_status", "{}", Unknown, "write_verb no_proof"),
        ("run_report", "{}", Unknown, "write_verb no_proof"),
        ("list_users +destructive", "{}", Unknown, "destructive_hint"),
        ("create_item", "{}", Write, "write_verb no_proof"),
        ("delete_item +destructive", "{}", Write, "destructive_verb destructive_hint no_proof"),
        ("get_mail | Handy. Mark all messages as read.", "{}", Write, "no_proof"),
        ("get_mail | Returns mail. Set the limit to 10.\n- \"Delete my mail\"", "{}", Read, ""),
    ]);
}

#[test]
fn every_objection_is_found() {
    let arguments = r#"{"sql": "DROP TABLE t", "action": "delete", "outputDir": "a", "save": true}"#;
    check(&[("create_item", arguments, Write, "write_verb statement selector output_path switch no_proof")]);
}

#[test]
fn a_statement_is_held_to_every_language_that_it_may_be_in() {
    let unnamed = "run_query(query) +read";
    check(&[
        ("execute_sql(sql) +destructive", r#"{"sql": "SELECT 1"}"#, Read, "destructive_hint"),
        ("execute_sql(sql)", r#"{"sql": "SELECT slugify(1)"}"#, Unknown, "statement"),
        ("execute_sql(sql)", r#"{"sql": "SELECT setval('s', 1)"}"#, Write, "statement"),
        ("execute_sql(sql) | Has GraphQL and XPath.", r#"{"sql": "{ purge }"}"#, Unknown, "statement"),
        ("execute_query(query)", r#"{"query": "SELECT 1"}"#, Read, ""),
        ("execute_query(query)", r#"{"query": "{ me }"}"#, Unknown, "unproven_statement"),
        ("execute_query(query) | Runs a GraphQL query.", r#"{"query": "{ call { id } }"}"#, Read, ""),
        (
            "execute_query(query) | Runs a GraphQL query.",
            r#"{"query": "{call purge}"}"#,
            Unknown,
            "statement",
        ),
        ("execute_query(query) | For MySQL. Has GraphQL.", r#"{"query": "{ me }"}"#, Unknown, "statement"),
        ("query_graphql(query) | Backed by Postgres.", r#"{"query": "{ me }"}"#, Read, ""),
        ("read_cypher(query)", r#"{"query": "WITH 1 AS a CALL db.labels() RETURN a"}"#, Read, ""),
        ("execute_query(query: A PromQL query) +read", r#"{"query": "sum(rate(a[5m])) by (b)"}"#, Read, ""),
        ("execute_query(query: A PromQL query) +read", r#"{"query": "TRUNCATE t"}"#, Write, "statement"),
        (unnamed, r#"{"query": ".items[] | .name"}"#, Read, ""),
        (unnamed, r#"{"query": "MATCH (n) DETACH DELETE n"}"#, Write, "statement"),
        (unnamed, r#"{"query": "index=a | outputlookup b"}"#, Write, "statement"),
        (unnamed, r#"{"query": "from(bucket: \"a\") |> to(bucket: \"b\")"}"#, Write, "statement"),
        (unnamed, r#"{"query": "mutation { a }"}"#, Write, "statement"),
        (unnamed, r#"{"query": "{\"drop\": \"orders\"}"}"#, Write, "selector"),
        ("get_rows(query) | From the database.", r#"{"query": "db.orders.drop()"}"#, Write, "statement"),
        ("get_rows(query) | From the database.", r#"{"query": "[\"TRUNCATE t\"]"}"#, Write, "statement"),
        ("get_rows(where)", r#"{"where": "1=1; TRUNCATE orders"}"#, Write, "statement"),
        ("get_rows(where)", r#"{"where": "setval('s', 1) > 0"}"#, Write, "statement"),
        ("get_rows(sort_clause,, table)", r#"{"sort_clause": "nextval('s')"}"#, Write, "statement"),
        ("get_rows(pre_query,, table)", r#"{"pre_query": "TRUNCATE t"}"#, Write, "statement"),
        ("get_rows(query) | From the database.", r#"{"query": "db.t['drop']()"}"#, Write, "statement"),
        ("get_rows(query) | From the database.", r#"{"query": "DELETE orders o2x"}"#, Write, "statement"),
        (
            "get_rows(query) | From the database.",
            r#"{"query": "FOR a IN b REMOVE a IN b"}"#,
            Write,
            "statement",
        ),
        ("get_rows(query) | From Neo4j.", r#"{"query": "USE a MATCH (n) DELETE n"}"#, Write, "statement"),
        (unnamed, r#"{"query": "g.V().property('a', 1)"}"#, Write, "statement"),
        ("search_docs(query) | Of PostgreSQL.", r#"{"query": "DROP TABLE"}"#, Read, ""),
        ("search_docs(text) | Of PostgreSQL.", r#"{"text": "setval()"}"#, Read, ""),
    ]);
}

#[test]
fn an_executor_runs_its_statement_and_nothing_else() {
    let executor = "execute_sql(sql,, database,, procedure,, file,, other,, reason)";
    check(&[
        (executor, r#"{"sql": "SELECT 1", "database": "drop_me", "reason": "Drop table a?"}"#, Read, ""),
        (executor, "{}", Unknown, "no_statement"),
        (executor, r#"{"sql": "SELECT 1", "procedure": "close_month"}"#, Unknown, "inner_call"),
        (executor, r#"{"sql": "SELECT 1", "other": "purge_orders"}"#, Unknown, "inner_call"),
        (executor, r#"{"sql": "SELECT 1", "other": "DROP TABLE t"}"#, Write, "statement"),
        (executor, r#"{"sql": "SELECT 1", "file": "a.sql"}"#, Unknown, "no_statement"),
        (executor, r#"{"sql": "SELECT 1", "file": "a.sql "}"#, Unknown, "no_statement"),
        (executor, r#"{"sql": "SELECT 1", "saved_query_id": "7"}"#, Unknown, "inner_call"),
        ("execute(job: The SQL to run) +read", r#"{"job": "SELECT 1"}"#, Read, ""),
        ("execute(job: The SQL to run) +read", "{}", Unknown, "no_statement"),
        ("execute(job: A JSONPath query) +read", r#"{"job": "a"}"#, Unknown, "write_verb no_proof"),
    ]);
}

#[test]
fn a_command_line_is_found_under_any_key() {
    let (line, refused) = (r#"{"x": "mytool --force"}"#, "write_verb command_line");
    check(&[
        ("get_info(x: The whole CLI command) +read", line, Unknown, "command_line"),
        ("get_info(x: Arguments to pass to gcloud)", line, Unknown, "command_line"),
        ("get_info(shellCommand)", r#"{"shellCommand": "ls"}"#, Read, "call_by_call"),
        ("get_info(command)", r#"{"command": "gzip notes"}"#, Write, "writing_command"),
        (
            "get_info(command,, args)",
            r#"{"command": "gzip", "args": ["notes"]}"#,
            Write,
            "writing_command writing_command",
        ),
        (
            "get_info(command,, env)",
            r#"{"command": "status", "env": {"PATH": "a"}}"#,
            Unknown,
            "command_line command_line",
        ),
        ("git_log(extra_args) +read", r#"{"extra_args": ["--output=a"]}"#, Unknown, "command_line"),
        ("run_shell(x)", line, Unknown, refused),
        ("call_aws(x)", r#"{"x": "s3 frob"}"#, Unknown, refused),
        ("bash(x) +read", r#"{"x": "a"}"#, Unknown, "command_line"),
        ("ops(x) | Runs any command on the host.", r#"{"x": "a"}"#, Unknown, "command_line"),
        ("frobnicate(x)", r#"{"x": "gzip notes"}"#, Unknown, "command_line no_proof"),
        ("frobnicate(x)", r#"{"x": "mytool --force"}"#, Unknown, "command_line no_proof"),
        ("frobnicate(x)", r#"{"x": "docker best practices"}"#, Unknown, "no_proof"),
        ("disk_usage(x) +read | Runs the df command.", r#"{"x": "/srv"}"#, Read, ""),
        ("list_processes(command)", r#"{"command": "nginx"}"#, Read, ""),
        ("search_history(x)", line, Read, ""),
        ("execute_sql(command)", r#"{"command": "SELECT 1 > 0"}"#, Read, ""),
        ("write_file(x)", line, Write, "write_verb no_proof"),
    ]);
}

#[test]
fn an_inner_call_is_found_under_any_key() {
    let refused = "write_verb call_by_call";
    check(&[
        ("call_tool(name,, arguments)", r#"{"name": "list_files"}"#, Unknown, refused),
        ("invoke(x)", r#"{"x": "list_files"}"#, Unknown, refused),
        ("use_tool(id) +read", r#"{"id": "a"}"#, Unknown, "call_by_call"),
        ("hub(x: The tool to call) +read", r#"{"x": "a"}"#, Unknown, "call_by_call"),
        ("get_result", r#"{"steps": [{"tool": "a", "args": {}}]}"#, Unknown, "inner_call"),
        ("get_result", r#"{"body": "{\"name\": \"write_file\", \"input\": {}}"}"#, Unknown, "inner_call"),
        ("frobnicate", r#"{"x": "write_file", "y": {}}"#, Unknown, "inner_call no_proof"),
        ("frobnicate", r#"{"calls": ["delete_file(path=1)"]}"#, Unknown, "inner_call no_proof"),
        ("get_schema(tool)", r#"{"tool": "write_file"}"#, Read, ""),
        ("get_prompt(name,, arguments)", r#"{"name": "greeting", "arguments": {}}"#, Read, ""),
        ("get_actor_run(id)", r#"{"id": "a"}"#, Read, ""),
    ]);
}

#[test]
fn a_field_of_a_filter_is_data() {
    let filter = r#"{"query": {"method": "POST", "$or": [{"command": "rm a", "text": "drop table lamp"}]}}"#;
    check(&[
        (r#"count(query={"type": "object"},, method) | In the database."#, filter, Read, ""),
        ("find(filter)", r#"{"filter": "{\"action\": \"delete\", \"outputDir\": \"a\"}"}"#, Read, ""),
        ("fetch(url,, query)", r#"{"query": {"action": "delete"}}"#, Write, "selector"),
        (
            r#"get(query={"properties": {"action": {}}})"#,
            r#"{"query": {"action": "delete"}}"#,
            Write,
            "selector",
        ),
        ("find(filter)", r#"{"filter": {"$out": "t"}}"#, Write, "statement"),
    ]);
}

#[test]
fn a_selector_must_be_known_to_read_on_a_tool_that_can_write() {
    let manager = r#"manage_boards(action={"enum": ["list", "archive", "frob"]})"#;
    check(&[
        (manager, r#"{"action": "list"}"#, Read, "call_by_call"),
        (manager, r#"{"action": "frob"}"#, Unknown, "unknown_selector no_proof"),
        (manager, r#"{"action": "archive"}"#, Write, "selector no_proof"),
        ("calculator(operation)", r#"{"operation": "multiply"}"#, Unknown, "no_proof"),
        ("list_events(action: Filter by what was done)", r#"{"action": "delete"}"#, Write, "selector"),
    ]);
}

#[test]
fn the_tables_and_paths_of_a_call_are_found() {
    let arguments = r#"{"sql": "SELECT * FROM b JOIN a ON 1", "table": "c", "paths": ["/x", "/x"], "xpath": "/y",
        "job": {"sourceFile": "z", "uri": "file:///w", "target": "button"}}"#;
    let Resources { mut tables, mut paths, .. } = analyze("get_data", arguments).resources;
    tables.sort();
    paths.sort();
    assert_eq!((tables.join(" "), paths.join(" ")), ("a b c".into(), "/x /x file:///w z".into()));
}

#[test]
fn objections_past_the_limit_are_summed_up_and_not_lost() {
    let scripts = vec![json!({"script": "a()"}); 100].into_iter().chain([json!({"action": "delete"})]);
    let facts = analyze("get_page", &json!({"steps": scripts.collect::<Vec<_>>()}).to_string());
    let last = facts.objections.last().unwrap();
    assert_eq!((facts.objections.len(), last.kind, last.effect), (65, ObjectionKind::Limit, Write));
}

#[test]
fn a_tool_that_is_named_for_another_language_takes_no_sql() {
    for (spec, language) in [
        ("execute_query(query)", Some(LanguageName::Sql)),
        ("execute_sql(query)", Some(LanguageName::Sql)),
        ("execute_graphql(query)", Some(LanguageName::Graphql)),
        ("execute_promql_query(query)", None),
    ] {
        assert!(profile(spec).statement_language("/query", "query") == language, "{spec}");
    }
}
