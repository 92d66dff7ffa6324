//! Sealing through [`Write`].

use std::fmt;
use std::io::{self, Write};

use super::chunks::Chunks;
use super::context::Context;
use super::error::Error;
use super::first_error::FirstError;
use super::plaintext::Plaintext;
use super::secret::Secret;
use crate::fork::Origin;

/// The most plaintext that one `write` takes: enough to make a system call cheap, and little enough to stay in cache.
const BATCH: usize = 8 * Chunks::PLAIN;

/// Seals what is written to it.
///
/// Only [`finish`](Self::finish) ends the file. A writer that is dropped leaves a file that every
/// reader reports as cut short, so an aborted job never passes for a shorter one.
/// After an error, every later call fails too. The plaintext that it holds is wiped on drop.
///
/// # Forking
///
/// In the child of a `fork`, every call fails with [`Error::Forked`], because two processes would seal
/// different chunks under one GCM nonce. A [`Secret`] may cross a fork, if no other thread is using it just then.
pub struct Writer<W> {
    output: W,
    chunks: Chunks,
    /// The number of the next chunk.
    next: u64,
    /// Plaintext that does not yet fill a chunk.
    pending: Plaintext,
    sealed: Vec<u8>,
    first_error: FirstError,
    origin: Origin,
}

impl<W: Write> Writer<W> {
    /// Starts a file under a fresh salt, and writes its header.
    pub fn new(output: W, secret: &Secret) -> io::Result<Self> {
        Self::with_context(output, secret, &[])
    }

    /// The same for a file that opens only with this `context`, such as the name of its record, so that it cannot be
    /// put in another's place. The file does not hold the context. An empty one is the same as none, and one that
    /// starts with `TAESVAULT` or `TAES\r\n` is refused.
    ///
    /// ```
    /// use taes_file::sealed::{Reader, Secret, Writer};
    ///
    /// let secret = Secret::key(&[7; 32])?;
    /// let file = Writer::with_context(Vec::new(), &secret, b"users/17")?.finish()?;
    /// assert!(Reader::with_context(&file[..], &secret, b"users/17").is_ok());
    /// assert!(Reader::with_context(&file[..], &secret, b"users/18").is_err());
    /// # Ok::<(), std::io::Error>(())
    /// ```
    pub fn with_context(mut output: W, secret: &Secret, context: &[u8]) -> io::Result<Self> {
        let origin = Origin::here();
        let (chunks, front) = secret.create(Context::new(context)?)?;
        output.write_all(&front)?;
        Ok(Writer {
            output,
            chunks,
            next: 0,
            pending: Plaintext::default(),
            sealed: Vec::new(),
            first_error: FirstError::default(),
            origin,
        })
    }

    /// Writes the last chunk, flushes the output and returns it.
    pub fn finish(mut self) -> io::Result<W> {
        self.check()?;
        self.emit_pending(true)?;
        self.output.flush()?;
        Ok(self.output)
    }

    fn check(&self) -> io::Result<()> {
        match self.origin.is_here() {
            true => self.first_error.check(),
            false => Err(Error::Forked.into()),
        }
    }

    fn emit(&mut self, plain: &[u8], last: bool) -> io::Result<()> {
        self.sealed.resize(Chunks::sealed_len(plain.len(), last), 0);
        self.chunks.seal(self.next, plain, last, &mut self.sealed)?;
        self.next += (plain.len() / Chunks::PLAIN) as u64;
        self.output.write_all(&self.sealed)
    }

    fn emit_pending(&mut self, last: bool) -> io::Result<()> {
        let mut pending = std::mem::take(&mut self.pending);
        self.emit(pending.bytes(), last)?;
        pending.length = 0;
        self.pending = pending;
        Ok(())
    }

    fn accept(&mut self, data: &[u8]) -> io::Result<usize> {
        if self.pending.length == 0 && data.len() >= Chunks::PLAIN {
            let whole = BATCH.min(data.len() - data.len() % Chunks::PLAIN);
            self.emit(&data[..whole], false)?;
            return Ok(whole);
        }
        let held = self.pending.length;
        let count = (&mut self.pending.room()[held..]).write(data)?;
        self.pending.length += count;
        if self.pending.length == Chunks::PLAIN {
            self.emit_pending(false)?;
        }
        Ok(count)
    }
}

impl<W: Write> Write for Writer<W> {
    fn write(&mut self, data: &[u8]) -> io::Result<usize> {
        self.check()?;
        let result = self.accept(data);
        self.first_error.record(result)
    }

    /// Flushes the full chunks. The rest must wait, since a short chunk ends the file.
    fn flush(&mut self) -> io::Result<()> {
        self.check()?;
        self.first_error.record(self.output.flush())
    }
}

impl<W> fmt::Debug for Writer<W> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Writer").finish_non_exhaustive()
    }
}
