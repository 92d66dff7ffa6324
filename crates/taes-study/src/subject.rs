//! The cipher under test, and its random inputs.

use taes::mode::{Mode, Taes};
use taes::{Aes, Backend, Block, Error};
use taes_reference::{Cipher, Step};

/// Inputs that a seed reproduces. They protect nothing, and do not come from the cipher under test.
pub struct Random {
    seed: String,
    generator: fastrand::Rng,
}

impl Random {
    /// Any text is a seed.
    pub fn new(seed: &str) -> Random {
        // FNV-1a, because the standard library's hash may change between releases.
        let mix = |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
        let number = seed.bytes().fold(0xcbf2_9ce4_8422_2325, mix);
        Random {
            seed: seed.into(),
            generator: fastrand::Rng::with_seed(number),
        }
    }

    /// The text that it was made from.
    pub fn seed(&self) -> &str {
        &self.seed
    }

    /// The next 16 bytes.
    pub fn block(&mut self) -> Block {
        self.generator.u128(..).to_le_bytes()
    }

    /// The next key of this size.
    pub fn key(&mut self, bits: usize) -> Vec<u8> {
        [self.block(), self.block()].as_flattened()[..bits / 8].into()
    }
}

/// How many rounds AES has.
pub fn rounds(key_bits: usize) -> usize {
    key_bits / 32 + 6
}

/// T-AES as the library runs it, or the reference cipher stopped after some round.
#[derive(Clone, Copy)]
pub struct Subject {
    /// The size of its keys.
    pub bits: usize,
    backend: Backend,
    rounds: Option<usize>,
}

impl Subject {
    /// `None` if it is to stop after a round that it does not have.
    pub fn new(bits: usize, backend: Backend, stop: Option<usize>) -> Option<Subject> {
        let exists = stop.is_none_or(|round| (1..=rounds(bits)).contains(&round));
        exists.then_some(Subject {
            bits,
            backend,
            rounds: stop,
        })
    }

    /// Such as "T-AES-128 cut to 6 rounds".
    pub fn name(self) -> String {
        let cut = self.rounds.map(|rounds| format!(" cut to {rounds} rounds"));
        format!("T-AES-{}{}", self.bits, cut.unwrap_or_default())
    }

    /// The cipher under this key.
    pub fn keyed(self, key: &[u8]) -> Result<Keyed, Error> {
        Ok(match self.rounds {
            None => Keyed::Whole(Box::new(Aes::with_backend(key, self.backend)?)),
            Some(rounds) => Keyed::Short(reference(key), rounds),
        })
    }
}

/// A [`Subject`] under one key.
pub enum Keyed {
    /// All its rounds.
    Whole(Box<Aes>),
    /// This many of them.
    Short(Cipher, usize),
}

impl Keyed {
    /// Encrypts block `i` under `tweak + i`.
    pub fn encrypt(&self, tweak: &Block, blocks: &mut [Block]) -> Result<(), Error> {
        match self {
            Keyed::Whole(aes) => Taes::new(&**aes, tweak).encrypt(blocks.as_flattened_mut())?,
            Keyed::Short(cipher, rounds) => {
                for (i, block) in (0..).zip(blocks) {
                    *block = states(&cipher.tweaked(&after(tweak, i)), *block)[*rounds];
                }
            }
        }
        Ok(())
    }
}

/// The reference cipher. It panics unless the key has a size of AES.
pub fn reference(key: &[u8]) -> Cipher {
    Cipher::new(key).expect("the key has a size of AES")
}

/// The state at the end of each round; those past the last are zero.
pub fn states(cipher: &Cipher, block: Block) -> [Block; 15] {
    let mut states = [[0; 16]; 15];
    cipher.encrypt_traced(block, |round, step, state| {
        if step == Step::AddRoundKey {
            states[round] = *state;
        }
    });
    states
}

/// The tweak that the mode uses `steps` blocks later.
pub fn after(tweak: &Block, steps: u128) -> Block {
    u128::from_be_bytes(*tweak)
        .wrapping_add(steps)
        .to_be_bytes()
}

/// The bits in which two blocks differ. Bit `8i + j` is the one of weight `2^j` in byte `i`.
pub fn difference(a: &Block, b: &Block) -> u128 {
    u128::from_le_bytes(*a) ^ u128::from_le_bytes(*b)
}
