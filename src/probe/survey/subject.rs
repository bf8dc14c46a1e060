//! What a field or a parameter refers to, as far as its name tells, and how well two such meet.

use crate::catalog::words;

/// Words that say how a thing is referred to, each with the spellings that mean the same.
const HANDLES: [(&str, &[&str]); 8] = [
    ("id", &["id", "uuid", "guid", "gid", "identifier", "hash", "arn"]),
    ("key", &["key", "code"]),
    ("number", &["number", "num", "iid"]),
    ("name", &["name", "login"]),
    ("slug", &["slug", "handle"]),
    ("path", &["path"]),
    ("url", &["url", "uri"]),
    ("email", &["email"]),
];
/// Words that name a thing and its handle at once.
const COMPOUNDS: [(&str, &str, &[&str]); 4] = [
    ("file", "path", &["file", "filename", "filepath"]),
    ("directory", "path", &["directory", "dir", "folder"]),
    ("commit", "id", &["commit", "sha", "revision", "rev"]),
    ("user", "name", &["username"]),
];
/// Keys that wrap a result and say nothing of what it holds.
const WRAPPERS: [&str; 17] = [
    "body", "content", "data", "edge", "element", "entry", "hit", "item", "list", "match", "node", "object",
    "record", "response", "result", "row", "value",
];
/// Words of a tool's name that are not what it is about.
const FILLERS: [&str; 27] = [
    "all", "browse", "describe", "detail", "fetch", "find", "get", "info", "inspect", "list", "load",
    "lookup", "many", "metadata", "multiple", "my", "one", "open", "query", "read", "recent", "retrieve",
    "search", "show", "single", "summary", "view",
];
const PREPOSITIONS: [&str; 7] = ["by", "for", "from", "in", "of", "or", "with"];

/// How surely a field's values are what a parameter takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    /// Only a description, or a handle of another sort, suggests it.
    Faint,
    /// The same sort of handle, for a thing that is not known to be the same.
    Possible,
    Likely,
    Exact,
}

/// `order_id`, and `id` under `orders`, both refer to the thing `order` by the handle `id`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Subject {
    /// Empty where nothing tells.
    pub thing: String,
    pub handle: Option<&'static str>,
    /// Whether the name itself gives the thing.
    pub is_named: bool,
}

impl Subject {
    /// `context` is the thing that a bare `id` or `name` belongs to.
    pub fn new(name: &str, context: &str) -> Self {
        let mut words = stems(name);
        // `issueIdOrKey` is about the id.
        words.truncate(words.iter().position(|word| word == "or").unwrap_or(words.len()));
        let Some(last) = words.pop() else { return Self { thing: context.to_owned(), ..Self::default() } };
        if let Some((thing, handle, _)) = compound(&last) {
            return Self { thing: thing.to_owned(), handle: Some(handle), is_named: true };
        }
        let Some(handle) = handle(&last) else {
            return Self { thing: canonical(last), handle: None, is_named: true };
        };
        let named = words.pop().map(canonical);
        let handle = if named.as_deref() == Some("file") && handle == "name" { "path" } else { handle };
        Self {
            is_named: named.is_some(),
            thing: named.unwrap_or_else(|| context.to_owned()),
            handle: Some(handle),
        }
    }

    /// The field called `name` at `shape`, in a result of the tool whose name has these `nouns`.
    pub fn of_field(name: &str, shape: &str, nouns: &[String]) -> Self {
        let keys = shape.rsplit('/').filter(|key| *key != name).filter_map(|key| stems(key).pop());
        let (wrappers, telling): (Vec<_>, Vec<_>) = keys.partition(|key| WRAPPERS.contains(&key.as_str()));
        let context = telling.first().or(nouns.last()).or(wrappers.iter().find(|key| *key == "item"));
        // A list of plain values under `results` is named by what lies around it.
        let is_wrapper = matches!(stems(name).as_slice(), [only] if WRAPPERS.contains(&only.as_str()));
        Self::new(if is_wrapper { "" } else { name }, &context.cloned().map(canonical).unwrap_or_default())
    }

