//! The errors of sealed files, as codes. Each code belongs to one [`Kind`], as the command reports it.

use std::io;

use taes_file::{Kind, sealed};

use crate::status::Status::{self, *};

impl From<sealed::Error> for Status {
    fn from(error: sealed::Error) -> Self {
        use sealed::Error::*;
        match (error.kind(), error) {
            (Kind::WrongSecret, Needs { .. }) => TAES_ERROR_SECRET_KIND,
            (Kind::WrongSecret, _) => TAES_ERROR_WRONG_SECRET,
            (Kind::Damaged, _) => TAES_ERROR_DAMAGED,
            (Kind::WrongFormat, NewerVersion(_)) => TAES_ERROR_NEWER_FORMAT,
            (Kind::WrongFormat, _) => TAES_ERROR_NOT_SEALED,
            (Kind::Limit, TooLong) => TAES_ERROR_TOO_LONG,
            (Kind::Limit, OutOfMemory) => TAES_ERROR_MEMORY,
            (Kind::Limit, _) => TAES_ERROR_LIMIT,
            (_, KeyLength(_)) => TAES_ERROR_KEY_LENGTH,
            (_, ReservedContext) => TAES_ERROR_CONTEXT,
            (_, Random) => TAES_ERROR_RANDOM,
            (_, Forked) => TAES_ERROR_FORKED,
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
