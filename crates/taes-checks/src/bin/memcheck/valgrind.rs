//! Requests to valgrind, by the instruction sequence that its `valgrind.h` documents.

#![allow(unsafe_code)]

const RUNNING_ON_VALGRIND: usize = 0x1001;
const COUNT_ERRORS: usize = 0x1201;
const MAKE_MEM_UNDEFINED: usize = 0x4d43_0001;
const GET_VBITS: usize = 0x4d43_0008;

/// The answer to a request, or zero outside valgrind.
///
/// # Safety
/// Any address among the arguments is valid for what the request does with it.
#[cfg(target_arch = "x86_64")]
unsafe fn request(words: [usize; 6]) -> usize {
    let mut answer = 0;
    // SAFETY: the rotations add up to two full turns, so a real CPU changes only the flags.
    unsafe {
        std::arch::asm!(
            "rol rdi, 3", "rol rdi, 13", "rol rdi, 61", "rol rdi, 51", "xchg rbx, rbx",
            in("rax") &words,
            inout("rdx") answer,
        );
    }
    answer
}

#[cfg(not(target_arch = "x86_64"))]
unsafe fn request(_: [usize; 6]) -> usize {
    0
}

pub fn is_running() -> bool {
    // SAFETY: there is no address.
    unsafe { request([RUNNING_ON_VALGRIND, 0, 0, 0, 0, 0]) != 0 }
}

/// How many errors memcheck has met so far, not counting suppressed ones.
pub fn errors() -> usize {
    // SAFETY: there is no address.
    unsafe { request([COUNT_ERRORS, 0, 0, 0, 0, 0]) }
}

/// Makes memcheck report every branch and address that depends on `bytes`.
pub fn mark_secret(bytes: &mut [u8]) {
    let address = bytes.as_mut_ptr().expose_provenance();
    // SAFETY: only memcheck's own record of these bytes changes.
    unsafe { request([MAKE_MEM_UNDEFINED, address, bytes.len(), 0, 0, 0]) };
}

/// Whether memcheck sees any of `bytes` as depending on a secret.
pub fn is_secret(bytes: &[u8]) -> bool {
    let mut undefined = vec![0u8; bytes.len()];
    let from = bytes.as_ptr().expose_provenance();
    let to = undefined.as_mut_ptr().expose_provenance();
    // SAFETY: it writes one byte to `undefined` for each of `bytes`.
    unsafe { request([GET_VBITS, from, to, bytes.len(), 0, 0]) };
    undefined.iter().any(|&bits| bits != 0)
}
