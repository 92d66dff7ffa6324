//! What goes wrong in the work on one file, before anyone has said which file that is.

mod risk;

use std::fmt::Display;
use std::io;

use taes::Block;
use taes_file::pipeline::Fault;
use taes_file::sealed;
use taes_terminal::{Error, Kind, cannot_write};

pub use self::risk::Risk;
use crate::formats::salvage::Losses;

/// Why a file could not be encrypted or decrypted. The caller adds the file's name.
#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error("cannot read it: {0}")]
    Read(io::Error),
    #[error("{}", cannot_write(.0))]
    Write(io::Error),
    #[error(transparent)]
    Cipher(#[from] taes::Error),
    #[error(transparent)]
    Sealed(#[from] sealed::Error),
    #[error("bad padding{}", match (looks_plain, ending.previous) {
        (true, _) => ", though the last block looks like plaintext. If it was padded with zeros or not at all, pass --no-padding; otherwise it is cut short",
        (false, Some(_)) => ": the key or --mode is wrong, or the input is damaged",
        (false, None) => ": the key, IV or --mode is wrong, or the input is damaged",
    })]
    Padding { ending: Ending, looks_plain: bool },
    #[error("{0}")]
    Lost(Box<Losses>),
    /// A failure of this kind, in words that name the cause and the remedy.
    #[error("{1}")]
    Explained(Kind, String),
    /// Anything else, in such words.
    #[error("{0}")]
    Invalid(String),
}

impl From<Fault> for Failure {
    fn from(fault: Fault) -> Failure {
        match fault {
            Fault::Read(error) => Failure::reading(error),
            Fault::Write(error) => Failure::Write(error),
        }
    }
}

impl Failure {
    /// Sorts an error met in reading into a fault of the sealed file and one of the medium.
    pub fn reading(error: io::Error) -> Failure {
        Failure::sort(error, Failure::Read)
    }

    /// The same for one met in writing.
    pub fn writing(error: io::Error) -> Failure {
        Failure::sort(error, Failure::Write)
    }

    fn sort(error: io::Error, of_medium: fn(io::Error) -> Failure) -> Failure {
        let error = match error.downcast() {
            Ok(failure) => return failure,
            Err(error) => error,
        };
        match (
            sealed::Error::find(&error),
            error.downcast::<sealed::KeyError>(),
        ) {
            (Some(error), _) => Failure::Sealed(error),
            (_, Ok(error)) => Failure::Explained(error.kind(), error.to_string()),
            (_, Err(error)) => of_medium(error),
        }
    }

    pub fn kind(&self) -> Kind {
        use taes::Error::*;
        match self {
            Failure::Read(error) => Kind::reading(error),
            Failure::Write(error) => Kind::writing(error),
            Failure::Sealed(error) => error.kind(),
            Failure::Padding { .. } | Failure::Cipher(Tag) => Kind::Mismatch,
            Failure::Cipher(TooLong) => Kind::Limit,
            Failure::Lost(losses) => losses.cause.kind(),
            Failure::Explained(kind, _) => *kind,
            Failure::Cipher(_) | Failure::Invalid(_) => Kind::Other,
        }
    }

    /// The command's error, where only the file called `name` can be at fault.
    pub fn about(&self, name: impl Display) -> Error {
        let error = Error::about(name, self).of_kind(self.kind());
        match self {
            Failure::Lost(losses) => error.with_report(losses.to_json()),
            _ => error,
        }
    }

    /// The command's error, with the name of whichever end is at fault.
    pub fn between(self, input: impl Display, output: impl Display) -> Error {
        match self {
            Failure::Write(error) => Error::writing(output, error),
            failure => failure.about(input),
        }
    }
}

/// The last two blocks of a ciphertext: all that is needed to try its padding under another key.
#[derive(Debug)]
pub struct Ending {
    pub previous: Option<Block>,
    pub last: Block,
}

impl Ending {
    /// The ending of `data`, which follows the block `previous`, if it is whole blocks.
    pub fn of(data: &[u8], previous: Option<Block>) -> Option<Ending> {
        let (blocks, []) = data.as_chunks() else {
            return None;
        };
        let (last, before) = blocks.split_last()?;
        Some(Ending {
            previous: before.last().copied().or(previous),
            last: *last,
        })
    }
}
