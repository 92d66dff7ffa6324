//! Wiping the stack.

use taes::Backend;

/// Moving a key leaves copies on the stack. This runs `work`, and wipes the `DEPTH` bytes below it.
#[inline(always)]
pub fn wiping_stack<const DEPTH: usize, T>(work: impl FnOnce() -> T) -> T {
    #[inline(never)]
    fn below<T>(work: impl FnOnce() -> T) -> T {
        work()
    }
    let result = below(work);
    zeroize::zeroize_stack::<DEPTH>();
    result
}

/// How much stack it takes to write a key over an old one.
#[derive(Clone, Copy)]
pub struct Rekeying {
    in_software: bool,
}

impl Rekeying {
    pub fn on(backend: Backend) -> Self {
        let in_software = backend.name() == "bitsliced";
        Self { in_software }
    }

    /// Runs `work`, and wipes its stack. Without AES instructions that is over 4 KiB; with them, the
    /// key stays in registers.
    #[inline(always)]
    pub fn wiped<T>(self, work: impl FnOnce() -> T) -> T {
        match self.in_software {
            true => wiping_stack::<{ 8 << 10 }, _>(work),
            false => wiping_stack::<512, _>(work),
        }
    }
}
