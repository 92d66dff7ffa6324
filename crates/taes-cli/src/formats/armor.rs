//! Sealed files as text.

use super::base64;
use crate::failure::Failure;

use taes_file::pipeline::Output;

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
