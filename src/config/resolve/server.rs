//! Resolves how a target's server is reached, and what it is given.

use std::ffi::OsString;
use std::path::Path;

use http::{HeaderMap, HeaderName, HeaderValue};
use url::Url;

use crate::config::expand::{Expander, flag_or_file};
use crate::config::file::TargetEntry;
use crate::config::{ConfigError, LocalServer, RemoteServer, Sandbox, Server, TargetFlags};

/// What the MCP SDKs pass to the servers that they start.
#[cfg(not(windows))]
const BASIC_VARIABLES: &[&str] = &["HOME", "LOGNAME", "PATH", "SHELL", "TERM", "USER"];
#[cfg(windows)]
const BASIC_VARIABLES: &[&str] = &[
    "APPDATA",
    "HOMEDRIVE",
    "HOMEPATH",
    "LOCALAPPDATA",
    "PATH",
    "PATHEXT",
    "PROCESSOR_ARCHITECTURE",
    "PROGRAMFILES",
    "SYSTEMDRIVE",
    "SYSTEMROOT",
    "TEMP",
    "USERNAME",
    "USERPROFILE",
];

/// Programs that only start the server, and so say nothing about which one it is.
const LAUNCHERS: &[&str] = &[
    "bash", "bun", "bunx", "cmd", "deno", "dlx", "docker", "env", "exec", "node", "npm", "npx", "pipx",
    "pnpm", "python", "python3", "run", "sh", "tool", "uv", "uvx",
];

pub fn resolve(
    flags: &TargetFlags,
    entry: &TargetEntry,
    expander: &mut Expander,
    own_variables: &[String],
) -> Result<Server, ConfigError> {
    let sandbox = sandbox(flags, entry, expander)?;
    let (command, args, mut env) = match (flags.command.split_first(), &flags.url, &entry.command, &entry.url)
    {
        (Some((command, args)), ..) => {
            let is_own = |name: &str| {
                let name = folded(name);
                name.starts_with("READGATE_") || own_variables.iter().any(|own| folded(own) == name)
            };
            (command.clone(), args.to_vec(), variables(|name| is_basic(name) || !is_own(name)))
        }
        (None, Some(url), ..) | (None, None, None, Some(url)) => {
            if sandbox.is_some() {
                return Err(ConfigError::new(
                    "the sandbox holds only a local server. Leave it out for a `url`",
                ));
            }
            return remote(url, flags, entry, expander).map(Server::Remote);
        }
        (None, None, Some(command), None) => {
            let args = entry
                .args
                .iter()
                .map(|arg| expander.text(arg).map(OsString::from))
                .collect::<Result<_, _>>()?;
            (expander.text(command)?.into(), args, variables(is_basic))
        }
        _ => return Err(ConfigError::new("give it exactly one of `command` and `url`")),
    };
    if !flags.header.is_empty() || (flags.command.is_empty() && !entry.headers.is_empty()) {
        return Err(ConfigError::new(
            "headers go only to a `url`. Give a local server its credentials in `env`",
        ));
    }
    if flags.command.is_empty() && entry.oauth != Default::default() {
        return Err(ConfigError::new(
            "`oauth` is only for a `url`. Give a local server its credentials in `env`",
        ));
    }
    for (name, value) in &entry.env {
        env.push((name.into(), expander.text(value)?.into()));
    }
    let cwd = entry.cwd.as_deref().map(|cwd| expander.path(cwd)).transpose()?;
    Ok(Server::Local(LocalServer { command, args, env, cwd, sandbox }))
}

fn is_basic(name: &str) -> bool {
    BASIC_VARIABLES.iter().any(|basic| basic.eq_ignore_ascii_case(name))
}

/// Windows ignores the case of a variable's name.
fn folded(name: &str) -> String {
    if cfg!(windows) { name.to_uppercase() } else { name.to_owned() }
}

fn variables(passes: impl Fn(&str) -> bool) -> Vec<(OsString, OsString)> {
    std::env::vars_os().filter(|(name, _)| passes(&name.to_string_lossy())).collect()
}

fn sandbox(
    flags: &TargetFlags,
    entry: &TargetEntry,
    expander: &mut Expander,
) -> Result<Option<Sandbox>, ConfigError> {
    let mut writable = flags.sandbox_write.clone();
    for path in &entry.sandbox_write {
        writable.push(expander.path(path)?);
    }
    let offline = flags.sandbox_offline || entry.sandbox_offline;
    if flags.sandbox || entry.sandbox {
        let denied =
            entry.paths.deny.iter().filter_map(|pattern| Some(pattern.literal()?.to_owned())).collect();
        Ok(Some(Sandbox { writable, denied, network: !offline }))
    } else if offline || !writable.is_empty() {
        Err(ConfigError::new(
            "sandbox options are given but the sandbox is off. Add --sandbox, or `sandbox = true`",
        ))
    } else {
        Ok(None)
    }
}

