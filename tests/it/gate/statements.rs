//! Which arguments are statements, what an executor is, and the languages other than SQL.

use super::*;

fn taking(name: &str, key: &str, description: &str) -> Value {
    tool_with(name, json!({key: text(description)}))
}

#[test]
fn an_executor_is_proven_by_its_statement_alone() {
    let executors = [
        ("query", "sql", ""),
        ("execute_sql", "query", ""),
        ("runQuery", "query", ""),
        ("mysql_query", "query", ""),
        ("db.exec", "statement", ""),
        ("execute", "text", "The SQL to run"),
        ("run_select_query", "sql_text", ""),
    ];
    let define = |(name, key, about)| annotated(taking(name, key, about), json!({"readOnlyHint": false}));
    let mut bench = Bench::new(executors.map(define).into());
    for (name, key, _) in executors {
        bench.passes(name, json!({key: "SELECT 1"}));
        bench.refuses("write_statement", name, json!({key: "SELECT 1; DROP TABLE t"}));
        bench.refuses("not_provably_read_only", name, json!({}));
        bench.refuses("not_provably_read_only", name, json!({key.to_uppercase(): "SELECT 1"}));
    }
}

#[test]
fn a_harmless_statement_rescues_no_other_tool() {
    let mut bench = Bench::new(json!([
        taking("create_issue", "query", "The SQL query"),
        taking("save_query", "sql", ""),
        taking("run_job", "sql", ""),
        taking("execute_sql_and_notify", "sql", ""),
        taking("frobnicate", "sql", ""),
        described(taking("keep_query", "sql", ""), "Stores the query for later."),
    ]));
    for name in ["create_issue", "save_query", "run_job", "execute_sql_and_notify"] {
        bench.refuses("write_verb", name, json!({"sql": "SELECT 1", "query": "SELECT 1"}));
    }
    for name in ["frobnicate", "keep_query"] {
        bench.refuses("not_provably_read_only", name, json!({"sql": "SELECT 1"}));
    }
}

#[test]
fn every_statement_counts_wherever_it_is() {
    let mut bench = Bench::new(json!([tool_with("execute_sql", json!({"sql": {}})), tool("get_report")]));
    bench.passes("execute_sql", json!({"sql": ["SELECT 1", "SELECT 2"], "params": ["DROP TABLE t"]}));
    let write = "DROP TABLE t";
    for arguments in [
        json!({"sql": ["SELECT 1", write]}),
        json!({"sql": {"text": write}}),
        json!({"sql": "SELECT 1", "ſql": write}),
        json!({"sql": "SELECT 1", "query": write}),
        json!({"sql": "SELECT 1", "setupSql": write}),
        json!({"sql": "SELECT 1", "then": [{"statement": write}]}),
        json!({"sql": "SELECT 1", "options": json!({"sql": write}).to_string()}),
    ] {
        bench.refuses("write_statement", "execute_sql", arguments);
    }
    bench.refuses("write_statement", "get_report", json!({"source": {"sql": write}}));
    bench.refuses(
        "limit_exceeded",
        "execute_sql",
        json!({"sql": format!("SELECT '{}'", "a".repeat(300_000))}),
    );
}

