//! The round keys of an expanded key.

use core::ops::RangeInclusive;

use crate::Block;
use crate::secret::wrapping_add;

/// The slot of the round key that takes the tweak, for every key size.
pub(crate) const MIDDLE: usize = 7;

/// Round keys in 15 slots, centred: AES-128 fills slots 2 to 12, AES-192 1 to 13, AES-256 all.
#[derive(Clone)]
#[repr(C)]
#[cfg_attr(small, repr(align(4)))]
#[cfg_attr(not(small), repr(align(16)))]
pub(crate) struct Schedule {
    /// As FIPS 197 gives them.
    pub keys: [Block; 15],
    /// The same keys in the backend's own form: see [`Engine::prepare`](super::Engine::prepare).
    ///
    /// The hardware backends keep the first and last keys in slots 0 and 14, whatever the size.
    pub prepared: [Block; 15],
    /// 10, 12 or 14.
    pub rounds: usize,
}

impl Schedule {
    /// An empty schedule for a key of 16, 24 or 32 bytes.
    #[inline(always)]
    pub fn new(key_len: usize) -> Self {
        Self {
            keys: [[0; 16]; 15],
            prepared: [[0; 16]; 15],
            rounds: key_len / 4 + 6,
        }
    }

    /// The slots in use, from the whitening key to the last round's.
    #[inline(always)]
    pub fn slots(&self) -> RangeInclusive<usize> {
        // The `min` changes nothing, but tells the compiler that every slot is in bounds.
        let half = (self.rounds / 2).min(MIDDLE);
        MIDDLE - half..=MIDDLE + half
    }

    /// T-AES's middle round key. The tweak counts big-endian, but is added little-endian.
    #[inline(always)]
    pub fn middle_key(&self, tweak: u128) -> Block {
        let key = u128::from_le_bytes(self.keys[MIDDLE]);
        wrapping_add(key, tweak.swap_bytes()).to_le_bytes()
    }
}

impl Drop for Schedule {
    #[inline]
    fn drop(&mut self) {
        // Cleared together, the two take half as long.
        (self.keys, self.prepared) = Default::default();
        zeroize::optimization_barrier(self);
    }
}
