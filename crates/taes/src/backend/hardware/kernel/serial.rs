//! The modes in which each block waits for the one before it, on registers of one block.
//!
//! Latency is all that counts here. So the next block's input and the whitening key are XORed into
//! the last round's key, and XORed off again to give the output. Then the critical path from one
//! block to the next holds nothing but AES instructions.

use super::rounds::Rounds;
use crate::Block;
use crate::Direction::Encrypt;
use crate::backend::hardware::lanes::{Cpu, Lanes};
use crate::backend::{Chain, InOut, Schedule};

pub(super) struct Link<'k, L> {
    rounds: Rounds<'k, L>,
    /// A block that lacks only its last round.
    state: [L; 1],
}

impl<'k, L: Lanes> Link<'k, L> {
    /// Starts to encrypt `block`.
    #[inline(always)]
    pub fn new(cpu: Cpu<L>, keys: &'k Schedule, block: L) -> Self {
        let rounds = Rounds::new(cpu, keys, Encrypt);
        let mut state = [block];
        rounds.whiten(&mut state);
        rounds.inner(0, &mut state);
        Self { rounds, state }
    }

    /// The encrypted block, XORed with `mask`.
    #[inline(always)]
    pub fn output(&self, mask: L) -> L {
        let mut state = self.state;
        self.rounds.last_xor(&mut state, [mask]);
        state[0]
    }

    /// Starts to encrypt `self.output(mask)`, and returns the output with no mask.
    #[inline(always)]
    pub fn feed(&mut self, mask: L) -> L {
        let mask = mask ^ self.rounds.first_key();
        let start = self.output(mask);
        self.state = [start];
        self.rounds.inner(0, &mut self.state);
        start ^ mask
    }
}

#[inline(always)]
pub fn chain<L: Lanes>(
    cpu: Cpu<L>,
    keys: &Schedule,
    mode: Chain,
    state: &mut Block,
    mut data: InOut<'_>,
) {
    if data.len() < 16 {
        return;
    }
    let zero = cpu.number(0);
    let mut input = cpu.load(data.input());
    let first = if mode == Chain::Cbc { input } else { zero };
    let mut link = Link::new(cpu, keys, cpu.splat(state) ^ first);
    loop {
        let mask = if mode == Chain::Cbc { zero } else { input };
        let fed_back = if mode == Chain::Cfb { input } else { zero };
        if data.len() < 32 {
            link.output(mask).store(data.output());
            link.output(fed_back).store(state);
            return;
        }
        let mut block = data.take(16);
        input = cpu.load(data.input());
        let encrypted = link.feed(if mode == Chain::Cbc { input } else { fed_back });
        (encrypted ^ mask).store(block.output());
    }
}

#[inline(always)]
pub fn cbc_mac<L: Lanes>(cpu: Cpu<L>, keys: &Schedule, state: &mut Block, data: &[u8]) {
    let Some((first, rest)) = data.as_chunks().0.split_first() else {
        return;
    };
    let mut link = Link::new(cpu, keys, cpu.splat(state) ^ cpu.splat(first));
    for block in rest {
        link.feed(cpu.splat(block));
    }
    link.output(cpu.number(0)).store(state);
}

#[inline(always)]
pub fn cfb8<L: Lanes>(cpu: Cpu<L>, keys: &Schedule, previous: &mut Block, mut data: InOut<'_>) {
    let mut window = cpu.splat(previous);
    for byte in data.copy() {
        let output = Link::new(cpu, keys, window).output(cpu.number(u128::from(*byte)));
        window = window.push_byte(output);
        *byte = output.lane(0)[0];
    }
    window.store(previous);
}
