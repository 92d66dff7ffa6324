//! One SIMD register of blocks: all that the kernels know of a CPU.

#![allow(clippy::needless_range_loop, reason = "it must unroll")]

use core::arch::asm;
use core::marker::PhantomData;
use core::ops::{BitAnd, BitXor};

use super::partial;
use crate::{Block, Direction};

/// The shuffle that changes nothing, as a little-endian number.
const IN_ORDER: u128 = 0x0f0e_0d0c_0b0a_0908_0706_0504_0302_0100;

pub(super) const EACH_WORD: u128 = 1 | 1 << 32 | 1 << 64 | 1 << 96;

/// A register of [`BLOCKS`](Self::BLOCKS) lanes, a block in each. Operations stay within a lane
/// unless they say otherwise.
///
/// A value can only be made from a [`Cpu`], so having one proves that its instructions run.
pub(super) trait Lanes: Copy + BitXor<Output = Self> + BitAnd<Output = Self> {
    const BLOCKS: usize;
    const BYTES: usize = 16 * Self::BLOCKS;
    /// Whether a batch can run out of such registers: there are only 16, or no instruction takes
    /// an operand from memory.
    const SCARCE: bool = false;

    /// `block` in every lane.
    fn splat(cpu: Cpu<Self>, block: &Block) -> Self;
    /// From the start of `bytes`.
    fn load(cpu: Cpu<Self>, bytes: &[u8]) -> Self;
    /// To the start of `bytes`.
    fn store(self, bytes: &mut [u8]);

