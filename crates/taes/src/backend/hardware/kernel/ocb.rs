//! A run of OCB's blocks, whose offsets differ from one base by the entries of a table.

use super::rounds::Rounds;
use super::{Batched, NARROW};
use crate::Direction::{self, Decrypt, Encrypt};
use crate::backend::hardware::lanes::{Cpu, Lanes, store_all};
use crate::backend::{InOut, OcbJob, Schedule};

#[inline(always)]
pub fn run<L: Lanes>(
    cpu: Cpu<L>,
    keys: &Schedule,
    direction: Direction,
    job: OcbJob<'_>,
    data: InOut<'_>,
) {
    let mut run = Run {
        rounds: Rounds::new(cpu, keys, direction),
        base: cpu.splat(job.base),
        steps: job.steps,
        checksum: cpu.number(0),
    };
    run.run::<false>(data);
    *job.checksum = (run.checksum.sum() ^ cpu.splat(job.checksum)).lane(0);
}

struct Run<'a, L> {
    rounds: Rounds<'a, L>,
    base: L,
    steps: &'a [u8],
    checksum: L,
}

impl<L: Lanes> Batched<L> for Run<'_, L> {
    const FULL: usize = NARROW;

    #[inline(always)]
    fn batch<const N: usize>(&mut self, mut data: InOut<'_>) {
        let (rounds, cpu) = (self.rounds.afresh(), self.rounds.cpu);
        let steps;
        (steps, self.steps) = self.steps.split_at(data.len());
        let (mut state, mut masks) = (cpu.load_all::<N>(data.input()), cpu.load_all::<N>(steps));
        // The base goes into the first and last round keys, once for the batch.
        let (first, last) = (
            rounds.first_key() ^ self.base,
            rounds.last_key() ^ self.base,
        );
        for i in 0..N {
            if rounds.direction == Encrypt {
                self.checksum = self.checksum ^ state[i];
                // On ARM the compiler would put that off, and spill the masks to keep the plaintext.
                if cfg!(simd = "arm") {
                    self.checksum = self.checksum.settled();
                }
            }
            state[i] = (state[i] ^ masks[i]).add_key(first);
        }
        rounds.inner(0, &mut state);
        for i in 0..N {
            masks[i] = masks[i] ^ last;
            state[i] = state[i].last_round(rounds.direction, masks[i]);
        }
        store_all(state, data.output());
        if rounds.direction == Decrypt {
            if N < NARROW {
                state[N - 1] = state[N - 1].truncate(cpu, data.len() - (N - 1) * L::BYTES);
            }
            for i in 0..N {
                self.checksum = self.checksum ^ state[i];
            }
        }
    }
}
