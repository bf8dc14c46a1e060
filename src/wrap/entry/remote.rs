//! Turns an entry with a URL into one that starts `readgate run --url`, and back.
//!
//! The table of headers is renamed to `env` in place. That keeps the values off the command line, and the
//! client still fills in its own placeholders.

use url::Url;

use super::codex;
use super::form::Form;
use super::headers::{self, headers_key, move_headers};
use super::note::{self, UnwrapNote};
use crate::wrap::document::{Document, Node, Syntax};
use crate::wrap::flags::{self, Flag};
use crate::wrap::secrets;

const URL_VARIABLE: &str = "READGATE_URL";

/// Whether a variable carries the URL or a header.
pub fn is_own_variable(name: &str) -> bool {
    name == URL_VARIABLE || name.starts_with(headers::VARIABLE_PREFIX)
}

/// `words` are readgate's arguments, from `run` up to the server itself.
pub fn wrap(
    entry: &mut Document,
    form: Form,
    key: &'static str,
    program: &str,
    words: &[String],
) -> Result<(), String> {
    let url = entry.get(&[key]).ok_or("it has both a URL and a `transport`. Keep one")?;
    let (text, literal) = (url.text().unwrap_or_default(), entry.literal(url));
    check(entry, key, text)?;
    let mut args: Vec<_> =
        words.iter().map(String::as_str).chain(["--url"]).map(|it| entry.quote(it)).collect();
    let mut variables = Vec::new();
    if secrets::is_plain_url(text) {
        args.push(literal);
    } else {
        args.push(entry.quote(&format!("env:{URL_VARIABLE}")));
        variables.push((URL_VARIABLE.to_owned(), literal));
    }

    ["command", form.env, headers_key(entry)].into_iter().try_for_each(|key| entry.remove_if_null(key))?;
    let mut note = UnwrapNote {
        url_key: key,
        had_env: entry.get(&[form.env]).is_some(),
        had_oauth_off: entry.flag_at(&["oauth"]) == Some(false),
        ..UnwrapNote::default()
    };
    if note.had_oauth_off {
        entry.remove(&["oauth"])?;
    }
    let mut headers = move_headers(entry, form.env, &mut variables)?;
    if entry.syntax() == Syntax::Toml {
        headers.extend(codex::wrap(entry)?);
    }
    args.extend(headers.iter().flat_map(|header| [entry.quote("--header"), entry.quote(header)]));
    if let Some((transport_key, transport)) = transport_of(entry) {
        transport.clone_into(&mut note.transport);
        entry.replace(&[transport_key], entry.quote(form.local_type))?;
    }
    variables.extend(note.write().map(|text| (note::VARIABLE.to_owned(), entry.quote(&text))));

    entry.rename(&[key], "command")?;
    let program = entry.quote(program);
    entry.replace(
        &["command"],
        if form.is_one_list() { format!("[{program}, {}]", args.join(", ")) } else { program },
    )?;
    if !form.is_one_list() {
        entry.prepend(form.args, "command", &args)?;
    }
    variables.iter().try_for_each(|(name, literal)| entry.put(form.env, form.args, name, literal))
}

/// The key that names the entry's transport, and its value.
fn transport_of(entry: &Document) -> Option<(&'static str, &str)> {
    ["type", "transport", "transportType"].into_iter().find_map(|key| Some((key, entry.text_at(&[key])?)))
}

fn check(entry: &Document, key: &str, url: &str) -> Result<(), String> {
    let parsed = Url::parse(url).ok();
    let transport = transport_of(entry).map_or("http", |(_, transport)| transport).to_lowercase();
    let has_args = entry.get(&["args"]).and_then(Node::items).is_some_and(|args| !args.is_empty());
    let has_placeholder = url.contains(['$', '{']);
    if !["sse", "remote"].contains(&transport.as_str()) && !transport.contains("http") {
        Err(format!("readgate does not speak its transport, `{transport}`"))
    } else if has_args {
        Err("it has both a URL and `args`. Keep one".into())
    } else if parsed.as_ref().is_some_and(|url| !url.username().is_empty() || url.password().is_some()) {
        Err("its URL holds a login. Send that in an Authorization header".into())
    } else if !parsed.map_or(has_placeholder, |url| matches!(url.scheme(), "http" | "https")) {
        Err(format!("its `{key}` is not an http:// or https:// URL. Correct it"))
    } else {
        Ok(())
    }
}