    /// `block(i)` in lane `i`.
    #[inline(always)]
    fn gather<'a>(cpu: Cpu<Self>, block: impl Fn(usize) -> &'a Block) -> Self {
        const { assert!(Self::BLOCKS == 1, "a wider register needs its own") };
        cpu.load(block(0))
    }

    /// From `bytes` of any length, with zeros beyond their end.
    #[inline(always)]
    fn load_part(cpu: Cpu<Self>, bytes: &[u8]) -> Self {
        const { assert!(Self::BLOCKS == 1, "a wider register needs its own") };
        match bytes.len() {
            16.. => cpu.load(bytes),
            _ => cpu.load(&partial::read(bytes)),
        }
    }
    /// As much as `bytes` has room for.
    #[inline(always)]
    fn store_part(self, bytes: &mut [u8]) {
        const { assert!(Self::BLOCKS == 1, "a wider register needs its own") };
        match bytes.len() {
            16.. => self.store(bytes),
            _ => partial::write(self.lane(0), bytes),
        }
    }

    /// From at least one whole block. Lanes beyond the last block may hold anything.
    #[inline(always)]
    fn load_some(cpu: Cpu<Self>, blocks: &[u8]) -> Self {
        match Self::BLOCKS {
            1 => cpu.load(blocks),
            _ => cpu.load_part(blocks),
        }
    }
    /// As many whole blocks as there is room for, which is at least one.
    #[inline(always)]
    fn store_some(self, blocks: &mut [u8]) {
        match Self::BLOCKS {
            1 => self.store(blocks),
            _ => self.store_part(blocks),
        }
    }

    /// Prefetches the bytes some way after these, which will be written soon.
    #[inline(always)]
    fn look_ahead(self, _bytes: &[u8]) {}

    /// An optimisation barrier: the value must be computed by this point. It costs no instruction.
    fn settled(self) -> Self;

    /// [`settled`](Self::settled), only to keep the compiler from running out of registers. With
    /// enough of them it would do harm, as it keeps XORs from merging into other instructions.
    #[inline(always)]
    fn pinned(self) -> Self {
        if Self::SCARCE { self.settled() } else { self }
    }

    /// XOR, for a round key that a round follows.
    #[inline(always)]
    fn add_key(self, key: Self) -> Self {
        self ^ key
    }
    /// A whole round, of the cipher or the equivalent inverse cipher. It ends by adding `key`.
    fn round(self, direction: Direction, key: Self) -> Self;
    /// The round without (Inv)MixColumns.
    fn last_round(self, direction: Direction, key: Self) -> Self;
    /// InvMixColumns, and then adding `key`.
    #[inline(always)]
    fn inv_mix(self, key: Self) -> Self {
        // The decrypting round first undoes the SubBytes and ShiftRows of the last encrypting round.
        self.last_round(Direction::Encrypt, self.zero())
            .round(Direction::Decrypt, key)
    }

    /// Adds bytes, with no carry between them.
    fn add8(self, other: Self) -> Self;
    /// Adds little-endian 32-bit words.
    fn add32(self, other: Self) -> Self;
    /// Adds little-endian 64-bit halves.
    fn add64(self, other: Self) -> Self;
    /// Byte `i` becomes byte `order[i]`, or zero where that is 0xff.
    fn shuffle(self, order: &Block) -> Self;
    /// Shifts each 64-bit half left by 0 to 63 bits, as both halves of that lane of `bits` say.
    /// Returns the result, and the bits that were shifted out.
    fn shift_halves(self, bits: Self) -> (Self, Self);
    /// Drops the first byte, and appends the first byte of `next`.
    fn push_byte(self, next: Self) -> Self;
    /// The low halves of both side by side, and then the high halves.
    fn interleave(self, other: Self) -> (Self, Self);
    /// Takes the last four bytes from `other`.
    fn with_last_column(self, other: Self) -> Self;
    /// The carry-less product of two 64-bit halves. `HALVES` is 0x01 for the high half of `self`,
    /// plus 0x10 for the high half of `other`.
    fn clmul<const HALVES: i32>(self, other: Self) -> Self;

    /// Across lanes: moves each block one lane up, and takes the last of `before` into the first.
    fn preceded_by(self, before: Self) -> Self;
    /// Across lanes: the XOR of all blocks in the first lane, and zero in the others.
    fn sum(self) -> Self;

    #[inline(always)]
    #[allow(clippy::eq_op, reason = "it makes a zero without asking for a `Cpu`")]
    fn zero(self) -> Self {
        self ^ self
    }

    /// Multiplies a little-endian number by 256^`bytes`.
    #[inline(always)]
    fn shift_up(self, bytes: usize) -> Self {
        self.shuffle(&(!(!IN_ORDER << (8 * bytes))).to_le_bytes())
    }

    /// Divides a little-endian number by 256^`bytes`.
    #[inline(always)]
    fn shift_down(self, bytes: usize) -> Self {
        self.shuffle(&(!(!IN_ORDER >> (8 * bytes))).to_le_bytes())
    }

    #[inline(always)]
    fn swap_halves(self) -> Self {
        self.shuffle(&IN_ORDER.rotate_left(64).to_le_bytes())
    }

    /// Word `index` in all four places, rotated right by `bytes`.
    #[inline(always)]
    fn spread(self, index: u32, bytes: u32) -> Self {
        let order = (0x0302_0100 + index * 0x0404_0404).rotate_right(8 * bytes);
        self.shuffle(&(u128::from(order) * EACH_WORD).to_le_bytes())
    }

    /// Across lanes: zeroes all but the first `len` bytes.
    #[inline(always)]
    fn truncate(self, cpu: Cpu<Self>, len: usize) -> Self {
        static MASKS: [[u8; 64]; 2] = [[0xff; 64], [0; 64]];
        self & cpu.load(&MASKS.as_flattened()[64 - len.min(64)..][..Self::BYTES])
    }

    /// The block in lane `index`.
    #[inline(always)]
    fn lane(self, index: usize) -> Block {
        let mut blocks = [[0; 16]; 4];
        self.store(blocks.as_flattened_mut());
        blocks[index % 4]
    }
}

/// Proof that this CPU runs the instructions of `L`.
#[derive(Clone, Copy)]
pub(super) struct Cpu<L>(PhantomData<L>);

impl<L: Lanes> Cpu<L> {
    /// # Safety
    /// The CPU must have every feature that `L`'s methods use.
    #[allow(unsafe_code)]
    #[inline(always)]
    pub unsafe fn assume() -> Self {
        Self(PhantomData)
    }

    #[inline(always)]
    pub fn splat(self, block: &Block) -> L {
        L::splat(self, block)
    }

