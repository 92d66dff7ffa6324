//! CCM, on registers of one block.
//!
//! Its MAC is serial, and leaves the AES unit idle most of the time. The counter blocks go into
//! those gaps, so the whole mode costs what the MAC alone does.

use super::rounds::Rounds;
use super::serial::Link;
use crate::Block;
use crate::Direction::{self, Encrypt};
use crate::backend::hardware::lanes::{Cpu, Lanes};
use crate::backend::{InOut, Schedule};

const REVERSED: Block = 0x0001_0203_0405_0607_0809_0a0b_0c0d_0e0f_u128.to_le_bytes();

#[inline(always)]
pub fn run<L: Lanes>(
    cpu: Cpu<L>,
    keys: &Schedule,
    direction: Direction,
    counter: u128,
    mac: &mut Block,
    mut data: InOut<'_>,
) {
    if data.len() < 16 {
        return;
    }
    let (rounds, mut counter) = (Rounds::new(cpu, keys, Encrypt), cpu.number(counter));
    let first = step(rounds, direction, &mut counter, data.take(16));
    let mut link = Link::new(cpu, keys, cpu.splat(mac) ^ first);
    while data.len() >= 16 {
        link.feed(step(rounds, direction, &mut counter, data.take(16)));
    }
    link.output(cpu.number(0)).store(mac);
}

/// One block of CTR. Returns its plaintext.
#[inline(always)]
fn step<L: Lanes>(
    rounds: Rounds<'_, L>,
    direction: Direction,
    counter: &mut L,
    mut block: InOut<'_>,
) -> L {
    let input = rounds.cpu.load(block.input());
    let mut state = [counter.shuffle(&REVERSED)];
    *counter = counter.add64(rounds.cpu.number(1));
    rounds.whiten(&mut state);
    rounds.inner(0, &mut state);
    rounds.last_xor(&mut state, [input]);
    state[0].store(block.output());
    if direction == Encrypt {
        input
    } else {
        state[0]
    }
}
