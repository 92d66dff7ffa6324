//! Whether an output that exists already is the one that a run would write.

use std::io::{self, Read, Write};
use std::path::Path;

use subtle::ConstantTimeEq;
use taes::Direction;
use zeroize::Zeroizing;

use super::{Mirror, Task};
use crate::input::Input;
use crate::os;
use crate::pipeline::Pipeline;

/// Decrypts whichever of the task's two files is the ciphertext, and compares all of it with the other.
pub(super) fn matches(mirror: &Mirror<'_>, task: &Task<'_>, pipeline: &mut Pipeline) -> bool {
    let open = |path: &Path| os::open_entry(path).and_then(Input::file);
    let (plaintext, ciphertext) = match mirror.direction {
        Direction::Encrypt => (&task.source, &task.target),
        Direction::Decrypt => (&task.target, &task.source),
    };
    let (Ok(expected), Ok(input)) = (open(plaintext), open(ciphertext)) else {
        return false;
    };
    let mut comparison = Comparison {
        expected,
        piece: Zeroizing::new([0; 8192]),
    };
    let same = mirror
        .format
        .run(Direction::Decrypt, input, &mut comparison, pipeline)
        .is_ok()
        && matches!(comparison.expected.read(&mut [0]), Ok(0));
    if same
        && mirror.direction == Direction::Encrypt
        && let Ok(checked) = open(ciphertext)
    {
        mirror.format.resume_from(checked);
    }
    same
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