pub fn unwrap(entry: &mut Document, form: Form) -> Result<(), String> {
    let (_, args) = entry.get(&[]).and_then(|entry| form.command_line(entry)).unwrap_or_default();
    let flags: Vec<_> = Flag::read_all(&args).into_iter().map(|(_, flag)| flag).collect();
    let url = flags::value(&flags, "url")
        .ok_or("it names no command or URL, so its server is in readgate's own config. Change it by hand")?;
    let split = |flag: &Flag| {
        flag.value.as_ref()?.split_once(':').map(|(name, value)| (name.trim().into(), value.trim().into()))
    };
    let headers: Option<Vec<_>> = flags.iter().filter(|flag| flag.long == "header").map(split).collect();
    let mut headers = headers.ok_or("one of its `--header`s is not 'Name: value'. Correct it")?;

    let note =
        entry.text_at(&[form.env, note::VARIABLE]).map(UnwrapNote::read).transpose()?.unwrap_or_default();
    let literal = literal_for(entry, form, url)?;
    for variable in [note::VARIABLE].into_iter().chain(url.strip_prefix("env:")) {
        if entry.get(&[form.env, variable]).is_some() {
            entry.take(form.env, variable)?;
        }
    }
    if !form.is_one_list() {
        entry.remove(&[form.args])?;
    }
    entry.replace(&["command"], literal)?;
    entry.rename(&["command"], note.url_key)?;
    // An entry that 0.1.0 wrapped still has its other keys, and no note of them.
    if let Some((key, _)) = transport_of(entry).filter(|(key, name)| *key == "type" || *name == "stdio") {
        // Only this type is remote where the command is a list.
        let transport = if form.is_one_list() { "remote" } else { &note.transport };
        entry.replace(&[key], entry.quote(transport))?;
    }
    if note.had_oauth_off {
        entry.add_after(&[note.url_key], "oauth", "false")?;
    }
    if entry.syntax() == Syntax::Toml {
        codex::unwrap(entry, &mut headers)?;
    }
    restore_headers(entry, form, &headers, &note)
}

/// The literal that the value of a `--url` or `--header` stands for.
fn literal_for(entry: &Document, form: Form, value: &str) -> Result<String, String> {
    let args = entry.get(&[form.args]).and_then(Node::items).unwrap_or_default();
    let literal = match value.strip_prefix("env:") {
        Some(variable) => entry.get(&[form.env, variable]).map(|node| entry.literal(node)),
        None if value.contains("${") => None,
        None => {
            let written = args.iter().find(|arg| arg.text() == Some(value));
            Some(written.map_or_else(|| entry.quote(value), |arg| entry.literal(arg)))
        }
    };
    literal.ok_or_else(|| "its URL or a header comes from outside its `env`. Change it by hand".into())
}

fn restore_headers(
    entry: &mut Document,
    form: Form,
    headers: &[(String, String)],
    note: &UnwrapNote,
) -> Result<(), String> {
    let key = headers_key(entry);
    let literals = headers
        .iter()
        .map(|(_, value)| literal_for(entry, form, value))
        .collect::<Result<Vec<_>, String>>()?;
    let header_of =
        |variable: &str| headers.iter().position(|(_, value)| value.strip_prefix("env:") == Some(variable));
    let env = entry.get(&[form.env]).map(Node::members).unwrap_or_default();
    let header_variables: Vec<_> =
        env.iter().filter_map(|it| Some((it.name.clone(), header_of(&it.name)?))).collect();
    let env_stays = note.had_env || header_variables.len() < env.len();
    if env_stays && !note.had_env && entry.syntax() == Syntax::Toml {
        return Err("its `env` has gained a variable, which Codex refuses beside a URL. Remove it".into());
    }
    if env_stays {
        header_variables.iter().rev().try_for_each(|(variable, _)| entry.take(form.env, variable))?;
    } else if entry.get(&[form.env]).is_some() {
        entry.rename(&[form.env], key)?;
    }
    for (index, ((name, _), literal)) in headers.iter().zip(literals).enumerate() {
        match header_variables.iter().find(|(_, header)| *header == index) {
            Some((variable, _)) if !env_stays => entry.rename(&[key, variable], name)?,
            _ => entry.put(key, note.url_key, name, &literal)?,
        }
    }
    Ok(())
}
