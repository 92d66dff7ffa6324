//! Secret bytes: wiping them, and arithmetic that does not branch on them.

use core::ops::{Deref, DerefMut};

/// Zeroes memory in a way that the compiler may not drop as a dead store.
#[inline]
pub(crate) fn wipe(bytes: &mut [u8]) {
    bytes.fill(0);
    zeroize::optimization_barrier(bytes);
}

/// XORs `other` into `target`, as far as the shorter goes.
#[inline]
pub(crate) fn xor(mut target: &mut [u8], mut other: &[u8]) {
    // No vectoriser widens a loop over bytes for a microcontroller.
    if cfg!(small) {
        let whole = target.len().min(other.len()) & !3;
        let (words, others);
        ((words, target), (others, other)) = (target.split_at_mut(whole), other.split_at(whole));
        for (word, other) in words.as_chunks_mut().0.iter_mut().zip(others.as_chunks().0) {
            *word = (u32::from_ne_bytes(*word) ^ u32::from_ne_bytes(*other)).to_ne_bytes();
        }
    }
    xor_bytes(target, other);
}

/// As [`xor`], in the least code.
#[inline(always)]
pub(crate) fn xor_bytes(target: &mut [u8], other: &[u8]) {
    for (byte, other) in target.iter_mut().zip(other) {
        *byte ^= other;
    }
}

/// Adds in constant time. RV32 has no carry flag, and there `u128::wrapping_add` branches.
#[inline(always)]
pub(crate) fn wrapping_add(a: u128, b: u128) -> u128 {
    if !cfg!(target_arch = "riscv32") {
        return a.wrapping_add(b);
    }
    let (mut sum, mut carry) = (0, 0);
    for shift in [0, 32, 64, 96] {
        let (a, b) = ((a >> shift) as u32, (b >> shift) as u32);
        let word = a.wrapping_add(b).wrapping_add(carry);
        carry = (a & b | (a | b) & !word) >> 31;
        sum |= u128::from(word) << shift;
    }
    sum
}

/// An array that is wiped on drop. Unlike `zeroize::Zeroizing` it is not wiped byte by byte,
/// which would take longer than encrypting a short message.
#[derive(Clone)]
pub(crate) struct Secret<const N: usize>(pub [u8; N]);

impl<const N: usize> Deref for Secret<N> {
    type Target = [u8; N];

    #[inline(always)]
    fn deref(&self) -> &[u8; N] {
        &self.0
    }
}

impl<const N: usize> DerefMut for Secret<N> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [u8; N] {
        &mut self.0
    }
}

impl<const N: usize> Drop for Secret<N> {
    #[inline]
    fn drop(&mut self) {
        wipe(&mut self.0);
    }
}
