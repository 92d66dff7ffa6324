//! Comparing what is decrypted with a file, without writing it anywhere.

use std::fs::File;
use std::io::{self, Read, Seek, Write};

use subtle::ConstantTimeEq;
use taes_file::pipeline::{Input, Output};
use zeroize::Zeroizing;

use crate::failure::Failure;

/// An input that reads a file from its start, however much has been read of it.
pub fn reread(mut file: &File) -> Result<Input, Failure> {
    let input = file.rewind().and_then(|()| Input::file(file.try_clone()?));
    input.map_err(Failure::Read)
}

/// Whether `file` holds exactly what `produce` writes. One that cannot be read does not. Fails only if `produce` does,
/// for a reason of its own.
pub fn has_contents(
    file: Option<Input>,
    produce: impl FnOnce(Output<'_>) -> Result<(), Failure>,
) -> Result<bool, Failure> {
    let Some(expected) = file else {
        return Ok(false);
    };
    let mut comparison = Comparison {
        expected,
        piece: Zeroizing::new([0; 8192]),
    };
    match produce(&mut comparison) {
        Ok(()) => Ok(matches!(comparison.expected.read(&mut [0]), Ok(0))),
        Err(Failure::Write(_)) => Ok(false),
        Err(failure) => Err(failure),
    }
}

/// An output that fails as soon as it is given something other than what it expects.
struct Comparison {
    expected: Input,
    piece: Zeroizing<[u8; 8192]>,
}

impl Write for Comparison {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let length = bytes.len().min(self.piece.len());
        let expected = &mut self.piece[..length];
        self.expected.read_exact(expected)?;
        let difference = expected
            .iter()
            .zip(bytes)
            .fold(0, |sum, (a, b)| sum | (a ^ b));
        if difference.ct_eq(&0).into() {
            Ok(length)
        } else {
            Err(io::ErrorKind::InvalidData.into())
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
