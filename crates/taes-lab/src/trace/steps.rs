//! The record of one block: its key, every round key and every state.

use crate::output;
use taes::Direction;
use taes_reference::{Block, Cipher, KeyWord, Step};

#[derive(Clone)]
pub struct Key {
    pub bytes: Vec<u8>,
    pub cipher: Cipher,
    /// How each word after the key's own was made.
    pub expansion: Vec<KeyWord>,
}

impl Key {
    pub fn bits(&self) -> usize {
        8 * self.bytes.len()
    }
}

pub struct Trace {
    pub key: Key,
    pub direction: Direction,
    pub tweak: Option<Block>,
    pub input: Block,
    pub output: Block,
    /// In the order in which they run.
    pub rounds: Vec<Round>,
}

pub struct Round {
    pub key: Block,
    /// The key as the schedule gave it, if the tweak was added to it.
    pub untweaked_key: Option<Block>,
    pub steps: Vec<(Step, Block)>,
}

impl Trace {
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

    pub fn title(&self) -> String {
        let cipher = if self.tweak.is_some() { "T-AES" } else { "AES" };
        let direction = output::direction(self.direction);
        format!("{cipher}-{} {direction}ion", self.key.bits())
    }

    /// The steps of a full round, which are the columns of a report.
    pub fn columns(&self) -> impl Iterator<Item = Step> {
        self.rounds[1].steps.iter().map(|&(step, _)| step)
    }
}

impl Round {
    pub fn state_after(&self, wanted: Step) -> Option<Block> {
        Some(self.steps.iter().find(|&&(step, _)| step == wanted)?.1)
    }
}
