//! What a backend does for the modes.

#[cfg(all(feature = "internals", not(small)))]
mod authenticated;
mod portable;
#[cfg(all(feature = "internals", not(small)))]
mod segments;

#[cfg(all(feature = "internals", not(small)))]
pub(crate) use authenticated::OcbJob;
#[cfg(not(small))]
pub(super) use portable::gcm_message;
pub(crate) use portable::{double, safe_from_stealing, steal};

use super::abreast::{Abreast, States};
use super::{HashKey, InOut, MIDDLE, Schedule, ghash};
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
/// `data` is whole blocks unless a method says otherwise.
/// The first four methods are all that a backend must write.
pub(crate) trait Engine: Sync {
    /// The schedule of a key of 16, 24 or 32 bytes.
    fn expand(&self, key: &[u8]) -> Schedule;

    /// A round key in this backend's own form, which the schedule keeps beside the standard one.
    fn prepare(&self, round_key: &Block, round: usize) -> Block;

    /// Encrypts or decrypts each block on its own.
    fn ecb(&self, keys: &Schedule, direction: Direction, data: InOut<'_>);

    /// As [`ecb`](Self::ecb), with block `i` under the T-AES tweak `tweak + i`.
    fn tweaked(&self, keys: &Schedule, direction: Direction, tweak: u128, data: InOut<'_>);

    /// [`tweaked`](Self::tweaked), for a message that may be short. The tweak is added as it is
    /// written, so this spares a hardware backend two reversals and a test of the direction.
    #[cfg(not(small))]
    fn encrypt_tweaked(&self, keys: &Schedule, tweak: &Block, data: InOut<'_>) {
        self.tweaked(keys, Direction::Encrypt, u128::from_be_bytes(*tweak), data);
    }

    /// The reverse of [`encrypt_tweaked`](Self::encrypt_tweaked).
    #[cfg(not(small))]
    fn decrypt_tweaked(&self, keys: &Schedule, tweak: &Block, data: InOut<'_>) {
        self.tweaked(keys, Direction::Decrypt, u128::from_be_bytes(*tweak), data);
    }

    /// [`tweaked`](Self::tweaked) for at least 17 bytes that end in a partial block, which steals
    /// from the block before it.
    #[cfg(not(small))]
    fn tweaked_steal(&self, keys: &Schedule, direction: Direction, tweak: &Block, data: InOut<'_>) {
        portable::tweaked_steal(self, keys, direction, u128::from_be_bytes(*tweak), data);
    }

    /// [`tweaked`](Self::tweaked) over `held` and all of `data` but its last block, which becomes the
    /// new `held`.
    #[cfg(any(test, feature = "internals"))]
    fn tweaked_behind(
        &self,
        keys: &Schedule,
        direction: Direction,
        tweak: u128,
        held: &mut Block,
        mut data: InOut<'_>,
    ) {
        self.tweaked(keys, direction, tweak, data.copy_behind(held).into());
    }

    /// [`expand`](Self::expand), written over all of an older schedule.
    #[cfg(not(small))]
    fn replace_schedule(&self, key: &[u8], keys: &mut Schedule) {
        *keys = self.expand(key);
    }

    /// XORs block `i` with `E(counter + i)`. The counter is public, and `data` has any length.
    fn ctr(&self, keys: &Schedule, counter: u128, data: InOut<'_>) {
        portable::ctr(self, keys, counter, u128::MAX, data);
    }

    /// As [`ctr`](Self::ctr), but only the last 32 bits are incremented, and they may be secret.
    fn ctr32(&self, keys: &Schedule, counter: Counter32<'_>, data: InOut<'_>) {
        let counter = u128::from_be_bytes(counter.block());
        portable::ctr(self, keys, counter, u32::MAX.into(), data);
    }

    /// One of the serial modes.
    fn chain(&self, keys: &Schedule, mode: Chain, state: &mut Block, data: InOut<'_>) {
        portable::chain(self, keys, mode, state, data);
    }

    /// A serial mode on several messages, each with its chaining value in `states`. Texts that
    /// have no output get [`cbc_mac`](Self::cbc_mac).
    #[cfg(not(small))]
    fn chains(&self, keys: &Schedule, mode: Chain, states: &mut States, texts: &mut Abreast<'_>) {
        portable::chains(self, keys, mode, states, texts);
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

    /// `previous` is the last 16 bytes of ciphertext. `data` has any length.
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

    /// Ciphertext stealing in the last 17 to 31 bytes of an XTS data unit. The mask is not advanced.
    fn xts_steal(&self, keys: &Schedule, direction: Direction, job: XtsJob<'_>, end: InOut<'_>) {
        portable::xts_steal(self, keys, direction, job, end);
    }

    /// GCM's hash key, with whatever this backend's [`ghash`](Self::ghash) wants precomputed.
    fn hash_key(&self, keys: &Schedule) -> HashKey {
        let h = portable::hash_subkey(self, keys);
        let mut key = HashKey::BLANK;
        key.set_h(&h);
        key
    }

    /// [`hash_key`](Self::hash_key) in place. It overwrites all that this engine wrote there before.
    #[cfg(not(small))]
    fn replace_hash_key(&self, keys: &Schedule, key: &mut HashKey) {
        key.set_h(&portable::hash_subkey(self, keys));
    }

    /// [`replace_hash_key`](Self::replace_hash_key), but with only the powers that cost little.
    /// Returns its *reach*, the most blocks that one call may then hash. `old` is the last key's.
    #[cfg(all(any(test, feature = "internals"), not(small)))]
    fn start_hash_key(&self, keys: &Schedule, key: &mut HashKey, _old: usize) -> usize {
        self.replace_hash_key(keys, key);
        usize::MAX
    }

    /// Makes more powers, and returns the new reach, which is at least `wanted`.
    #[cfg(all(any(test, feature = "internals"), not(small)))]
    fn extend_hash_key(&self, _key: &mut HashKey, reach: usize, _wanted: usize) -> usize {
        reach
    }

    /// Absorbs `data` into a GHASH `sum`, with zeros to fill its last block.
    fn ghash(&self, key: &HashKey, sum: &mut Block, data: &[u8]) {
        ghash::absorb(key, sum, data);
    }

    /// [`ctr32`](Self::ctr32), and [`ghash`](Self::ghash) over the ciphertext. For a whole
    /// message, `sum` starts at zero and becomes the tag.
    fn gcm(
        &self,
        keys: &Schedule,
        direction: Direction,
        job: &GcmJob<'_>,
        sum: &mut Block,
        data: InOut<'_>,
    ) {
        portable::gcm(self, keys, direction, job, sum, data)
    }

    /// [`gcm`](Self::gcm) on a whole message with an IV of 12 bytes, which may be short. The arguments
    /// travel in registers, and so does the tag, as a little-endian number.
    #[cfg(not(small))]
    fn encrypt_gcm(&self, keys: GcmKeys<'_>, iv: &[u8; 12], aad: &[u8], data: InOut<'_>) -> u128 {
        gcm_message(self, keys, Direction::Encrypt, iv, aad, data)
    }

    /// The reverse of [`encrypt_gcm`](Self::encrypt_gcm). It returns the right tag.
    #[cfg(not(small))]
    fn decrypt_gcm(&self, keys: GcmKeys<'_>, iv: &[u8; 12], aad: &[u8], data: InOut<'_>) -> u128 {
        gcm_message(self, keys, Direction::Decrypt, iv, aad, data)
    }

    /// Turns the `sum` of a message that came in parts into its tag. The job's counter is J0.
    #[cfg(all(any(test, feature = "internals"), not(small)))]
    fn gcm_end(&self, keys: &Schedule, job: &GcmJob<'_>, sum: &mut Block, lengths: u128) {
        portable::gcm_end(self, keys, job, sum, lengths);
    }

    /// Adds to a key that has only H whatever this backend's hashes want precomputed.
    #[cfg(not(small))]
    fn add_powers(&self, _key: &mut HashKey) {}

    /// Absorbs `data` into a POLYVAL `sum`, with zeros to fill its last block.
    #[cfg(not(small))]
    fn polyval(&self, key: &HashKey, sum: &mut Block, data: &[u8]) {
        ghash::polyval(key, sum, data);
    }

    /// XORs block `i`, counted from 1, with `E(seed ^ i)`, and takes the result into a
    /// [`polyval`](Self::polyval) sum.
    #[cfg(not(small))]
    fn xctr(&self, keys: &Schedule, job: XctrJob<'_>, data: InOut<'_>) {
        portable::xctr(self, keys, job, data);
    }

    /// CFB over whole segments of `size` bytes, which is 1 to 15. `previous` is the last 16 bytes of
    /// ciphertext.
    #[cfg(all(feature = "internals", not(small)))]
    fn cfb_segments(
        &self,
        keys: &Schedule,
        direction: Direction,
        size: usize,
        previous: &mut Block,
        data: InOut<'_>,
    ) {
        segments::cfb(self, keys, direction, size, previous, data);
    }

    /// [`ctr`](Self::ctr), and [`cbc_mac`](Self::cbc_mac) over the plaintext. The counter's low half
    /// does not wrap.
    #[cfg(all(feature = "internals", not(small)))]
    fn ccm(
        &self,
        keys: &Schedule,
        direction: Direction,
        counter: u128,
        mac: &mut Block,
        data: InOut<'_>,
    ) {
        authenticated::ccm(self, keys, direction, counter, mac, data);
    }

    /// [`ecb`](Self::ecb) between two XORs of each block's offset.
    #[cfg(all(feature = "internals", not(small)))]
    fn ocb(&self, keys: &Schedule, direction: Direction, job: OcbJob<'_>, data: InOut<'_>) {
        authenticated::ocb(self, keys, direction, job, data);
    }

    /// See [`limit::run`](crate::limit::run).
    #[cfg(feature = "limit")]
    fn limit(&self, _direction: Direction, _chains: usize, _block_rounds: u64) -> Option<u64> {
        None
    }
}

/// On a microcontroller the less common calls stay out of the vtables, which would link them into
/// programs that never make them.
#[cfg(small)]
impl dyn Engine {
    #[inline(always)]
    pub fn tweaked_steal(&self, keys: &Schedule, direction: Direction, tweak: &Block, data: InOut) {
        portable::tweaked_steal(self, keys, direction, u128::from_be_bytes(*tweak), data);
    }

    #[inline(always)]
    pub fn replace_schedule(&self, key: &[u8], keys: &mut Schedule) {
        *keys = self.expand(key);
    }

    #[inline(always)]
    pub fn replace_hash_key(&self, keys: &Schedule, key: &mut HashKey) {
        key.set_h(&portable::hash_subkey(self, keys));
    }

    #[inline(always)]
    pub fn chains(&self, keys: &Schedule, mode: Chain, states: &mut States, texts: &mut Abreast) {
        portable::chains(self, keys, mode, states, texts);
    }

    pub fn add_powers(&self, _key: &mut HashKey) {}

    #[cfg(any(test, feature = "internals"))]
    pub fn start_hash_key(&self, keys: &Schedule, key: &mut HashKey, _old: usize) -> usize {
        self.replace_hash_key(keys, key);
        usize::MAX
    }

    #[cfg(any(test, feature = "internals"))]
    pub fn extend_hash_key(&self, _key: &mut HashKey, reach: usize, _wanted: usize) -> usize {
        reach
    }

    #[cfg(any(test, feature = "internals"))]
    pub fn gcm_end(&self, keys: &Schedule, job: &GcmJob<'_>, sum: &mut Block, lengths: u128) {
        portable::gcm_end(self, keys, job, sum, lengths);
    }

    pub fn polyval(&self, key: &HashKey, sum: &mut Block, data: &[u8]) {
        ghash::polyval(key, sum, data);
    }

    #[inline(always)]
    pub fn xctr(&self, keys: &Schedule, job: XctrJob<'_>, data: InOut<'_>) {
        portable::xctr(self, keys, job, data);
    }
}

impl dyn Engine {
    /// T-AES on whole blocks, by the call that suits this target.
    #[inline(always)]
    pub fn taes(&self, keys: &Schedule, direction: Direction, tweak: &Block, data: InOut<'_>) {
        #[cfg(small)]
        self.tweaked(keys, direction, u128::from_be_bytes(*tweak), data);
        #[cfg(not(small))]
        match direction {
            Direction::Encrypt => self.encrypt_tweaked(keys, tweak, data),
            Direction::Decrypt => self.decrypt_tweaked(keys, tweak, data),
        }
    }
}

impl Schedule {
    /// Adds a fixed tweak to the middle round key.
    #[cfg_attr(small, inline(always))]
    pub fn add_tweak(&mut self, engine: &dyn Engine, tweak: u128) {
        self.keys[MIDDLE] = self.middle_key(tweak);
        self.prepared[MIDDLE] = engine.prepare(&self.keys[MIDDLE], self.rounds / 2);
    }
}

/// HCTR2's second pass over a message.
pub(crate) struct XctrJob<'a> {
    pub seed: &'a Block,
    pub hash_key: &'a HashKey,
    pub sum: &'a mut Block,
}

/// Where an XTS data unit stands.
pub(crate) struct XtsJob<'a> {
    /// The first block's mask, which becomes that of the block after the last.
    pub mask: &'a mut Block,
    /// If present, the engine makes the first mask itself, from this tweak key (of the same engine)
    /// and sector number. Passing that mask through memory would slow a short sector down.
    pub start: Option<(&'a Schedule, &'a u128)>,
}

/// A GCM counter, of which only the last 32 bits are incremented.
#[derive(Clone, Copy)]
pub(crate) struct Counter32<'a> {
    pub fixed: &'a [u8; 12],
    pub count: u32,
    /// False if J0 was made by hashing the IV, since it then depends on the hash key.
    pub public: bool,
}

