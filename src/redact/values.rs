//! Classifies a value by its text alone.

use super::edit::REDACTED;
use crate::text::byte_set::ByteSet;
use crate::text::span::{is_listed, leading};

/// Types, empty values and states, which follow a secret's name in schemas, forms and status reports.
const NON_VALUES: &str = "null none nil undefined true false yes no on off n/a empty unset set missing required \
    optional hidden masked redacted filtered enabled disabled invalid expired unknown string str text varchar char \
    nvarchar bytea blob bytes int integer u8 u16 u32 u64 i32 i64 bytes32 number bool boolean any object read write include omit same-origin \
    hashed encrypted id_rsa id_ed25519";

/// Function words, which sentences have and passphrases lack.
const FUNCTION_WORDS: &str = "a an the to is are was be been of for must should will can not no in on at by and or if with \
    your you this that it has have from as when used only see required optional";

pub fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'.')
}

pub fn has_letter_and_digit(value: &str) -> bool {
    value.contains(char::is_alphabetic) && value.contains(char::is_numeric)
}

/// A table, since tests of ranges are mispredicted on every other byte of encoded data.
static BASE64: ByteSet = ByteSet::ALPHANUMERIC.with(b"+/=");

pub fn is_base64_byte(byte: u8) -> bool {
    BASE64.has(byte)
}

/// Whether `text` is long enough and of the right alphabet to be an encoded file.
pub fn is_base64_file(text: &str) -> bool {
    let data = text.strip_prefix("data:").and_then(|uri| uri.split_once(";base64,"));
    text.len() >= 256 && data.map_or(text, |(_, data)| data).bytes().all(is_base64_byte)
}

/// Whether `value` only takes the place of a secret: a mask, a variable, a type or an empty value.
pub fn is_placeholder(value: &str) -> bool {
    let (word, size) = leading(value, |byte| byte != b'(');
    let is_sized = size.bytes().all(|byte| byte.is_ascii_digit() || b"()".contains(&byte));
    let is_prompt = ["your_", "your-", "YOUR_", "YOUR-"].iter().any(|start| value.starts_with(start));
    is_stand_in(value) || is_prompt || (is_sized && is_listed(word, NON_VALUES))
}

/// Whether `value` is a mask or a variable.
pub fn is_stand_in(value: &str) -> bool {
    value.contains(REDACTED) || is_filler(value) || is_variable(value)
}

/// `********`, `xxxx-xxxx`, `...` and the like.
pub fn is_filler(value: &str) -> bool {
    value.chars().all(|c| matches!(c, 'x' | 'X' | '0') || !c.is_alphanumeric()) && !has_many_symbols(value)
}

fn has_many_symbols(value: &str) -> bool {
    b"!@#$%^&+~".iter().filter(|symbol| value.as_bytes().contains(symbol)).count() >= 4
}

fn is_variable(value: &str) -> bool {
    let brackets =
        [("${", "}"), ("$(", ")"), ("{{", "}}"), ("#{", "}"), ("%(", ")s"), ("<", ">"), ("%", "%")];
    let is_name = |name: &str| name.bytes().all(|byte| byte.is_ascii_alphabetic() || b"_.".contains(&byte));
    let is_shell_name =
        |name: &str| !name.contains(|c: char| !c.is_ascii_uppercase() && !c.is_ascii_digit() && c != '_');
    brackets.iter().any(|(open, close)| value.starts_with(open) && value.ends_with(close))
        || value.strip_prefix('$').is_some_and(|name| {
            is_shell_name(name) || (is_name(name) && !name.contains(char::is_uppercase) && names_secret(name))
        })
        || value.strip_prefix('{').and_then(|rest| rest.strip_suffix('}')).is_some_and(is_name)
        || matches!(value, "%s" | "%v" | "%q")
}

/// Whether the last part of a name in source code says that it holds a secret.
pub fn names_secret(name: &str) -> bool {
    let member = name.rsplit('.').next().unwrap_or(name).to_ascii_lowercase();
    ["pass", "pw", "secret", "token", "key"].iter().any(|word| member.contains(word))
}

/// Whether `value` is a path, a URL, a date or a version number.
pub fn is_path_url_or_version(value: &str) -> bool {
    let is_rooted = ["/", "./", "../", "~/"].iter().any(|root| value.starts_with(root));
    let is_plain = value.chars().all(|c| c.is_alphanumeric() || "/._-~ @+".contains(c));
    let has_folders = value.matches('/').count() > 1 && value.contains(['.', '_', '-']);
    let is_path = is_rooted && is_plain && (has_folders || !looks_random(value));
    let extension = value.rsplit_once('.').map_or("", |(_, extension)| extension);
    let is_file = is_plain
        && is_listed(extension, "pem key crt json p12 pfx jks txt env yaml yml")
        && !looks_random(value);
    let is_windows_path = matches!(value.as_bytes(), [_, b':', b'\\', ..]);
    let version = value.trim_start_matches(['^', '~', '>', '=']);
    let is_version = version.matches('.').count() > usize::from(version == value)
        && version.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.');
    let is_address =
        ["http://", "https://", "arn:", "op://", "#/"].iter().any(|start| value.starts_with(start));
    is_date(value) || is_path || is_file || is_windows_path || is_version || is_address
}

