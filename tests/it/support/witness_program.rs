//! Finds the witness's executable, and builds it where cargo has not.
//!
//! The witness is an example, so that `cargo install` leaves it out. A plain `cargo test` builds the examples,
//! but one with a filter or with `--test` does not.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::LazyLock;
use std::{env, fs};

use super::parse;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

pub static WITNESS_PROGRAM: LazyLock<PathBuf> = LazyLock::new(|| {
    let program = super::program().with_file_name(format!("examples/witness{}", env::consts::EXE_SUFFIX));
    if is_newer_than_sources(&program) { program } else { build() }
});

fn is_newer_than_sources(program: &Path) -> bool {
    let modified = |path: &Path| fs::metadata(path).and_then(|file| file.modified());
    let mut sources = fs::read_dir(Path::new(ROOT).join("tests/witness")).unwrap();
    modified(program).is_ok_and(|built| sources.all(|file| modified(&file.unwrap().path()).unwrap() <= built))
}

fn build() -> PathBuf {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["build", "--quiet", "--example", "witness", "--message-format", "json-render-diagnostics"]);
    cargo.args((!cfg!(debug_assertions)).then_some("--release")).current_dir(ROOT).stdin(Stdio::null());
    // Cargo sets these for a test. ring's build script watches them, so they would make it compile again.
    let is_for_test = |name: &str| {
        name == "OUT_DIR" || name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_")
    };
    for (name, _) in env::vars_os().filter(|(name, _)| is_for_test(&name.to_string_lossy())) {
        cargo.env_remove(name);
    }
    let output = cargo.output().expect("cargo did not start. Run `cargo build --example witness` first");
    assert!(
        output.status.success(),
        "the witness did not build: {}",
        String::from_utf8_lossy(&output.stderr)
    );
    let messages = String::from_utf8(output.stdout).unwrap();
    messages.lines().map(parse).find_map(|message| message["executable"].as_str().map(PathBuf::from)).unwrap()
}
