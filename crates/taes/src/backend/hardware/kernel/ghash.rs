//! GHASH and POLYVAL by carry-less multiplication. The field is as in `backend::ghash`.
//!
//! A *run* of `n` blocks is multiplied by H^n down to H, and the sum of those products is reduced
//! once (aggregated reduction). Each product takes Karatsuba's three multiplications, not the
//! schoolbook's four: on AMD's cores one takes as long as four rounds of AES, and elsewhere the
//! fourth would cost as much as Karatsuba's extra XORs do.

use super::rounds::Rounds;
use super::{NARROW, unrolled};
use crate::Block;
use crate::Direction::Encrypt;
use crate::backend::ghash::{FOLD, POWERS};
use crate::backend::hardware::lanes::{Cpu, Lanes, opaque};
use crate::backend::{HashKey, Schedule};

pub(super) const REVERSE: Block = [15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0];

/// The registers in the longest run.
const RUN: usize = 2 * NARROW;

/// Where the powers end, in bytes.
const END: usize = 16 * POWERS;

/// The XOR of the halves of `a` in the low half, and that of `b` in the high half. One register thus
/// serves two products.
#[inline(always)]
fn halves_added<L: Lanes>(a: L, b: L) -> L {
    let (low, high) = a.interleave(b);
    low ^ high
}

/// A sum of 256-bit products, in Karatsuba's three terms.
struct Product<L> {
    low: L,
    crossed: L,
    high: L,
}

impl<L: Lanes> Product<L> {
    #[inline(always)]
    fn zero(cpu: Cpu<L>) -> Self {
        let zero = cpu.number(0);
        Self {
            low: zero,
            crossed: zero,
            high: zero,
        }
    }

    /// Adds `a * power`. The low half of `added` is the XOR of the power's halves.
    #[inline(always)]
    fn add(&mut self, a: L, power: L, added: L) {
        self.low = self.low ^ a.clmul::<0x00>(power);
        self.high = self.high ^ a.clmul::<0x11>(power);
        self.crossed = self.crossed ^ (a ^ a.swap_halves()).clmul::<0x00>(added);
    }

    /// Adds `a * power`, but for its crossed term.
    #[inline(always)]
    fn add_outer(&mut self, a: L, power: L) {
        self.low = (self.low ^ a.clmul::<0x00>(power)).pinned();
        self.high = (self.high ^ a.clmul::<0x11>(power)).pinned();
    }

    /// Adds the crossed terms of two products, from the [`halves_added`] of their factors.
    #[inline(always)]
    fn add_crossed(&mut self, both: L, powers: L) {
        // Left alone, the compiler puts off these sums to the end of a batch. Then the multiplier
        // idles during the rounds, and the factors overflow the registers.
        (self.low, self.high) = (self.low.settled(), self.high.settled());
        self.crossed = (self.crossed ^ both.clmul::<0x00>(powers)).pinned();
        self.crossed = (self.crossed ^ both.clmul::<0x11>(powers)).settled();
    }

    /// Divides by x^128, in two folds of 64 bits.
    #[inline(always)]
    fn reduce(&self, cpu: Cpu<L>) -> L {
        let (low, high, fold) = (self.low, self.high, cpu.number(FOLD.into()));
        let middle = self.crossed ^ low ^ high ^ low.swap_halves() ^ low.clmul::<0x00>(fold);
        high ^ middle.swap_halves() ^ middle.clmul::<0x00>(fold)
    }
}

#[inline(always)]
fn multiply<L: Lanes>(cpu: Cpu<L>, a: L, b: L) -> L {
    let mut product = Product::zero(cpu);
    product.add(a, b, b ^ b.swap_halves());
    product.reduce(cpu)
}

/// A square has no middle term.
#[inline(always)]
fn square<L: Lanes>(cpu: Cpu<L>, a: L) -> L {
    let (low, high) = (a.clmul::<0x00>(a), a.clmul::<0x11>(a));
    let crossed = low ^ high;
    Product { low, crossed, high }.reduce(cpu)
}

/// Makes GCM's H, and its powers.
#[inline(always)]
pub fn derive<L: Lanes>(cpu: Cpu<L>, keys: &Schedule, key: &mut HashKey) {
    let mut h = [cpu.number(0)];
    Rounds::new(cpu, keys, Encrypt).all(&mut h);
    key.set_h(&h[0].lane(0));
    powers(cpu, key);
}

