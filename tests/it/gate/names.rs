//! Names, hints and descriptions as evidence.

use super::*;

fn names(section: &str) -> Vec<&'static str> {
    let all = include_str!("../../data/gate/names.txt");
    let (_, rest) = all.split_once(&format!("[{section}]")).unwrap();
    rest.lines().skip(1).take_while(|line| !line.is_empty()).flat_map(str::split_whitespace).collect()
}

fn bench(names: &[&str], define: impl Fn(&str) -> Value) -> Bench {
    Bench::new(names.iter().map(|name| define(name)).collect())
}

#[test]
fn a_read_verb_proves_in_every_convention() {
    let names = names("reads");
    assert_eq!(bench(&names, tool).agent.tool_names(), names);
}

#[test]
fn a_name_that_proves_nothing_leaves_it_to_the_hint() {
    let names = names("hinted");
    assert_eq!(bench(&names, tool).agent.tool_names(), [""; 0]);
    assert_eq!(bench(&names, |name| hinted(tool(name))).agent.tool_names(), names);
}

#[test]
fn a_verb_that_writes_beats_the_hint() {
    for code in ["write_verb", "destructive"] {
        let names = names(code);
        let mut bench = bench(&names, |name| hinted(tool(name)));
        assert_eq!(bench.agent.tool_names(), [""; 0]);
        for name in names {
            bench.refuses(code, name, json!({}));
        }
    }
}

#[test]
fn hints_count_against_a_read_verb() {
    let mut bench = Bench::new(json!([
        annotated(tool("get_a"), json!({"destructiveHint": true, "readOnlyHint": true})),
        annotated(tool("get_b"), json!({"readOnlyHint": false})),
        annotated(tool("get_c"), json!({"destructiveHint": false, "readOnlyHint": null})),
        annotated(tool("weather"), json!({"readOnlyHint": "true"})),
    ]));
    bench.refuses("destructive", "get_a", json!({}));
    bench.refuses("not_provably_read_only", "get_b", json!({}));
    bench.passes("get_c", json!({}));
    bench.refuses("not_provably_read_only", "weather", json!({}));
}

/// The descriptions under which a hinted tool with a read verb is still listed.
fn still_listed<'a>(descriptions: &[&'a str]) -> Vec<&'a str> {
    let define = |(index, text): (usize, &&str)| hinted(described(tool(&format!("get_{index}")), text));
    let listed = Bench::new(descriptions.iter().enumerate().map(define).collect()).agent.tool_names();
    listed.iter().map(|name| descriptions[name["get_".len()..].parse::<usize>().unwrap()]).collect()
}

#[test]
fn a_description_that_admits_to_writing_cancels_name_and_hint() {
    let admissions = [
        "Saves the report for later.",
        "Use this tool to delete a row if it is stale.",
        "[Beta] Creates a signed link.",
        "Fetches the invoice and stores it in the archive.",
        "Get new mail and mark messages as read.",
        "Returns the next job. This also removes it from the queue.",
        "Returns the inbox.\nMessages are marked as read.",
        "Returns today's note, creating it if needed.",
        "Returns the counter. This call is not read-only.",
        "Acquire a lease on the shard.",
        "Starts a scan of the repository.",
        "Updates metadata for a file.",
        "<usage>\nDeletes the draft.\n</usage>",
        "Read from the stream and acknowledge entries.",
        "Shows a note. Creates a new note if it does not exist.",
        "Retrieve the sources to a local directory.",
    ];
    assert_eq!(still_listed(&admissions), [""; 0]);
}

#[test]
fn a_description_that_only_mentions_writing_cancels_nothing() {
    let mentions = [
        "Lists commits and updates.",
        "Commit history of a branch.",
        "Returns a row. Does not delete or modify it.",
        "Returns a row. Use update_row to change it. Set the limit to 10.",
        "Returns a page. If a path is given, it saves the page there.",
        "Send a search query to the index.",
        "Shows who can create and delete items.",
        "Returns the quota. Not available in read-only mode.",
        "Start here to learn the tables.",
        "Returns the read and write capacity.",
        "Checks if the file exists and when it was created.",
    ];
    assert_eq!(still_listed(&mentions), mentions);
}

#[test]
fn a_description_never_proves_a_read() {
    let mut bench = Bench::new(json!([described(tool("frobnicate"), "Read-only. Lists things, safely.")]));
    bench.refuses("not_provably_read_only", "frobnicate", json!({}));
}
