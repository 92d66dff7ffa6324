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
mod reader;
mod secret;
mod writer;

use std::io::{self, Read};

use crate::read::fill;

#[cfg(feature = "internals")]
#[doc(hidden)]
pub use chunks::Chunks;
pub use error::Error;
pub use header::{Cost, Header};
pub use reader::Reader;
pub use secret::Secret;
pub use writer::Writer;

/// Reads a field that the format promises.
fn field<const N: usize>(input: &mut impl Read) -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    if fill(input, &mut bytes)? < N {
        return Err(Error::CutShort.into());
    }
    Ok(bytes)
}

fn random<const N: usize>() -> Result<[u8; N], Error> {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes).map_err(|_| Error::Random)?;
    Ok(bytes)
}