    /// A little-endian number in every lane.
    #[inline(always)]
    pub fn number(self, value: u128) -> L {
        self.splat(&value.to_le_bytes())
    }

    /// The little-endian number `i * unit` in lane `i`.
    #[inline(always)]
    pub fn ramp(self, unit: u128) -> L {
        let blocks = [
            [0; 16],
            unit.to_le_bytes(),
            (2 * unit).to_le_bytes(),
            (3 * unit).to_le_bytes(),
        ];
        self.load(blocks.as_flattened())
    }

    #[inline(always)]
    pub fn load(self, bytes: &[u8]) -> L {
        L::load(self, bytes)
    }

    #[inline(always)]
    pub fn load_part(self, bytes: &[u8]) -> L {
        L::load_part(self, bytes)
    }

    /// `N` registers from consecutive bytes. Of fewer than eight, the last may be partly filled.
    #[inline(always)]
    pub fn load_all<const N: usize>(self, bytes: &[u8]) -> [L; N] {
        let last = &bytes[(N - 1) * L::BYTES..];
        match N >= 8 {
            true => self.load_before(self.load(last), bytes),
            false => self.load_before(self.load_part(last), bytes),
        }
    }

    /// The same for whole blocks, which is cheaper. Lanes beyond them may hold anything.
    #[inline(always)]
    pub fn load_blocks<const N: usize>(self, bytes: &[u8]) -> [L; N] {
        match N >= 8 {
            true => self.load_all(bytes),
            false => self.load_before(L::load_some(self, &bytes[(N - 1) * L::BYTES..]), bytes),
        }
    }

    /// `N - 1` registers from consecutive bytes, and then `last`.
    #[inline(always)]
    pub fn load_before<const N: usize>(self, last: L, bytes: &[u8]) -> [L; N] {
        let mut registers = [last; N];
        for i in 0..N - 1 {
            registers[i] = self.load(&bytes[i * L::BYTES..]);
        }
        registers
    }
}

/// The reverse of [`Cpu::load_all`].
#[inline(always)]
pub(super) fn store_all<L: Lanes, const N: usize>(registers: [L; N], bytes: &mut [u8]) {
    let last = store_but_last(registers, bytes);
    match N >= 8 {
        true => registers[N - 1].store(last),
        false => registers[N - 1].store_part(last),
    }
}

/// The reverse of [`Cpu::load_blocks`].
#[inline(always)]
pub(super) fn store_blocks<L: Lanes, const N: usize>(registers: [L; N], bytes: &mut [u8]) {
    match N >= 8 {
        true => store_all(registers, bytes),
        false => registers[N - 1].store_some(store_but_last(registers, bytes)),
    }
}

/// Returns the room for the last register.
#[inline(always)]
fn store_but_last<L: Lanes, const N: usize>(registers: [L; N], bytes: &mut [u8]) -> &mut [u8] {
    let (bytes, last) = bytes.split_at_mut((N - 1) * L::BYTES);
    for i in 0..N - 1 {
        registers[i].store(&mut bytes[i * L::BYTES..]);
    }
    last
}

#[allow(unsafe_code)]
#[allow(
    clippy::pointers_in_nomem_asm_block,
    reason = "nothing is read through it"
)]
#[inline(always)]
fn opaque_pointer<T>(mut pointer: *const T) -> *const T {
    // SAFETY: the assembly is a comment.
    unsafe { asm!("/* {0} */", inout(reg) pointer, options(nomem, nostack, preserves_flags)) };
    pointer
}

/// The same reference, of which the compiler can assume nothing. It costs no instruction.
#[allow(unsafe_code)]
#[inline(always)]
pub(super) fn opaque<T>(value: &T) -> &T {
    // SAFETY: the pointer is still the reference that it was.
    unsafe { &*opaque_pointer(value) }
}

/// [`opaque`] for bytes, whose number the compiler still knows.
#[allow(unsafe_code)]
#[inline(always)]
pub(super) fn opaque_bytes(bytes: &[u8]) -> &[u8] {
    // SAFETY: they are the same bytes.
    unsafe { core::slice::from_raw_parts(opaque_pointer(bytes.as_ptr()), bytes.len()) }
}
