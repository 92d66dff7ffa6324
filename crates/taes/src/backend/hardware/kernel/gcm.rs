//! GHASH by carry-less multiplication, and GCM with it woven between the rounds.
//!
//! The field is as in `backend::ghash`. A batch of `n` blocks is multiplied by H^n down to H, and
//! the sum of those products is reduced once.

use super::rounds::Rounds;
use super::{Batched, NARROW};
use crate::Block;
use crate::Direction::{self, Decrypt, Encrypt};
use crate::backend::ghash::{FOLD, POWERS};
use crate::backend::hardware::lanes::{Cpu, Lanes, opaque, store_all};
use crate::backend::{GcmJob, HashKey, InOut, Schedule};

const REVERSE: Block = [15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0];

/// A sum of 256-bit products: `low + middle * x^64 + high * x^128`.
struct Product<L> {
    low: L,
    middle: L,
    high: L,
}

impl<L: Lanes> Product<L> {
    #[inline(always)]
    fn new(cpu: Cpu<L>) -> Self {
        let zero = cpu.number(0);
        Self {
            low: zero,
            middle: zero,
            high: zero,
        }
    }

    #[inline(always)]
    fn add(&mut self, a: L, b: L) {
        self.low = self.low ^ a.clmul::<0x00>(b);
        self.middle = self.middle ^ a.clmul::<0x01>(b) ^ a.clmul::<0x10>(b);
        self.high = self.high ^ a.clmul::<0x11>(b);
    }

    /// Divides by x^128, in two folds of 64 bits.
    #[inline(always)]
    fn reduce(self, cpu: Cpu<L>) -> L {
        let fold = cpu.number(FOLD.into());
        let middle = self.middle ^ self.low.swap_halves() ^ self.low.clmul::<0x00>(fold);
        self.high ^ middle.swap_halves() ^ middle.clmul::<0x00>(fold)
    }
}

/// Fills in H^2 to H^`count`, each from two of half its exponent, so that few wait for each other.
#[inline(always)]
pub fn powers<L: Lanes>(cpu: Cpu<L>, key: &mut HashKey, count: usize) {
    for exponent in 2..=count {
        let (a, b) = (exponent / 2, exponent.div_ceil(2));
        let mut product = Product::new(cpu);
        product.add(
            cpu.splat(&key.powers[POWERS - a]),
            cpu.splat(&key.powers[POWERS - b]),
        );
        product
            .reduce(cpu)
            .store(&mut key.powers[POWERS - exponent]);
    }
}

/// The blocks in a full batch, and so the powers of H that it needs.
pub const fn batch_blocks<L: Lanes>() -> usize {
    NARROW * L::BLOCKS
}

struct Hash<'k, L> {
    cpu: Cpu<L>,
    key: &'k HashKey,
    /// In the first lane.
    sum: L,
}

impl<'k, L: Lanes> Hash<'k, L> {
    #[inline(always)]
    fn new(cpu: Cpu<L>, key: &'k HashKey, sum: &Block) -> Self {
        let sum = cpu.load(sum).shuffle(&REVERSE);
        Self { cpu, key, sum }
    }

    /// Adds register `i` of a `batch` to the batch's product.
    #[inline(always)]
    fn multiply(&self, product: &mut Product<L>, batch: &[u8], i: usize) {
        let powers = &opaque(self.key).powers.as_flattened()[16 * POWERS - batch.len()..];
        let mut blocks = self.cpu.load(&batch[i * L::BYTES..]).shuffle(&REVERSE);
        if i == 0 {
            blocks = blocks ^ self.sum;
        }
        product.add(blocks, self.cpu.load(&powers[i * L::BYTES..]));
    }

    /// Absorbs up to a full batch. The first register goes last, as it waits for the old sum.
    #[inline(always)]
    fn absorb_batch(&mut self, batch: &[u8]) {
        let mut product = Product::new(self.cpu);
        for i in (0..batch.len().div_ceil(L::BYTES)).rev() {
            self.multiply(&mut product, batch, i);
        }
        self.sum = product.reduce(self.cpu).sum();
    }

    #[inline(always)]
    fn absorb(&mut self, data: &[u8]) {
        let mut batches = data.chunks_exact(NARROW * L::BYTES);
        for batch in &mut batches {
            self.absorb_batch(batch);
        }
        if !batches.remainder().is_empty() {
            self.absorb_batch(batches.remainder());
        }
    }

