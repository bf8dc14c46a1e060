//! The rules on paths and URLs.

use super::*;
use crate::config::access::Access;

const SPEC: &str = "get_it(path,, url,, name,, pattern,, query,, command: A shell command,, cwd,, script)";

fn gate_with(key: &str, lists: &str) -> Gate {
    let mut access = Access::default();
    match key {
        "paths" => access.paths = toml::from_str(lists).unwrap(),
        _ => access.urls = toml::from_str(lists).unwrap(),
    }
    let policy = Policy {
        access: vec![access],
        home: Some("/home/ana".into()),
        ..gate("get_it.allow = true", None).policy
    };
    Gate::new("shop", policy, Limits::default())
}

/// Each row has an argument's key, values that pass, and values that are denied.
#[track_caller]
fn check(gate: &Gate, rows: &[(&str, &[&str], &[&str])]) {
    let mut wrong = Vec::new();
    for (key, passing, denied) in rows {
        for (values, expected) in [(passing, None), (denied, Some(Code::DeniedByRule))] {
            for value in *values {
                let arguments = if key.is_empty() { parse(value) } else { serde_json::json!({*key: value}) };
                let found = judge(gate, &tool(SPEC), &arguments).err();
                if found.as_ref().map(|refusal| refusal.code) != expected {
                    wrong.push(format!("{arguments}: {found:?}"));
                }
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn a_path_is_resolved_before_it_is_compared() {
    let gate = gate_with(
        "paths",
        "allow = ['/srv/app/**', '/home/ana/notes']\ndeny = ['**/.env*', '/srv/app/keys']",
    );
    check(
        &gate,
        &[
            (
                "path",
                &[
                    "/srv/app",
                    "/srv/app/",
                    "/srv//app/a/../[id].tsx",
                    "~/notes/a",
                    "file:///srv/app/a%20b",
                    "/srv/app/100%",
                ],
                &[
                    "/srv/app/.env.local",
                    "/srv/app/.ENV",
                    "/srv/app/keys/a",
                    "/srv/app/a/../keys",
                    "/srv/application",
                    "/srv/app/../other",
                    "/srv/app/%2e%2e/other",
                    "/srv/app/%252Eenv",
                    "/srv/app/a\\..\\..\\b",
                    "src/a.rs",
                    "~/.ssh/id",
                    "~root/a",
                    "/srv/app/.e*",
                    "/srv/app/a\0",
                    "\"/srv/app/keys\"",
                    "/srv/app/keys. ",
                    "FILE:///etc/passwd",
                    "file://host/srv/app/a",
                    "/srv/app/a,/etc/passwd",
                    "$HOME/a",
                    "/srv/${X}/a",
                    "/srv/app/{keys,a}/b",
                    "[a]/../../b",
                ],
            ),
            ("name", &["report", "a/b"], &["/etc/passwd", ".env", "HEAD:.env"]),
            ("pattern", &["/api/users", ".env"], &["/srv/app/keys"]),
            (
                "command",
                &["cat /srv/app/a", "grep .env /srv/app/a"],
                &["cat /srv/app/.env", "cat a", "cat /srv/app/*", "wc < /etc/passwd"],
            ),
            ("script", &[], &["open('a')"]),
            (
                "",
                &[r#"{"command": "cat src/a.rs", "cwd": "/srv/app"}"#],
                &[
                    r#"{"command": "cat ../b", "cwd": "/srv/app"}"#,
                    r#"{"jobs": [{"sourceFile": "/etc/passwd"}]}"#,
                    r#"{"job": "{\"path\": \"/etc\"}"}"#,
                ],
            ),
        ],
    );
}

#[test]
fn a_relative_path_is_judged_where_no_rule_depends_on_its_folder() {
    check(
        &gate_with("paths", "deny = ['**/*.pem']"),
        &[("path", &["src/a.rs", "../a", "."], &["a.pem", "../b/a.pem", "C:\\a.PEM"])],
    );
    check(&gate_with("paths", "deny = ['/srv/keys']"), &[("path", &["/srv/a"], &["keys/a"])]);
}

#[test]
fn a_location_that_is_split_or_listed_is_put_together() {
    let denied = [
        r#"{"directory": "/a/.aws", "filename": "credentials"}"#,
        r#"{"paths": "/a/.aws/credentials,/b"}"#,
        r#"{"command": ["echo", "$(cat /a/.aws/credentials)"]}"#,
    ];
    check(
        &gate_with("paths", "deny = ['**/.aws/credentials']"),
        &[("", &[r#"{"path": "/a/Smith, J.pdf"}"#], &denied)],
    );
    check(&gate_with("paths", "deny = ['/srv/keys']"), &[("path", &[], &["/proc/self/root/srv/keys"])]);
    let (base, urls) = (
        r#"{"base_url": "https://example.com", "path": "/admin/a"}"#,
        "deny = ['https://example.com/admin']",
    );
    check(&gate_with("urls", urls), &[("", &[&base.replace("admin", "docs")], &[base])]);
}

#[test]
fn no_other_spelling_on_windows_reaches_a_denied_path() {
    let denied = [
        r"c:\APP\keys\a",
        r"C:\app\keys.\a",
        r"C:\app\keys::$INDEX_ALLOCATION\a",
        r"C:\app\keys:$I30:$INDEX_ALLOCATION\a",
        r"C:\app\a.pem::$data",
        r"C:\app\SERVER~1.KEY",
        r"C:keys\a",
        r"\app\keys\a",
        "/app/keys/a",
        r"\\.\C:\app\keys\a",
        r"\\?\C:\app\keys\a",
        r"\\localhost\c$\app\keys\a",
    ];
    let allowed = [r"C:\app\a.txt", "D:/app/keys/a", r"C:\app\~draft.txt", "file:///C:/app/a.txt"];
    check(&gate_with("paths", r"deny = ['C:\app\keys', '**/*.pem']"), &[("path", &allowed, &denied)]);
    let split = r#"{"directory": "C:\\a\\.aws", "filename": "credentials"}"#;
    check(&gate_with("paths", "deny = ['**/.aws/credentials']"), &[("", &[], &[split])]);
}

#[test]
fn a_url_is_compared_by_its_parts() {
    check(
        &gate_with("urls", "allow = ['https://docs.example.com/v1/**', 'https://*.example.org']"),
        &[
            (
                "url",
                &[
                    "https://DOCS.example.com:443/v1",
                    "https://docs.example.com./v1/a%20b?c=/..#d",
                    "https://a.b.example.org/c",
                ],
                &[
                    "http://docs.example.com/v1/a",
                    "https://docs.example.com:8443/v1/a",
                    "https://docs.example.com/v10",
                    "https://docs.example.com/v1/../admin",
                    "https://docs.example.com/v1/..%2Fadmin",
                    "https://docs.example.com/v1/..;/admin",
                    "https://docs.example.com.example.net/v1",
                    "https://docs.example.com@example.net/v1",
                    "https://docs.example.com\\@example.net/v1",
                    "https://badexample.org/",
                    "docs.example.com/v1",
                    "//example.net",
                    "file:///etc/passwd",
                    "javascript:a()",
                    "https://docs.example.com/v1/a,https://example.net/",
                ],
            ),
            ("name", &["report"], &["https://example.net/"]),
            ("query", &["how to parse https://example.net/"], &["https://example.net/"]),
            (
                "command",
                &["curl https://a.example.org/"],
                &["curl https://example.net/", "gh repo view https://example.net/a/b"],
            ),
        ],
    );
    check(
        &gate_with("urls", "deny = ['http://10.0.0.1', 'https://example.com/admin']"),
        &[(
            "url",
            &["https://example.com/a", "http://10.0.0.2/"],
            &[
                "https://10.0.0.1:8080/a",
                "http://0x0a000001/",
                "http://[::ffff:10.0.0.1]/",
                "http://example.com/%41dmin/a",
                "view-source:http://10.0.0.1/",
            ],
        )],
    );
}

#[test]
fn a_resource_is_held_to_both_kinds_of_rule() {
    let passes = |gate: &Gate, uri| gate.judge_resource(uri).unwrap().is_ok();
    let paths = gate_with("paths", "deny = ['**/.env']");
    let uris = ["file:///a/b", "memo://notes", "file:///a/%2Eenv", "/a/.env", "repo://a/b/.env"];
    assert_eq!(uris.map(|uri| passes(&paths, uri)), [true, true, false, false, false]);
    let urls = gate_with("urls", "allow = ['https://example.com']");
    assert_eq!(
        ["https://example.com/a", "https://example.net/"].map(|uri| passes(&urls, uri)),
        [true, false]
    );
    assert!(gate("", None).judge_resource("file:///a").is_none());
}
