//! The ways in which a public key, an identity or a plugin fails.

use std::{fmt, io};

use crate::kind::Kind;

/// Why a public key or an identity could not be read or used. It holds no part of a private key.
///
/// Calls that do I/O wrap it in an [`io::Error`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct KeyError(Kind, String);

impl KeyError {
    pub(super) fn new(kind: Kind, why: impl fmt::Display) -> KeyError {
        KeyError(kind, why.to_string())
    }

    pub(super) fn usage(why: impl fmt::Display) -> KeyError {
        KeyError::new(Kind::Usage, why)
    }

    /// [`Kind::Usage`] for a key that is not acceptable, [`Kind::WrongSecret`] for one that stays locked or whose
    /// plugin refuses to open the file, and [`Kind::Other`] for a plugin that does not work.
    pub fn kind(&self) -> Kind {
        self.0
    }
}

impl fmt::Display for KeyError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.1)
    }
}

impl std::error::Error for KeyError {}

impl From<KeyError> for io::Error {
    fn from(error: KeyError) -> Self {
        io::Error::new(io::ErrorKind::InvalidInput, error)
    }
}
