//! Compares a block of bytes at once. Each answer has one bit for each byte, from the lowest up.

use wide::u8x16;

pub const BLOCK_BYTES: usize = 16;

#[inline(always)]
pub fn positions(block: &[u8; BLOCK_BYTES], byte: u8) -> u32 {
    u8x16::from_array(*block).simd_eq(u8x16::splat(byte)).to_bitmask()
}

#[inline(always)]
pub fn control_positions(block: &[u8; BLOCK_BYTES]) -> u32 {
    let block = u8x16::from_array(*block);
    block.min(u8x16::splat(b' ' - 1)).simd_eq(block).to_bitmask()
}
