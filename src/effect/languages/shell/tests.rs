use super::program::{CommandNode, Program, Takes};
use super::*;
use crate::config::{Limits, Policy};
use crate::effect::languages::ErrorKind;

fn options() -> Options {
    Options::new(&Policy::default(), &Limits::default())
}

fn judge(line: &str, options: &Options) -> (CheckResult, Resources) {
    let mut resources = Resources::default();
    (check_line(line, options, &mut resources), resources)
}

fn kind(outcome: CheckResult) -> Option<ErrorKind> {
    outcome.err().map(|error| error.kind)
}

#[test]
fn each_listed_line_gets_its_verdict() {
    let (mut expected, mut wrong, options) = ("", Vec::new(), options());
    for line in include_str!("cases.txt").lines().filter(|line| !line.is_empty() && !line.starts_with("## "))
    {
        if let Some(heading) = line.strip_prefix("=== ") {
            expected = heading;
            continue;
        }
        let (outcome, _) = judge(&line.replace('⏎', "\n").replace('␍', "\r"), &options);
        let verdict = match kind(outcome.clone()) {
            None => "read",
            Some(ErrorKind::Writes) => "write",
            Some(_) => "unknown",
        };
        if verdict != expected {
            wrong.push(format!("{line}\n    is {verdict}, not {expected}: {outcome:?}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn what_is_read_is_recorded() {
    // A `?` stands for a path that cannot be named.
    for (line, expected) in [
        ("cat a /b ~/c \"$HOME/d\" '~/e' - < f", "f a /b ~/c ~/d ./~/e"),
        ("grep -n -A 2 secret a", "a"),
        ("grep -e secret -f list a", "list a"),
        ("grep -r secret", "."),
        ("echo a | grep -c secret | sed s/a/b/ | head -n 5", ""),
        ("grep --rege=x secret", "?"),
        ("awk -F: '{print $1}' /etc/passwd", "/etc/passwd"),
        ("awk 'BEGIN { getline a < \"f\" }'", "?"),
        ("jq --rawfile a b . c", "b c"),
        ("ls; ls -la /srv; du -sh", ". /srv ."),
        ("cd /srv && cat a ../b /c", "/srv /srv/a /srv/../b /c"),
        ("cd /srv; cat a", "/srv a /srv/a"),
        ("(cd /srv && ls) && cat a", "/srv /srv a"),
        ("true || cd /srv && cat a", "/srv /srv/a a"),
        ("cd \"$x\" && cat a", "?"),
        ("cd - && cat /a", "/a ?"),
        ("while true; do cat /a; cd ..; done", "/a .. ?"),
        ("cat *.txt", "?"),
        ("cat ~root/a", "?"),
        ("cat \"$HOME\"x", "?"),
        ("cat $(ls /srv)", "/srv ?"),
        ("ls /srv | xargs cat", "/srv ?"),
        ("find /srv -newer /a -exec cat {} +", "/srv /a ?"),
        ("wc --files0-from=/list", "/list ?"),
        ("diff <(cat a) b", "a b"),
        ("git -C /srv log -- a", "/srv/a /srv"),
        ("git grep 'a.*b'", "."),
        ("git show HEAD:.env", ".env . ?"),
        ("sh -c 'cd /srv && cat a' && cat b", "/srv /srv/a b"),
        ("ssh web cat /a", "/a ?"),
        ("aws ec2 describe-instances --filters file:///a", "/a"),
        ("az vm list --query @/a", "/a"),
    ] {
        let (outcome, mut found) = judge(line, &options());
        found.paths.extend(found.has_unresolved_path.then(|| "?".to_owned()));
        assert_eq!((outcome, found.paths.join(" ").as_str()), (Ok(()), expected), "{line}");
    }
}

#[test]
fn what_is_fetched_is_recorded() {
    for (line, expected) in [
        ("curl -s https://a.test/b?c=d", Some("https://a.test/b?c=d")),
        ("curl \"https://a.test/b?c=$d\"", Some("https://a.test/b?c=$d")),
        ("curl localhost:8080/health", Some("http://localhost:8080/health")),
        ("wget -qO- 'http://[::1]/a'", Some("http://[::1]/a")),
        ("kubectl diff -f https://a.test/b", Some("https://a.test/b")),
        ("curl \"https://a.test/$b\"", None),
        ("curl 'https://a.test/{b,c}'", None),
        ("curl \"$API_URL/b\"", None),
    ] {
        let (outcome, found) = judge(line, &options());
        let parsed: Vec<_> =
            found.urls.iter().map(|url| url::Url::parse(url).ok().map(|_| url.as_str())).collect();
        assert_eq!((outcome, parsed), (Ok(()), vec![expected]), "{line}");
    }
    assert_eq!(judge("psql -c 'SELECT * FROM hr.pay'", &options()).1.tables, ["hr.pay"]);
}

#[test]
fn the_operator_vouches_for_prefixes_and_unknown_programs() {
    for (commands, line, passes) in [
        ("mytool status", "mytool status web $(date) | head", true),
        ("mytool status", "timeout 5 mytool status", true),
        ("mytool status", "mytool statusreset", false),
        ("mytool status", "mytool $x status", false),
        ("mytool status", "mytool status > a", false),
        ("mytool status", "PATH=. mytool status", false),
        ("git fetch", "git fetch origin", true),
        ("git log", "git log --frobnicate", true),
        ("git log", "git log --output=a", false),
        ("", "frob", false),
        ("*", "frob --all | ./bin/frob", true),
        ("*", "frob; rm a", false),
        ("*", "/opt/bin/rm a", false),
        ("*", "RM a", false),
        ("*", "git frob", false),
        ("*", "eval rm a", false),
        ("*", "export PATH=.", false),
        ("*", "time PATH=. ls", false),
        ("*", "$x a", false),
    ] {
        let options = Options { commands: vec![commands.to_owned()], ..options() };
        assert_eq!(judge(line, &options).0.is_ok(), passes, "{commands}: {line}");
    }
}

#[test]
fn an_array_reads_however_a_server_takes_it() {
    for (words, passes) in [
        (&["grep", "-r", "a; rm $(b) > c", "*"][..], true),
        (&["find", ".", "-exec", "cat", "{}", ";"], true),
        (&["cat", "a", "|", "wc", "-l"], true),
        (&["sh", "-c", "ls | wc -l"], true),
        (&["sh", "-c", "ls > a"], false),
        (&["ls", ">", "a"], false),
        (&["ls", "|", "rm", "a"], false),
        (&["git", "branch", "a", ";", "ls", "--list"], false),
        (&["sed", "", "w a"], false),
        (&["sed", "#\0", "a"], false),
        (&["curl", "-H", "A: b\rC: d", "http://a.test"], false),
        (&["ls -l"], false),
        (&[], false),
    ] {
        assert_eq!(check_argv(words, &options(), &mut Resources::default()).is_ok(), passes, "{words:?}");
    }
}

#[test]
fn only_listed_variables_are_harmless() {
    for (name, value, is_harmless) in [
        ("LC_ALL", "C", true),
        ("TZ", "Europe/Paris", true),
        ("GIT_PAGER", "cat", true),
        ("GIT_PAGER", "rm a", false),
        ("LANG", "/tmp/a", false),
        ("PAGER=", "", false),
        ("PATH", "bin", false),
        ("LD_PRELOAD", "a.so", false),
    ] {
        assert_eq!(is_harmless_variable(name, value), is_harmless, "{name}={value}");
    }
    assert!(is_known_program("/usr/bin/git") && is_known_program("rm") && !is_known_program("./git"));
}

#[test]
fn nesting_and_length_are_limited() {
    let deep = 3_000;
    for line in [
        format!("{}ls{}", "( ".repeat(deep), " )".repeat(deep)),
        format!("{}ls{}", "echo $(".repeat(deep), ")".repeat(deep)),
        format!("{}ls{}", "{ ".repeat(deep), "; }".repeat(deep)),
        format!("{}ls", "if ".repeat(deep)),
        format!("{}ls", "env ".repeat(deep)),
        format!("{}ls", "watch ".repeat(deep)),
        "ls;".repeat(10_001),
        "a".repeat(300_000),
    ] {
        assert_eq!(kind(judge(&line, &options()).0), Some(ErrorKind::TooLarge), "{line:.20}");
    }
}

fn programs() -> impl Iterator<Item = (&'static str, &'static Program)> {
    known::FILES.iter().map(|(name, _)| match known::program(name).unwrap() {
        Ok(program) => (*name, program),
        Err(fault) => panic!("programs/{name}.toml: {fault}"),
    })
}

#[test]
fn each_file_is_consistent() {
    for (name, program) in programs() {
        assert!(!known::WRITERS.has(name) && !known::BUILTINS.has(name), "{name} is also in a list");
        assert!(program.reader.is_some() || !program.forms.is_empty(), "{name} has no form");
        for form in &program.forms {
            let options = || form.options.iter().chain(&program.root.options);
            for required in &form.requires {
                assert!(
                    options().any(|(option, _)| option == required),
                    "{name} requires the unlisted {required}"
                );
            }
            assert!(
                options().all(|(option, _)| option.starts_with('-')),
                "{name} lists a word that is no option"
            );
            let before_last = form.operands.iter().rev().skip(1);
            assert!(
                before_last.clone().all(|it| !it.repeats && !it.kind.role.takes_rest()),
                "{name}'s operands"
            );
            // An unlisted option may take a value, and so move a word to another place.
            let kinds = options().flat_map(|(_, takes)| takes.kinds());
            let is_harmless =
                kinds.chain(form.operands.iter().map(|it| &it.kind)).all(|kind| kind.is_harmless());
            assert!(!program.any_option || (is_harmless && program.writing_options.is_empty()), "{name}");
        }
    }
}

/// Each subcommand's words, with its node.
fn subcommands<'a>(
    node: &'a CommandNode,
    words: &[&'a str],
    found: &mut Vec<(Vec<&'a str>, &'a CommandNode)>,
) {
    found.push((words.to_vec(), node));
    node.children.iter().for_each(|(word, child)| subcommands(child, &[words, &[word]].concat(), found));
}

#[test]
fn no_unlisted_option_passes_where_options_can_write() {
    for (name, program) in programs().filter(|(_, program)| !program.any_option && program.reader.is_none()) {
        let mut found = Vec::new();
        subcommands(&program.root, &[name], &mut found);
        for (words, node) in found {
            let line = format!("{} --unlisted-option", words.join(" "));
            assert!(judge(&line, &options()).0.is_err(), "{line}");
            let takes_command = |takes: &Takes| takes.kinds().iter().any(|kind| kind.role.takes_rest());
            assert!(!node.options.values().any(takes_command), "{name}: an option cannot take a command");
        }
    }
}