impl<'a> Counter32<'a> {
    /// J0 for an IV of 12 bytes.
    #[inline(always)]
    pub fn after(iv: &'a [u8; 12]) -> Self {
        Self {
            fixed: iv,
            count: 1,
            public: true,
        }
    }

    #[inline(always)]
    pub fn secret(block: &'a Block) -> Self {
        let [fixed @ .., _, _, _, _] = block;
        let count = u128::from_be_bytes(*block) as u32;
        Self {
            fixed,
            count,
            public: false,
        }
    }

    #[inline(always)]
    pub fn plus(self, blocks: u32) -> Self {
        let count = self.count.wrapping_add(blocks);
        Self { count, ..self }
    }

    #[inline(always)]
    pub fn block(self) -> Block {
        let mut block = u128::from(self.count).to_be_bytes();
        block[..12].copy_from_slice(self.fixed);
        block
    }
}

/// A GCM key: its schedule, and its hash key.
#[cfg(not(small))]
pub(crate) type GcmKeys<'a> = (&'a Schedule, &'a HashKey);

/// All or part of a GCM message.
pub(crate) struct GcmJob<'a> {
    pub hash_key: &'a HashKey,
    /// The counter before the first block's. For a whole message that is J0, which masks the tag.
    pub counter: Counter32<'a>,
    pub part: GcmPart<'a>,
}

#[derive(Clone, Copy)]
pub(crate) enum GcmPart<'a> {
    /// A message of any length.
    Whole { aad: &'a [u8] },
    /// Whole blocks that follow those in the sum.
    Middle,
}
