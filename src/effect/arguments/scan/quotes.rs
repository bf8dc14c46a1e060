//! Reads the single quotes of Python and JSON5, which some servers take for JSON's.
//!
//! JSON5's unquoted keys are not read as keys, because a GraphQL query looks the same.

/// `text` with its strings in JSON's quotes, if any of them is in single ones.
pub fn with_double_quotes(text: &str) -> Option<String> {
    text.find('\'')?;
    let (mut json, mut open, mut characters) = (String::with_capacity(text.len()), None, text.chars());
    let mut has_single = false;
    while let Some(character) = characters.next() {
        match (open, character) {
            (Some(_), '\\') => {
                let escaped = characters.next();
                json.extend((escaped != Some('\'')).then_some('\\').into_iter().chain(escaped));
            }
            (None, '"' | '\'') | (Some('"'), '"') | (Some('\''), '\'') => {
                has_single |= character == '\'';
                open = open.xor(Some(character));
                json.push('"');
            }
            (Some(_), '"') => json.push_str(r#"\""#),
            _ => json.push(character),
        }
    }
    has_single.then_some(json)
}
