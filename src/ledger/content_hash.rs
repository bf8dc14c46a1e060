//! A record's reference to a text that is stored elsewhere, or only in part.

use ring::digest::{Digest, SHA256, digest};
use serde::{Deserialize, Serialize};

/// The names of the fields are part of the stored format.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub struct ContentHash {
    pub bytes: usize,
    pub sha256: String,
}

impl ContentHash {
    pub(super) fn of(text: &str) -> Self {
        Self::new(text.len(), digest(&SHA256, text.as_bytes()))
    }

    pub(super) fn new(bytes: usize, digest: Digest) -> Self {
        Self { bytes, sha256: hex::encode(digest) }
    }
}
