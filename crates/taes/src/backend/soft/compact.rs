//! The rounds of [`crate::compact`] as a backend. Its S-box lookups leak through caches.

use super::expand::expand;
use crate::backend::{Engine, InOut, MIDDLE, Schedule};
use crate::compact::rows::{Rows, decrypt, encrypt, transpose};
use crate::compact::sbox::sub_word;
use crate::words::{from_columns, to_columns};
use crate::{Block, Direction};

pub(crate) struct Compact;

impl Engine for Compact {
    fn expand(&self, key: &[u8]) -> Schedule {
        expand(self, sub_word, key)
    }

    fn prepare(&self, round_key: &Block, _round: usize) -> Block {
        from_columns(transpose(to_columns(round_key)))
    }

    #[inline(always)]
    fn ecb(&self, keys: &Schedule, direction: Direction, data: InOut<'_>) {
        run(keys, cipher(direction), None, data);
    }

    #[inline(always)]
    fn tweaked(&self, keys: &Schedule, direction: Direction, tweak: u128, data: InOut<'_>) {
        run(keys, cipher(direction), Some(tweak), data);
    }
}

type Cipher = fn(&[Rows], &mut Block);

/// Chosen by the caller, so that the linker can drop the other direction.
#[inline(always)]
fn cipher(direction: Direction) -> Cipher {
    match direction {
        Direction::Encrypt => encrypt,
        Direction::Decrypt => decrypt,
    }
}

fn run(keys: &Schedule, cipher: Cipher, tweak: Option<u128>, mut data: InOut<'_>) {
    // Filled in place: an array that is built and then moved leaves a copy that nothing wipes.
    let mut rows: [Rows; 15] = [[0; 4]; 15];
    for (slot, key) in rows.iter_mut().zip(&keys.prepared) {
        *slot = to_columns(key);
    }
    for (i, block) in (0..).zip(data.copy().as_chunks_mut().0) {
        if let Some(first) = tweak {
            rows[MIDDLE] = transpose(to_columns(&keys.middle_key(first.wrapping_add(i))));
        }
        cipher(&rows[keys.slots()], block);
    }
    rows.fill([0; 4]);
    zeroize::optimization_barrier(&rows);
}
