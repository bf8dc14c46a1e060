//! Reads libpq's two forms of a connection string: a `postgres://` URL, and `keyword=value` pairs.

use std::collections::BTreeMap;
use std::net::IpAddr;
use std::path::PathBuf;
use std::time::Duration;

use percent_encoding::percent_decode_str;
use regex::Regex;
use tokio_postgres::Config;
use tokio_postgres::config::{Host, SslMode};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
/// The driver knows none of these, or not all their values.
const OWN_KEYWORDS: [&str; 9] = [
    "sslmode",
    "sslrootcert",
    "sslcert",
    "sslkey",
    "gssencmode",
    "keepalives_count",
    // These make no difference to the ledger.
    "client_encoding",
    "fallback_application_name",
    "sslcompression",
];
/// Where libpq's builds look for the server's socket.
const SOCKET_FOLDERS: [&str; 2] = ["/var/run/postgresql", "/tmp"];
const NOT_VALID: &str = "its address is not valid. Write postgres://USER:PASSWORD@HOST:PORT/DATABASE, with special \
    characters percent-encoded, or host=HOST port=PORT user=USER dbname=DATABASE, with single quotes around a value \
    that holds a space";

pub struct Address {
    pub config: Config,
    /// From `sslrootcert`.
    pub ca_file: Option<PathBuf>,
    /// From `sslcert` and `sslkey`.
    pub client_files: Option<(PathBuf, PathBuf)>,
    /// False only for `verify-ca` with a CA file. Any host can get a certificate from one of the system's CAs.
    pub checks_host_name: bool,
    /// Names the database in messages, without the password.
    pub location: String,
}

type OwnSettings = BTreeMap<String, String>;

impl Address {
    /// `password` is used if the text has none. The error never quotes the text.
    pub fn parse(text: &str, password: Option<String>) -> Result<Self, String> {
        let is_url = text.starts_with("postgres://") || text.starts_with("postgresql://");
        let (rest, own) = if is_url { split_url(text) } else { split_pairs(text).ok_or(NOT_VALID)? };
        let mut config: Config = rest.parse().map_err(invalid)?;
        fill_defaults(&mut config, password);

        let setting = |keyword| own.get(keyword).map(String::as_str).filter(|value| !value.is_empty());
        if setting("gssencmode") == Some("require") {
            return Err("its gssencmode asks for GSSAPI, which readgate lacks. Use TLS".to_owned());
        }
        let count = setting("keepalives_count").map(str::parse::<u32>).transpose();
        let count = count.map_err(|_| "its address has an invalid value for option `keepalives_count`")?;
        // To libpq, 0 is the system's default.
        if let Some(count) = count.filter(|count| *count > 0) {
            config.keepalives_retries(count);
        }
        let ca_file = setting("sslrootcert").filter(|path| *path != "system").map(PathBuf::from);
        let client_files = match (setting("sslcert"), setting("sslkey")) {
            (Some(certificate), key) => Some((certificate.into(), key.unwrap_or(certificate).into())),
            (None, Some(_)) => return Err("it has sslkey but no sslcert. Give both".to_owned()),
            (None, None) => None,
        };
        config.ssl_mode(match setting("sslmode") {
            Some("disable") => SslMode::Disable,
            Some("allow" | "prefer") => SslMode::Prefer,
            Some("require" | "verify-ca" | "verify-full") => SslMode::Require,
            Some(_) => {
                return Err("its sslmode is not known. Write disable, prefer or verify-full".to_owned());
            }
            None if ca_file.is_none() && client_files.is_none() && is_local(&config) => SslMode::Disable,
            None => SslMode::Require,
        });
        let checks_host_name = setting("sslmode") != Some("verify-ca") || ca_file.is_none();
        let host = match config.get_hosts().first() {
            Some(Host::Tcp(host)) => host,
            _ => "localhost",
        };
        let (port, database) =
            (config.get_ports().first().unwrap_or(&5432), config.get_dbname().unwrap_or_default());
        let location = format!("postgres://{host}:{port}/{database}");
        Ok(Self { location, config, ca_file, client_files, checks_host_name })
    }
}

/// Returns the URL without the keywords that are read here, and those.
fn split_url(url: &str) -> (String, OwnSettings) {
    let (base, query) = url.split_once('?').unwrap_or((url, ""));
    let (mut own, mut others) = (OwnSettings::new(), Vec::new());
    for parameter in query.split('&').filter(|parameter| !parameter.is_empty()) {
        match parameter.split_once('=').filter(|(keyword, _)| OWN_KEYWORDS.contains(keyword)) {
            Some((keyword, value)) => {
                own.insert(keyword.to_owned(), percent_decode_str(value).decode_utf8_lossy().into_owned());
            }
            None => others.push(parameter),
        }
    }
    (format!("{base}?{}", others.join("&")), own)
}

/// As [`split_url`]. A value may stand in single quotes, and a backslash escapes the character after it.
fn split_pairs(text: &str) -> Option<(String, OwnSettings)> {
    let pair = Regex::new(r"(?s)^\s*(\w+)\s*=\s*(?:'((?:[^'\\]|\\.)*)'|((?:[^\s\\]|\\.)*))").ok()?;
    let escape = Regex::new(r"(?s)\\(.)").ok()?;
    let (mut own, mut others, mut rest) = (OwnSettings::new(), Vec::new(), text.trim());
    while !rest.is_empty() {
        let found = pair.captures(rest)?;
        let (whole, [keyword, value]) = found.extract();
        if OWN_KEYWORDS.contains(&keyword) {
            own.insert(keyword.to_owned(), escape.replace_all(value, "$1").into_owned());
        } else if !value.is_empty() {
            others.push(whole);
        }
        rest = rest.get(whole.len()..)?;
    }
    Some((others.join(" "), own))
}

