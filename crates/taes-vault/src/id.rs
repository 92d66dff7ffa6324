//! The short names of snapshots, indexes and keys.

use std::{fmt, io};

/// The random name of a snapshot, an index or a key. It is shown as 16 hex digits.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Id(pub(crate) [u8; 8]);

impl Id {
    /// The id of the key of a version 1 vault.
    pub(crate) const VERSION_1: Id = Id([0; 8]);

    pub(crate) fn random() -> io::Result<Id> {
        Ok(Id(getrandom::u64()
            .map_err(io::Error::other)?
            .to_le_bytes()))
    }

    /// The first bytes of a hash of `material`, for this `purpose`.
    pub(crate) fn derived(purpose: &str, material: &[u8]) -> Id {
        let hash = blake3::derive_key(purpose, material);
        Id(std::array::from_fn(|i| hash[i]))
    }

    pub(crate) fn parse(text: &str) -> Option<Id> {
        unhex(text).map(Id)
    }
}

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:016x}", u64::from_be_bytes(self.0))
    }
}

impl fmt::Debug for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

pub fn unhex<const N: usize>(text: &str) -> Option<[u8; N]> {
    base16ct::lower::decode_vec(text).ok()?.try_into().ok()
}
