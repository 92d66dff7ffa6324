//! ARM's data-independent timing (DIT) bit. Only while it is set does the architecture promise that
//! an instruction takes the same time whatever its operands.

use core::ops::Deref;

/// A guard around a value. While it lives, this thread's DIT bit is set, if the CPU has one.
pub(crate) struct Steady<T> {
    value: T,
    #[cfg(simd = "arm")]
    _bit: Option<bit::Raised>,
}

impl<T> Steady<T> {
    #[inline(always)]
    pub fn new(value: T) -> Self {
        Self {
            value,
            #[cfg(simd = "arm")]
            _bit: bit::raise(),
        }
    }
}

impl<T> Deref for Steady<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        &self.value
    }
}

#[cfg(simd = "arm")]
#[allow(unsafe_code)]
mod bit {
    use core::arch::asm;

    cpufeatures::new!(has_dit, "dit");

    const DIT: u64 = 1 << 24;

    /// Clears the bit on drop. Only a CPU that has the bit makes one.
    pub struct Raised(());

    #[inline(always)]
    fn is_present() -> bool {
        // QEMU 7.2 has the bit, and leaves it out of what it tells a program. So tests ask the CPU.
        #[cfg(all(test, target_os = "linux"))]
        {
            let features: u64;
            // SAFETY: Linux lets programs read this register.
            unsafe { asm!("mrs {}, id_aa64pfr0_el1", out(reg) features, options(nostack)) };
            if features >> 48 & 0xf != 0 {
                return true;
            }
        }
        has_dit::get()
    }

    /// The DIT register is named by its encoding, for which the assembler needs no target feature.
    #[inline(always)]
    fn read() -> Option<u64> {
        is_present().then(|| {
            let bits;
            // SAFETY: the CPU has the register, and reading it changes nothing.
            unsafe {
                asm!("mrs {}, s3_3_c4_c2_5", out(reg) bits, options(nostack, preserves_flags))
            };
            bits
        })
    }

    /// # Safety
    /// The CPU must have the register.
    #[inline(always)]
    unsafe fn write(bits: u64) {
        // SAFETY: it affects timing alone. Without `nomem`, no load or store is moved across it.
        unsafe { asm!("msr s3_3_c4_c2_5, {}", in(reg) bits, options(nostack, preserves_flags)) };
    }

    /// Apple's cores may run later instructions ahead, under the old value of the bit. Its guide asks for this.
    #[cfg(any(target_vendor = "apple", test))]
    #[inline(always)]
    fn barrier() {
        cpufeatures::new!(has_sb, "sb");
        match has_sb::get() {
            // SAFETY: the CPU has `sb`, which is named by its encoding, and only waits.
            true => unsafe { asm!(".inst 0xd50330ff", options(nostack, preserves_flags)) },
            // SAFETY: every CPU has these, and they only wait.
            false => unsafe { asm!("dsb nsh", "isb sy", options(nostack, preserves_flags)) },
        }
    }

    /// Sets the bit. If it was set already, this returns `None`, so that nothing here clears it.
    #[inline(always)]
    pub fn raise() -> Option<Raised> {
        (read()? & DIT == 0).then(|| {
            // SAFETY: it has just been read.
            unsafe { write(DIT) };
            #[cfg(any(target_vendor = "apple", test))]
            barrier();
            Raised(())
        })
    }

    impl Drop for Raised {
        #[inline(always)]
        fn drop(&mut self) {
            // SAFETY: `self` proves the register.
            unsafe { write(0) };
        }
    }

    #[test]
    fn the_bit_is_set_while_an_engine_is_held_and_then_put_back() {
        if read().is_none() {
            assert!(
                std::env::var_os("TAES_NO_SKIPS").is_none(),
                "the CPU has no DIT"
            );
            return std::eprintln!("SKIPPED: this CPU has no DIT");
        }
        for backend in crate::Backend::available() {
            assert_eq!(read(), Some(0));
            let outer = backend.engine();
            assert_eq!(read(), Some(DIT));
            crate::Aes::new(&[0; 16])
                .unwrap()
                .encrypt_block(&mut [0; 16]);
            assert_eq!(read(), Some(DIT), "an inner call cleared it");
            drop(outer);
        }
        assert_eq!(read(), Some(0));
    }
}
