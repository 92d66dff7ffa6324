//! Two traces, value against value.

use crate::trace::steps::{Round, Trace};
use std::iter::zip;
use taes_reference::{Block, Step};

/// Two traces in one direction, with keys of one size. If A has a tweak, so has B.
pub struct Comparison {
    pub a: Trace,
    pub b: Trace,
}

/// A's value and B's at one place in the cipher.
#[derive(Clone, Copy)]
pub struct Pair(pub Block, pub Block);

pub struct RoundPair {
    pub key: Pair,
    pub tweak_enters: bool,
    pub steps: Vec<(Step, Pair)>,
}

impl Comparison {
    pub fn title(&self) -> String {
        format!("{} of two inputs", self.b.title())
    }

    pub fn input(&self) -> Pair {
        Pair(self.a.input, self.b.input)
    }

    pub fn output(&self) -> Pair {
        Pair(self.a.output, self.b.output)
    }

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
    pub fn xor(self) -> Block {
        std::array::from_fn(|i| self.0[i] ^ self.1[i])
    }

    pub fn differs(self) -> bool {
        self.0 != self.1
    }

    pub fn bits(self) -> usize {
        u128::from_ne_bytes(self.xor()).count_ones() as usize
    }

    pub fn bytes(self) -> usize {
        zip(self.0, self.1).filter(|(a, b)| a != b).count()
    }
}
