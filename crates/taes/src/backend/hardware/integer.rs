//! Work on masks in x86-64's integer registers, which the rounds leave idle.

#![allow(unsafe_code)]

/// [`crate::backend::double`], by additions. The compiler would choose `shld`, which is slow on AMD's cores.
#[inline(always)]
pub(super) fn double(mask: u128) -> u128 {
    let (mut low, mut high) = (mask as u64, (mask >> 64) as u64);
    // SAFETY: every x86-64 CPU has these instructions, and they touch only their operands and the flags.
    unsafe {
        core::arch::asm!(
            "add {low}, {low}",
            "adc {high}, {high}",
            "sbb {carry:e}, {carry:e}",
            "and {carry:e}, 0x87",
            "xor {low}, {carry}",
            low = inout(reg) low,
            high = inout(reg) high,
            carry = inout(reg) 0_u64 => _,
            options(pure, nomem, nostack),
        )
    };
    u128::from(high) << 64 | u128::from(low)
}
