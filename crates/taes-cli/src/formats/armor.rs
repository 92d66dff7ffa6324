//! Sealed files as text.

use taes_file::pipeline::Output;

use super::base64;
use crate::failure::Failure;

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
    base64::encode(output, "\n", work)?;
    output
        .write_all(b"-----END TAES SEALED FILE-----\n")
        .map_err(Failure::Write)
}
