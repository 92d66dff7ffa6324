//! HCTR2's second pass: XCTR, interleaved with POLYVAL of its output.
//!
//! The seed is secret. It is only XORed with a public count, so nothing ever carries through it.

use super::ghash::{Hash, Kind::Polyval};
use super::rounds::Rounds;
use super::woven::{Keystream, Woven};
use super::{Batched, align_stack, is_short};
use crate::Direction::Encrypt;
use crate::backend::hardware::lanes::{Cpu, Lanes};
use crate::backend::{InOut, Schedule, XctrJob};

struct Xctr<'k, L> {
    rounds: Rounds<'k, L>,
    /// With the first round key already added.
    seed: L,
    /// The numbers of the next register's blocks. No buffer has 2^64 of them.
    counts: L,
}

impl<'k, L: Lanes> Keystream<'k, L> for Xctr<'k, L> {
    #[inline(always)]
    fn rounds(&self) -> Rounds<'k, L> {
        self.rounds
    }

    #[inline(always)]
    fn start<const N: usize>(&mut self) -> [L; N] {
        self.rounds = self.rounds.afresh();
        let cpu = self.rounds.cpu;
        let mut state = [self.seed; N];
        for i in 0..N {
            state[i] = self.seed ^ self.counts.add64(cpu.number((i * L::BLOCKS) as u128));
        }
        self.counts = self.counts.add64(cpu.number((N * L::BLOCKS) as u128));
        state
    }
}

#[inline(always)]
pub fn run<L: Lanes>(cpu: Cpu<L>, keys: &Schedule, job: XctrJob<'_>, mut data: InOut<'_>) {
    let mut data = data.take_blocks();
    let rounds = Rounds::new(cpu, keys, Encrypt);
    let mut kernel = Woven {
        keystream: Xctr {
            rounds,
            seed: cpu.splat(job.seed) ^ rounds.first_key(),
            counts: cpu.number(1).add64(cpu.ramp(1)),
        },
        hash: Hash::new(cpu, Polyval, job.hash_key, cpu.load_part(job.sum)),
        direction: Encrypt,
    };
    kernel.hash.expect(data.len() / 16);
    if !is_short::<L>(data.len()) {
        align_stack();
        kernel.batches(&mut data);
    }
    kernel.rest(data);
    kernel.hash.sum().store_part(job.sum);
}
