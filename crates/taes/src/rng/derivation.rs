//! Block_Cipher_df, the derivation function of SP 800-90A, section 10.3.2.

use core::{array, iter};

use super::{Seed, encrypt_blocks, key_len, split_seed};
use crate::Aes;
use crate::secret::Secret;

/// Condenses the concatenation of `inputs` into a seed for a key of the size of `like`.
pub(super) fn derive(like: &Aes, inputs: &[&[u8]]) -> Seed {
    let (aes, _) = split_seed(like, &array::from_fn(|i| i as u8));

    // The field has 32 bits. Only `from_seed` lets a longer input through, and it wraps.
    let input_len: usize = inputs.iter().map(|input| input.len()).sum();
    let header = [input_len, key_len(like) + 16].map(|len| (len as u32).to_be_bytes());
    let message = iter::once(header.as_flattened())
        .chain(inputs.iter().copied())
        .flatten()
        .chain(&[0x80]);

    // Three CBC-MACs of the one message run side by side, each after a block that numbers it.
    // A block is encrypted when the next one starts, which pads the last with zeros for free.
    let mut macs = Secret([0; 48]);
    let (chains, _) = macs.as_chunks_mut::<16>();
    for (number, chain) in (0..).zip(&mut *chains) {
        chain[3] = number;
    }
    for (position, byte) in (0..16).cycle().zip(message) {
        if position == 0 {
            encrypt_blocks(&aes, chains);
        }
        for chain in &mut *chains {
            chain[position] ^= byte;
        }
    }
    encrypt_blocks(&aes, chains);

    let (aes, start) = split_seed(like, &macs);
    let mut block = Secret(*start);
    let mut seed = Secret([0; 48]);
    for piece in seed.as_chunks_mut().0 {
        aes.encrypt_block(&mut block);
        *piece = *block;
    }
    seed
}
