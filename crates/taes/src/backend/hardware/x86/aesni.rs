//! AES-NI: one block to a register.

use core::arch::asm;
use core::arch::x86_64::*;

use super::same_at_every_width;
use crate::backend::hardware::entry::hardware_engine;

// AVX's three-operand encoding avoids the register copies that SSE's two operands need.
hardware_engine! { wide: Xmm, one: Xmm, features: ["aes", "pclmulqdq", "avx"] }

/// The same backend where AES-NI comes without AVX.
pub mod sse {
    use super::{Xmm, hardware_engine};

    hardware_engine! { wide: Xmm, one: Xmm, features: ["aes", "pclmulqdq", "sse4.1"] }
}

#[derive(Clone, Copy)]
pub(super) struct Xmm(pub(super) __m128i);

same_at_every_width!(operators for Xmm: _mm_xor_si128, _mm_and_si128);

impl Lanes for Xmm {
    const BLOCKS: usize = 1;
    const SCARCE: bool = true;

    same_at_every_width! {
        round: _mm_aesenc_si128, _mm_aesdec_si128;
        last_round: _mm_aesenclast_si128, _mm_aesdeclast_si128;
        add: _mm_add_epi8, _mm_add_epi32, _mm_add_epi64;
        shuffle: _mm_shuffle_epi8;
        shift_halves: _mm_sll_epi64, _mm_srl_epi64, _mm_sub_epi64;
        push_byte: _mm_alignr_epi8;
        interleave: _mm_unpacklo_epi64, _mm_unpackhi_epi64;
    }

    #[inline(always)]
    fn splat(cpu: Cpu<Self>, block: &Block) -> Self {
        Self::load(cpu, block)
    }

    #[inline(always)]
    fn load(_: Cpu<Self>, bytes: &[u8]) -> Self {
        // SAFETY: the token proves the features, and the slice is as long as the register.
        Self(unsafe { _mm_loadu_si128(bytes[..Self::BYTES].as_ptr().cast()) })
    }

    #[inline(always)]
    fn store(self, bytes: &mut [u8]) {
        // SAFETY: `self` proves the features, and the slice is as long as the register.
        unsafe { _mm_storeu_si128(bytes[..Self::BYTES].as_mut_ptr().cast(), self.0) }
    }

    #[inline(always)]
    fn settled(self) -> Self {
        let mut value = self.0;
        // SAFETY: the assembly is a comment.
        unsafe {
            asm!("/* {0} */", inout(xmm_reg) value, options(nomem, nostack, preserves_flags))
        };
        Self(value)
    }

    #[inline(always)]
    fn inv_mix(self, key: Self) -> Self {
        // SAFETY: `self` proves the features.
        Self(unsafe { _mm_aesimc_si128(self.0) }) ^ key
    }

    #[inline(always)]
    fn with_last_column(self, other: Self) -> Self {
        // SAFETY: `self` proves the features.
        Self(unsafe { _mm_blend_epi16::<0xc0>(self.0, other.0) })
    }

    #[inline(always)]
    fn clmul<const HALVES: i32>(self, other: Self) -> Self {
        // SAFETY: `self` proves the features.
        Self(unsafe { _mm_clmulepi64_si128::<HALVES>(self.0, other.0) })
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
