//! Round keys, and FIPS 197's key expansion.

use core::ops::RangeInclusive;

use super::Engine;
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
    /// The same keys in the backend's own form: see [`Engine::prepare`].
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

    /// FIPS 197, section 5.2, on little-endian words. `sub_word` is the engine's own, so that a
    /// constant-time backend stays one while it expands a key.
    #[inline(always)]
    pub fn expand(engine: &impl Engine, sub_word: impl Fn(u32) -> u32, key: &[u8]) -> Self {
        let mut this = Self::new(key.len());
        let slots = this.slots();
        let bytes = this.keys[slots.clone()].as_flattened_mut();
        bytes[..key.len()].copy_from_slice(key);
        let (words, _) = bytes.as_chunks_mut::<4>();

        let nk = key.len() / 4;
        let mut word = u32::from_le_bytes(words[nk - 1]);
        let mut rcon = 1;
        for (i, place) in (nk..words.len()).zip((0..nk).cycle()) {
            if place == 0 {
                word = sub_word(word).rotate_right(8) ^ rcon;
                rcon = (rcon << 1) ^ ((rcon >> 7) * 0x11b);
            } else if place == 4 && nk == 8 {
                word = sub_word(word);
            }
            word ^= u32::from_le_bytes(words[i - nk]);
            words[i] = word.to_le_bytes();
        }
        for (round, slot) in slots.enumerate() {
            this.prepared[slot] = engine.prepare(&this.keys[slot], round);
        }
        this
    }

    /// T-AES's middle round key. The tweak counts big-endian, but is added little-endian.
    #[inline(always)]
    pub fn middle_key(&self, tweak: u128) -> Block {
        let key = u128::from_le_bytes(self.keys[MIDDLE]);
        wrapping_add(key, tweak.swap_bytes()).to_le_bytes()
    }

    /// Adds a fixed tweak to the middle round key.
    #[cfg_attr(small, inline(always))]
    pub fn add_tweak(&mut self, engine: &dyn Engine, tweak: u128) {
        self.keys[MIDDLE] = self.middle_key(tweak);
        self.prepared[MIDDLE] = engine.prepare(&self.keys[MIDDLE], self.rounds / 2);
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
