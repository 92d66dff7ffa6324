//! Backends on a CPU's AES instructions: one set of kernels, over each CPU's registers.

#[cfg(target_arch = "aarch64")]
mod armv8;
mod entry;
mod kernel;
mod lanes;
#[cfg(target_arch = "x86_64")]
mod x86;

use super::Engine;

/// The engine of that name, if this CPU claims to run it.
pub(super) fn detect(name: &str) -> Option<&'static dyn Engine> {
    match name {
        #[cfg(target_arch = "x86_64")]
        "vaes512" => x86::vaes512::detect(),
        #[cfg(target_arch = "x86_64")]
        "vaes256" => x86::vaes256::detect().or_else(x86::vaes256::narrow_clmul::detect),
        #[cfg(target_arch = "x86_64")]
        "aesni" => x86::aesni::detect(),
        #[cfg(all(test, target_arch = "x86_64"))]
        "quad" => x86::quad::detect(),
        #[cfg(all(test, target_arch = "x86_64"))]
        "narrow_clmul" => x86::vaes256::narrow_clmul::detect(),
        #[cfg(target_arch = "aarch64")]
        "armv8" => armv8::detect(),
        _ => None,
    }
}
