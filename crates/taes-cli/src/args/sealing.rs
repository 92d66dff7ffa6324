//! The options that only the writing of a sealed file has.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::Args;
use taes_file::sealed::Cost;
use taes_terminal::{Error, Result};

use super::common::first_that_applies;
use super::secret::asking_if_none;
use super::values;
use crate::secrets::{CostSettings, PasswordSource, Sources};

#[derive(Args)]
#[command(next_help_heading = "Sealing")]
pub struct SealingArgs {
    /// A public key that can open the file: age1…, or an SSH one; it repeats
    #[arg(short = 'r', long = "recipient", value_name = "KEY")]
    recipients: Vec<OsString>,
    /// A file of public keys, one to a line; it repeats
    #[arg(short = 'R', long = "recipients-file", value_name = "F")]
    recipients_files: Vec<PathBuf>,
    /// Ask for a password, beside the other secrets
    #[arg(long)]
    ask_password: bool,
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
    /// One of these options that was given, if any was.
    pub fn any_given(&self) -> Option<&'static str> {
        let given = first_that_applies([
            (!self.recipients.is_empty(), "-r"),
            (!self.recipients_files.is_empty(), "-R"),
            (self.ask_password, "--ask-password"),
            (self.armor, "--armor"),
        ]);
        given.or(self.cost_option())
    }

    fn cost_option(&self) -> Option<&'static str> {
        (self.argon2_memory.map(|_| "--argon2-memory"))
            .or(self.argon2_passes.map(|_| "--argon2-passes"))
            .or(self.argon2_lanes.map(|_| "--argon2-lanes"))
    }

    fn cost(&self) -> Result<CostSettings> {
        // Other programs count this in KiB, so a bare number is most likely a thousand times too small.
        if let Some(bytes @ ..0x10_0000) = self.argon2_memory {
            return Err(Error::usage(format_args!(
                "--argon2-memory is {bytes} bytes, and the least is 1M; give its unit, as in 64M"
            )));
        }
        let memory_kib = self
            .argon2_memory
            .map(|bytes| u32::try_from(bytes >> 10).unwrap_or(u32::MAX));
        let settings = CostSettings {
            memory_kib,
            passes: self.argon2_passes,
            lanes: self.argon2_lanes,
        };
        settings.over(Cost::DEFAULT).map(|_| settings)
    }

    /// Adds its public keys and its cost to the keys and passwords that are to seal.
    pub fn add_to(self, mut secrets: Sources) -> Result<Sources> {
        let (cost, cost_option) = (self.cost()?, self.cost_option());
        secrets
            .passwords
            .extend(self.ask_password.then_some(PasswordSource::Terminal));
        let secrets = asking_if_none(Sources {
            recipients: self.recipients,
            recipients_files: self.recipients_files,
            cost,
            ..secrets
        });
        match cost_option.filter(|_| secrets.passwords.is_empty()) {
            Some(option) => Err(Error::usage(format_args!(
                "{option} would be ignored: only a password is hashed. Drop it"
            ))),
            None => Ok(secrets),
        }
    }
}
