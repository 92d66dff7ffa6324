//! The files that a run reads, which its output must not destroy.

use std::path::PathBuf;

use taes_file::folder::Stat;
use taes_terminal::{Error, Result};

use super::source::{Original, stat_of};
use crate::failure::Risk;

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
    pub(super) fn check(&self, name: &str, output: &Stat, atomic: bool) -> Result<bool> {
        // A terminal, a socket or /dev/null can serve both ends without harm.
        if !output.is_file() && !output.is_block_device {
            return Ok(false);
        }
        let is_secret =
            |path: &PathBuf| stat_of(path).is_ok_and(|secret| secret.is_same_file(output));
        let why = match self.input.filter(|input| input.is(output)) {
            _ if self.secret_files.iter().any(is_secret) => "is the file that holds the secret",
            None => return Ok(false),
            Some(_) if !atomic && output.is_file() && output.size == 0 => {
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
