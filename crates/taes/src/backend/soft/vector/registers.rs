//! The vector registers of each CPU: all that the rest of this module needs to be written once.
//!
//! As a word of the circuit, a register has a cell in each byte, in the order of a block's bytes.
//! So every movement of cells is one byte shuffle.
//!
//! These types are private to the parent module. It uses [`Vector`] only in an engine that
//! [`is_present`] has allowed, and [`Wide`] only after [`is_wide`].

#![allow(unsafe_code)]

use core::array::from_fn;
use core::mem::transmute;
use core::ops::{BitAnd, BitXor};

use crate::Block;
use crate::backend::soft::bitsliced::word::{Planes, Word, eight, nth};

pub(super) use arch::{Vector, Wide, is_present, is_wide};

/// An index that looks up zero, even after a nibble has been XORed into it.
pub(super) const NOWHERE: u8 = 0x80;

/// A constant block, with `$i` as the index of each byte.
macro_rules! block {
    (|$i:ident| $byte:expr) => {{
        let (mut block, mut $i) = ([0; 16], 0u8);
        while $i < 16 {
            block[$i as usize] = $byte;
            $i += 1;
        }
        block
    }};
}
pub(super) use block;

/// The shuffle that gives the cell at (r, c) the one at (r + rows, c + columns + r * shifts).
const fn movement(rows: usize, columns: usize, shifts: usize) -> Block {
    block!(|i| {
        let (r, c) = (i as usize % 4, i as usize / 4);
        ((r + rows) % 4 + (c + columns + r * shifts) % 4 * 4) as u8
    })
}

/// ShiftRows, from zero to three times.
pub(super) const SHIFT_ROWS: [Block; 4] = [
    movement(0, 0, 0),
    movement(0, 0, 1),
    movement(0, 0, 2),
    movement(0, 0, 3),
];

/// [`Word::turn`] by one row and by two, for each number of columns.
const TURNS: [[Block; 4]; 2] = {
    let (mut turns, mut i) = ([[[0; 16]; 4]; 2], 0);
    while i < 8 {
        turns[i / 4][i % 4] = movement(1 + i / 4, i % 4, 0);
        i += 1;
    }
    turns
};

/// Makes a word of a register of `lanes` blocks, from its intrinsics.
macro_rules! register {
    (
        $name:ident($vector:ty), lanes: $lanes:literal, feature: $feature:literal,
        and: $and:ident, xor: $xor:ident, equal: $equal:ident, shuffle: $shuffle:ident,
        shift: |$x:ident, $bits:ident| ($up:expr, $down:expr)
        $(, push_byte: $push_byte:expr)?
    ) => {
        #[derive(Clone, Copy)]
        pub struct $name(pub $vector);

        #[allow(unused_unsafe, reason = "WebAssembly's intrinsics are safe")]
        impl $name {
            #[inline(always)]
            fn from_blocks(blocks: [Block; $lanes]) -> Self {
                // SAFETY: the sizes are equal, and any bytes make a vector.
                Self(unsafe { transmute::<[Block; $lanes], $vector>(blocks) })
            }

            #[inline(always)]
            pub fn to_blocks(self) -> [Block; $lanes] {
                // SAFETY: the sizes are equal, and a vector has no padding.
                unsafe { transmute::<$vector, [Block; $lanes]>(self.0) }
            }

            /// `block` in every lane.
            #[inline(always)]
            pub fn of(block: &Block) -> Self {
                Self::from_blocks([*block; $lanes])
            }

            /// Reads `self` as a table of 16 bytes, at each of `indices`. An index is below 16,
            /// or has the bit of [`NOWHERE`]. No memory is touched, so both may be secret.
            #[inline(always)]
            pub fn at(self, indices: Self) -> Self {
                // SAFETY: the CPU has this register's instructions (see the top of the file).
                Self(unsafe { $shuffle(self.0, indices.0) })
            }

            #[inline(always)]
            pub fn shuffle(self, order: &Block) -> Self {
                self.at(Self::of(order))
            }

            /// With ShiftRows undone `lag` times.
            #[inline(always)]
            pub fn lagging(self, lag: usize) -> Self {
                self.shuffle(&SHIFT_ROWS[lag.wrapping_neg() % 4])
            }

            $(
                /// Drops the first byte, and appends the first byte of `next`.
                #[inline(always)]
                pub fn push_byte(self, next: Self) -> Self {
                    // SAFETY: as for `at`.
                    Self(unsafe { $push_byte(self.0, next.0) })
                }
            )?
        }

        impl BitAnd for $name {
            type Output = Self;

            #[inline(always)]
            #[allow(unused_unsafe)]
            fn bitand(self, other: Self) -> Self {
                // SAFETY: as for `at`.
                Self(unsafe { $and(self.0, other.0) })
            }
        }

        impl BitXor for $name {
            type Output = Self;

            #[inline(always)]
            #[allow(unused_unsafe)]
            fn bitxor(self, other: Self) -> Self {
                // SAFETY: as for `at`.
                Self(unsafe { $xor(self.0, other.0) })
            }
        }

        #[allow(unused_unsafe)]
        impl Word for $name {
            const BLOCKS: usize = 8 * $lanes;
            const TURNS_BY_TABLE: bool = true;
            type Lane = Vector;

            #[inline(always)]
            fn from_lane(lane: Vector) -> Self {
                Self::of(&lane.block())
            }

            #[inline(always)]
            fn enter<R>(work: impl FnOnce() -> R) -> R {
                #[target_feature(enable = $feature)]
                fn entry<R>(work: impl FnOnce() -> R) -> R {
                    work()
                }
                // SAFETY: as for `at`.
                unsafe { entry(work) }
            }

            #[inline(always)]
            fn splat(byte: u8) -> Self {
                Self::of(&[byte; 16])
            }

            #[inline(always)]
            fn up(self, $bits: i32) -> Self {
                let $x = self.0;
                // SAFETY: as for `at`.
                Self(unsafe { $up })
            }

            #[inline(always)]
            fn down(self, $bits: i32) -> Self {
                let $x = self.0;
                // SAFETY: as for `at`.
                Self(unsafe { $down })
            }

            #[inline(always)]
            fn turn(self, rows: usize, columns: usize) -> Self {
                self.shuffle(&TURNS[rows - 1][columns % 4])
            }

            #[inline(always)]
            fn load(blocks: &[Block], shifts: usize) -> [Self; 8] {
                let words = match blocks.as_chunks().0.first_chunk::<8>() {
                    Some(whole) => eight!(|i| Self::from_blocks(whole[i])),
                    None => eight!(|i| Self::from_blocks(from_fn(|lane| *nth(blocks, i * $lanes + lane)))),
                };
                eight!(|i| words[i].shuffle(&SHIFT_ROWS[shifts]))
            }

            #[inline(always)]
            fn store(words: [Self; 8], shifts: usize, blocks: &mut [Block]) {
                let results = eight!(|i| words[i].shuffle(&SHIFT_ROWS[shifts]).to_blocks());
                if let Some(whole) = blocks.as_chunks_mut().0.first_chunk_mut() {
                    return *whole = results;
                }
                for i in 0..Self::BLOCKS {
                    if let Some(block) = blocks.get_mut(i) {
                        *block = results.as_flattened()[i];
                    }
                }
            }

            #[inline(always)]
            fn slice_copies(block: &Block, lag: usize) -> Planes<Self> {
                let cells = Self::of(block).lagging(lag);
                eight!(|bit| {
                    let bit = Self::splat(1 << bit);
                    // SAFETY: as for `at`.
                    Self(unsafe { $equal((cells & bit).0, bit.0) })
                })
            }
        }
    };
}