#[test]
fn the_definition_tells_a_phrase_from_a_statement() {
    let phrases = [
        taking("search_tickets", "query", ""),
        taking("list_issues", "query", "Text that the title holds"),
        taking("search_docs", "query", "Search terms, such as SQL query tuning"),
        taking("query_docs", "query", "The question"),
        described(
            taking("search_history", "query", "SQL keywords to search for"),
            "Searches past SQL queries.",
        ),
        described(taking("list_notes", "query", "What the title holds"), "Lists the notes in the database."),
        taking("check_claim", "statement", "What the person said"),
    ];
    let mut bench = Bench::new(phrases.to_vec().into());
    for tool in &phrases {
        let key = tool["inputSchema"]["properties"].as_object().unwrap().keys().next().unwrap();
        bench.passes(tool["name"].as_str().unwrap(), json!({key: "delete button broken"}));
    }
    bench.passes("search_tickets", json!({"query": "DROP TABLE users"}));

    let statements = [
        taking("read_query", "query", ""),
        taking("search", "query", "A SQL query"),
        taking("get_rows", "query", "The query to execute"),
        described(taking("explain", "query", ""), "Shows the plan. Works with PostgreSQL."),
        described(taking("query", "query", ""), "Search the shop's data."),
    ];
    let mut bench = Bench::new(statements.iter().cloned().map(hinted).collect());
    for name in statements.iter().map(|tool| tool["name"].as_str().unwrap()) {
        bench.passes(name, json!({"query": "SELECT 1"}));
        bench.refuses("write_statement", name, json!({"query": "DELETE FROM t"}));
    }
}

#[test]
fn a_sql_condition_cannot_carry_a_second_statement() {
    let rows = described(taking("list_rows", "where", "A SQL WHERE clause"), "Lists rows with SQL.");
    let mut bench = Bench::new(json!([rows]));
    bench.passes("list_rows", json!({"where": "state = 'deleted' AND id > 3"}));
    bench.passes("list_rows", json!({"where": "WHERE\n  id > 3"}));
    bench.refuses("write_statement", "list_rows", json!({"where": "1 = 1; DROP TABLE t"}));
}

fn check_language(tool: Value, reads: &[&str], writes: &[&str]) -> Bench {
    let name = tool["name"].as_str().unwrap().to_owned();
    let mut bench = Bench::new(json!([tool]));
    for read in reads {
        bench.passes(&name, json!({"query": read}));
    }
    for write in writes {
        bench.refuses("write_statement", &name, json!({"query": write}));
    }
    bench
}

#[test]
fn graphql_passes_when_every_operation_is_a_query() {
    let mut bench = check_language(
        taking("executeGraphQL", "query", ""),
        &[
            "{ me { id } }",
            "# mutation\r\nquery A { find(text: \"mutation { x }\") { ...F } } fragment F on T { id }",
        ],
        &[
            "mutation { drop }",
            "query A { a } mutation B { b }",
            "subscription { a }",
            "{ a } # \rmutation { b }",
            "{ a } # \u{2028}mutation { b }",
            "fragment F on T { id }",
            "{ a",
        ],
    );
    bench.refuses("limit_exceeded", "executeGraphQL", json!({"query": "{a".repeat(50_000)}));
    bench.passes("executeGraphQL", json!({"query": format!("{}{}", "{a".repeat(45), "}".repeat(45))}));
}

#[test]
fn cypher_write_clauses_count_against() {
    check_language(
        taking("read_cypher", "query", ""),
        &[
            "MATCH (start:Set)-->(n) WHERE n.name = 'CREATE' RETURN n.delete, {set: $merge}",
            "CALL db.labels()",
            "CALL { MATCH (n) RETURN n } RETURN n",
        ],
        &[
            "create (n)",
            "MATCH (n) DETACH DELETE n",
            "MATCH (n) WHERE n.a = 1SET n.b = 2",
            "MATCH (n) WHERE n.a =.5SET n.b = 2",
            "MATCH (n) // it's\nSET n.a = 'x'",
            r"MATCH (n {a: '\''}) SET n.a = 'x'",
            r"MATCH (n) \u0053ET n.a = 1",
            "CALL apoc.periodic.iterate('a', 'b', {})",
            "CALL db.createLabel('A')",
        ],
    );
}

