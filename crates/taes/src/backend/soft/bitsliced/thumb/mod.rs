//! [`rounds::encrypt`](super::rounds::encrypt) for a pair of blocks, in Thumb-2 assembly.
//!
//! The circuit has more values alive than a Cortex-M has registers. The compiler needs about 60
//! loads, stores and moves for the S-box, even if it is held to a good order of the gates. Here it
//! takes 23.

#![allow(unsafe_code)]

use core::arch::naked_asm;

use super::word::Planes;
use crate::Block;
use crate::backend::Schedule;

/// `schedule` is a [`Pair`](super::Pair)'s, and `tweaked` stands in for its middle key.
#[inline(always)]
pub(super) fn encrypt(
    schedule: &Schedule,
    tweaked: Option<&Planes<u32>>,
    mut state: Planes<u32>,
) -> Planes<u32> {
    let (first, last) = schedule.slots().into_inner();
    let keys = schedule.prepared.as_ptr();
    // SAFETY: a schedule is aligned to words, and has an even number of rounds, which is not zero.
    unsafe { rounds(&mut state, keys.add(first), keys.add(last), tweaked) };
    state
}

/// # Safety
/// The keys from `first` to `last` are readable and aligned to words. There are 3, 5, 7 or so on.
#[unsafe(naked)]
unsafe extern "C" fn rounds(
    state: &mut Planes<u32>,
    first: *const Block,
    last: *const Block,
    tweaked: Option<&Planes<u32>>,
) {
    naked_asm!(
        include_str!("rounds.s"),
        include_str!("sbox.s"),
        options(raw)
    )
}
