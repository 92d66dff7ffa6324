//! The C interface for firmware. `include/taes_firmware.h` describes each function.
//!
//! # Safety
//! Every function has the contract that heads the header. "The contract" in a comment means that.

#![no_std]
#![allow(unsafe_code, missing_docs, clippy::missing_safety_doc)]

mod authenticated;
mod context;
mod key;
mod mode;
#[allow(dead_code)]
#[path = "../../../crates/taes-ffi/src/pointers.rs"]
mod pointers;
#[path = "../../../crates/taes-ffi/src/status.rs"]
mod status;

use self::pointers::Result;
use self::status::Status;

/// Runs the body of an exported function.
#[inline(always)]
fn status(body: impl FnOnce() -> Result) -> Status {
    body().err().unwrap_or(Status::TAES_OK)
}

/// Only a bug leads here. An undefined instruction hands it to the firmware's fault handler.
#[panic_handler]
fn panic(_: &core::panic::PanicInfo<'_>) -> ! {
    loop {
        // SAFETY: it traps, and changes nothing.
        unsafe {
            #[cfg(target_arch = "arm")]
            core::arch::asm!("udf #0");
            #[cfg(target_arch = "riscv32")]
            core::arch::asm!("unimp");
        }
    }
}
