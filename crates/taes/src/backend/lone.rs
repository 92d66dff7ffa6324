//! One block through AES-NI, inlined into the caller's own loop.
//!
//! The mode crates for CCM, OCB, IGE and key wrap ask for a block at a time. A call of an engine
//! costs more than the block does, and a function with `#[target_feature]` cannot be inlined into
//! theirs, which have none. Assembly needs no feature, so this is inlined anywhere.

#![allow(unsafe_code)]

use core::arch::asm;
use core::arch::x86_64::__m128i;
use core::mem::transmute;

use super::{Backend, MIDDLE, Schedule};
use crate::Direction::{Decrypt, Encrypt};
use crate::{Block, Direction};

/// Encrypts or decrypts `block`. On a software backend, `otherwise` does it.
#[inline(always)]
pub(crate) fn block(
    backend: &Backend,
    schedule: &Schedule,
    direction: Direction,
    block: Block,
    otherwise: impl FnOnce(Block) -> Block,
) -> Block {
    // SAFETY: both types are any 16 bytes.
    let load = |block| unsafe { transmute::<Block, __m128i>(block) };
    // The two paths meet in a register, where a chain of blocks then stays.
    let state = match backend.is_hardware() {
        // SAFETY: every hardware backend has AES-NI.
        true => unsafe { rounds(schedule, direction, load(block)) },
        false => load(otherwise(block)),
    };
    // SAFETY: both types are any 16 bytes.
    unsafe { transmute::<__m128i, Block>(state) }
}

/// # Safety
/// The CPU must have AES-NI.
#[inline(always)]
unsafe fn rounds(schedule: &Schedule, direction: Direction, mut state: __m128i) -> __m128i {
    let Schedule {
        keys,
        prepared,
        rounds,
    } = schedule;

    // The keys are memory operands, so that the compiler has none to leave on the stack.
    macro_rules! run {
        ($instruction:literal, $keys:ident: $($slot:expr),+) => {
            // SAFETY: the CPU has the instruction, and the slots lie within the schedule, which is
            // aligned to 16 bytes.
            unsafe {
                $(asm!(
                    concat!($instruction, " {state}, [{keys} + {offset}]"),
                    state = inout(xmm_reg) state,
                    keys = in(reg) $keys.as_ptr(),
                    offset = const 16 * $slot,
                    options(pure, readonly, nostack, preserves_flags),
                );)+
            }
        };
    }
    macro_rules! inner_rounds {
        ($instruction:literal, $keys:ident: $a:literal, $b:literal, [$($all:literal),+], $y:literal, $z:literal) => {
            match rounds {
                10 => run!($instruction, $keys: $($all),+),
                12 => run!($instruction, $keys: $b, $($all),+, $y),
                _ => run!($instruction, $keys: $a, $b, $($all),+, $y, $z),
            }
        };
    }
    match direction {
        Encrypt => {
            run!("pxor", prepared: 0);
            inner_rounds!("aesenc", keys: 1, 2, [3, 4, 5, 6, 7, 8, 9, 10, 11], 12, 13);
            run!("aesenclast", prepared: 2 * MIDDLE);
        }
        Decrypt => {
            run!("pxor", prepared: 2 * MIDDLE);
            inner_rounds!("aesdec", prepared: 13, 12, [11, 10, 9, 8, 7, 6, 5, 4, 3], 2, 1);
            run!("aesdeclast", prepared: 0);
        }
    }
    state
}
