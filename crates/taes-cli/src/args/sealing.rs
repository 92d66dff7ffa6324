//! The options that only the writing of a sealed file has.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::Args;
use taes_file::sealed::Cost;
use taes_terminal::{Error, Result};

use super::values;

#[derive(Args, Default)]
#[command(next_help_heading = "Sealing")]
pub struct SealingArgs {
    /// A public key that can open the file: age1…, or an SSH one; it repeats
    #[arg(short = 'r', long = "recipient", value_name = "KEY")]
    pub recipients: Vec<OsString>,
    /// A file of public keys, one to a line; it repeats
    #[arg(short = 'R', long = "recipients-file", value_name = "F")]
    pub recipients_files: Vec<PathBuf>,
    /// Ask for a password, beside the other secrets
    #[arg(long)]
    pub ask_password: bool,
    /// Write text, for mail or a chat
    #[arg(long)]
    pub armor: bool,
    /// The memory of the password hash, such as 256M, up to 2G [default: 64M]
    #[arg(long, value_name = "SIZE", value_parser = values::size)]
    argon2_memory: Option<u64>,
    /// Its passes over that memory, up to 32 [default: 3]
    #[arg(long, value_name = "N")]
    argon2_passes: Option<u32>,
    /// Its lanes, up to 64 [default: 4]
    #[arg(long, value_name = "N")]
    argon2_lanes: Option<u32>,
}

impl SealingArgs {
    pub fn has_recipients(&self) -> bool {
        !self.recipients.is_empty() || !self.recipients_files.is_empty()
    }

    /// One of these options that was given, if any was.
    pub fn any_given(&self) -> Option<&'static str> {
        let options = [
            ("-r", !self.recipients.is_empty()),
            ("-R", !self.recipients_files.is_empty()),
            ("--ask-password", self.ask_password),
            ("--armor", self.armor),
        ];
        let given = options
            .into_iter()
            .find_map(|(name, given)| given.then_some(name));
        given.or(self.cost_option())
    }

    pub fn cost_option(&self) -> Option<&'static str> {
        (self.argon2_memory.map(|_| "--argon2-memory"))
            .or(self.argon2_passes.map(|_| "--argon2-passes"))
            .or(self.argon2_lanes.map(|_| "--argon2-lanes"))
    }

    /// `default`, with the settings that were given.
    pub fn cost(&self, default: Cost) -> Result<Cost> {
        // Other programs count this in KiB, so a bare number is most likely a thousand times too small.
        let memory = match self.argon2_memory {
            Some(bytes @ ..0x10_0000) => {
                return Err(Error::usage(format_args!(
                    "--argon2-memory is {bytes} bytes, and the least is 1M; give its unit, as in 64M"
                )));
            }
            Some(bytes) => u32::try_from(bytes >> 10).unwrap_or(u32::MAX),
            None => default.memory_kib(),
        };
        let passes = self.argon2_passes.unwrap_or(default.passes());
        Cost::new(memory, passes, self.argon2_lanes.unwrap_or(default.lanes()))
            .map_err(Error::usage)
    }
}
