//! The faults that `arm_loops.py` must find, compiled as the kernels are.

#![no_std]

use core::arch::aarch64::*;
use core::arch::asm;

#[inline(never)]
#[target_feature(enable = "aes")]
pub fn parted_encryption(state: uint8x16_t, key: uint8x16_t) -> uint8x16_t {
    vaesmcq_u8(after_a_gap(vaeseq_u8(state, key)))
}

#[inline(never)]
#[target_feature(enable = "aes")]
pub fn parted_decryption(state: uint8x16_t, key: uint8x16_t) -> uint8x16_t {
    vaesimcq_u8(after_a_gap(vaesdq_u8(state, key)))
}

#[inline(always)]
fn after_a_gap(mut state: uint8x16_t) -> uint8x16_t {
    // SAFETY: it does nothing.
    unsafe { asm!("nop /* {0:v} */", inout(vreg) state) };
    state
}

/// It has more states than the CPU has registers.
#[inline(never)]
#[target_feature(enable = "aes")]
pub fn crowded(mut states: [uint8x16_t; 36], keys: &[uint8x16_t]) -> [uint8x16_t; 36] {
    for &key in keys {
        states = states.map(|state| vaeseq_u8(state, key));
    }
    states
}
