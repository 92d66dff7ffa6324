//! Bytes that must not linger.

use core::ops::{Deref, DerefMut};

/// Zeroes memory in a way that the compiler may not drop as a dead store.
#[inline]
pub(crate) fn wipe(bytes: &mut [u8]) {
    bytes.fill(0);
    zeroize::optimization_barrier(bytes);
}

/// XORs `other` into `target`, as far as the shorter goes.
#[inline]
pub(crate) fn xor(target: &mut [u8], other: &[u8]) {
    for (byte, other) in target.iter_mut().zip(other) {
        *byte ^= other;
    }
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
