//! AES, the tweakable T-AES, and the standard modes, at the speed of the CPU's AES unit.
//!
//! An [`Aes`] is an expanded key on a [`Backend`], by default the fastest constant-time one that
//! the CPU has. Every backend gives the same bytes. The types in [`mode`] put a key to work:
//!
//! ```
//! use taes::Aes;
//! use taes::mode::Gcm;
//!
//! # let (key, nonce) = ([7; 32], [1; 12]);
//! let gcm = Gcm::new(Aes::new(&key)?);
//! let mut message = *b"attack at dawn";
//! // Never use a nonce twice with one key.
//! let tag = gcm.encrypt(&nonce, b"", &mut message)?;
//!
//! gcm.decrypt(&nonce, b"", &mut message, &tag)?;
//! assert_eq!(&message, b"attack at dawn");
//! # Ok::<(), taes::Error>(())
//! ```
//!
//! Of the modes, only GCM can tell a wrong key or changed data. To protect files, use the sealed
//! files of `taes-file`. T-AES ([`mode::Taes`]) is for study, benchmarks and existing files.
//!
//! The crate needs neither `std` nor an allocator. Keys are wiped where they are dropped; moving
//! one can leave a copy behind, so box a key that lives long.

#![no_std]

#[cfg(feature = "alloc")]
extern crate alloc;
#[cfg(test)]
extern crate std;

mod aes;
mod backend;
pub mod compact;
mod error;
#[cfg(feature = "limit")]
#[doc(hidden)]
pub mod limit;
mod messages;
pub mod mode;
mod rng;
mod secret;
#[cfg(test)]
mod tests;
#[cfg(any(feature = "cipher", feature = "rand_core"))]
pub mod traits;
mod verdict;
mod words;

pub use aes::Aes;
pub use backend::{Backend, InOut};
pub use error::Error;
pub use rng::CtrDrbg;

/// The 16 bytes that AES works on. Tweaks, IVs, counters and tags have this size too.
pub type Block = [u8; 16];

/// Which way a cipher or mode runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Direction {
    /// From plaintext to ciphertext.
    Encrypt,
    /// From ciphertext to plaintext.
    Decrypt,
}
