//! The x86-64 backends: the kernels over registers of one, two and four blocks.
//!
//! Each `unsafe` block here calls intrinsics. It has the CPU features that they need because it
//! holds a register or a `Cpu` token, neither of which can exist without them.

#![allow(unsafe_code)]

pub mod aesni;
#[cfg(test)]
pub mod quad;
pub mod vaes256;
pub mod vaes512;

/// The operators, and the methods of `Lanes` that are the same instruction at every width.
macro_rules! same_at_every_width {
    (operators for $lanes:ident $(<$flag:ident>)?: $xor:ident, $and:ident) => {
        impl$(<const $flag: bool>)? core::ops::BitXor for $lanes$(<$flag>)? {
            type Output = Self;

            #[inline(always)]
            fn bitxor(self, other: Self) -> Self {
                // SAFETY: `self` proves the features.
                Self(unsafe { $xor(self.0, other.0) })
            }
        }

        impl$(<const $flag: bool>)? core::ops::BitAnd for $lanes$(<$flag>)? {
            type Output = Self;

            #[inline(always)]
            fn bitand(self, other: Self) -> Self {
                // SAFETY: `self` proves the features.
                Self(unsafe { $and(self.0, other.0) })
            }
        }
    };
    (
        round: $enc:ident, $dec:ident;
        last_round: $enclast:ident, $declast:ident;
        add: $add8:ident, $add32:ident, $add64:ident;
        shuffle: $shuffle:ident;
        shift_halves: $left:ident, $right:ident, $subtract:ident;
        push_byte: $alignr:ident;
        interleave: $low:ident, $high:ident;
    ) => {
        #[inline(always)]
        fn round(self, direction: Direction, key: Self) -> Self {
            // SAFETY: `self` proves the features.
            Self(unsafe {
                match direction {
                    Encrypt => $enc(self.0, key.0),
                    Decrypt => $dec(self.0, key.0),
                }
            })
        }

        #[inline(always)]
        fn last_round(self, direction: Direction, key: Self) -> Self {
            // SAFETY: `self` proves the features.
            Self(unsafe {
                match direction {
                    Encrypt => $enclast(self.0, key.0),
                    Decrypt => $declast(self.0, key.0),
                }
            })
        }

        #[inline(always)]
        fn add8(self, other: Self) -> Self {
            // SAFETY: `self` proves the features.
            Self(unsafe { $add8(self.0, other.0) })
        }

        #[inline(always)]
        fn add32(self, other: Self) -> Self {
            // SAFETY: `self` proves the features.
            Self(unsafe { $add32(self.0, other.0) })
        }

        #[inline(always)]
        fn add64(self, other: Self) -> Self {
            // SAFETY: `self` proves the features.
            Self(unsafe { $add64(self.0, other.0) })
        }

        #[inline(always)]
        fn shuffle(self, order: &Block) -> Self {
            // SAFETY: `self` proves the features.
            Self(unsafe { $shuffle(self.0, Self::splat(Cpu::assume(), order).0) })
        }

        #[inline(always)]
        fn shift_halves(self, bits: Self) -> (Self, Self) {
            // SAFETY: `self` proves the features.
            unsafe {
                let width: Self = Cpu::assume().number(64 | 64 << 64);
                let left = $left(self.0, bits.0);
                let right = $right(self.0, $subtract(width.0, bits.0));
                (Self(left), Self(right))
            }
        }

        #[inline(always)]
        fn push_byte(self, next: Self) -> Self {
            // SAFETY: `self` proves the features.
            Self(unsafe { $alignr::<1>(next.0, self.0) })
        }

        #[inline(always)]
        fn interleave(self, other: Self) -> (Self, Self) {
            // SAFETY: `self` proves the features.
            unsafe { (Self($low(self.0, other.0)), Self($high(self.0, other.0))) }
        }
    };
}

use same_at_every_width;
