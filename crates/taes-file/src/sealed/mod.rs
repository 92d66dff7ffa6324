//! Sealed files: authenticated, seekable encryption under keys, passwords and public keys.
//!
//! A sealed file is a short header and then a [Cobblestone-256] stream, which is AES-256-GCM
//! in chunks of 16 KiB. A [`Reader`] hands out no byte that it has not authenticated.
//! Public keys need the `age` feature.
//!
//! ```
//! use std::io::{Cursor, Read, Seek, SeekFrom, Write};
//! use taes_file::sealed::{Reader, Secret, Writer};
//!
//! let secret = Secret::password("correct horse battery staple");
//! let mut writer = Writer::new(Vec::new(), &secret)?;
//! writer.write_all(b"attack at dawn")?;
//! let file = writer.finish()?;
//!
//! let mut reader = Reader::new(Cursor::new(file), &secret)?;
//! reader.seek(SeekFrom::End(-4))?;
//! let mut when = String::new();
//! reader.read_to_string(&mut when)?;
//! assert_eq!(when, "dawn");
//! # Ok::<(), std::io::Error>(())
//! ```
//!
//! [Cobblestone-256]: https://c2sp.org/chunked-encryption

mod armor;
mod cache;
mod chunks;
mod context;
mod cost;
mod credential;
mod error;
mod first_error;
mod header;
mod layout;
mod master;
mod password;
#[cfg(feature = "internals")]
mod peekable;
mod plaintext;
#[cfg_attr(not(feature = "age"), path = "no_public_keys.rs")]
mod public_keys;
mod reader;
#[cfg(any(test, feature = "internals"))]
mod sealer;
mod secret;
mod writer;

pub use armor::Armored;
pub use cost::Cost;
pub use error::Error;
#[cfg(all(feature = "age", feature = "internals"))]
#[doc(hidden)]
pub use public_keys::{Addressee, addressees, new_identity};
#[cfg(feature = "age")]
pub use public_keys::{KeyError, Prompt};
pub use reader::Reader;
pub use secret::Secret;
pub use writer::Writer;
#[cfg(feature = "internals")]
#[doc(hidden)]
pub use {
    chunks::Chunks,
    context::VAULT_MARK,
    cost::Hashing,
    header::{KEY_HEADER, Lock, MAGIC, PASSWORD_HEADER, Slots},
    layout::{PREAMBLE, plaintext_size},
    peekable::Peekable,
    sealer::Sealer,
};
