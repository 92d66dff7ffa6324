//! CFB with segments of 1 to 15 bytes, on registers of one block.
//!
//! The window stays in a register. Put together in memory from its pieces, it would stall each load
//! for half as long as the cipher takes.

use super::serial::Link;
use crate::Block;
use crate::Direction::{self, Encrypt};
use crate::backend::hardware::lanes::{Cpu, Lanes};
use crate::backend::{InOut, Schedule};

#[inline(always)]
pub fn run<L: Lanes>(
    cpu: Cpu<L>,
    keys: &Schedule,
    direction: Direction,
    size: usize,
    previous: &mut Block,
    mut data: InOut<'_>,
) {
    let mut window = cpu.splat(previous);
    while data.len() >= size {
        // What follows the segment in this register is shifted out again, or never stored.
        let input = cpu.load_part(data.input());
        let output = Link::new(cpu, keys, window).output(input);
        let ciphertext = if direction == Encrypt { output } else { input };
        window = window.shift_down(size) ^ ciphertext.shift_up(16 - size);
        output.store_part(data.take(size).output());
    }
    window.store(previous);
}