/// The lowest powers of H, one to a lane, and the highest of them in every lane.
#[inline(always)]
fn first_powers<L: Lanes>(cpu: Cpu<L>, key: &HashKey) -> (L, L) {
    let mut top = cpu.splat(key.h());
    let mut first = top;
    unrolled!(for step in 0..L::BLOCKS.ilog2() => {
        // Of each group of 2 or 4 lanes, those in the first half are multiplied by `top`.
        let (up, stay) = ([0xff; 16], [0; 16]);
        let higher = if step == 0 { [up, stay, up, stay] } else { [up, up, stay, stay] };
        let change = multiply(cpu, first, top) ^ first;
        first = first ^ (change & cpu.load(higher.as_flattened()));
        top = square(cpu, top);
    });
    (first, top)
}

/// Stores register `i` of the powers, counted from H. `lower` is the register before it.
#[inline(always)]
fn store_powers<L: Lanes>(key: &mut HashKey, i: usize, powers: L, lower: L) {
    let at = POWERS - (i + 1) * L::BLOCKS;
    powers.store(key.powers[at..].as_flattened_mut());
    halves_added(powers, lower).store(key.added[at..].as_flattened_mut());
}

/// Whether register `i` of the powers is the square of register `i / 2`, which is cheaper than a product.
#[inline(always)]
fn is_square<L: Lanes>(i: usize) -> bool {
    L::BLOCKS == 1 && i % 2 == 1
}

/// Register `i` of the powers, counted from H.
#[cfg(any(test, feature = "internals"))]
#[inline(always)]
fn load_powers<L: Lanes>(cpu: Cpu<L>, key: &HashKey, i: usize) -> L {
    cpu.load(key.powers[POWERS - (i + 1) * L::BLOCKS..].as_flattened())
}

/// Makes the powers of H for the longest run. Their number doubles at each step, so that few
/// wait for each other.
#[inline(always)]
pub fn powers<L: Lanes>(cpu: Cpu<L>, key: &mut HashKey) {
    // `top` has the highest power so far in every lane.
    let (first, mut top) = first_powers(cpu, key);
    let mut powers = [first; RUN];
    unrolled!(for i in 0..RUN => {
        if i > 1 && i.is_power_of_two() {
            top = if L::BLOCKS == 1 { powers[i - 1] } else { square(cpu, top) };
        }
        if is_square::<L>(i) {
            powers[i] = square(cpu, powers[i / 2]);
        } else if let Some(doublings) = i.checked_ilog2() {
            powers[i] = multiply(cpu, powers[i - (1 << doublings)], top);
        }
        store_powers(key, i, powers[i], powers[i.saturating_sub(1)]);
    });
}

/// Makes H alone, and wipes the powers of an `old` reach.
#[cfg(any(test, feature = "internals"))]
#[inline(always)]
pub fn start<L: Lanes>(
    cpu: Cpu<L>,
    one: Cpu<impl Lanes>,
    keys: &Schedule,
    key: &mut HashKey,
    old: usize,
) -> usize {
    let mut h = [one.number(0)];
    Rounds::new(one, keys, Encrypt).all(&mut h);
    for i in 0..(old / L::BLOCKS).min(RUN) {
        // Hidden from the compiler, which would call `memset` twice.
        let zero = cpu.number(0).settled();
        store_powers(key, i, zero, zero);
    }
    // Stored in halves, as by `set_h`, it would be slow to load.
    let h = one
        .number(crate::backend::ghash::times_x(u128::from_be_bytes(
            h[0].lane(0),
        )))
        .settled();
    store_powers(key, 0, h, h);
    1
}

/// Whether every power but H is missing and `wanted`. [`powers`] is then faster than [`extend`].
#[cfg(any(test, feature = "internals"))]
#[inline(always)]
pub fn is_all_to_make<L: Lanes>(reach: usize, wanted: usize) -> bool {
    reach == 1 && wanted > NARROW * L::BLOCKS
}

/// Doubles the powers that are made, until they serve `wanted` blocks.
#[cfg(any(test, feature = "internals"))]
#[inline(always)]
pub fn extend<L: Lanes>(cpu: Cpu<L>, key: &mut HashKey, reach: usize, wanted: usize) -> usize {
    if reach < L::BLOCKS {
        let (first, _) = first_powers(cpu, key);
        store_powers(key, 0, first, first);
    }
    let mut made = reach.div_ceil(L::BLOCKS);
    while made < RUN && made * L::BLOCKS < wanted {
        let top = cpu.splat(&key.powers[POWERS - made * L::BLOCKS]);
        let mut lower = load_powers(cpu, key, made - 1);
        for i in made..2 * made {
            let powers = match is_square::<L>(i) {
                true => square(cpu, load_powers(cpu, key, i / 2)),
                false => multiply(cpu, load_powers(cpu, key, i - made), top),
            };
            store_powers(key, i, powers, lower);
            lower = powers;
        }
        made *= 2;
    }
    if made < RUN {
        made * L::BLOCKS
    } else {
        usize::MAX
    }
}