impl Vector {
    #[inline(always)]
    pub fn block(self) -> Block {
        self.to_blocks()[0]
    }

    /// The same value, but the compiler cannot regroup the XORs on either side of it.
    #[inline(always)]
    #[allow(unused_mut, reason = "WebAssembly has no such assembly")]
    pub fn settled(mut self) -> Self {
        // SAFETY: the assembly is a comment.
        #[cfg(target_arch = "x86_64")]
        unsafe {
            core::arch::asm!("/* {} */", inout(xmm_reg) self.0, options(pure, nomem, nostack));
        }
        self
    }

    /// The low and the high four bits of each byte, as indices.
    #[inline(always)]
    pub fn nibbles(self) -> [Self; 2] {
        [self & Self::splat(15), self.down(4) & Self::splat(15)]
    }
}

#[cfg(target_arch = "x86_64")]
mod arch {
    use core::arch::x86_64::*;

    use super::*;

    register! {
        Vector(__m128i), lanes: 1, feature: "ssse3",
        and: _mm_and_si128, xor: _mm_xor_si128, equal: _mm_cmpeq_epi8, shuffle: _mm_shuffle_epi8,
        shift: |x, bits| (
            _mm_sll_epi64(x, _mm_cvtsi32_si128(bits)),
            _mm_srl_epi64(x, _mm_cvtsi32_si128(bits))
        ),
        push_byte: |x, next| _mm_alignr_epi8::<1>(next, x)
    }

    register! {
        Wide(__m256i), lanes: 2, feature: "avx2",
        and: _mm256_and_si256, xor: _mm256_xor_si256, equal: _mm256_cmpeq_epi8,
        shuffle: _mm256_shuffle_epi8,
        shift: |x, bits| (
            _mm256_sll_epi64(x, _mm_cvtsi32_si128(bits)),
            _mm256_srl_epi64(x, _mm_cvtsi32_si128(bits))
        )
    }

    cpufeatures::new!(has_ssse3, "ssse3");
    cpufeatures::new!(has_avx2, "avx2");

    pub fn is_present() -> bool {
        has_ssse3::get()
    }

    pub fn is_wide() -> bool {
        has_avx2::get()
    }
}

/// These targets have one width, and this file is compiled for them only if they have it.
#[cfg(not(target_arch = "x86_64"))]
mod arch {
    #[cfg(target_arch = "aarch64")]
    use core::arch::aarch64::*;
    #[cfg(target_arch = "wasm32")]
    use core::arch::wasm32::*;

    use super::*;

    #[cfg(target_arch = "aarch64")]
    register! {
        Vector(uint8x16_t), lanes: 1, feature: "neon",
        and: vandq_u8, xor: veorq_u8, equal: vceqq_u8, shuffle: vqtbl1q_u8,
        shift: |x, bits| (
            vshlq_u8(x, vdupq_n_s8(bits as i8)),
            vshlq_u8(x, vdupq_n_s8(-bits as i8))
        ),
        push_byte: vextq_u8::<1>
    }

    #[cfg(target_arch = "wasm32")]
    register! {
        Vector(v128), lanes: 1, feature: "simd128",
        and: v128_and, xor: v128_xor, equal: u8x16_eq, shuffle: u8x16_swizzle,
        shift: |x, bits| (u64x2_shl(x, bits as u32), u64x2_shr(x, bits as u32)),
        push_byte: u8x16_shuffle::<1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16>
    }

    pub type Wide = Vector;

    pub fn is_present() -> bool {
        true
    }

    pub fn is_wide() -> bool {
        false
    }
}
