//! Hashes and random names as text.

use std::hash::{BuildHasher, RandomState};

use ring::rand::{SecureRandom, SystemRandom};

pub fn hex(bytes: &[u8]) -> String {
    let digits = bytes.iter().flat_map(|byte| [byte >> 4, byte & 0xf]);
    digits.filter_map(|digit| char::from_digit(digit.into(), 16)).collect()
}

/// `BYTES` unguessable bytes, in hex.
pub fn random_hex<const BYTES: usize>() -> String {
    let mut bytes = [0; BYTES];
    if SystemRandom::new().fill(&mut bytes).is_err() {
        // The standard library's hash keys are secret too, and were drawn earlier.
        bytes = std::array::from_fn(|index| RandomState::new().hash_one(index) as u8);
    }
    hex(&bytes)
}
