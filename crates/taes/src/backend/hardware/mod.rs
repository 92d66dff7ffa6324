//! Backends on a CPU's AES instructions: one set of kernels, over each CPU's registers.

#[cfg(simd = "arm")]
pub(super) mod armv8;
mod entry;
#[cfg(simd = "x86")]
mod gfni;
#[cfg(simd = "x86")]
mod integer;
mod kernel;
mod lanes;
mod partial;
#[cfg(simd = "x86")]
mod x86;

#[cfg(all(test, simd = "x86"))]
pub(super) use x86::quad;
#[cfg(simd = "x86")]
pub(super) use x86::{aesni, vaes256, vaes512};
