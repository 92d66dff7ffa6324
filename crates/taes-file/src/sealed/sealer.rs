//! Sealing from many threads, with no way to use a nonce twice.

use std::io;
use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use super::chunks::Chunks;
use super::context::Context;
use super::error::Error;
use super::secret::Secret;
use crate::fork::Origin;

/// Seals the batches of one new file, in any order.
pub struct Sealer {
    chunks: Chunks,
    /// The chunk numbers not yet sealed: the open end, and a gap for each batch that a later one overtook.
    unused: Mutex<Vec<Range<u64>>>,
    origin: Origin,
}

impl Sealer {
    /// Starts a file. Also returns the bytes that go before chunk 0.
    pub fn new(secret: &Secret) -> io::Result<(Sealer, Vec<u8>)> {
        Sealer::with_context(secret, &[])
    }

    /// The same for a file that is bound to `context`.
    pub fn with_context(secret: &Secret, context: &[u8]) -> io::Result<(Sealer, Vec<u8>)> {
        secret.create(Context::new(context)?).map(Sealer::start)
    }

    /// The same for one of a vault's own files, whose `label` is a reserved context.
    pub fn labelled(secret: &Secret, label: &[u8]) -> io::Result<(Sealer, Vec<u8>)> {
        secret.create(Context::any(label)).map(Sealer::start)
    }

    /// The same for all the readers of another `file` with this label. `secret` must be one of them.
    pub fn for_readers_of(
        file: &[u8],
        secret: &Secret,
        label: &[u8],
    ) -> io::Result<(Sealer, Vec<u8>)> {
        secret.create_like(file, label).map(Sealer::start)
    }

    fn start((chunks, front): (Chunks, Vec<u8>)) -> (Sealer, Vec<u8>) {
        let sealer = Sealer {
            chunks,
            unused: Mutex::new(Vec::from_iter(Some(0..u64::MAX))),
            origin: Origin::here(),
        };
        (sealer, front)
    }

    /// Seals the batch that starts with chunk `first` into `out`, and returns its length there. In the child
    /// of a `fork` it fails.
    ///
    /// # Panics
    ///
    /// If any of its chunk numbers has been sealed before.
    pub fn seal(
        &self,
        first: u64,
        plain: &[u8],
        last: bool,
        out: &mut [u8],
    ) -> Result<usize, Error> {
        if !self.origin.is_here() {
            return Err(Error::Forked);
        }
        let count = plain.len() / Chunks::PLAIN + usize::from(last);
        self.claim(first..first.checked_add(count as u64).ok_or(Error::TooLong)?);
        self.chunks.seal(first, plain, last, out)
    }

    fn claim(&self, wanted: Range<u64>) {
        let mut unused = self.unused.lock().unwrap_or_else(PoisonError::into_inner);
        let holds = |range: &Range<u64>| range.start <= wanted.start && wanted.end <= range.end;
        let index = unused
            .iter()
            .position(holds)
            .expect("a chunk number is sealed only once");
        let Range { start, end } = unused.swap_remove(index);
        let remains = [start..wanted.start, wanted.end..end];
        unused.extend(remains.into_iter().filter(|range| !range.is_empty()));
    }
}

#[cfg(test)]
mod tests {
    use std::panic::{AssertUnwindSafe, catch_unwind};

    use super::*;

    #[test]
    fn each_chunk_number_is_sealed_once_in_any_order() {
        let (sealer, _) = Sealer::new(&Secret::key(&[7; 32]).unwrap()).unwrap();
        let seals = |first, chunks, last| {
            let plain = vec![0; chunks * Chunks::PLAIN];
            let mut out = vec![0; Chunks::sealed_len(plain.len(), last)];
            let seal = || sealer.seal(first, &plain, last, &mut out).unwrap();
            let sealed = catch_unwind(AssertUnwindSafe(seal)).is_ok();
            assert_eq!(sealed, out.iter().any(|&byte| byte != 0));
            sealed
        };
        assert!(seals(4, 2, true) && seals(0, 2, false));
        for (first, chunks, last) in [
            (0, 2, false),
            (1, 2, false),
            (3, 2, false),
            (2, 2, true),
            (6, 0, true),
        ] {
            assert!(!seals(first, chunks, last), "{chunks} from {first}");
        }
        assert!(seals(2, 2, false));
        sealer.unused.clear_poison();
        assert_eq!(sealer.unused.lock().unwrap().len(), 1);
    }
}
