//! Keeps the manual in step with the binary.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use regex::Regex;

use crate::support::*;

pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

pub fn files(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let found = entries.flat_map(|path| if path.is_dir() { files(&path, extension) } else { vec![path] });
    found.filter(|path| path.extension().is_some_and(|found| found == extension)).collect()
}

fn pages() -> Vec<(PathBuf, String)> {
    let paths = files(&root().join("docs"), "md")
        .into_iter()
        .chain(["README.md", "SECURITY.md"].map(|name| root().join(name)));
    paths.map(|path| (path.clone(), fs::read_to_string(path).unwrap())).collect()
}

/// The first group of each match.
pub fn matches(pattern: &str, text: &str) -> BTreeSet<String> {
    Regex::new(pattern).unwrap().captures_iter(text).map(|found| found[1].to_owned()).collect()
}

const FLAG: &str = r"(?:^|[\s`\[])(--[a-z][a-z-]*)";

/// Each subcommand below `words`, with the flags that its help lists.
fn commands(rig: &Rig, words: &[&str]) -> Vec<(String, BTreeSet<String>)> {
    let help = rig.cli(&[words, &["-h"]].concat()).exits(0).stdout;
    let listed = help.split_once("Commands:\n").map_or("", |(_, rest)| rest.split("\n\n").next().unwrap());
    let mut all = vec![(words.join(" "), matches(r"(?m)^ +(?:-\w, )?(--[a-z-]+)", &help))];
    for name in matches(r"(?m)^  ([a-z]+)", listed).iter().filter(|name| *name != "help") {
        all.extend(commands(rig, &[words, &[name]].concat()));
    }
    all
}

#[test]
fn the_reference_has_every_command_and_flag_and_no_other() {
    let reference = fs::read_to_string(root().join("docs/commands.md")).unwrap();
    let commands = commands(&Rig::new(json!({})), &[]);
    for (name, _) in &commands {
        assert!(
            reference.contains(format!("`readgate {name}").trim_end()),
            "readgate {name} is not in the reference"
        );
    }
    assert_eq!(matches(FLAG, &reference), commands.into_iter().flat_map(|(_, flags)| flags).collect());
}

#[test]
fn every_command_line_in_the_manual_has_its_flags() {
    let commands = commands(&Rig::new(json!({})), &[]);
    for (page, text) in pages() {
        for line in matches(r"(?m)(?:^|`|\$ )readgate ([a-z]+ [^`\n#|]*--[^`\n#|]*)", &text) {
            let (_, known) = commands
                .iter()
                .filter(|(name, _)| line.starts_with(name))
                .max_by_key(|(name, _)| name.len())
                .unwrap();
            let given = matches(FLAG, line.split(" -- ").next().unwrap());
            assert!(given.is_subset(known), "{page:?}: readgate {line}");
        }
    }
}

/// The dotted names of the keys that hold values. A name that the user chooses is `NAME`.
fn keys(root: &Value, schema: &Value, prefix: &str) -> Vec<String> {
    let referred = schema["$ref"].as_str().map(|reference| root.pointer(&reference[1..]).unwrap());
    let parts = ["allOf", "anyOf"].iter().filter_map(|key| schema[key].as_array()).flatten().chain(referred);
    let members = schema["properties"].as_object().into_iter().flatten().flat_map(|(key, member)| {
        let inner = keys(root, member, &format!("{prefix}{key}."));
        if inner.is_empty() { vec![format!("{prefix}{key}")] } else { inner }
    });
    let named = Some(&schema["additionalProperties"]).filter(|named| named.is_object());
    let named = named.into_iter().flat_map(|named| keys(root, named, &format!("{prefix}NAME.")));
    parts.flat_map(|part| keys(root, part, prefix)).chain(members).chain(named).collect()
}

#[test]
fn the_reference_has_every_config_key_and_no_other() {
    let schema = Rig::new(json!({})).cli(&["schema"]).exits(0).json();
    let (reference, mut documented) =
        (fs::read_to_string(root().join("docs/config.md")).unwrap(), BTreeSet::new());
    for section in reference.split("\n## ").filter(|section| section.contains("| key |")) {
        let table = matches(r"^`\[(.+)\]`", section).pop_first().map(|table| table + ".").unwrap_or_default();
        documented.extend(
            matches(r"(?m)^\| `([a-z_.]+)` \|", section).into_iter().map(|key| format!("{table}{key}")),
        );
    }
    assert_eq!(documented, keys(&schema, &schema, "").into_iter().collect());
}

#[test]
fn every_config_in_the_manual_fits_the_schema() {
    let validator = jsonschema::validator_for(&Rig::new(json!({})).cli(&["schema"]).json()).unwrap();
    assert!(!validator.is_valid(&json!({"targets": {"shop": {"comand": "x"}}})));
    let blocks = pages().into_iter().flat_map(|(_, text)| matches(r"(?s)```toml\n(.*?)```", &text));
    let examples =
        files(&root().join("config"), "toml").into_iter().map(|path| fs::read_to_string(path).unwrap());
    // Codex keeps its own config in TOML too.
    for config in blocks.chain(examples).filter(|config| !config.contains("mcp_servers")) {
        let parsed = serde_json::to_value(toml::from_str::<toml::Table>(&config).unwrap()).unwrap();
        assert!(validator.is_valid(&parsed), "{config}");
    }
}

#[test]
fn every_link_leads_somewhere_and_the_readme_lists_every_page() {
    let readme = fs::read_to_string(root().join("README.md")).unwrap();
    for (page, text) in pages() {
        for link in matches(r"\]\(([^)#:]+)[#)]", &text) {
            assert!(page.with_file_name(&link).exists(), "{page:?} links to {link}");
        }
        for path in matches(r"`((?:src|tests|benches)/[\w./-]+)", &text) {
            assert!(root().join(&path).exists(), "{page:?} names {path}");
        }
        let name = page.strip_prefix(root()).unwrap().to_str().unwrap().replace('\\', "/");
        assert!(
            name == "README.md" || readme.contains(&format!("({name})")),
            "the README does not link to {name}"
        );
    }
}

#[test]
fn completions_offer_the_public_commands() {
    for shell in ["bash", "zsh", "fish", "powershell"] {
        let script = Rig::new(json!({})).cli(&["completions", shell]).exits(0).stdout;
        assert!(
            script.contains("sql-dialect") && script.contains("ledger") && !script.contains("sample-server"),
            "{shell}"
        );
    }
}
