//! The commands of `taes` that study the cipher instead of using it.
//!
//! Each module is one command: an `Args` for [`clap`], and a `run` that prints its report.

mod error;
mod output;
mod plot;
pub mod speed;
pub mod stat;
pub mod trace;

pub use error::Error;

/// Parses `--bits`.
fn key_bits(text: &str) -> Result<usize, &'static str> {
    let bits = text.parse().ok().filter(|bits| KEY_BITS.contains(bits));
    bits.ok_or("AES keys have 128, 192 or 256 bits")
}

const KEY_BITS: [usize; 3] = [128, 192, 256];

fn rounds(key_bits: usize) -> usize {
    key_bits / 32 + 6
}