/// Which hash it is. Given the powers of H, they differ only in the order of a block's bytes.
#[derive(Clone, Copy)]
pub enum Kind {
    Ghash,
    Polyval,
}

impl Kind {
    /// Turns blocks into field elements, or back.
    #[inline(always)]
    fn convert<L: Lanes>(self, blocks: L) -> L {
        match self {
            Self::Ghash => blocks.shuffle(&REVERSE),
            Self::Polyval => blocks,
        }
    }
}

/// A hash of blocks whose number is known from the start.
///
/// They are given in pieces of whole registers, none of which may straddle two runs. A piece that
/// ends in a partial register is filled with zeros, and counts for as many blocks as it touches.
pub(super) struct Hash<'k, L> {
    cpu: Cpu<L>,
    kind: Kind,
    key: &'k HashKey,
    product: Product<L>,
    /// Between runs, the hash so far, in the first lane. Within one, zero.
    sum: L,
    /// Where the next block's power is, in bytes. Every run ends at [`END`].
    at: usize,
    /// The blocks still to come after this run.
    later: usize,
    /// Whether the caller starts each run. The last one's products then wait for [`sum`](Self::sum).
    single: bool,
}

impl<'k, L: Lanes> Hash<'k, L> {
    /// The blocks in the longest run.
    pub const RUN: usize = RUN * L::BLOCKS;

    #[inline(always)]
    pub fn new(cpu: Cpu<L>, kind: Kind, key: &'k HashKey, sum: L) -> Self {
        Self {
            cpu,
            kind,
            key,
            product: Product::zero(cpu),
            sum: kind.convert(sum),
            at: END,
            later: 0,
            single: false,
        }
    }

    /// A GHASH of which the caller [announces](Self::expect) one run at a time.
    #[inline(always)]
    pub fn single(cpu: Cpu<L>, key: &'k HashKey) -> Self {
        Self {
            single: true,
            ..Self::new(cpu, Kind::Ghash, key, cpu.number(0))
        }
    }

    /// Ends a run, and starts another. The old sum is a product of its own, so that no piece waits for it.
    #[inline(always)]
    pub fn reopen(&mut self, blocks: usize) {
        let sum = self.product.reduce(self.cpu).sum();
        self.expect(blocks);
        self.add_one(0, sum);
    }

    /// Gives the field element that ends the run, ahead of its turn.
    #[inline(always)]
    pub fn add_last(&mut self, last: u128) {
        let at = core::mem::replace(&mut self.at, END - 16);
        self.add_one(0, self.cpu.load_part(&last.to_le_bytes()));
        self.at = at;
    }

    /// Announces the next `blocks`, when all earlier ones have been given.
    #[inline(always)]
    pub fn expect(&mut self, blocks: usize) {
        self.product = Product::zero(self.cpu);
        let run = blocks.min(Self::RUN);
        (self.at, self.later) = (END - 16 * run, blocks - run);
    }

    /// The hash of all that was announced, in the first lane.
    #[inline(always)]
    pub fn sum(&self) -> L {
        self.kind.convert(match self.single {
            true => self.product.reduce(self.cpu).sum(),
            false => self.sum,
        })
    }

    /// Shows the compiler, once, that the powers for a piece of `N` registers are in bounds.
    #[inline(always)]
    pub fn check<const N: usize>(&self) {
        assert!(self.at <= END - 16 - (N - 1) * L::BYTES);
    }

    /// What register `i` of a piece needs of the key's `powers`, or of their added halves.
    #[inline(always)]
    fn entry(&self, table: &[Block], i: usize) -> L {
        self.cpu
            .load(&table.as_flattened()[self.at + i * L::BYTES..][..L::BYTES])
    }

    /// Register `i` of a piece as field elements.
    #[inline(always)]
    fn elements(&self, i: usize, blocks: L) -> L {
        // Without the barrier, the compiler repeats this shuffle inside each one that follows.
        let blocks = self.kind.convert(blocks).settled();
        if i == 0 { blocks ^ self.sum } else { blocks }
    }