/// The driver's own cause may quote a part of the password, unless it is about a keyword's value.
fn invalid(error: tokio_postgres::Error) -> String {
    match std::error::Error::source(&error).map(ToString::to_string) {
        Some(cause) if cause.starts_with("invalid value for option") => format!("its address has an {cause}"),
        Some(cause) if cause.starts_with("unknown option") => {
            "its address has a keyword that readgate does not take. docs/ledger.md lists those that it does"
                .to_owned()
        }
        _ => NOT_VALID.to_owned(),
    }
}

fn fill_defaults(config: &mut Config, password: Option<String>) {
    if config.get_hosts().is_empty() {
        // TLS needs a name to check, and the address is the only one.
        let mut hosts: Vec<_> = config.get_hostaddrs().iter().map(IpAddr::to_string).collect();
        if hosts.is_empty() {
            let folder =
                SOCKET_FOLDERS.into_iter().find(|folder| cfg!(unix) && std::path::Path::new(folder).is_dir());
            hosts.push(folder.unwrap_or("localhost").to_owned());
        }
        hosts.into_iter().for_each(|host| _ = config.host(host));
    }
    if let Some(password) = password.filter(|_| config.get_password().is_none_or(<[u8]>::is_empty)) {
        config.password(password);
    }
    if config.get_connect_timeout().is_none() {
        config.connect_timeout(CONNECT_TIMEOUT);
    }
    if config.get_application_name().is_none() {
        config.application_name("readgate");
    }
}

/// With `hostaddr`, that is where the connection goes, whatever `host` says.
fn is_local(config: &Config) -> bool {
    let is_local_host = |host: &Host| match host {
        Host::Tcp(name) => {
            name == "localhost" || name.parse().is_ok_and(|address: IpAddr| address.is_loopback())
        }
        #[cfg(unix)]
        Host::Unix(_) => true,
    };
    config.get_hosts().iter().all(is_local_host) && config.get_hostaddrs().iter().all(IpAddr::is_loopback)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tls_is_required_by_default_beyond_this_machine() {
        for (text, mode) in [
            ("postgres://u:secret@127.0.0.1/d", SslMode::Disable),
            ("postgres://u:secret@db.example/d", SslMode::Require),
            ("postgres://u:secret@db.example/d?sslmode=disable", SslMode::Disable),
            ("postgres://u:secret@localhost/d?sslrootcert=ca.pem&connect_timeout=2", SslMode::Require),
            ("postgres://u:secret@localhost/d?hostaddr=192.0.2.1", SslMode::Require),
            ("postgres:///d?hostaddr=192.0.2.1", SslMode::Require),
            ("hostaddr=192.0.2.1 password=secret", SslMode::Require),
            ("host=localhost,localhost hostaddr=127.0.0.1,192.0.2.1", SslMode::Require),
            ("hostaddr=::1 password=secret", SslMode::Disable),
            ("host=localhost sslcert=me.pem", SslMode::Require),
            ("dbname=d gssencmode=disable client_encoding=UTF8", SslMode::Disable),
        ] {
            let address = Address::parse(text, None).unwrap();
            assert_eq!(address.config.get_ssl_mode(), mode, "{text}");
            assert!(!address.location.contains("secret"));
        }
    }

    #[test]
    fn pairs_are_read_as_libpq_reads_them() {
        let text = "  host = db.example\tport=6432 dbname=audit password='a \\'b\\' sslmode=disable'
                    sslmode='verify-ca' sslrootcert=/my\\ ca.pem sslcert=me.pem sslkey='my key.pem' user=''\n";
        let address = Address::parse(text, Some("unused".to_owned())).unwrap();
        assert_eq!(address.location, "postgres://db.example:6432/audit");
        assert_eq!(address.config.get_password(), Some(b"a 'b' sslmode=disable".as_slice()));
        assert_eq!(address.ca_file, Some("/my ca.pem".into()));
        assert_eq!(address.client_files, Some(("me.pem".into(), "my key.pem".into())));
        assert!(!address.checks_host_name && address.config.get_ssl_mode() == SslMode::Require);
    }

    #[test]
    fn the_keepalive_count_is_taken_under_either_name() {
        for (text, count) in [
            ("host=h keepalives_count=3", Some(3)),
            ("postgres://h/d?keepalives_count=3", Some(3)),
            ("host=h keepalives_retries=3", Some(3)),
            ("host=h keepalives_count=0", None),
        ] {
            assert_eq!(Address::parse(text, None).unwrap().config.get_keepalives_retries(), count, "{text}");
        }
    }

    #[test]
    fn the_host_name_is_checked_unless_the_ca_is_the_operators_own() {
        for text in ["host=h sslmode=verify-ca", "host=h sslmode=verify-ca sslrootcert=system"] {
            assert!(Address::parse(text, None).unwrap().checks_host_name, "{text}");
        }
    }

    #[test]
    fn a_mistake_is_reported_without_the_password() {
        for text in [
            "host=h password='secret",
            "host=h password=a secret",
            "host=h password=a secret=b",
            "port=secret",
            "keepalives_count=secret",
        ] {
            assert!(!Address::parse(text, None).err().unwrap().contains("secret"), "{text}");
        }
    }
}
