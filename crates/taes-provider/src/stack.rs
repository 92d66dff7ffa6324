//! Wiping the stack.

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
