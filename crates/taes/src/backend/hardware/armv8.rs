//! The ARMv8 AES and PMULL instructions: one block to a register.
//!
//! `AESE` adds its key first, where x86 adds it last. So a round here only notes its key, and the
//! next one adds it. The compiler would fold an XOR into `AESE` too, but not across a branch or a
//! barrier, which leaves several more instructions to a block.

#![allow(unsafe_code)]

use core::arch::aarch64::*;
use core::arch::asm;
use core::ops::{BitAnd, BitXor};

use crate::backend::hardware::entry::hardware_engine;

// On ARM this one feature covers PMULL too.
hardware_engine! { wide: Neon, one: Neon, features: ["aes"] }

#[derive(Clone, Copy)]
struct Neon {
    value: uint8x16_t,
    /// A key that is yet to be added. Outside the rounds it is a constant zero, which costs nothing.
    owed: uint8x16_t,
}

impl Neon {
    #[inline(always)]
    fn of(value: uint8x16_t) -> Self {
        // SAFETY: the target has NEON.
        let owed = unsafe { vdupq_n_u8(0) };
        Self { value, owed }
    }

    #[inline(always)]
    fn bytes(self) -> uint8x16_t {
        // SAFETY: the target has NEON.
        unsafe { veorq_u8(self.value, self.owed) }
    }
}

/// Adds `key`, and does a round. Cores run its two instructions as one if they are neighbours on one
/// register. As intrinsics, the compiler sometimes parts them.
#[inline]
#[target_feature(enable = "aes")]
fn fused(direction: Direction, mut state: uint8x16_t, key: uint8x16_t) -> uint8x16_t {
    macro_rules! pair {
        ($substitute:literal, $mix:literal) => {
            // SAFETY: the CPU has the feature, and the instructions touch only these registers.
            unsafe {
                asm!(
                    concat!($substitute, " {state:v}.16b, {key:v}.16b"),
                    concat!($mix, " {state:v}.16b, {state:v}.16b"),
                    state = inout(vreg) state,
                    key = in(vreg) key,
                    options(pure, nomem, nostack, preserves_flags),
                )
            }
        };
    }
    match direction {
        Encrypt => pair!("aese", "aesmc"),
        Decrypt => pair!("aesd", "aesimc"),
    }
    state
}

impl BitXor for Neon {
    type Output = Self;

    #[inline(always)]
    fn bitxor(self, other: Self) -> Self {
        // SAFETY: `self` proves the features.
        Self::of(unsafe { veorq_u8(self.bytes(), other.bytes()) })
    }
}

impl BitAnd for Neon {
    type Output = Self;

    #[inline(always)]
    fn bitand(self, other: Self) -> Self {
        // SAFETY: `self` proves the features.
        Self::of(unsafe { vandq_u8(self.bytes(), other.bytes()) })
    }
}

impl Lanes for Neon {
    const BLOCKS: usize = 1;
    const SCARCE: bool = true;

    #[inline(always)]
    fn splat(cpu: Cpu<Self>, block: &Block) -> Self {
        Self::load(cpu, block)
    }

    #[inline(always)]
    fn load(_: Cpu<Self>, bytes: &[u8]) -> Self {
        // SAFETY: the token proves the features, and the slice is as long as the register.
        Self::of(unsafe { vld1q_u8(bytes[..Self::BYTES].as_ptr()) })
    }

    #[inline(always)]
    fn store(self, bytes: &mut [u8]) {
        // SAFETY: `self` proves the features, and the slice is as long as the register.
        unsafe { vst1q_u8(bytes[..Self::BYTES].as_mut_ptr(), self.bytes()) }
    }

    #[inline(always)]
    fn settled(self) -> Self {
        let mut value = self.value;
        // SAFETY: the assembly is a comment.
        unsafe { asm!("/* {0:v} */", inout(vreg) value, options(nomem, nostack, preserves_flags)) };
        Self { value, ..self }
    }

    #[inline(always)]
    fn add_key(self, key: Self) -> Self {
        let (value, owed) = (self.bytes(), key.bytes());
        Self { value, owed }
    }

    #[inline(always)]
    fn round(self, direction: Direction, key: Self) -> Self {
        // SAFETY: `self` proves the features.
        Self::of(unsafe { fused(direction, self.value, self.owed) }).add_key(key)
    }

    #[inline(always)]
    fn last_round(self, direction: Direction, key: Self) -> Self {
        // SAFETY: `self` proves the features.
        Self::of(unsafe {
            match direction {
                Encrypt => vaeseq_u8(self.value, self.owed),
                Decrypt => vaesdq_u8(self.value, self.owed),
            }
        })
        .add_key(key)
    }

