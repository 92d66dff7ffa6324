//! The errors of sealed files, as codes.

use std::io;

use taes_file::sealed;

use crate::status::Status::{self, *};

impl From<sealed::Error> for Status {
    fn from(error: sealed::Error) -> Self {
        use sealed::Error::*;
        match error {
            // A vault's keys and index are bound to contexts of their own.
            WrongSecret | WrongContext | DamagedOrBound | InVault => TAES_ERROR_WRONG_SECRET,
            NeedsKey | NeedsPassword | Needs { .. } => TAES_ERROR_SECRET_KIND,
            Damaged { .. } | CutShort | DamagedHeader | DamagedArmor => TAES_ERROR_DAMAGED,
            // C chooses no cost and has one secret, so only a file's header can be past a limit.
            Limit { .. } | HeaderLimit { .. } => TAES_ERROR_DAMAGED,
            NotSealed | TextMode | SeveralArmored => TAES_ERROR_NOT_SEALED,
            NewerVersion(_) => TAES_ERROR_NEWER_FORMAT,
            KeyLength(_) => TAES_ERROR_KEY_LENGTH,
            ReservedContext => TAES_ERROR_CONTEXT,
            TooLong => TAES_ERROR_TOO_LONG,
            OutOfMemory => TAES_ERROR_MEMORY,
            Random => TAES_ERROR_RANDOM,
            // The rest come from calls that this interface does not make.
            _ => TAES_ERROR_INTERNAL,
        }
    }
}

impl From<io::Error> for Status {
    fn from(error: io::Error) -> Self {
        sealed::Error::find(&error).map_or(TAES_ERROR_CALLBACK, Self::from)
    }
}
