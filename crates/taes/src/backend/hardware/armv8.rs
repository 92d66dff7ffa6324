//! The ARMv8 AES and PMULL instructions: one block to a register.
//!
//! `AESE` adds its key first, where x86 adds it last. A round here passes it zero and XORs the
//! key afterwards, and the compiler folds that XOR into the next round's `AESE`.

#![allow(unsafe_code)]

use core::arch::aarch64::*;
use core::arch::asm;
use core::ops::{BitAnd, BitXor};

use crate::backend::hardware::entry::hardware_engine;

// On ARM this one feature covers PMULL too.
hardware_engine! { wide: Neon, one: Neon, features: ["aes"] }

#[derive(Clone, Copy)]
struct Neon(uint8x16_t);

impl BitXor for Neon {
    type Output = Self;

    #[inline(always)]
    fn bitxor(self, other: Self) -> Self {
        // SAFETY: `self` proves the features.
        Self(unsafe { veorq_u8(self.0, other.0) })
    }
}

impl BitAnd for Neon {
    type Output = Self;

    #[inline(always)]
    fn bitand(self, other: Self) -> Self {
        // SAFETY: `self` proves the features.
        Self(unsafe { vandq_u8(self.0, other.0) })
    }
}

impl Lanes for Neon {
    const BLOCKS: usize = 1;

    #[inline(always)]
    fn splat(cpu: Cpu<Self>, block: &Block) -> Self {
        Self::load(cpu, block)
    }

    #[inline(always)]
    fn load(_: Cpu<Self>, bytes: &[u8]) -> Self {
        // SAFETY: the token proves the features, and the slice is as long as the register.
        Self(unsafe { vld1q_u8(bytes[..Self::BYTES].as_ptr()) })
    }

    #[inline(always)]
    fn store(self, bytes: &mut [u8]) {
        // SAFETY: `self` proves the features, and the slice is as long as the register.
        unsafe { vst1q_u8(bytes[..Self::BYTES].as_mut_ptr(), self.0) }
    }

    #[inline(always)]
    fn settled(self) -> Self {
        let mut value = self.0;
        // SAFETY: the assembly is a comment.
        unsafe { asm!("/* {0:v} */", inout(vreg) value, options(nomem, nostack, preserves_flags)) };
        Self(value)
    }

    #[inline(always)]
    fn round(self, direction: Direction, key: Self) -> Self {
        // SAFETY: `self` proves the features.
        key ^ Self(unsafe {
            match direction {
                Encrypt => vaesmcq_u8(vaeseq_u8(self.0, self.zero().0)),
                Decrypt => vaesimcq_u8(vaesdq_u8(self.0, self.zero().0)),
            }
        })
    }

    #[inline(always)]
    fn last_round(self, direction: Direction, key: Self) -> Self {
        // SAFETY: `self` proves the features.
        key ^ Self(unsafe {
            match direction {
                Encrypt => vaeseq_u8(self.0, self.zero().0),
                Decrypt => vaesdq_u8(self.0, self.zero().0),
            }
        })
    }

    #[inline(always)]
    fn inv_mix(self, key: Self) -> Self {
        // SAFETY: `self` proves the features.
        key ^ Self(unsafe { vaesimcq_u8(self.0) })
    }

    #[inline(always)]
    fn add8(self, other: Self) -> Self {
        // SAFETY: `self` proves the features.
        Self(unsafe { vaddq_u8(self.0, other.0) })
    }

    #[inline(always)]
    fn add32(self, other: Self) -> Self {
        // SAFETY: `self` proves the features.
        Self(unsafe {
            let (a, b) = (vreinterpretq_u32_u8(self.0), vreinterpretq_u32_u8(other.0));
            vreinterpretq_u8_u32(vaddq_u32(a, b))
        })
    }

    #[inline(always)]
    fn add64(self, other: Self) -> Self {
        // SAFETY: `self` proves the features.
        Self(unsafe {
            let (a, b) = (vreinterpretq_u64_u8(self.0), vreinterpretq_u64_u8(other.0));
            vreinterpretq_u8_u64(vaddq_u64(a, b))
        })
    }

    #[inline(always)]
    fn shuffle(self, order: &Block) -> Self {
        // SAFETY: `self` proves the features, and a block has 16 bytes.
        Self(unsafe { vqtbl1q_u8(self.0, vld1q_u8(order.as_ptr())) })
    }

    #[inline(always)]
    fn shift_halves(self, bits: Self) -> (Self, Self) {
        // SAFETY: `self` proves the features.
        unsafe {
            let halves = vreinterpretq_u64_u8(self.0);
            let bits = vreinterpretq_s64_u8(bits.0);
            let left = vshlq_u64(halves, bits);
            let right = vshlq_u64(halves, vsubq_s64(bits, vdupq_n_s64(64)));
            (
                Self(vreinterpretq_u8_u64(left)),
                Self(vreinterpretq_u8_u64(right)),
            )
        }
    }

    #[inline(always)]
    fn push_byte(self, next: Self) -> Self {
        // SAFETY: `self` proves the features.
        Self(unsafe { vextq_u8::<1>(self.0, next.0) })
    }

    #[inline(always)]
    fn interleave(self, other: Self) -> (Self, Self) {
        // SAFETY: `self` proves the features.
        unsafe {
            let (a, b) = (vreinterpretq_u64_u8(self.0), vreinterpretq_u64_u8(other.0));
            (
                Self(vreinterpretq_u8_u64(vzip1q_u64(a, b))),
                Self(vreinterpretq_u8_u64(vzip2q_u64(a, b))),
            )
        }
    }

    #[inline(always)]
    fn with_last_column(self, other: Self) -> Self {
        // SAFETY: `self` proves the features.
        Self(unsafe {
            let (a, b) = (vreinterpretq_u32_u8(self.0), vreinterpretq_u32_u8(other.0));
            vreinterpretq_u8_u32(vcopyq_laneq_u32::<3, 3>(a, b))
        })
    }

    #[inline(always)]
    fn clmul<const HALVES: i32>(self, other: Self) -> Self {
        let a = if HALVES & 0x01 == 0 {
            self
        } else {
            self.shift_down(8)
        };
        let b = if HALVES & 0x10 == 0 {
            other
        } else {
            other.shift_down(8)
        };
        // SAFETY: `self` proves the features.
        Self(unsafe {
            let a = vgetq_lane_u64::<0>(vreinterpretq_u64_u8(a.0));
            let b = vgetq_lane_u64::<0>(vreinterpretq_u64_u8(b.0));
            vreinterpretq_u8_p128(vmull_p64(a, b))
        })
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
