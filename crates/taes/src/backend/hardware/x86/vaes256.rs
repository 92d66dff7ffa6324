//! VAES with AVX2: two blocks to a register.

use core::arch::asm;
use core::arch::x86_64::*;

use super::aesni::Xmm;
use super::same_at_every_width;
use crate::backend::hardware::entry::hardware_engine;
use crate::backend::hardware::gfni::{ByteField, Gfni};

hardware_engine! {
    wide: Ymm<true>,
    one: Xmm,
    features: ["aes", "pclmulqdq", "avx2", "vaes", "vpclmulqdq"],
    optional: "gfni" by Gfni
}

/// The same kernels without VPCLMULQDQ and GFNI, for the tests. QEMU offers VAES without those, so
/// this lets the self-check meet its faulty VAES. Outside the tests, such a CPU gets `aesni`.
#[cfg(test)]
pub mod narrow_clmul {
    use super::{Xmm, Ymm, hardware_engine};

    hardware_engine! { wide: Ymm<false>, one: Xmm, features: ["aes", "pclmulqdq", "avx2", "vaes"] }
}

#[derive(Clone, Copy)]
struct Ymm<const WIDE_CLMUL: bool>(__m256i);

same_at_every_width!(operators for Ymm<WIDE_CLMUL>: _mm256_xor_si256, _mm256_and_si256);

impl<const WIDE_CLMUL: bool> Lanes for Ymm<WIDE_CLMUL> {
    const BLOCKS: usize = 2;
    const SCARCE: bool = true;

    same_at_every_width! {
        round: _mm256_aesenc_epi128, _mm256_aesdec_epi128;
        last_round: _mm256_aesenclast_epi128, _mm256_aesdeclast_epi128;
        add: _mm256_add_epi8, _mm256_add_epi32, _mm256_add_epi64;
        shuffle: _mm256_shuffle_epi8;
        shift_halves: _mm256_sllv_epi64, _mm256_srlv_epi64, _mm256_sub_epi64;
        push_byte: _mm256_alignr_epi8;
        interleave: _mm256_unpacklo_epi64, _mm256_unpackhi_epi64;
    }

    #[inline(always)]
    fn splat(_: Cpu<Self>, block: &Block) -> Self {
        // SAFETY: the token proves the features, and a block has 16 bytes.
        Self(unsafe { _mm256_broadcastsi128_si256(_mm_loadu_si128(block.as_ptr().cast())) })
    }

    #[inline(always)]
    fn load(_: Cpu<Self>, bytes: &[u8]) -> Self {
        // SAFETY: the token proves the features, and the slice is as long as the register.
        Self(unsafe { _mm256_loadu_si256(bytes[..Self::BYTES].as_ptr().cast()) })
    }

    #[inline(always)]
    fn store(self, bytes: &mut [u8]) {
        // SAFETY: `self` proves the features, and the slice is as long as the register.
        unsafe { _mm256_storeu_si256(bytes[..Self::BYTES].as_mut_ptr().cast(), self.0) }
    }

    #[inline(always)]
    fn gather<'a>(_: Cpu<Self>, block: impl Fn(usize) -> &'a Block) -> Self {
        // SAFETY: the token proves the features, and a block has 16 bytes.
        Self(unsafe { _mm256_loadu2_m128i(block(1).as_ptr().cast(), block(0).as_ptr().cast()) })
    }

    #[inline(always)]
    fn load_part(cpu: Cpu<Self>, bytes: &[u8]) -> Self {
        // SAFETY: the token proves the features, and those of `Xmm` too.
        Self(unsafe {
            let one = Cpu::<Xmm>::assume();
            match bytes.len() {
                32.. => cpu.load(bytes).0,
                17.. => _mm256_set_m128i(one.load_part(&bytes[16..]).0, one.load(bytes).0),
                _ => _mm256_zextsi128_si256(one.load_part(bytes).0),
            }
        })
    }

    #[inline(always)]
    fn store_part(self, bytes: &mut [u8]) {
        // SAFETY: `self` proves the features, and those of `Xmm` too.
        let (low, high) = unsafe {
            let high = _mm256_extracti128_si256::<1>(self.0);
            (Xmm(_mm256_castsi256_si128(self.0)), Xmm(high))
        };
        match bytes.len() {
            32.. => self.store(bytes),
            17.. => {
                low.store(bytes);
                high.store_part(&mut bytes[16..]);
            }
            _ => low.store_part(bytes),
        }
    }

    #[inline(always)]
    fn load_some(cpu: Cpu<Self>, blocks: &[u8]) -> Self {
        match blocks.len() {
            32.. => cpu.load(blocks),
            _ => cpu.load_part(&blocks[..16]),
        }
    }

    #[inline(always)]
    fn store_some(self, blocks: &mut [u8]) {
        match blocks.len() {
            32.. => self.store(blocks),
            _ => self.store_part(&mut blocks[..16]),
        }
    }

    #[inline(always)]
    fn settled(self) -> Self {
        #[inline]
        #[target_feature(enable = "avx")]
        fn settle(mut value: __m256i) -> __m256i {
            // SAFETY: the assembly is a comment.
            unsafe {
                asm!("/* {0} */", inout(ymm_reg) value, options(nomem, nostack, preserves_flags))
            };
            value
        }
        // SAFETY: `self` proves the features.
        Self(unsafe { settle(self.0) })
    }

    #[inline(always)]
    fn with_last_column(self, other: Self) -> Self {
        // SAFETY: `self` proves the features.
        Self(unsafe { _mm256_blend_epi32::<0x88>(self.0, other.0) })
    }

    #[inline(always)]
    fn clmul<const HALVES: i32>(self, other: Self) -> Self {
        // SAFETY: `self` proves the features.
        Self(unsafe {
            if WIDE_CLMUL {
                _mm256_clmulepi64_epi128::<HALVES>(self.0, other.0)
            } else {
                let low = (
                    _mm256_castsi256_si128(self.0),
                    _mm256_castsi256_si128(other.0),
                );
                let high = (
                    _mm256_extracti128_si256::<1>(self.0),
                    _mm256_extracti128_si256::<1>(other.0),
                );
                _mm256_set_m128i(
                    _mm_clmulepi64_si128::<HALVES>(high.0, high.1),
                    _mm_clmulepi64_si128::<HALVES>(low.0, low.1),
                )
            }
        })
    }

    #[inline(always)]
    fn preceded_by(self, before: Self) -> Self {
        // SAFETY: `self` proves the features.
        Self(unsafe { _mm256_permute2x128_si256::<0x21>(before.0, self.0) })
    }

    #[inline(always)]
    fn sum(self) -> Self {
        // SAFETY: `self` proves the features.
        Self(unsafe {
            let high = _mm256_extracti128_si256::<1>(self.0);
            _mm256_zextsi128_si256(_mm_xor_si128(_mm256_castsi256_si128(self.0), high))
        })
    }
}

impl ByteField for Ymm<true> {
    #[inline(always)]
    fn multiply_bytes(self, other: Self, _: Gfni) -> Self {
        // SAFETY: `self` and the token prove the features.
        Self(unsafe { _mm256_gf2p8mul_epi8(self.0, other.0) })
    }
}
