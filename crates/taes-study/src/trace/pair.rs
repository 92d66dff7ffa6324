//! Two traces, value against value.

use super::steps::{Round, Trace};
use std::iter::zip;
use taes_reference::{Block, Step};

/// Two traces in one direction, with keys of one size. If A has a tweak, so has B.
pub struct Comparison {
    /// The first call.
    pub a: Trace,
    /// The second.
    pub b: Trace,
}

/// A's value and B's at one place in the cipher.
#[derive(Clone, Copy)]
pub struct Pair(pub Block, pub Block);

/// One round of both.
pub struct RoundPair {
    /// The round keys.
    pub key: Pair,
    /// Whether a tweak was added to them.
    pub tweak_enters: bool,
    /// Each step, and the states after it.
    pub steps: Vec<(Step, Pair)>,
}

impl Comparison {
    /// Such as "AES-128 encryption of two inputs".
    pub fn title(&self) -> String {
        format!("{} of two inputs", self.b.title())
    }

    /// The blocks that went in.
    pub fn input(&self) -> Pair {
        Pair(self.a.input, self.b.input)
    }

    /// The blocks that came out.
    pub fn output(&self) -> Pair {
        Pair(self.a.output, self.b.output)
    }

    /// In the order in which they run.
    pub fn rounds(&self) -> Vec<RoundPair> {
        let round = |(a, b): (&Round, &Round)| RoundPair {
            key: Pair(a.key, b.key),
            tweak_enters: b.untweaked_key.is_some(),
            steps: zip(&a.steps, &b.steps)
                .map(|(&(step, a), &(_, b))| (step, Pair(a, b)))
                .collect(),
        };
        zip(&self.a.rounds, &self.b.rounds).map(round).collect()
    }
}

impl Pair {
    /// A one wherever they differ.
    pub fn xor(self) -> Block {
        std::array::from_fn(|i| self.0[i] ^ self.1[i])
    }

    /// Whether they do at all.
    pub fn differs(self) -> bool {
        self.0 != self.1
    }

    /// How many bits differ.
    pub fn bits(self) -> usize {
        u128::from_ne_bytes(self.xor()).count_ones() as usize
    }

    /// How many bytes differ.
    pub fn bytes(self) -> usize {
        zip(self.0, self.1).filter(|(a, b)| a != b).count()
    }
}
