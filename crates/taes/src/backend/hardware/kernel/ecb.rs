//! ECB.

use super::Batched;
use super::rounds::Rounds;
use crate::Direction;
use crate::backend::hardware::lanes::{Cpu, Lanes, store_blocks};
use crate::backend::{InOut, Schedule};

#[inline(always)]
pub fn run<L: Lanes, const SHORT: bool>(
    cpu: Cpu<L>,
    keys: &Schedule,
    direction: Direction,
    mut data: InOut<'_>,
) {
    Rounds::new(cpu, keys, direction).run::<SHORT>(data.take_blocks());
}

impl<L: Lanes> Batched<L> for Rounds<'_, L> {
    #[inline(always)]
    fn batch<const N: usize>(&mut self, mut data: InOut<'_>) {
        let mut state = self.cpu.load_blocks::<N>(data.input());
        self.afresh().all(&mut state);
        store_blocks(state, data.output());
    }
}
