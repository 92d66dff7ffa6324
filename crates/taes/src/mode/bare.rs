//! The modes without their state, for a caller that must keep the running IV in its own memory.
//!
//! Each call goes on from `iv`, and leaves there the value for the next. **Nothing checks that an IV
//! is new, or that the direction stays the same.** A length that a call does not take is a panic.
//! Nothing here is stable.

use super::{Cfb8, Mode, cbc, xts};
use crate::Direction::{self, Decrypt, Encrypt};
use crate::backend::{Chain, XtsJob};
use crate::secret::Secret;
use crate::{Aes, Block, InOut, verdict};

/// Takes whole blocks.
#[inline(always)]
pub fn ecb(aes: &Aes, direction: Direction, data: InOut<'_>) {
    assert!(data.len().is_multiple_of(16));
    aes.engine().ecb(&aes.schedule, direction, data);
}

/// Takes whole blocks.
#[inline(always)]
pub fn cbc(aes: &Aes, direction: Direction, iv: &mut Block, data: InOut<'_>) {
    assert!(data.len().is_multiple_of(16));
    cbc::convert(aes, direction, iv, data);
}

/// Takes whole blocks.
#[inline(always)]
pub fn cfb(aes: &Aes, direction: Direction, iv: &mut Block, data: InOut<'_>) {
    assert!(data.len().is_multiple_of(16));
    match direction {
        Encrypt => aes.engine().chain(&aes.schedule, Chain::Cfb, iv, data),
        Decrypt => aes.engine().cfb_decrypt(&aes.schedule, iv, data),
    }
}

/// Takes whole blocks.
#[inline(always)]
pub fn ofb(aes: &Aes, iv: &mut Block, data: InOut<'_>) {
    assert!(data.len().is_multiple_of(16));
    aes.engine().chain(&aes.schedule, Chain::Ofb, iv, data);
}

/// Takes any length.
#[inline]
pub fn cfb8(aes: &Aes, direction: Direction, iv: &mut Block, data: InOut<'_>) {
    let mut mode = Cfb8::new(aes, iv);
    mode.apply(direction, data)
        .expect("a new mode takes either direction");
    *iv = mode.previous;
}

/// Takes any length. A partial block uses up its counter.
#[inline(always)]
pub fn ctr(aes: &Aes, iv: &mut Block, data: InOut<'_>) {
    let (counter, blocks) = (u128::from_be_bytes(*iv), data.len().div_ceil(16));
    *iv = counter.wrapping_add(blocks as u128).to_be_bytes();
    aes.engine().ctr(&aes.schedule, counter, data);
}

/// Takes one data unit of at least 16 bytes. `mask` is its IV, encrypted under the tweak key.
#[inline(always)]
pub fn xts(aes: &Aes, direction: Direction, mask: &Block, data: InOut<'_>) {
    assert!(data.len() >= 16);
    let mask = &mut *Secret(*mask);
    xts::part_of_sector(aes, direction, XtsJob { mask, start: None }, data);
}

/// Whether an XTS key is too weak to encrypt with. Its bytes do not change the time that this takes.
#[must_use]
pub fn has_equal_halves(key: &[u8]) -> bool {
    let (first, second) = key.split_at(key.len() / 2);
    verdict::equal(first, second)
}
