//! VAES with AVX-512: four blocks to a register.

use core::arch::asm;
use core::arch::x86_64::*;

use super::aesni::Xmm;
use super::same_at_every_width;
use crate::backend::hardware::entry::hardware_engine;
use crate::backend::hardware::gfni::{ByteField, Gfni};

hardware_engine! {
    wide: Zmm,
    one: Xmm,
    features: ["aes", "pclmulqdq", "avx512f", "avx512bw", "avx512vl", "vaes", "vpclmulqdq"],
    optional: "gfni" by Gfni
}

#[derive(Clone, Copy)]
struct Zmm(__m512i);

same_at_every_width!(operators for Zmm: _mm512_xor_si512, _mm512_and_si512);

impl Lanes for Zmm {
    const BLOCKS: usize = 4;

    same_at_every_width! {
        round: _mm512_aesenc_epi128, _mm512_aesdec_epi128;
        last_round: _mm512_aesenclast_epi128, _mm512_aesdeclast_epi128;
        add: _mm512_add_epi8, _mm512_add_epi32, _mm512_add_epi64;
        shuffle: _mm512_shuffle_epi8;
        shift_halves: _mm512_sllv_epi64, _mm512_srlv_epi64, _mm512_sub_epi64;
        push_byte: _mm512_alignr_epi8;
        interleave: _mm512_unpacklo_epi64, _mm512_unpackhi_epi64;
    }

    #[inline(always)]
    fn splat(_: Cpu<Self>, block: &Block) -> Self {
        // SAFETY: the token proves the features, and a block has 16 bytes.
        Self(unsafe { _mm512_broadcast_i32x4(_mm_loadu_si128(block.as_ptr().cast())) })
    }

    #[inline(always)]
    fn load(_: Cpu<Self>, bytes: &[u8]) -> Self {
        // SAFETY: the token proves the features, and the slice is as long as the register.
        Self(unsafe { _mm512_loadu_si512(bytes[..Self::BYTES].as_ptr().cast()) })
    }

    #[inline(always)]
    fn store(self, bytes: &mut [u8]) {
        // SAFETY: `self` proves the features, and the slice is as long as the register.
        unsafe { _mm512_storeu_si512(bytes[..Self::BYTES].as_mut_ptr().cast(), self.0) }
    }

    #[inline(always)]
    fn gather<'a>(_: Cpu<Self>, block: impl Fn(usize) -> &'a Block) -> Self {
        // SAFETY: the token proves the features, and a block has 16 bytes.
        Self(unsafe {
            let low = _mm256_loadu2_m128i(block(1).as_ptr().cast(), block(0).as_ptr().cast());
            let high = _mm256_loadu2_m128i(block(3).as_ptr().cast(), block(2).as_ptr().cast());
            _mm512_inserti64x4::<1>(_mm512_castsi256_si512(low), high)
        })
    }

    // Masked accesses get no store forwarding, which would slow short calls down. So one or two
    // blocks use a plain narrow access.
    #[inline(always)]
    fn load_part(_: Cpu<Self>, bytes: &[u8]) -> Self {
        let from = bytes.as_ptr();
        // SAFETY: the token proves the features, and no load reaches past the slice.
        Self(unsafe {
            match bytes.len() {
                64.. => _mm512_loadu_si512(from.cast()),
                16 => _mm512_zextsi128_si512(_mm_loadu_si128(from.cast())),
                32 => _mm512_zextsi256_si512(_mm256_loadu_si256(from.cast())),
                len => _mm512_maskz_loadu_epi8((1 << len) - 1, from.cast()),
            }
        })
    }

    #[inline(always)]
    fn store_part(self, bytes: &mut [u8]) {
        let to = bytes.as_mut_ptr();
        // SAFETY: `self` proves the features, and no store reaches past the slice.
        unsafe {
            match bytes.len() {
                64.. => _mm512_storeu_si512(to.cast(), self.0),
                16 => _mm_storeu_si128(to.cast(), _mm512_castsi512_si128(self.0)),
                32 => _mm256_storeu_si256(to.cast(), _mm512_castsi512_si256(self.0)),
                len => _mm512_mask_storeu_epi8(to.cast(), (1 << len) - 1, self.0),
            }
        }
    }

    #[inline(always)]
    fn look_ahead(self, bytes: &[u8]) {
        // SAFETY: `self` proves the features, and a prefetch may name any address.
        unsafe { _mm_prefetch::<_MM_HINT_T0>(bytes.as_ptr().wrapping_add(2048).cast()) }
    }

    #[inline(always)]
    fn settled(self) -> Self {
        #[inline]
        #[target_feature(enable = "avx512f")]
        fn settle(mut value: __m512i) -> __m512i {
            // SAFETY: the assembly is a comment.
            unsafe {
                asm!("/* {0} */", inout(zmm_reg) value, options(nomem, nostack, preserves_flags))
            };
            value
        }
        // SAFETY: `self` proves the features.
        Self(unsafe { settle(self.0) })
    }

    #[inline(always)]
    fn with_last_column(self, other: Self) -> Self {
        // SAFETY: `self` proves the features.
        Self(unsafe { _mm512_mask_blend_epi32(0x8888, self.0, other.0) })
    }

    #[inline(always)]
    fn clmul<const HALVES: i32>(self, other: Self) -> Self {
        // SAFETY: `self` proves the features.
        Self(unsafe { _mm512_clmulepi64_epi128::<HALVES>(self.0, other.0) })
    }

    #[inline(always)]
    fn preceded_by(self, before: Self) -> Self {
        // SAFETY: `self` proves the features.
        Self(unsafe { _mm512_alignr_epi64::<6>(self.0, before.0) })
    }

    #[inline(always)]
    fn sum(self) -> Self {
        // SAFETY: `self` proves the features.
        Self(unsafe {
            let high = _mm512_extracti64x4_epi64::<1>(self.0);
            let two = _mm256_xor_si256(_mm512_castsi512_si256(self.0), high);
            let high = _mm256_extracti128_si256::<1>(two);
            _mm512_zextsi128_si512(_mm_xor_si128(_mm256_castsi256_si128(two), high))
        })
    }
}

impl ByteField for Zmm {
    #[inline(always)]
    fn multiply_bytes(self, other: Self, _: Gfni) -> Self {
        // SAFETY: `self` and the token prove the features.
        Self(unsafe { _mm512_gf2p8mul_epi8(self.0, other.0) })
    }
}