    /// How well this field meets `parameter`, of a tool whose name has these `nouns`.
    pub fn fit(&self, parameter: &Self, nouns: &[String]) -> Option<Fit> {
        let is_same_thing = !self.thing.is_empty()
            && (self.thing == parameter.thing || (!parameter.is_named && nouns.contains(&self.thing)));
        match (self.handle, parameter.handle) {
            (given, taken) if given == taken && is_same_thing => Some(Fit::Exact),
            (Some(given), Some(taken)) if given == taken => {
                let stands_alone = matches!(given, "path" | "url" | "email");
                (stands_alone || self.thing.is_empty() || parameter.thing.is_empty()).then_some(Fit::Possible)
            }
            _ if !is_same_thing => None,
            (None, _) | (Some("name" | "slug" | "key"), None) => Some(Fit::Likely),
            (Some("id" | "number"), None) => Some(Fit::Possible),
            (Some("id" | "key" | "number" | "slug"), Some("id" | "key" | "number" | "slug")) => {
                Some(Fit::Faint)
            }
            _ => None,
        }
    }
}

/// What a tool's name says that it is about, the main thing last: `list_orders_for_customer` has `order`.
pub fn nouns(tool: &str) -> Vec<String> {
    let own = stems(tool).into_iter().take_while(|word| !PREPOSITIONS.contains(&word.as_str()));
    own.filter(|word| !FILLERS.contains(&word.as_str()) && handle(word).is_none()).map(canonical).collect()
}

/// The words of `text` in the singular.
pub fn stems(text: &str) -> Vec<String> {
    words(text).iter().map(|word| singular(word)).collect()
}

pub fn singular(word: &str) -> String {
    const ENDINGS: [(&str, &str); 10] = [
        ("ss", "ss"),
        ("us", "us"),
        ("sis", "sis"),
        ("sses", "ss"),
        ("tuses", "tus"),
        ("ies", "y"),
        ("ches", "ch"),
        ("shes", "sh"),
        ("xes", "x"),
        ("s", ""),
    ];
    const PLAIN: [&str; 5] = ["caches", "cookies", "menus", "movies", "skus"];
    let endings = if PLAIN.contains(&word) { &[("s", "")][..] } else { &ENDINGS };
    let replace = |(plural, single): &(&str, &str)| {
        word.strip_suffix(plural)
            .filter(|stem| stem.len() + single.len() > 1)
            .map(|stem| [stem, single].concat())
    };
    endings.iter().find_map(replace).unwrap_or_else(|| word.to_owned())
}

fn handle(word: &str) -> Option<&'static str> {
    HANDLES.iter().find(|(_, spellings)| spellings.contains(&word)).map(|(handle, _)| *handle)
}

fn compound(word: &str) -> Option<(&'static str, &'static str, &'static [&'static str])> {
    COMPOUNDS.into_iter().find(|(.., spellings)| spellings.contains(&word))
}

fn canonical(thing: String) -> String {
    match thing.as_str() {
        "repo" => "repository".to_owned(),
        "org" => "organization".to_owned(),
        other => compound(other).map_or(thing, |(thing, ..)| thing.to_owned()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_field_meets_the_parameters_that_would_take_it() {
        for (from, shape, to, parameter, expected) in [
            ("list_orders", "/orders/*/id", "get_order", "order_id", Some(Fit::Exact)),
            ("list_orders", "/data/results/*/uuid", "getOrder", "id", Some(Fit::Exact)),
            ("list_orders", "/orders/*/customerId", "list_invoices", "customer_ids", Some(Fit::Exact)),
            ("list_orders", "/orders/*/customer/id", "get_customer", "id", Some(Fit::Exact)),
            ("list_categories", "/*/id", "get_category_products", "id", Some(Fit::Exact)),
            ("list_orders_for_customer", "/*/id", "get_order", "order_id", Some(Fit::Exact)),
            ("jira_search", "/issues/*/id", "jira_get_issue", "issueIdOrKey", Some(Fit::Exact)),
            ("list_tables", "/*/name", "describe_table", "table", Some(Fit::Likely)),
            ("get_schema", "/tables", "describe_table", "table_name", Some(Fit::Likely)),
            ("search", "/results/*/id", "fetch", "id", Some(Fit::Possible)),
            ("list_orders", "/orders/*/id", "get_customer", "customer_id", None),
            ("list_orders", "/orders/*/id", "get_customer", "id", None),
            ("list_orders", "/orders/*/name", "get_order", "order_id", None),
        ] {
            let field = Subject::of_field(shape.rsplit('/').next().unwrap(), shape, &nouns(from));
            let taken = Subject::new(parameter, nouns(to).last().map_or("", String::as_str));
            assert_eq!(field.fit(&taken, &nouns(to)), expected, "{shape} of {from} to {parameter} of {to}");
        }
    }
}
