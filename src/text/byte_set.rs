//! A set of bytes that one lookup tests, for loops over every byte of a result.

pub struct ByteSet([bool; 256]);

impl ByteSet {
    pub const ALPHANUMERIC: Self =
        Self::of(b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789");

    pub const fn of(bytes: &[u8]) -> Self {
        Self([false; 256]).with(bytes)
    }

    pub const fn with(mut self, mut bytes: &[u8]) -> Self {
        while let [byte, rest @ ..] = bytes {
            if let (_, [entry, ..]) = self.0.split_at_mut(*byte as usize) {
                *entry = true;
            }
            bytes = rest;
        }
        self
    }

    #[inline]
    pub fn has(&self, byte: u8) -> bool {
        self.0.get(usize::from(byte)).is_some_and(|has| *has)
    }
}
