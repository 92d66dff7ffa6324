//! The files that a run reads, which its output must not destroy.

use std::fs::Metadata;
use std::path::PathBuf;

use taes_file::atomic::disk;
use taes_terminal::{Error, Result};

use super::source::Original;
use crate::failure::Risk;
use crate::os::Identity;

#[derive(Clone, Copy, Default)]
pub struct InUse<'a> {
    pub input: Option<&'a Original>,
    /// Whether the input can be had back from the output, or is proven right before it is replaced.
    pub input_is_replaceable: bool,
    pub secret_files: &'a [PathBuf],
    pub allowed: &'a [Risk],
}

impl InUse<'_> {
    /// Refuses an output that would destroy one of the files. Returns whether it is the input, and may replace it.
    pub(super) fn check(
        &self,
        name: &str,
        output: &Metadata,
        identity: &Identity,
        atomic: bool,
    ) -> Result<bool> {
        // A terminal, a socket or /dev/null can serve both ends without harm.
        if !output.is_file() && !disk::is_device(output) {
            return Ok(false);
        }
        let is_secret = |path: &PathBuf| Identity::at(path).is(identity);
        let why = match self.input.filter(|input| input.is(identity)) {
            _ if self.secret_files.iter().any(is_secret) => "is the file that holds the secret",
            None => return Ok(false),
            Some(_) if !atomic && output.is_file() && output.len() == 0 => {
                "is also the input, and is empty: a shell's `>` empties a file before taes starts, where `-o FILE --force` is safe"
            }
            Some(_) if !atomic => "is also the input, which would be overwritten as it is read",
            Some(_) if !self.input_is_replaceable => {
                "is also the input. Only encryption, or authenticated decryption of the whole file, may replace it: \
                 anything else could destroy the only copy"
            }
            Some(input) if !input.is_read_from_start => {
                "is also the input, whose start another program has read: that part would be lost"
            }
            Some(_) => return Ok(true),
        };
        Err(Error::usage(format_args!(
            "{name} {why}. Choose another output"
        )))
    }
}