    #[inline(always)]
    fn inv_mix(self, key: Self) -> Self {
        // SAFETY: `self` proves the features.
        key ^ Self::of(unsafe { vaesimcq_u8(self.bytes()) })
    }

    #[inline(always)]
    fn add8(self, other: Self) -> Self {
        // SAFETY: `self` proves the features.
        Self::of(unsafe { vaddq_u8(self.bytes(), other.bytes()) })
    }

    #[inline(always)]
    fn add32(self, other: Self) -> Self {
        // SAFETY: `self` proves the features.
        Self::of(unsafe {
            let (a, b) = (
                vreinterpretq_u32_u8(self.bytes()),
                vreinterpretq_u32_u8(other.bytes()),
            );
            vreinterpretq_u8_u32(vaddq_u32(a, b))
        })
    }

    #[inline(always)]
    fn add64(self, other: Self) -> Self {
        // SAFETY: `self` proves the features.
        Self::of(unsafe {
            let (a, b) = (
                vreinterpretq_u64_u8(self.bytes()),
                vreinterpretq_u64_u8(other.bytes()),
            );
            vreinterpretq_u8_u64(vaddq_u64(a, b))
        })
    }

    #[inline(always)]
    fn shuffle(self, order: &Block) -> Self {
        // SAFETY: `self` proves the features, and a block has 16 bytes.
        Self::of(unsafe { vqtbl1q_u8(self.bytes(), vld1q_u8(order.as_ptr())) })
    }

    #[inline(always)]
    fn shift_halves(self, bits: Self) -> (Self, Self) {
        // SAFETY: `self` proves the features.
        unsafe {
            let halves = vreinterpretq_u64_u8(self.bytes());
            let bits = vreinterpretq_s64_u8(bits.bytes());
            let left = vshlq_u64(halves, bits);
            let right = vshlq_u64(halves, vsubq_s64(bits, vdupq_n_s64(64)));
            (
                Self::of(vreinterpretq_u8_u64(left)),
                Self::of(vreinterpretq_u8_u64(right)),
            )
        }
    }

    #[inline(always)]
    fn push_byte(self, next: Self) -> Self {
        // SAFETY: `self` proves the features.
        Self::of(unsafe { vextq_u8::<1>(self.bytes(), next.bytes()) })
    }

    #[inline(always)]
    fn interleave(self, other: Self) -> (Self, Self) {
        // SAFETY: `self` proves the features.
        unsafe {
            let (a, b) = (
                vreinterpretq_u64_u8(self.bytes()),
                vreinterpretq_u64_u8(other.bytes()),
            );
            (
                Self::of(vreinterpretq_u8_u64(vzip1q_u64(a, b))),
                Self::of(vreinterpretq_u8_u64(vzip2q_u64(a, b))),
            )
        }
    }

    #[inline(always)]
    fn with_last_column(self, other: Self) -> Self {
        // SAFETY: `self` proves the features.
        Self::of(unsafe {
            let (a, b) = (
                vreinterpretq_u32_u8(self.bytes()),
                vreinterpretq_u32_u8(other.bytes()),
            );
            vreinterpretq_u8_u32(vcopyq_laneq_u32::<3, 3>(a, b))
        })
    }

    #[inline(always)]
    fn clmul<const HALVES: i32>(self, other: Self) -> Self {
        // PMULL takes both low halves, and PMULL2 both high ones.
        let other = match HALVES {
            0x00 | 0x11 => other,
            _ => other.swap_halves(),
        };
        // SAFETY: `self` proves the features.
        Self::of(unsafe {
            let a = vreinterpretq_p64_u8(self.bytes());
            let b = vreinterpretq_p64_u8(other.bytes());
            vreinterpretq_u8_p128(match HALVES & 0x01 {
                0 => vmull_p64(vgetq_lane_p64::<0>(a), vgetq_lane_p64::<0>(b)),
                _ => vmull_high_p64(a, b),
            })
        })
    }

    /// A shuffle would hold a register for its order.
    #[inline(always)]
    fn swap_halves(self) -> Self {
        // SAFETY: `self` proves the features.
        Self::of(unsafe { vextq_u8::<8>(self.bytes(), self.bytes()) })
    }

    #[inline(always)]
    fn preceded_by(self, before: Self) -> Self {
        before
    }

    #[inline(always)]
    fn sum(self) -> Self {
        self
    }
}
