//! One SIMD register of blocks: all that the kernels know of a CPU.

use core::arch::asm;
use core::marker::PhantomData;
use core::ops::{BitAnd, BitXor};

use crate::{Block, Direction};

/// The shuffle that changes nothing, as a little-endian number.
const IN_ORDER: u128 = 0x0f0e_0d0c_0b0a_0908_0706_0504_0302_0100;

/// A register of [`BLOCKS`](Self::BLOCKS) lanes, a block in each. Operations stay within a lane
/// unless they say otherwise.
///
/// A value can only be made from a [`Cpu`], so having one proves that its instructions run.
pub(super) trait Lanes: Copy + BitXor<Output = Self> + BitAnd<Output = Self> {
    const BLOCKS: usize;
    const BYTES: usize = 16 * Self::BLOCKS;

    /// `block` in every lane.
    fn splat(cpu: Cpu<Self>, block: &Block) -> Self;
    /// The first blocks of `bytes`, which holds at least one. Lanes beyond its end are zero.
    fn load(cpu: Cpu<Self>, bytes: &[u8]) -> Self;
    /// Writes as many lanes as `bytes` has room for, at least one.
    fn store(self, bytes: &mut [u8]);

    /// A whole round, of the cipher or the equivalent inverse cipher. It ends by adding `key`.
    fn round(self, direction: Direction, key: Self) -> Self;
    /// The round without (Inv)MixColumns.
    fn last_round(self, direction: Direction, key: Self) -> Self;
    /// InvMixColumns, and then adding `key`.
    #[inline(always)]
    fn inv_mix(self, key: Self) -> Self {
        // The second instruction begins by undoing the first.
        self.last_round(Direction::Encrypt, self.zero())
            .round(Direction::Decrypt, key)
    }

    /// Adds bytes, with no carry between them.
    fn add8(self, other: Self) -> Self;
    /// Adds little-endian 32-bit words.
    fn add32(self, other: Self) -> Self;
    /// Byte `i` becomes byte `order[i]`, or zero where that is 0xff.
    fn shuffle(self, order: &Block) -> Self;
    /// Shifts each 64-bit half left by 0 to 63 bits, as both halves of that lane of `bits` say.
    /// Returns the result, and what fell out.
    fn shift_halves(self, bits: Self) -> (Self, Self);
    /// Drops the first byte, and appends the first byte of `next`.
    fn push_byte(self, next: Self) -> Self;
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

    /// `N` registers from consecutive bytes.
    #[inline(always)]
    pub fn load_all<const N: usize>(self, bytes: &[u8]) -> [L; N] {
        let mut registers = [self.number(0); N];
        for (i, register) in registers.iter_mut().enumerate() {
            *register = self.load(&bytes[i * L::BYTES..]);
        }
        registers
    }
}

/// The reverse of [`Cpu::load_all`].
#[inline(always)]
pub(super) fn store_all<L: Lanes, const N: usize>(registers: [L; N], bytes: &mut [u8]) {
    for (i, register) in registers.into_iter().enumerate() {
        register.store(&mut bytes[i * L::BYTES..]);
    }
}

/// The same reference, of which the compiler can assume nothing. It costs no instruction.
#[allow(unsafe_code)]
#[allow(
    clippy::pointers_in_nomem_asm_block,
    reason = "nothing is read through it"
)]
#[inline(always)]
pub(super) fn opaque<T>(value: &T) -> &T {
    let mut pointer: *const T = value;
    // SAFETY: the assembly is a comment, so the pointer is still the reference that it was.
    unsafe {
        asm!("/* {0} */", inout(reg) pointer, options(nomem, nostack, preserves_flags));
        &*pointer
    }
}
