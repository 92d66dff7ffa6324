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

    /// Adds two products. `added` is [`halves_added`] of the powers.
    #[inline(always)]
    fn add_two(&mut self, [a, b]: [L; 2], [g, h]: [L; 2], added: L) {
        let both = halves_added(a, b);
        // Left alone, the compiler puts off these sums to the end of a batch. Then the multiplier
        // idles during the rounds, and the factors overflow the registers.
        self.low = (self.low ^ a.clmul::<0x00>(g) ^ b.clmul::<0x00>(h)).settled();
        self.high = (self.high ^ a.clmul::<0x11>(g) ^ b.clmul::<0x11>(h)).settled();
        self.crossed =
            (self.crossed ^ both.clmul::<0x00>(added) ^ both.clmul::<0x11>(added)).settled();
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

/// Makes the powers of H for the longest run. Their number doubles at each step, so that few
/// wait for each other.
#[inline(always)]
pub fn powers<L: Lanes>(cpu: Cpu<L>, key: &mut HashKey) {
    // `top` has the highest power so far in every lane. `first` gets the lowest, one to a lane.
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
    let mut powers = [first; RUN];
    unrolled!(for i in 0..RUN => {
        if i > 1 && i.is_power_of_two() {
            top = square(cpu, top);
        }
        if let Some(doublings) = i.checked_ilog2() {
            powers[i] = multiply(cpu, powers[i - (1 << doublings)], top);
        }
        let at = POWERS - (i + 1) * L::BLOCKS;
        let added = halves_added(powers[i], powers[i.saturating_sub(1)]);
        powers[i].store(key.powers[at..].as_flattened_mut());
        added.store(key.added[at..].as_flattened_mut());
    });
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
    /// The blocks still to come: `left` in this run, and `later` after it.
    left: usize,
    later: usize,
    /// Whether one run holds all blocks. Its products then wait for [`sum`](Self::sum).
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
            left: 0,
            later: 0,
            single: false,
        }
    }

    /// For at most [`RUN`](Self::RUN) blocks in all.
    #[inline(always)]
    pub fn single(cpu: Cpu<L>, kind: Kind, key: &'k HashKey, blocks: usize) -> Self {
        Self {
            left: blocks,
            single: true,
            ..Self::new(cpu, kind, key, cpu.number(0))
        }
    }

    /// Announces the next `blocks`, when all earlier ones have been given.
    #[inline(always)]
    pub fn expect(&mut self, blocks: usize) {
        self.left = blocks.min(Self::RUN);
        self.later = blocks - self.left;
    }

    /// The hash of all that was announced, in the first lane.
    #[inline(always)]
    pub fn sum(&self) -> L {
        self.kind.convert(match self.single {
            true => self.product.reduce(self.cpu).sum(),
            false => self.sum,
        })
    }

    /// Register `i` of a piece of `N` as field elements, with its powers and their added halves.
    #[inline(always)]
    fn factors<const N: usize>(&self, i: usize, blocks: L) -> [L; 3] {
        // The `min` changes nothing, but tells the compiler that the loads are in bounds.
        let at = (POWERS - self.left).min(POWERS - 1 - (N - 1) * L::BLOCKS);
        let key = self.key;
        let powers = key.powers[at + i * L::BLOCKS..][..L::BLOCKS].as_flattened();
        let added = key.added[at + i * L::BLOCKS..][..L::BLOCKS].as_flattened();
        let blocks = self.kind.convert(blocks);
        let blocks = if i == 0 { blocks ^ self.sum } else { blocks };
        [blocks, self.cpu.load(powers), self.cpu.load(added)]
    }

    /// Multiplies registers `i` and `i + 1` of a piece.
    #[inline(always)]
    fn add_two<const N: usize>(&mut self, i: usize, [a, b]: [L; 2]) {
        let ([a, g, added], [b, h, _]) = (self.factors::<N>(i, a), self.factors::<N>(i + 1, b));
        self.product.add_two([a, b], [g, h], added);
    }

    /// Multiplies one of the four pairs of registers in a full `batch`. The first pair goes last,
    /// as it waits for the old sum.
    #[inline(always)]
    pub fn add_quarter(&mut self, quarter: usize, batch: &[u8]) {
        let i = NARROW - 2 * (quarter + 1);
        self.key = opaque(self.key);
        self.add_two::<NARROW>(
            i,
            [
                self.cpu.load(&batch[i * L::BYTES..]),
                self.cpu.load(&batch[(i + 1) * L::BYTES..]),
            ],
        );
    }

    /// Ends a piece of `len` bytes, and with it perhaps a run.
    #[inline(always)]
    pub fn advance(&mut self, len: usize) {
        self.left -= len.div_ceil(16);
        self.sum = self.cpu.number(0);
        if !self.single && self.left == 0 {
            self.sum = self.product.reduce(self.cpu).sum();
            self.product = Product::zero(self.cpu);
            self.expect(self.later);
        }
    }

    /// A piece of `len` bytes in `N` registers.
    #[inline(always)]
    pub fn piece<const N: usize>(&mut self, registers: [L; N], len: usize) {
        if N % 2 == 1 {
            let [blocks, powers, added] = self.factors::<N>(N - 1, registers[N - 1]);
            self.product.add(blocks, powers, added);
        }
        for pair in (0..N / 2).rev() {
            self.add_two::<N>(2 * pair, [registers[2 * pair], registers[2 * pair + 1]]);
        }
        self.advance(len);
    }

    #[inline(always)]
    pub fn batch(&mut self, batch: &[u8]) {
        for quarter in 0..4 {
            self.add_quarter(quarter, batch);
        }
        self.advance(NARROW * L::BYTES);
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
        while !data.is_empty() {
            let (register, rest) = data.split_at(data.len().min(L::BYTES));
            self.piece([self.cpu.load_part(register)], register.len());
            data = rest;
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
