//! The record of one block: its key, every round key and every state.

use crate::notation;
use taes::Direction;
use taes_reference::{Block, Cipher, KeyWord, Step};

/// A key and its expansion.
#[derive(Clone)]
pub struct Key {
    /// As it was given.
    pub bytes: Vec<u8>,
    /// The cipher under it, without a tweak.
    pub cipher: Cipher,
    /// How each word after the key's own was made.
    pub expansion: Vec<KeyWord>,
}

impl Key {
    /// Expands a key, if it has 16, 24 or 32 bytes.
    pub fn new(bytes: &[u8]) -> Option<Key> {
        let mut expansion = Vec::new();
        let cipher = Cipher::new_traced(bytes, |word| expansion.push(*word))?;
        Some(Key {
            bytes: bytes.into(),
            cipher,
            expansion,
        })
    }

    /// Its size.
    pub fn bits(&self) -> usize {
        8 * self.bytes.len()
    }
}

/// One call of the block cipher.
pub struct Trace {
    /// The key of the call.
    pub key: Key,
    /// Whether it is the cipher or its inverse.
    pub direction: Direction,
    /// Plain AES has none.
    pub tweak: Option<Block>,
    /// The state before the first step.
    pub input: Block,
    /// The state after the last.
    pub output: Block,
    /// In the order in which they run.
    pub rounds: Vec<Round>,
}

/// One round of a call.
pub struct Round {
    /// The round key, with any tweak added.
    pub key: Block,
    /// The key as the schedule gave it, if the tweak was added to it.
    pub untweaked_key: Option<Block>,
    /// Each step, and the state after it.
    pub steps: Vec<(Step, Block)>,
}

impl Trace {
    /// Runs the call, and records it.
    pub fn new(key: Key, tweak: Option<Block>, direction: Direction, input: Block) -> Trace {
        let cipher = key.cipher.tweaked(&tweak.unwrap_or_default());
        let round = |&key| Round {
            key,
            untweaked_key: None,
            steps: Vec::new(),
        };
        let mut rounds: Vec<Round> = cipher.round_keys().iter().map(round).collect();
        let middle = cipher.rounds() / 2;
        rounds[middle].untweaked_key = tweak.map(|_| key.cipher.round_keys()[middle]);
        if direction == Direction::Decrypt {
            rounds.reverse();
        }
        let record = |round: usize, step, state: &Block| rounds[round].steps.push((step, *state));
        let output = match direction {
            Direction::Encrypt => cipher.encrypt_traced(input, record),
            Direction::Decrypt => cipher.decrypt_traced(input, record),
        };
        Trace {
            key,
            direction,
            tweak,
            input,
            output,
            rounds,
        }
    }

    /// Such as "T-AES-128 encryption".
    pub fn title(&self) -> String {
        let cipher = if self.tweak.is_some() { "T-AES" } else { "AES" };
        let direction = notation::direction(self.direction);
        format!("{cipher}-{} {direction}ion", self.key.bits())
    }

    /// The steps of a full round, which are the columns of a report.
    pub fn columns(&self) -> impl Iterator<Item = Step> {
        self.rounds[1].steps.iter().map(|&(step, _)| step)
    }
}

impl Round {
    /// `None` if this round lacks that step.
    pub fn state_after(&self, wanted: Step) -> Option<Block> {
        Some(self.steps.iter().find(|&&(step, _)| step == wanted)?.1)
    }
}
