//! Vector registers as words. Each byte is a cell, in the order of a block's bytes, so every
//! movement of cells is one byte shuffle.
//!
//! The word types are private to this file, and reach the generic code only through a function
//! that runs once the CPU is known to have their instructions.

#![allow(unsafe_code)]

use core::ops::{BitAnd, BitXor};

use super::batch::Job;
use super::word::{Word, eight, nth};
use crate::Block;

/// The shuffle that gives the cell at (r, c) the one at (r + rows, c + columns + r * shifts).
const fn shuffle(rows: usize, columns: usize, shifts: usize) -> Block {
    let mut indices = [0; 16];
    let mut i = 0;
    while i < 16 {
        let (r, c) = (i % 4, i / 4);
        indices[i] = ((r + rows) % 4 + (c + columns + r * shifts) % 4 * 4) as u8;
        i += 1;
    }
    indices
}

const SHIFT_ROWS: [Block; 4] = [
    shuffle(0, 0, 0),
    shuffle(0, 0, 1),
    shuffle(0, 0, 2),
    shuffle(0, 0, 3),
];

/// Makes a word of a vector of `lanes` blocks, from its intrinsics.
macro_rules! word {
    (
        $name:ident($vector:ty), lanes: $lanes:literal,
        and: $and:ident, xor: $xor:ident, shuffle: $shuffle:ident,
        shift: |$x:ident, $bits:ident| ($up:expr, $down:expr)
    ) => {
        #[derive(Clone, Copy)]
        struct $name($vector);

        impl $name {
            #[inline(always)]
            fn from_blocks(blocks: [Block; $lanes]) -> Self {
                // SAFETY: the sizes are equal, and any bytes make a vector.
                Self(unsafe { core::mem::transmute::<[Block; $lanes], $vector>(blocks) })
            }

            #[inline(always)]
            fn to_blocks(self) -> [Block; $lanes] {
                // SAFETY: the sizes are equal, and a vector has no padding.
                unsafe { core::mem::transmute::<$vector, [Block; $lanes]>(self.0) }
            }

            #[inline(always)]
            fn shuffle(self, indices: Block) -> Self {
                // SAFETY: the CPU has this word's instructions (see the top of the file).
                Self(unsafe { $shuffle(self.0, Self::from_blocks([indices; $lanes]).0) })
            }
        }

        impl BitAnd for $name {
            type Output = Self;

            #[inline(always)]
            fn bitand(self, other: Self) -> Self {
                // SAFETY: as for `shuffle`.
                Self(unsafe { $and(self.0, other.0) })
            }
        }

        impl BitXor for $name {
            type Output = Self;

            #[inline(always)]
            fn bitxor(self, other: Self) -> Self {
                // SAFETY: as for `shuffle`.
                Self(unsafe { $xor(self.0, other.0) })
            }
        }

        impl Word for $name {
            const BLOCKS: usize = 8 * $lanes;

            #[inline(always)]
            fn splat(byte: u8) -> Self {
                Self::from_blocks([[byte; 16]; $lanes])
            }

            #[inline(always)]
            fn up(self, $bits: i32) -> Self {
                let $x = self.0;
                // SAFETY: as for `shuffle`.
                Self(unsafe { $up })
            }

            #[inline(always)]
            fn down(self, $bits: i32) -> Self {
                let $x = self.0;
                // SAFETY: as for `shuffle`.
                Self(unsafe { $down })
            }

            #[inline(always)]
            fn turn<const ROWS: usize, const COLUMNS: usize>(self) -> Self {
                self.shuffle(const { shuffle(ROWS, COLUMNS, 0) })
            }

            #[inline(always)]
            fn load(blocks: &[Block], shifts: usize) -> [Self; 8] {
                eight!(|i| {
                    let lanes = core::array::from_fn(|lane| *nth(blocks, i * $lanes + lane));
                    Self::from_blocks(lanes).shuffle(SHIFT_ROWS[shifts])
                })
            }

            #[inline(always)]
            fn store(words: [Self; 8], shifts: usize, blocks: &mut [Block]) {
                for (i, word) in words.into_iter().enumerate() {
                    let lanes = word.shuffle(SHIFT_ROWS[shifts]).to_blocks();
                    for (lane, value) in lanes.into_iter().enumerate() {
                        if let Some(block) = blocks.get_mut(i * $lanes + lane) {
                            *block = value;
                        }
                    }
                }
            }
        }
    };
}

#[cfg(simd = "x86")]
mod arch {
    use core::arch::x86_64::*;

    use super::*;

    word! {
        Ssse3(__m128i), lanes: 1,
        and: _mm_and_si128, xor: _mm_xor_si128, shuffle: _mm_shuffle_epi8,
        shift: |x, bits| (
            _mm_sll_epi64(x, _mm_cvtsi32_si128(bits)),
            _mm_srl_epi64(x, _mm_cvtsi32_si128(bits))
        )
    }

    word! {
        Avx2(__m256i), lanes: 2,
        and: _mm256_and_si256, xor: _mm256_xor_si256, shuffle: _mm256_shuffle_epi8,
        shift: |x, bits| (
            _mm256_sll_epi64(x, _mm_cvtsi32_si128(bits)),
            _mm256_srl_epi64(x, _mm_cvtsi32_si128(bits))
        )
    }

    cpufeatures::new!(has_ssse3, "ssse3");
    cpufeatures::new!(has_avx2, "avx2");

    #[target_feature(enable = "ssse3")]
    fn run_ssse3(job: Job<'_>) {
        job.run::<Ssse3>();
    }

    #[target_feature(enable = "avx2")]
    fn run_avx2(job: Job<'_>) {
        job.run::<Avx2>();
    }

    /// [`Job::run`] on each vector word that the CPU has, widest first.
    pub(in super::super) fn available() -> impl Iterator<Item = fn(Job<'_>)> {
        // SAFETY: it is handed out only if the CPU has AVX2.
        let avx2: fn(Job<'_>) = |job| unsafe { run_avx2(job) };
        // SAFETY: it is handed out only if the CPU has SSSE3.
        let ssse3: fn(Job<'_>) = |job| unsafe { run_ssse3(job) };
        (has_avx2::get().then_some(avx2).into_iter()).chain(has_ssse3::get().then_some(ssse3))
    }
}

#[cfg(simd = "arm")]
mod arch {
    use core::arch::aarch64::*;

    use super::*;

    word! {
        Neon(uint8x16_t), lanes: 1,
        and: vandq_u8, xor: veorq_u8, shuffle: vqtbl1q_u8,
        shift: |x, bits| (vshlq_u8(x, vdupq_n_s8(bits as i8)), vshlq_u8(x, vdupq_n_s8(-bits as i8)))
    }

    /// [`Job::run`] on NEON: this file is compiled only for targets that have it.
    pub(in super::super) fn available() -> impl Iterator<Item = fn(Job<'_>)> {
        let neon: fn(Job<'_>) = |job| job.run::<Neon>();
        core::iter::once(neon)
    }
}

pub(super) use arch::available;
