//! AES as a Boolean circuit: no branch and no address depends on the key or the data.
//!
//! A batch of blocks is held in eight words, one for each bit of a byte, so the width of the
//! word decides how many blocks share the work: from 2 in a `u32` to 16 with AVX2.

pub(super) mod batch;
mod integer;
#[cfg(any(small, test, feature = "internals"))]
mod pair;
mod rounds;
mod sbox;
#[cfg(test)]
pub(super) mod tests;
#[cfg(thumb2)]
mod thumb;
pub(super) mod word;

#[cfg(any(small, test, feature = "internals"))]
pub(crate) use self::pair::Pair;
use self::word::eight;
use crate::backend::soft::expand::expand;
use crate::backend::{Engine, InOut, Schedule};
use crate::{Block, Direction};

/// The circuit on 64-bit integers, for CPUs that have no suitable vectors.
pub(crate) struct Bitsliced;

/// The S-box on each byte of a word.
fn sub_word(word: u32) -> u32 {
    // Four bytes need no transposition: plane `bit` is the lowest bit of each, once shifted.
    let planes = sbox::add_constant(sbox::sub_bytes(eight!(|bit| word >> bit)));
    let [a, b, c, d, e, f, g, h] = eight!(|bit| (planes[bit] & 0x0101_0101) << bit);
    a | b | c | d | e | f | g | h
}

impl Engine for Bitsliced {
    fn expand(&self, key: &[u8]) -> Schedule {
        expand(self, sub_word, key)
    }

    /// A sliced round key is 64 bytes long, so each call slices the keys for itself.
    fn prepare(&self, _: &Block, _round: usize) -> Block {
        [0; 16]
    }

    fn ecb(&self, keys: &Schedule, direction: Direction, data: InOut<'_>) {
        batch::with_sliced(keys, |sliced| batch::ecb::<u64>(sliced, direction, data));
    }

    fn tweaked(&self, keys: &Schedule, direction: Direction, tweak: u128, data: InOut<'_>) {
        batch::tweaked::<u64>(keys, direction, tweak, data);
    }
}