fn remote(
    url: &str,
    flags: &TargetFlags,
    entry: &TargetEntry,
    expander: &mut Expander,
) -> Result<RemoteServer, ConfigError> {
    let url = Url::parse(&expander.text_or_variable(url)?)
        .ok()
        .filter(|url| matches!(url.scheme(), "http" | "https"))
        .ok_or_else(|| {
            ConfigError::new("the server's URL is not valid. It must start with https:// or http://")
        })?;
    if !url.username().is_empty() || url.password().is_some() {
        return Err(ConfigError::new("the server's URL holds a login. Send it in an Authorization header"));
    }
    let mut headers = HeaderMap::new();
    let from_file = entry.headers.iter().map(|(name, value)| Some((name.as_str(), value.as_str())));
    for header in from_file.chain(flags.header.iter().map(|header| header.split_once(':'))) {
        let (name, value) = header.ok_or_else(|| ConfigError::new("write --header as 'Name: value'"))?;
        let name = HeaderName::try_from(name.trim()).map_err(|_| {
            ConfigError::new("a header's name holds a character that HTTP does not allow there")
        })?;
        let mut value = HeaderValue::try_from(expander.text_or_variable(value)?.trim()).map_err(|_| {
            ConfigError::new(format!("the value of the header {name} holds a control character"))
        })?;
        value.set_sensitive(true);
        headers.insert(name, value);
    }
    let ca_file = flag_or_file(flags.ca_file.clone(), entry.ca_file.as_deref(), |path| expander.path(path))?;
    Ok(RemoteServer { url, headers, ca_file, oauth: entry.oauth.expanded(expander)?.into() })
}

/// Every named value that the server is given: variables, `--flag value` pairs, headers, query parameters.
pub fn credentials(server: &Server) -> Vec<(String, String)> {
    let text = |value: &OsString| value.to_string_lossy().into_owned();
    match server {
        Server::Local(local) => {
            let args: Vec<String> = local.args.iter().map(text).collect();
            let flags = args.iter().enumerate().map(|(index, arg)| match arg.split_once('=') {
                Some((name, value)) if !name.contains(':') => (name.to_owned(), value.to_owned()),
                _ if arg.starts_with('-') => (arg.clone(), args.get(index + 1).cloned().unwrap_or_default()),
                _ => (String::new(), arg.clone()),
            });
            local.env.iter().map(|(name, value)| (text(name), text(value))).chain(flags).collect()
        }
        Server::Remote(remote) => {
            let header = |(name, value): (&HeaderName, &HeaderValue)| {
                (name.to_string(), String::from_utf8_lossy(value.as_bytes()).into_owned())
            };
            remote.headers.iter().map(header).chain(remote.url.query_pairs().into_owned()).collect()
        }
        Server::Unconnected(_) => Vec::new(),
    }
}

/// The whole command, or the URL without its query. It may hold a secret, so it is redacted before use.
pub fn identity(server: &Server) -> String {
    match server {
        Server::Local(local) => {
            let words: Vec<_> =
                [&local.command].into_iter().chain(&local.args).map(|w| w.to_string_lossy()).collect();
            words.join(" ")
        }
        Server::Remote(remote) => {
            format!("{}{}", remote.url.origin().ascii_serialization(), remote.url.path())
        }
        Server::Unconnected(_) => String::new(),
    }
}

/// A name for a target that was given none: its program or package, or its host.
pub fn short_name(server: &Server) -> String {
    let name = match server {
        Server::Local(local) => [&local.command]
            .into_iter()
            .chain(&local.args)
            .filter_map(|word| word.to_str())
            .filter(|word| !word.starts_with('-') && !word.contains([' ', '=']) && !word.contains("://"))
            .filter_map(|word| {
                Path::new(word.rsplit_once('@').filter(|w| !w.0.is_empty()).map_or(word, |w| w.0)).file_stem()
            })
            .filter_map(|stem| stem.to_str())
            .find(|stem| !LAUNCHERS.contains(stem)),
        Server::Remote(remote) => remote.url.host_str(),
        Server::Unconnected(_) => None,
    };
    name.unwrap_or("server").to_owned()
}
