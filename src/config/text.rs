//! Reads a text file as people's editors save it.

use std::path::Path;

use super::ConfigError;

#[derive(Clone, Copy)]
pub enum Encoding {
    Utf8,
    Utf16Little,
    Utf16Big,
}

/// The file's text with LF line ends and no byte order mark. UTF-16, which PowerShell writes, is read too.
pub fn read_text(path: &Path) -> Result<String, ConfigError> {
    let fail = |cause: String| ConfigError::new(cause).within(path.display());
    let bytes = std::fs::read(path).map_err(|error| fail(format!("cannot be read: {error}")))?;
    let text = Encoding::of(&bytes).decode(&bytes).map_err(fail)?;
    Ok(text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n"))
}

impl Encoding {
    pub fn of(bytes: &[u8]) -> Self {
        match bytes {
            [0xff, 0xfe, ..] | [1..=0x7f, 0, ..] => Self::Utf16Little,
            [0xfe, 0xff, ..] | [0, 1..=0x7f, ..] => Self::Utf16Big,
            _ => Self::Utf8,
        }
    }

    /// Succeeds only where [`Self::encode`] gives the same bytes back.
    pub fn decode(self, bytes: &[u8]) -> Result<String, String> {
        let (pairs, _) = bytes.as_chunks();
        let (text, name) = match self {
            Self::Utf8 => (String::from_utf8_lossy(bytes).into_owned(), "UTF-8"),
            Self::Utf16Little => (utf16(pairs, u16::from_le_bytes), "UTF-16"),
            Self::Utf16Big => (utf16(pairs, u16::from_be_bytes), "UTF-16"),
        };
        if self.encode(&text) == bytes && !text.contains('\0') {
            return Ok(text);
        }
        let before = text.split([char::REPLACEMENT_CHARACTER, '\0']).next().unwrap_or_default();
        Err(format!("line {} is not {name}. Save the file as UTF-8", before.matches('\n').count() + 1))
    }

    pub fn encode(self, text: &str) -> Vec<u8> {
        match self {
            Self::Utf8 => text.into(),
            Self::Utf16Little => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            Self::Utf16Big => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        }
    }
}

fn utf16(pairs: &[[u8; 2]], unit: fn([u8; 2]) -> u16) -> String {
    String::from_utf16_lossy(&pairs.iter().copied().map(unit).collect::<Vec<_>>())
}