fn is_date(value: &str) -> bool {
    matches!(value.as_bytes(), [b'1' | b'2', _, _, _, b'-', _, _, b'-', ..])
        && value.bytes().all(|byte| byte.is_ascii_digit() || b"-:.+ TZ".contains(&byte))
}

/// Whether `value` could be a token: one word that mixes letters and digits, or is too long for an ordinary
/// word.
pub fn looks_opaque(value: &str) -> bool {
    let has = |class: fn(&u8) -> bool| value.as_bytes().iter().any(class);
    let is_wallet = value.len() == 42 && value.starts_with("0x");
    let is_mixed = value.len() >= 6 && has(u8::is_ascii_digit) && has(u8::is_ascii_alphabetic);
    let is_long = value.len() >= 12
        && value.is_ascii()
        && !value.contains(['.', '<', '/'])
        && !is_name_of_secret(value);
    !has(u8::is_ascii_whitespace) && !is_wallet && (is_mixed || is_long || looks_random(value))
}

/// Whether `value` is named as Kubernetes Secrets are, such as `shop-tls`.
pub fn is_name_of_store(value: &str) -> bool {
    value.rsplit_once('-').is_some_and(|(_, noun)| is_listed(noun, "secrets credentials creds auth tls cert"))
        && value.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'-')
}

/// Whether `value` is words that end in a noun such as `token`, as the name of a stored secret is.
fn is_name_of_secret(value: &str) -> bool {
    let noun = value.rsplit(['_', '-']).next().unwrap_or_default();
    is_listed(noun, "token key secret secrets password credentials creds auth tls cert") && is_wordlike(value)
}

/// Whether `value` is more like a generated password than like a name, a type or a date.
pub fn looks_generated(value: &str) -> bool {
    let is_name = || {
        is_wordlike(value)
            && (value.contains(['_', '.', '('])
                || value.contains("auth")
                || !value.contains(char::is_uppercase)
                    && value.bytes().filter(u8::is_ascii_digit).count() < 2
                    && !value.contains('-'))
    };
    looks_random(value) && !is_wordlike(value)
        || (value.len() >= 8
            && has_letter_and_digit(value)
            && !value.contains(char::is_whitespace)
            && !is_date(value)
            && !is_name())
}

/// Whether `value` is one of the keys that PHP applications generate from all printable characters.
pub fn is_salt(value: &str) -> bool {
    value.len() == 64 && has_many_symbols(value) && has_letter_and_digit(value) && !value.contains('\\')
}

/// Whether `value` is made of words as a programmer's names are, with at most one short number among them.
pub fn is_wordlike(value: &str) -> bool {
    let (mut words, mut letters, mut numbers, mut digits, mut vowels) = (0, 0, 0, 0, 0);
    let (mut previous, mut capitals) = (b' ', 0);
    for byte in value.bytes() {
        if byte.is_ascii_alphabetic() {
            words += usize::from(
                !previous.is_ascii_alphabetic()
                    || (previous.is_ascii_lowercase() && byte.is_ascii_uppercase()),
            );
            letters += 1;
            capitals += usize::from(byte.is_ascii_uppercase());
            vowels += usize::from(b"aeiouy".contains(&byte.to_ascii_lowercase()));
        } else if byte.is_ascii_digit() {
            numbers += usize::from(!previous.is_ascii_digit());
            digits += 1;
        } else if !b"_-.:/() ".contains(&byte) {
            return false;
        }
        previous = byte;
    }
    letters > 0
        && numbers <= 1
        && digits <= 3
        && (letters < 8
            || (letters * 2 >= words * 7
                && vowels * 5 >= letters
                && (capitals * 3 <= letters || capitals == letters)))
}

/// Whether `value` reads as a sentence or a label.
pub fn is_prose(value: &str) -> bool {
    let is_telling = |word: &str| {
        is_listed(word, FUNCTION_WORDS) || is_listed(word, "password passphrase secret token key string")
    };
    // A long passphrase may have such a word by chance, but not two.
    let telling = value.split(' ').filter(|word| is_telling(word)).count();
    value.contains(' ') && telling > usize::from(value.split(' ').count() >= 12)
}

/// Whether part of `value` looks randomly generated.
pub fn looks_random(value: &str) -> bool {
    let is_random = |run: &str| {
        let changes =
            run.as_bytes().windows(2).filter(|pair| matches!(pair, [a, b] if changes_class(*a, *b))).count();
        // Names have few capitals, or nothing else.
        let is_common = |class: fn(&u8) -> bool| run.bytes().filter(class).count() * 10 >= run.len() * 3;
        (changes * 6 >= run.len() && (changes * 4 >= run.len() || run.contains(char::is_numeric)))
            || (run.len() >= 24
                && changes * 10 >= run.len()
                && is_common(u8::is_ascii_uppercase)
                && is_common(u8::is_ascii_lowercase))
    };
    let is_uuid = value.len() == 36 && value.bytes().all(|byte| byte.is_ascii_hexdigit() || byte == b'-');
    !value.contains(char::is_whitespace)
        && (is_uuid
            || value.split(|c: char| !c.is_ascii_alphanumeric()).filter(|run| run.len() >= 12).any(is_random))
}

fn changes_class(a: u8, b: u8) -> bool {
    a.is_ascii_digit() != b.is_ascii_digit() || (a.is_ascii_lowercase() && b.is_ascii_uppercase())
}
