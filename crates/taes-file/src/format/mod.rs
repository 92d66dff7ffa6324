//! The kinds of ciphertext that the command reads and writes, each as a transform for the pipeline.

pub mod base64;
pub mod gcm;
pub mod openssl;
pub mod raw;
pub mod sealed;

use std::io;

use taes::Direction;

use crate::input::Input;
use crate::pipeline::{Output, Pipeline};

/// A kind of ciphertext, together with its secret and settings.
pub trait Format: Sync {
    /// Encrypts or decrypts all of `input`.
    fn run(
        &self,
        direction: Direction,
        input: Input,
        output: Output<'_>,
        pipeline: &mut Pipeline,
    ) -> Result<(), Failure>;

    /// Whether the start of a ciphertext from an earlier run fits the secret; `None` if that cannot be told. What is
    /// written from now on shares the password hash of one that fits.
    fn resume_from(&self, _head: &[u8]) -> Option<bool> {
        None
    }

    /// Whether a wrong secret always shows as a failure.
    fn is_authenticated(&self) -> bool {
        false
    }
}

/// Why a file could not be encrypted or decrypted. The caller adds the file's name.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs)]
pub enum Failure {
    #[error("cannot read it: {0}")]
    Read(io::Error),
    #[error("cannot write the output: {0}{remedy}", remedy = write_remedy(.0))]
    Write(io::Error),
    #[error(transparent)]
    Cipher(#[from] taes::Error),
    #[error(transparent)]
    Sealed(#[from] crate::sealed::Error),
    #[error(
        "bad padding: the key or IV is wrong, the input is damaged, or it was never padded and needs --no-padding"
    )]
    Padding(raw::Ending),
    /// Anything else, in words that name the cause and the remedy.
    #[error("{0}")]
    Invalid(String),
}

impl Failure {
    /// Sorts an error met in reading into a fault of the sealed file and one of the medium.
    pub fn reading(error: io::Error) -> Failure {
        crate::sealed::Error::find(&error).map_or(Failure::Read(error), Failure::Sealed)
    }
}

fn write_remedy(error: &io::Error) -> &'static str {
    use io::ErrorKind::*;
    match error.kind() {
        StorageFull | QuotaExceeded | FileTooLarge => "; make room, or write it elsewhere",
        PermissionDenied | ReadOnlyFilesystem => "; choose a place that you may write to",
        NotFound => "; create its folder first",
        AlreadyExists => "; pass --force to replace it",
        _ => "",
    }
}
