//! Checks that imports follow the layers in the manual, and form no cycle.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::sync::LazyLock;

use regex::Regex;

use crate::manual::{files, matches, root};

static COMMENT_OR_LITERAL: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r##"//.*|'\\?"'|r#"(?s:.*?)"#|"(?s:[^"\\]|\\.)*""##).unwrap());
static USE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?m)^ *(?:pub\S* )?use ([^;]+);").unwrap());
static USE_TOKEN: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\w+|[{},]").unwrap());
static MENTION: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"[^.:\w]((?:\w+::)+\w+|[A-Z]\w*|\w+\()").unwrap());

/// A path from the crate's root, such as `["gate", "refusal", "Code"]`.
type ItemPath = Vec<String>;

struct Module {
    /// Each name that a `use` brings in, with its path as written.
    imports: BTreeMap<String, ItemPath>,
    /// The paths that its code mentions. A re-export alone is no mention.
    mentions: BTreeSet<ItemPath>,
}

struct Crate(BTreeMap<ItemPath, Module>);

impl Crate {
    fn read() -> Self {
        let source = root().join("src");
        let modules = files(&source, "rs").into_iter().filter_map(|file| {
            let relative = file.strip_prefix(&source).unwrap().with_extension("");
            let parts = relative.iter().map(|part| part.to_str().unwrap().to_owned());
            let path: ItemPath = parts.filter(|part| part != "mod" && part != "lib").collect();
            let is_test = path.iter().any(|part| part == "tests");
            (!is_test).then(|| (path, Module::parse(&fs::read_to_string(&file).unwrap())))
        });
        Self(modules.collect())
    }

    /// The module that defines what `path` names in the module `from`, with re-exports followed.
    fn definition(&self, from: &[String], path: &[String]) -> ItemPath {
        let Some((first, rest)) = path.split_first() else { return from.to_vec() };
        let child = [from, std::slice::from_ref(first)].concat();
        match (first.as_str(), self.0[from].imports.get(first)) {
            ("crate", _) => self.definition(&[], rest),
            ("self", _) => self.definition(from, rest),
            ("super", _) => self.definition(&from[..from.len() - 1], rest),
            _ if self.0.contains_key(&child) => self.definition(&child, rest),
            (_, Some(import)) if import[0] != *first => self.definition(from, &[import, rest].concat()),
            _ => from.to_vec(),
        }
    }

    fn dependencies(&self, module: &ItemPath) -> BTreeSet<ItemPath> {
        let found = self.0[module].mentions.iter().map(|path| self.definition(module, path));
        found.filter(|other| other != module).collect()
    }
}

impl Module {
    fn parse(text: &str) -> Self {
        let without_tests = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
        let code = COMMENT_OR_LITERAL.replace_all(without_tests, "");
        let mut imports = BTreeMap::new();
        for found in USE.captures_iter(&code) {
            expand(&found[1], &mut imports);
        }
        let code = USE.replace_all(&code, "");
        let split = |path: &str| path.trim_end_matches('(').split("::").map(str::to_owned).collect();
        Self { imports, mentions: MENTION.captures_iter(&code).map(|found| split(&found[1])).collect() }
    }
}

/// Adds each name of a tree such as `a::{self, b::{C, D as E}}`.
fn expand(tree: &str, imports: &mut BTreeMap<String, ItemPath>) {
    let (mut open, mut path): (Vec<ItemPath>, ItemPath) = Default::default();
    let (mut alias, mut is_alias) = (None, false);
    for token in USE_TOKEN.find_iter(tree).map(|found| found.as_str()).chain([","]) {
        match token {
            "{" => open.push(path.clone()),
            "}" | "," => {
                if open.last() != Some(&path) && !path.is_empty() {
                    path.pop_if(|last| last == "self");
                    imports.insert(alias.take().unwrap_or_else(|| path.last().unwrap().clone()), path);
                }
                open.pop_if(|_| token == "}");
                path = open.last().cloned().unwrap_or_default();
            }
            "as" => is_alias = true,
            name if std::mem::take(&mut is_alias) => alias = Some(name.to_owned()),
            name => path.push(name.to_owned()),
        }
    }
}

#[test]
fn imports_point_down_the_layers() {
    let architecture = fs::read_to_string(root().join("docs/architecture.md")).unwrap();
    let diagram = matches(r"(?s)```text\n(cli > .*?)```", &architecture).pop_first().unwrap();
    let layers: Vec<_> = diagram.split('>').map(|layer| matches(r"(\w+)", layer)).collect();
    let depth = |folder: &String| layers.iter().position(|layer| layer.contains(folder));
    let source = Crate::read();
    let is_layered =
        |module: &&ItemPath| module.first().is_some_and(|top| top != "internals" && top != "main");
    for module in source.0.keys().filter(is_layered) {
        assert!(depth(&module[0]).is_some(), "{module:?} is in no layer");
        for other in source.dependencies(module) {
            let points_down = other[0] == module[0] || depth(&other[0]) > depth(&module[0]);
            assert!(points_down, "{module:?} imports {other:?}");
        }
    }
}

#[test]
fn no_files_import_each_other_in_a_circle() {
    let source = Crate::read();
    let graph: BTreeMap<_, _> = source.0.keys().map(|module| (module, source.dependencies(module))).collect();
    let reaches = |from: &ItemPath, goal: &ItemPath| {
        let (mut seen, mut pending) = (BTreeSet::new(), vec![from]);
        while let Some(module) = pending.pop() {
            pending.extend(graph[module].iter().filter(|next| seen.insert(*next)));
        }
        seen.contains(goal)
    };
    let edges = graph.iter().flat_map(|(module, others)| others.iter().map(move |other| (*module, other)));
    let circular: Vec<_> = edges
        .filter(|(module, other)| reaches(other, module))
        .map(|(module, other)| format!("{} -> {}", module.join("/"), other.join("/")))
        .collect();
    assert!(circular.is_empty(), "these imports are part of a circle:\n{}", circular.join("\n"));
}
