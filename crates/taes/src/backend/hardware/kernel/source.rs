//! Where a batch's blocks come from.

use super::NARROW;
use crate::Block;
use crate::backend::InOut;
use crate::backend::hardware::lanes::{Cpu, Lanes};

pub(in crate::backend::hardware) trait Source<L> {
    /// The blocks for the next batch, whose bytes are `input`.
    fn load<const N: usize>(&mut self, cpu: Cpu<L>, input: &[u8]) -> [L; N];

    /// A chance for other work, while no register holds a block.
    #[inline(always)]
    fn after_full_batch(&mut self) {}
}

/// Each block itself.
pub(in crate::backend::hardware) struct Straight;

impl<L: Lanes> Source<L> for Straight {
    #[inline(always)]
    fn load<const N: usize>(&mut self, cpu: Cpu<L>, input: &[u8]) -> [L; N] {
        cpu.load_blocks(input)
    }
}

/// For each block, the one before it.
pub(in crate::backend::hardware) struct Predecessors<L> {
    /// The last register of input, which working in place has overwritten.
    pub before: L,
}

impl<L: Lanes> Predecessors<L> {
    /// `previous` comes before `data`, and is replaced by its last block.
    #[inline(always)]
    pub fn new(cpu: Cpu<L>, previous: &mut Block, data: &InOut<'_>) -> Self {
        let before = cpu.splat(previous);
        if let Some(last) = data.input().last_chunk() {
            *previous = *last;
        }
        Self { before }
    }
}

impl<L: Lanes> Source<L> for Predecessors<L> {
    #[inline(always)]
    fn load<const N: usize>(&mut self, cpu: Cpu<L>, input: &[u8]) -> [L; N] {
        let registers = cpu.load_blocks::<N>(input);
        let mut blocks = [registers[0].preceded_by(self.before); N];
        for i in 1..N {
            // A load saves the shuffle, but stalls on data that has only just been stored.
            blocks[i] = match N >= NARROW {
                true => cpu.load(&input[i * L::BYTES - 16..]),
                false => registers[i].preceded_by(registers[i - 1]),
            };
        }
        self.before = registers[N - 1];
        blocks
    }
}
