//! Reading an age file that is in memory, in time proportional to its length.

use std::io::{self, BufRead, Read};

use age::{DecryptError, Decryptor};
use age_core::format::read::legacy_age_stanza;
use age_core::format::{FileKey, Stanza};
use zeroize::Zeroizing;

use crate::sealed::header::AGE_MAGIC;

/// The stanzas of an age file, as far as they are well formed.
pub(super) fn stanzas(file: &[u8]) -> Vec<Stanza> {
    let (mut rest, mut stanzas) = (file.strip_prefix(AGE_MAGIC).unwrap_or_default(), Vec::new());
    while let Ok((after, stanza)) = legacy_age_stanza(rest) {
        stanzas.push(stanza.into());
        rest = after;
    }
    stanzas
}

pub(super) fn is_well_formed(file: &[u8]) -> bool {
    Decryptor::new_buffered(WholeHeader(file)).is_ok()
}

/// The plaintext, if `identity` opens the file and all of it is authentic.
pub(super) fn decrypt(file: &[u8], identity: &dyn age::Identity) -> Option<Zeroizing<Vec<u8>>> {
    let decryptor = Decryptor::new_buffered(WholeHeader(file)).ok()?;
    let mut reader = decryptor.decrypt([identity].into_iter()).ok()?;
    // The plaintext is shorter than the file, so the buffer never grows and leaves no copy.
    let mut plain = Zeroizing::new(Vec::with_capacity(file.len()));
    reader.read_to_end(&mut plain).ok()?;
    Some(plain)
}

/// A file key that has been unwrapped already, as the identity that [`decrypt`] takes.
pub(super) struct Unwrapped(pub FileKey);

impl age::Identity for Unwrapped {
    fn unwrap_stanza(&self, _: &Stanza) -> Option<Result<FileKey, DecryptError>> {
        let bytes = age::secrecy::ExposeSecret::expose_secret(&self.0);
        Some(Ok(FileKey::init_with_mut(|key| *key = *bytes)))
    }
}

/// age parses a header from its start again after each line that it reads, which takes half a minute for 10,000
/// recipients. So this reader answers the request for a line with the whole header.
struct WholeHeader<'a>(&'a [u8]);

impl Read for WholeHeader<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer)
    }
}

impl BufRead for WholeHeader<'_> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        Ok(self.0)
    }

    fn consume(&mut self, count: usize) {
        self.0.consume(count);
    }

    /// Only the last line of a header, which holds its MAC, starts with `---`.
    fn read_until(&mut self, line_end: u8, buffer: &mut Vec<u8>) -> io::Result<usize> {
        let start = buffer.len();
        while let count @ 1.. = self.0.read_until(line_end, buffer)? {
            if buffer[buffer.len() - count..].starts_with(b"---") {
                break;
            }
        }
        Ok(buffer.len() - start)
    }
}
