//! The record of one block: every round key and every state.

use crate::output;
use taes::Direction;
use taes_reference::{Block, Cipher, Step};

pub struct Trace {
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
    pub fn new(plain: &Cipher, tweak: Option<Block>, direction: Direction, input: Block) -> Trace {
        let cipher = plain.tweaked(&tweak.unwrap_or_default());
        let round = |&key| Round {
            key,
            untweaked_key: None,
            steps: Vec::new(),
        };
        let mut rounds: Vec<Round> = cipher.round_keys().iter().map(round).collect();
        let middle = cipher.rounds() / 2;
        rounds[middle].untweaked_key = tweak.map(|_| plain.round_keys()[middle]);
        if direction == Direction::Decrypt {
            rounds.reverse();
        }
        let record = |round: usize, step, state: &Block| rounds[round].steps.push((step, *state));
        let output = match direction {
            Direction::Encrypt => cipher.encrypt_traced(input, record),
            Direction::Decrypt => cipher.decrypt_traced(input, record),
        };
        Trace {
            direction,
            tweak,
            input,
            output,
            rounds,
        }
    }

    pub fn bits(&self) -> usize {
        32 * (self.rounds.len() - 7)
    }

    pub fn title(&self) -> String {
        let cipher = if self.tweak.is_some() { "T-AES" } else { "AES" };
        format!(
            "{cipher}-{} {}ion",
            self.bits(),
            output::direction(self.direction)
        )
    }

    /// The steps of a full round, which are the columns of a report.
    pub fn columns(&self) -> impl Iterator<Item = Step> {
        self.rounds[1].steps.iter().map(|&(step, _)| step)
    }
}

impl Round {
    pub fn state_after(&self, wanted: Step) -> Option<Block> {
        self.steps
            .iter()
            .find(|&&(step, _)| step == wanted)
            .map(|&(_, state)| state)
    }
}
