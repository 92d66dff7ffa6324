//! Types for the traits of RustCrypto and `rand_core`, so that code switches by changing an import.
//!
//! | Feature | Types | In place of |
//! |---|---|---|
//! | `cipher` | `Aes128`, `Aes192`, `Aes256` | the crate `aes` |
//! | `aead` | `Aes128Gcm`, `Aes192Gcm`, `Aes256Gcm` | the crate `aes-gcm` |
//! | `rand_core` | `AesRng` | any seedable generator |
//!
//! Each feature re-exports its traits' crate here. With `cipher`, an [`Aes`](crate::Aes) of any size
//! is a block cipher too, for a mode crate that takes one ready-made.

#[cfg(feature = "cipher")]
mod block;
#[cfg(feature = "aead")]
mod gcm;
#[cfg(feature = "rand_core")]
mod rng;

#[cfg(feature = "aead")]
pub use {
    aead,
    gcm::{Aes128Gcm, Aes192Gcm, Aes256Gcm, AesGcm, Key, Nonce, Tag},
};
#[cfg(feature = "cipher")]
pub use {
    block::{Aes128, Aes192, Aes256},
    cipher,
};
#[cfg(feature = "rand_core")]
pub use {rand_core, rng::AesRng};
