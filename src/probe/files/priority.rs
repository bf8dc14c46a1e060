//! Which of a repository's files and folders an engineer would open, and in which order.

use crate::catalog::singular_words;
use crate::probe::skipped_names::is_likely_secret;
use crate::text::span::is_listed;

const MANIFESTS: &str = "build.gradle build.gradle.kts build.sbt cargo.toml cmakelists.txt composer.json gemfile \
    go.mod makefile mix.exs package.json package.swift pom.xml pubspec.yaml pyproject.toml requirements.txt setup.py";
const SOURCE_EXTENSIONS: &str = "c cc clj cpp cs dart erl ex go graphql h hpp hs java jl js jsx kt lua m mjs ml php \
    prisma proto py r rb rs scala sql svelte swift ts tsx vue zig";
const DOCUMENT_EXTENSIONS: &str = "adoc csv md mdx org rst tsv txt";
const ENTRY_POINTS: &str = "app cli index lib main mod models program schema server";
const SOURCE_FOLDERS: &str =
    "app apps cmd crates internal java kotlin lib main packages pkg services source src";
const SIDE_FOLDERS: &str = "assets bench benches doc docs example examples fixtures fuzz migrations public scripts spec \
    static test testdata tests";
/// Other people's code, and what a build leaves behind.
const GENERATED_FOLDERS: &str = "__pycache__ bower_components build coverage dist node_modules obj out \
    site-packages target third_party vendor venv";
/// In the name of a file or a folder, these suggest credentials.
const PRIVATE_WORDS: &str = "backup cert certificate conf config configuration dump ecdsa ed25519 key pem private rsa \
    setting ssl tfstate tfvar tls token wallet";
const KEY_EXTENSIONS: &str = "asc crt gpg jks kdbx key p12 pem pfx ppk";

/// Whether any step of a path is hidden, generated or likely to hold a secret.
pub fn is_off_limits(path: &str) -> bool {
    path.split(['/', '\\']).filter(|step| !matches!(*step, "" | ".")).any(|step| {
        let (stem, extension) = step.rsplit_once('.').unwrap_or((step, ""));
        step.starts_with('.')
            || is_listed(step, GENERATED_FOLDERS)
            || is_listed(extension, KEY_EXTENSIONS)
            || is_likely_secret(step)
            || singular_words(stem).iter().any(|word| is_listed(word, PRIVATE_WORDS))
    })
}

/// How late to open an entry among the others of its folder. `None` for one that is not worth a call.
pub fn cost(name: &str, is_folder: bool) -> Option<usize> {
    let (stem, extension) = name.rsplit_once('.').unwrap_or((name, ""));
    Some(match is_folder {
        true if is_listed(name, SOURCE_FOLDERS) => 2,
        true if is_listed(name, SIDE_FOLDERS) => 8,
        true => 4,
        false if stem.eq_ignore_ascii_case("readme") => 0,
        false if is_listed(name, MANIFESTS) => 1,
        false if is_listed(stem, "__init__ authors changelog copying license notice") => return None,
        false if is_listed(extension, SOURCE_EXTENSIONS) && is_listed(stem, ENTRY_POINTS) => 2,
        false if is_listed(extension, SOURCE_EXTENSIONS) => 3,
        false if is_listed(extension, DOCUMENT_EXTENSIONS) => 4,
        false => return None,
    })
}

/// How much later than a folder's own neighbours its entries are opened. Breadth comes before depth, but a
/// folder that is alone in its parent, as in `com/example/shop`, is no step down.
pub fn delay_below(name: &str, has_neighbours: bool) -> usize {
    match has_neighbours {
        _ if is_listed(name, SIDE_FOLDERS) => 6,
        true if is_listed(name, SOURCE_FOLDERS) => 1,
        true => 3,
        false => 0,
    }
}

/// For an entry whose listing does not say what it is.
pub fn looks_like_file(name: &str) -> bool {
    name.contains('.') || name.ends_with("file") || !name.contains(char::is_lowercase)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn secrets_and_what_is_generated_are_off_limits() {
        let private = ".env a/.git/HEAD prod.env id_rsa certs/a.md site.pem secrets.py passwords.txt api_keys.txt \
            wp-config.php app/settings.py credentials.json node_modules/x/index.js token.txt ../up.md";
        private.split_whitespace().for_each(|path| assert!(is_off_limits(path), "{path}"));
        for path in ["README.md", "./src/main.rs", "docs/keyboard.md", "src/tokenizer.py", "environment.md"] {
            assert!(!is_off_limits(path), "{path}");
        }
    }
}
