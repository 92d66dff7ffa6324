//! Sealed files as text.

use std::io;

use taes_file::sealed::Armored;

use super::base64;
use crate::failure::Failure;
use crate::input::Input;
use crate::pipeline::Output;

/// Passes all that `work` writes to `output`, armored if that is `wanted`.
pub fn put_on(
    wanted: bool,
    output: Output<'_>,
    work: impl FnOnce(Output<'_>) -> Result<(), Failure>,
) -> Result<(), Failure> {
    if !wanted {
        return work(output);
    }
    output
        .write_all(b"-----BEGIN TAES SEALED FILE-----\n")
        .map_err(Failure::Write)?;
    base64::encoded(output, work)?;
    output
        .write_all(b"-----END TAES SEALED FILE-----\n")
        .map_err(Failure::Write)
}

pub fn is_on(input: &mut Input) -> io::Result<bool> {
    Armored::is_ahead(|count| input.peek(count))
}

/// Makes `input` the sealed file within it, if it is armored, and tells whether it was. If it is to be `replaced`, text
/// around the armor is an error.
pub fn take_off(input: &mut Input, replaced: bool) -> Result<bool, Failure> {
    let armored = is_on(input).map_err(Failure::reading)?;
    if armored {
        let text = std::mem::replace(input, Input::stream(io::empty()));
        *input = Input::stream(Armored::new(text).alone(replaced));
    }
    Ok(armored)
}
