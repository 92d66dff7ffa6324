//! What the images share: known answers, and a way to tell the host how they came out.

#![no_std]

use core::panic::PanicInfo;

use semihosting::io::{Write, stdout};
use semihosting::process::exit;
use taes::Block;

/// FIPS 197, appendix C. Its shorter keys are the first 16 and 24 bytes of this one.
pub const KEY: [u8; 32] = *b"\x00\x01\x02\x03\x04\x05\x06\x07\x08\x09\x0a\x0b\x0c\x0d\x0e\x0f\
                            \x10\x11\x12\x13\x14\x15\x16\x17\x18\x19\x1a\x1b\x1c\x1d\x1e\x1f";
/// The plaintext for every key size.
pub const PLAINTEXT: Block = block(0x00112233445566778899aabbccddeeff);
/// Its ciphertext under the 128-bit key.
pub const AES_128: Block = block(0x69c4e0d86a7b0430d8cdb78070b4c55a);
/// Under the 192-bit key.
pub const AES_192: Block = block(0xdda97ca4864cdfe06eaf70a0ec0d7191);
/// Under the 256-bit key.
pub const AES_256: Block = block(0x8ea2b7ca516745bfeafc49904b496089);
/// A tweak whose addition to the 128-bit key's middle round key carries through every bit.
pub const TWEAK: Block = block(0xc4555c1756606214af0c50a85209dd55);
/// The plaintext under the 128-bit key and that tweak.
pub const TAES_128: Block = block(0xdee18a5274364ff141551bfb93c11a98);

/// A block from the hexadecimal digits that standards print.
pub const fn block(digits: u128) -> Block {
    digits.to_be_bytes()
}

/// The first `N` bytes of [`KEY`], hidden from the optimiser so that the cipher really runs.
pub fn key<const N: usize>() -> &'static [u8; N] {
    core::hint::black_box(const { KEY.first_chunk().unwrap() })
}

/// Reports one answer, and ends the run with a failure if it is wrong.
pub fn check(name: &str, right: bool) {
    if let Ok(mut out) = stdout() {
        for text in [if right { "ok    " } else { "WRONG " }, name, "\n"] {
            // The exit status carries the result, so a lost line is no reason to stop.
            let _ = out.write(text.as_bytes());
        }
    }
    if !right {
        exit(1);
    }
}

/// Ends the run with success.
pub fn finish() -> ! {
    exit(0)
}

// Never inlined, so that an image that can panic has a symbol to show for it.
#[inline(never)]
#[panic_handler]
fn panic(_: &PanicInfo<'_>) -> ! {
    exit(101)
}