    #[inline(always)]
    fn save(&self, sum: &mut Block) {
        self.sum.shuffle(&REVERSE).store(sum);
    }
}

#[inline(always)]
pub fn ghash<L: Lanes>(cpu: Cpu<L>, key: &HashKey, sum: &mut Block, data: &[u8]) {
    let mut hash = Hash::new(cpu, key, sum);
    hash.absorb(data);
    hash.save(sum);
}

struct Ctr32<'k, L> {
    rounds: Rounds<'k, L>,
    /// The next register's counters, little-endian.
    counters: L,
}

impl<'k, L: Lanes> Ctr32<'k, L> {
    #[inline(always)]
    fn new(cpu: Cpu<L>, keys: &'k Schedule, counter: u128) -> Self {
        Self {
            rounds: Rounds::new(cpu, keys, Encrypt),
            counters: cpu.number(counter).add32(cpu.ramp(1)),
        }
    }

    /// The next counters, whitened.
    #[inline(always)]
    fn start<const N: usize>(&mut self) -> [L; N] {
        self.rounds = self.rounds.afresh();
        let step = self.rounds.cpu.number(L::BLOCKS as u128);
        let mut state = [step; N];
        for register in &mut state {
            *register = self.counters.shuffle(&REVERSE);
            self.counters = self.counters.add32(step);
        }
        self.rounds.whiten(&mut state);
        state
    }

    #[inline(always)]
    fn finish<const N: usize>(&self, mut state: [L; N], data: &mut InOut<'_>) {
        let input = self.rounds.cpu.load_all(data.input());
        self.rounds.last_xor(&mut state, input);
        store_all(state, data.output());
    }

    /// A full batch of keystream but for its last round, while `hash` absorbs `ciphertext`. Every
    /// key size has the nine rounds from position 3: one for each register, and one to reduce.
    #[inline(always)]
    fn woven(&mut self, hash: &mut Hash<'_, L>, ciphertext: &[u8]) -> [L; NARROW] {
        let ciphertext = &ciphertext[..NARROW * L::BYTES];
        let mut state = self.start();
        let mut product = Product::new(hash.cpu);
        self.rounds.extra_first(0, &mut state);
        for i in 0..NARROW {
            self.rounds.one(3 + i, &mut state);
            hash.multiply(&mut product, ciphertext, NARROW - 1 - i);
        }
        self.rounds.one(3 + NARROW, &mut state);
        hash.sum = product.reduce(hash.cpu).sum();
        self.rounds.extra_last(&mut state);
        state
    }
}

impl<L: Lanes> Batched<L> for Ctr32<'_, L> {
    const FULL: usize = NARROW;

    #[inline(always)]
    fn batch<const N: usize>(&mut self, mut data: InOut<'_>) {
        let mut state = self.start::<N>();
        self.rounds.inner(0, &mut state);
        self.finish(state, &mut data);
    }
}

#[inline(always)]
pub fn ctr32<L: Lanes>(cpu: Cpu<L>, keys: &Schedule, counter: u128, data: InOut<'_>) {
    Ctr32::new(cpu, keys, counter).run(data);
}

#[inline(always)]
pub fn run<L: Lanes>(
    cpu: Cpu<L>,
    keys: &Schedule,
    direction: Direction,
    job: GcmJob<'_>,
    mut data: InOut<'_>,
) {
    let full = NARROW * L::BYTES;
    let mut ctr = Ctr32::new(cpu, keys, job.counter);
    let mut hash = Hash::new(cpu, job.hash_key, job.sum);
    match direction {
        Decrypt => {
            while data.len() >= full {
                let mut batch = data.take(full);
                let state = ctr.woven(&mut hash, batch.input());
                ctr.finish(state, &mut batch);
            }
            hash.absorb(data.input());
            ctr.run(data);
        }
        // The ciphertext is not there until a batch ends, so the hash runs one batch behind.
        Encrypt => {
            let mut behind = data.take(0);
            if data.len() >= full {
                behind = data.take(full);
                ctr.batch::<NARROW>(behind.reborrow());
            }
            while data.len() >= full {
                let state = ctr.woven(&mut hash, behind.output());
                behind = data.take(full);
                ctr.finish(state, &mut behind);
            }
            ctr.run(data.reborrow());
            hash.absorb(behind.output());
            hash.absorb(data.output());
        }
    }
    hash.save(job.sum);
}