#[test]
fn flux_write_clauses_count_against() {
    check_language(
        hinted(taking("query_data", "query", "A Flux query")),
        &[r#"import "strings" from(bucket: "to") |> range(start: -1h) |> drop(columns: ["a"])"#],
        &[
            r#"from(bucket: "a") |> to (bucket: "b")"#,
            r#"f = to from(bucket: "a") |> f(bucket: "b")"#,
            r#"x = "${to(bucket: b)}""#,
            r#"import "http" x = 1"#,
        ],
    );
}

#[test]
fn other_languages_are_searched_for_their_write_clauses() {
    check_language(
        taking("search_logs", "query", "An SPL search"),
        &["index=a action=delete | head 5", "source=*.log OR source=app-1.log | eval c = a . b"],
        &["index=a | delete"],
    );
    check_language(
        taking("read_logs", "query", "A KQL query"),
        &["T | where a.b > 1.5", ".show tables"],
        &[".drop table T", ". drop table T", "// a\n.\tdrop table T", ".show tables;.drop table T"],
    );
    check_language(
        hinted(taking("run_query", "query", "")),
        &[r#"{job="api"} |= "delete""#, "db.orders.find({})"],
        &[
            "db.orders.deleteMany({})",
            "g.V().drop()",
            "DEL user",
            "DEL\tuser",
            "FOR u IN users REMOVE u IN users",
            "sp_rename 'a', 'b'",
        ],
    );
}

#[test]
fn a_pipeline_that_writes_is_refused_in_any_form() {
    let mut bench = Bench::new(json!([hinted(tool("aggregate"))]));
    bench.passes("aggregate", json!({"pipeline": [{"$set": {"a": "$out"}}, {"$mergeObjects": []}]}));
    for pipeline in
        [json!([{"$out": "t"}]), json!([{"$facet": {"a": [{"$merge": {}}]}}]), json!("[{ $out : 't' }]")]
    {
        bench.refuses("write_statement", "aggregate", json!({"pipeline": pipeline}));
    }
}

#[test]
fn a_statement_in_another_language_proves_nothing() {
    let mut bench =
        Bench::new(json!([taking("run_cypher", "query", ""), taking("query", "query", "A PromQL query")]));
    bench.refuses("not_provably_read_only", "run_cypher", json!({"query": "MATCH (n) RETURN n"}));
    bench.refuses("not_provably_read_only", "query", json!({"query": "up"}));
}

#[test]
fn what_a_database_tool_may_paste_into_a_statement_cannot_write() {
    let mut bench = Bench::new(json!([
        described(taking("fetch_data", "text", ""), "Run SQL and return the rows."),
        described(taking("get_rows", "where", ""), "Reads rows from the database."),
        described(taking("describe_table", "table_name", ""), "Describes a MySQL table."),
    ]));
    for (tool, key, harmless) in [
        ("fetch_data", "text", "SELECT 1"),
        ("get_rows", "where", "a = 'drop table'"),
        ("describe_table", "table_name", "t"),
    ] {
        bench.passes(tool, json!({key: harmless}));
        bench.refuses("write_statement", tool, json!({key: format!("{harmless}; DROP TABLE t")}));
    }
}

#[test]
fn a_condition_does_not_make_its_tool_an_executor() {
    let records = described(taking("query_records", "whereClause", ""), "Query records using SOQL.");
    let mut bench = Bench::new(json!([records]));
    bench.passes("query_records", json!({"whereClause": "Name = 'a'"}));
    bench.refuses("write_statement", "query_records", json!({"whereClause": "true DELETE n"}));
}

#[test]
fn a_file_of_statements_rides_on_no_harmless_one() {
    let executor =
        tool_with("execute_sql", json!({"sql": text(""), "file": text("A SQL file, used instead")}));
    for hints in [json!({}), json!({"destructiveHint": true})] {
        let flags: &[&str] = if hints == json!({}) { &[] } else { &["--allow", "execute_sql"] };
        let mut bench = Bench::with(json!([annotated(executor.clone(), hints)]), flags, "");
        bench.passes("execute_sql", json!({"sql": "SELECT 1"}));
        bench.refuses("not_provably_read_only", "execute_sql", json!({"sql": "SELECT 1", "file": "a.sql"}));
    }
}
