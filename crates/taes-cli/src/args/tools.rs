//! The options of the small commands: `keygen`, `mac`, `rand` and `schedule`.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::Args;
use taes_terminal::values::BackendArg;
use taes_terminal::{Error, Result};

use super::cipher::ModeName;
use super::common::{OutputArgs, ReportArgs};
use super::secret::KeyArgs;
use super::values::{self, hex_option, optional_block};
use crate::job::{Common, Job, Mac, Rand, Schedule};

#[derive(Args)]
pub struct KeygenArgs {
    #[command(flatten)]
    output: OutputArgs,
    /// The key size: 128, 192 or 256
    #[arg(long, value_name = "N", value_parser = values::bits, default_value = "256")]
    bits: usize,
    /// The mode that the key is for; `xts` takes one of twice the length
    #[arg(long, value_name = "M")]
    mode: Option<ModeName>,
    /// Make a post-quantum age identity, and print its public key for -r
    #[arg(long, conflicts_with_all = ["bits", "mode"])]
    identity: bool,
}

#[derive(Args)]
pub struct MacArgs {
    /// A file; none, or `-`, is standard input
    input: Option<PathBuf>,
    /// Check this 16-byte tag instead of printing one
    #[arg(long, value_name = "HEX")]
    verify: Option<OsString>,
    #[command(flatten)]
    backend: BackendArg,
    #[command(flatten)]
    report: ReportArgs,
    #[command(flatten)]
    key: KeyArgs,
}

#[derive(Args)]
pub struct RandArgs {
    /// How many; K, M, G and T multiply by powers of 1024
    #[arg(value_parser = values::size)]
    bytes: u64,
    /// Give the same bytes for the same seed, instead of seeding from the system
    #[arg(long, value_name = "HEX")]
    seed: Option<OsString>,
    #[command(flatten)]
    output: OutputArgs,
    /// No progress
    #[arg(short, long)]
    quiet: bool,
}

#[derive(Args)]
pub struct ScheduleArgs {
    /// Add this T-AES tweak to the middle round key
    #[arg(long, value_name = "HEX")]
    tweak: Option<OsString>,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    key: KeyArgs,
}

impl KeygenArgs {
    pub fn into_job(self) -> Result<Job> {
        let output = self.output.into();
        let length = match (self.mode, self.bits) {
            _ if self.identity => return Ok(Job::Identity { output }),
            (Some(ModeName::Xts), 192) => {
                return Err(Error::usage(
                    "XTS has no 192-bit form; use --bits 128 or 256",
                ));
            }
            (Some(ModeName::Xts), bits) => bits / 4,
            (_, bits) => bits / 8,
        };
        Ok(Job::Key { output, length })
    }
}

impl MacArgs {
    pub fn into_job(self) -> Result<Job> {
        // A shorter tag is refused: were its length taken from the message, a forger would choose it.
        let expected = optional_block("--verify", self.verify.as_deref())?;
        let common = Common {
            backend: self.backend.get()?,
            threads: 1,
            report: self.report.into(),
            allowed: Vec::new(),
        };
        Ok(Job::Mac(Mac {
            input: self.input,
            expected,
            secrets: self.key.sources(),
            common,
        }))
    }
}

impl RandArgs {
    pub fn into_job(self) -> Result<Job> {
        let seed = self
            .seed
            .map(|seed| hex_option("--seed", &seed))
            .transpose()?;
        if seed.as_ref().is_some_and(|seed| seed.is_empty()) {
            return Err(Error::usage("--seed is empty; give some hex, or drop it"));
        }
        Ok(Job::Rand(Rand {
            bytes: self.bytes,
            seed,
            output: self.output.into(),
            quiet: self.quiet,
        }))
    }
}

impl ScheduleArgs {
    pub fn into_job(self) -> Result<Job> {
        let tweak = optional_block("--tweak", self.tweak.as_deref())?.unwrap_or_default();
        Ok(Job::Schedule(Schedule {
            tweak,
            output: self.output.into(),
            secrets: self.key.sources(),
        }))
    }
}
