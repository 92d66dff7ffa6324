//! Whether sealing a file anew would leave it to the same readers.

use pyo3::prelude::*;
use taes_file::sealed::{Addressee, Lock, Sealer, Slots, addressees};

use crate::error;
use crate::gil::detach;
use crate::secret::Secret;

/// What a header shows of one reader.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Reader {
    Key,
    /// The memory, passes and lanes of its hash.
    Password([u32; 3]),
    PublicKey(Addressee),
}

fn readers(slots: &Slots) -> Vec<Reader> {
    let mut all = Vec::new();
    for (lock, body) in slots.iter() {
        match lock {
            Lock::Key => all.push(Reader::Key),
            Lock::Password(it) => {
                let cost = [it.cost.memory_kib(), it.cost.passes(), it.cost.lanes()];
                all.push(Reader::Password(cost));
            }
            Lock::Age => all.extend(addressees(body).into_iter().map(Reader::PublicKey)),
        }
    }
    all.sort();
    all
}

/// Whether `secret`, which opens the file that begins with `start`, seals for that file's readers, and
/// opens what it seals. age's own keys are anonymous, so only their number and kinds can be compared.
///
/// The old header is not simply kept: whoever has a public key can write a file, and add a reader to it.
#[pyfunction]
pub fn has_readers_of(py: Python<'_>, secret: &Secret, start: &[u8]) -> PyResult<bool> {
    let secret = secret.for_sealing()?;
    let Ok(old) = Slots::read(&mut &*start) else {
        return Ok(false);
    };
    let compare = || {
        let (_, front) = Sealer::new(secret)?;
        let new = Slots::read(&mut &front[..])?;
        Ok(readers(&old) == readers(&new)
            && (old.version() == 1 || secret.all_fit(&old, &[]))
            && secret.open(&mut &front[..]).is_ok())
    };
    detach(py, compare).map_err(error::io)
}
