//! What a backend does for the modes.

use super::{HashKey, InOut, Schedule, ghash, portable};
use crate::{Block, Direction};

/// A mode in which each block waits for the one before it. `state` is the chaining value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Chain {
    /// CBC encryption: `state = E(state ^ input)`, and that is the output.
    Cbc,
    /// CFB encryption: `state = E(state) ^ input`, and that is the output.
    Cfb,
    /// OFB: `state = E(state)`, and the output is `state ^ input`.
    Ofb,
}

/// One implementation of AES. Calls are coarse, so that dispatch happens once per buffer, and
/// `data` is always whole blocks. The first four methods are all that a backend must write.
pub(crate) trait Engine: Sync {
    /// The S-box on each byte of a word.
    fn sub_word(&self, word: u32) -> u32;

    /// A round key in the form that this backend wants beside the standard one.
    fn prepare(&self, round_key: &Block) -> Block;

    /// Each block alone.
    fn ecb(&self, keys: &Schedule, direction: Direction, data: InOut<'_>);

    /// Block `i` alone, under the T-AES tweak `tweak + i`.
    fn tweaked(&self, keys: &Schedule, direction: Direction, tweak: u128, data: InOut<'_>);

    /// Fills an empty schedule from a key of its size.
    fn expand(&self, key: &[u8], keys: &mut Schedule) {
        keys.expand(self, key);
    }

    /// XORs block `i` with `E(counter + i)`. The counter is public.
    fn ctr(&self, keys: &Schedule, counter: u128, data: InOut<'_>) {
        portable::ctr(self, keys, counter, u128::MAX, data);
    }

    /// As [`ctr`](Self::ctr), but only the last 32 bits count, and the counter may be secret.
    fn ctr32(&self, keys: &Schedule, counter: u128, data: InOut<'_>) {
        portable::ctr(self, keys, counter, u32::MAX.into(), data);
    }

    /// One of the serial modes.
    fn chain(&self, keys: &Schedule, mode: Chain, state: &mut Block, data: InOut<'_>) {
        portable::chain(self, keys, mode, state, data);
    }

    /// CBC encryption that keeps only the chaining value.
    fn cbc_mac(&self, keys: &Schedule, state: &mut Block, data: &[u8]) {
        portable::cbc_mac(self, keys, state, data);
    }

    /// `previous` is the ciphertext block before `data`, and becomes the last one of it.
    fn cbc_decrypt(&self, keys: &Schedule, previous: &mut Block, data: InOut<'_>) {
        portable::cbc_decrypt(self, keys, previous, data);
    }

    /// `previous` as for [`cbc_decrypt`](Self::cbc_decrypt).
    fn cfb_decrypt(&self, keys: &Schedule, previous: &mut Block, data: InOut<'_>) {
        portable::cfb_decrypt(self, keys, previous, data);
    }

    /// `previous` is the last 16 bytes of ciphertext. Here alone, `data` has any length.
    fn cfb8_encrypt(&self, keys: &Schedule, previous: &mut Block, data: InOut<'_>) {
        portable::cfb8_encrypt(self, keys, previous, data);
    }

    /// `previous` as for [`cbc_decrypt`](Self::cbc_decrypt).
    fn cfb8_decrypt(&self, keys: &Schedule, previous: &mut Block, data: InOut<'_>) {
        portable::cfb8_decrypt(self, keys, previous, data);
    }

    /// Part of one XTS data unit.
    fn xts(&self, keys: &Schedule, direction: Direction, job: XtsJob<'_>, data: InOut<'_>) {
        portable::xts(self, keys, direction, job, data);
    }

    /// Adds to a new hash key whatever this backend's [`ghash`](Self::ghash) wants precomputed.
    fn prepare_hash(&self, _key: &mut HashKey) {}

    /// Absorbs `data` into a GHASH `sum`.
    fn ghash(&self, key: &HashKey, sum: &mut Block, data: &[u8]) {
        ghash::absorb(key, sum, data);
    }

    /// [`ctr32`](Self::ctr32), and [`ghash`](Self::ghash) over the ciphertext.
    fn gcm(&self, keys: &Schedule, direction: Direction, job: GcmJob<'_>, data: InOut<'_>) {
        portable::gcm(self, keys, direction, job, data);
    }

    /// See [`limit::run`](crate::limit::run).
    #[cfg(feature = "limit")]
    fn limit(&self, _direction: Direction, _chains: usize, _block_rounds: u64) -> Option<u64> {
        None
    }
}

/// Where an XTS data unit stands.
pub(crate) struct XtsJob<'a> {
    /// The first block's mask, which becomes that of the block after the last.
    pub mask: &'a mut Block,
    /// The tweak key, of this same engine, and the sector number to make the first mask from
    /// instead. A short sector would feel the wait for a mask that came through memory.
    pub start: Option<(&'a Schedule, &'a u128)>,
}

/// Where a GCM message stands.
pub(crate) struct GcmJob<'a> {
    pub hash_key: &'a HashKey,
    pub sum: &'a mut Block,
    pub counter: u128,
}
