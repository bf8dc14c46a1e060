//! Reads a text file as people's editors save it.

use std::path::Path;

use super::ConfigError;

/// The file's text with LF line ends and no byte order mark. UTF-16, which PowerShell writes, is read too.
pub fn read_text(path: &Path) -> Result<String, ConfigError> {
    let fail = |cause: String| ConfigError::new(cause).within(path.display());
    let bytes = std::fs::read(path).map_err(|error| fail(format!("cannot be read: {error}")))?;
    let text = decode(&bytes).map_err(|cause| fail(format!("{cause}. Save the file as UTF-8")))?;
    Ok(text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n"))
}

fn decode(bytes: &[u8]) -> Result<String, String> {
    let unit: fn([u8; 2]) -> u16 = match bytes {
        [0xff, 0xfe, ..] | [1..=0x7f, 0, ..] => u16::from_le_bytes,
        [0xfe, 0xff, ..] | [0, 1..=0x7f, ..] => u16::from_be_bytes,
        _ => {
            return String::from_utf8(bytes.to_vec()).map_err(|error| {
                let before = bytes.iter().take(error.utf8_error().valid_up_to());
                format!("line {} is not UTF-8", before.filter(|byte| **byte == b'\n').count() + 1)
            });
        }
    };
    let units: Vec<u16> = bytes.as_chunks().0.iter().copied().map(unit).collect();
    String::from_utf16(&units).map_err(|_| "it starts like UTF-16 but is not".to_owned())
}