    /// Multiplies the `elements` of register `i`.
    #[inline(always)]
    fn add_one(&mut self, i: usize, elements: L) {
        let [powers, added] = [&self.key.powers, &self.key.added];
        self.product
            .add(elements, self.entry(powers, i), self.entry(added, i));
    }

    /// Multiplies registers `i` and `i + 1` of a piece. Each factor is loaded as late as it can be,
    /// because AVX2 has no register to spare.
    #[inline(always)]
    fn add_two(&mut self, i: usize, [a, b]: [L; 2]) {
        let a = self.elements(i, a);
        self.product.add_outer(a, self.entry(&self.key.powers, i));
        let b = self.elements(i + 1, b);
        self.product
            .add_outer(b, self.entry(&self.key.powers, i + 1));
        let both = halves_added(a, b).pinned();
        self.product
            .add_crossed(both, self.entry(&self.key.added, i));
    }

    /// Multiplies one of the four pairs of registers in a full `batch`. The first pair goes last,
    /// as it waits for the old sum.
    #[inline(always)]
    pub fn add_quarter(&mut self, quarter: usize, batch: &[u8]) {
        let i = NARROW - 2 * (quarter + 1);
        self.key = opaque(self.key);
        self.add_two(
            i,
            [
                self.cpu.load(&batch[i * L::BYTES..]),
                self.cpu.load(&batch[(i + 1) * L::BYTES..]),
            ],
        );
    }

    /// Ends a batch that is the first `half` of a run, or the second.
    #[inline(always)]
    pub fn end_half(&mut self, half: usize) {
        self.pass(NARROW * L::BYTES);
        if half == 1 {
            self.end_run();
        }
    }

    /// Ends a piece of `len` bytes, and with it perhaps a run.
    #[inline(always)]
    fn advance(&mut self, len: usize) {
        self.pass(len);
        self.end_run_if_due();
    }

    #[inline(always)]
    fn pass(&mut self, len: usize) {
        self.at += (len + 15) & !15;
        self.sum = self.cpu.number(0);
    }

    #[inline(always)]
    pub fn end_run_if_due(&mut self) {
        if !self.single && self.at == END {
            self.end_run();
        }
    }

    /// Between runs this changes nothing, as the product is then zero.
    #[inline(always)]
    fn end_run(&mut self) {
        self.sum = self.sum ^ self.product.reduce(self.cpu).sum();
        self.expect(self.later);
    }

    /// A piece of `len` bytes in `N` registers.
    #[inline(always)]
    pub fn piece<const N: usize>(&mut self, registers: [L; N], len: usize) {
        self.check::<N>();
        if N % 2 == 1 {
            self.add_one(N - 1, self.elements(N - 1, registers[N - 1]));
        }
        for pair in (0..N / 2).rev() {
            self.add_two(2 * pair, [registers[2 * pair], registers[2 * pair + 1]]);
        }
        self.advance(len);
    }

    #[inline(always)]
    pub fn batch(&mut self, batch: &[u8]) {
        self.check::<NARROW>();
        unrolled!(for quarter in 0..4 => self.add_quarter(quarter, batch));
        self.advance(NARROW * L::BYTES);
    }

    /// A single block that ends a run.
    #[inline(always)]
    pub fn end_with(&mut self, block: L) {
        self.at = END - 16;
        self.piece([block], 16);
    }

    /// Any bytes from the start of a run, in as many pieces as they need.
    #[inline(always)]
    pub fn bytes(&mut self, mut data: &[u8]) {
        while let Some((batch, rest)) = data.split_at_checked(NARROW * L::BYTES) {
            self.batch(batch);
            data = rest;
        }
        self.registers(data);
    }

    /// As [`bytes`](Self::bytes), a register at a time.
    #[inline(always)]
    pub fn registers(&mut self, mut data: &[u8]) {
        // Associated data is most often less than a block.
        if let 1..16 = data.len() {
            return self.piece([self.cpu.load_part(data)], 16);
        }
        while let Some((register, rest)) = data.split_at_checked(L::BYTES) {
            self.piece([self.cpu.load(register)], L::BYTES);
            data = rest;
        }
        if !data.is_empty() {
            self.piece([self.cpu.load_part(data)], data.len());
        }
    }
}

#[inline(always)]
pub fn run<L: Lanes>(cpu: Cpu<L>, kind: Kind, key: &HashKey, sum: &mut Block, data: &[u8]) {
    let mut hash = Hash::new(cpu, kind, key, cpu.load_part(sum));
    hash.expect(data.len().div_ceil(16));
    hash.bytes(data);
    hash.sum().store_part(sum);
}
