//! Sealed files: authenticated, seekable encryption under a key or a password.
//!
//! A sealed file is a short [`Header`] and then a [Cobblestone-256] stream, which is AES-256-GCM
//! in chunks of 16 KiB. A [`Reader`] hands out no byte that it has not authenticated.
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

mod chunks;
mod error;
mod header;
mod layout;
mod plaintext;
mod reader;
#[cfg(any(test, feature = "internals"))]
mod sealer;
mod secret;
mod writer;

#[cfg(feature = "internals")]
#[doc(hidden)]
pub use chunks::Chunks;
pub use error::Error;
pub use header::{Cost, Header};
pub use reader::Reader;
#[cfg(feature = "internals")]
#[doc(hidden)]
pub use sealer::Sealer;
pub use secret::Secret;
pub use writer::Writer;
