//! FIPS 197's key expansion, for the software backends.

use crate::Block;
use crate::backend::{Engine, Schedule};
use crate::compact::sbox::CONSTANT;

/// FIPS 197, section 5.2, on little-endian words. `sub_word` is the engine's own, so that a
/// constant-time backend stays one while it expands a key.
#[inline(always)]
pub(super) fn expand(engine: &impl Engine, sub_word: impl Fn(u32) -> u32, key: &[u8]) -> Schedule {
    let mut schedule = Schedule::new(key.len());
    let slots = schedule.slots();
    let bytes = schedule.keys[slots.clone()].as_flattened_mut();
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
        schedule.prepared[slot] = engine.prepare(&schedule.keys[slot], round);
    }
    schedule
}

/// The key of `round` for a cipher whose S-box omits its constant. MixColumns leaves a state of
/// equal bytes as it is, so the key that follows each S-box can add the constant instead.
#[inline(always)]
pub(super) fn with_constant(round_key: &Block, round: usize) -> Block {
    let constant = if round == 0 { 0 } else { CONSTANT };
    (u128::from_ne_bytes(*round_key) ^ u128::from_ne_bytes([constant; 16])).to_ne_bytes()
}
