//! The commands and their options. The comments on them are the help text and the manual page.

mod cipher;
mod folder;
pub mod manual;
mod sealing;
mod secret;
mod slips;
mod values;

use std::ffi::OsString;
use std::path::PathBuf;

use clap::{Args, Parser, Subcommand};
use taes_terminal::values::BackendArg;
use taes_terminal::{Error, Result, say};

pub use self::cipher::{CipherArgs, KdfName, ModeName};
pub use self::folder::{ExcludeArgs, FolderArgs, ListArgs, SyncArgs};
pub use self::sealing::SealingArgs;
pub use self::secret::{IdentityArgs, KeyArgs, NewSecretArgs, PasswordArgs, ReaderArgs};
pub use self::slips::refuse_slips;
use crate::failure::Risk;
use crate::formats::part::Part;
use taes_file::pipeline::cores;

const EXAMPLES: &str = "\
Examples:
  taes encrypt notes.txt -o notes.txt.taes         seal a file; asks for a password
  taes decrypt notes.txt.taes -o notes.txt         open it
  taes keygen -o my.key                            make a key
  taes encrypt photos -o sealed --key-file my.key  seal a folder, file by file
  taes encrypt photos -o backup --vault            back it up, or update the backup
  taes encrypt db.sql -o db.taes -R team.txt       seal for public keys
  taes rekey notes.txt.taes                        change the password
  taes inspect old.enc --guess                     find how to open openssl's file

Exit status: 0 on success, 1 when the work fails, 2 on a wrong call.";

/// Encrypts files and folders with AES and T-AES
#[derive(Parser)]
#[command(name = "taes", bin_name = "taes", version, after_help = EXAMPLES)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Encrypt a file or folder; without --mode, as sealed files that detect any change
    Encrypt {
        #[command(flatten)]
        args: ConvertArgs,
        #[command(flatten)]
        sealing: SealingArgs,
        #[command(flatten)]
        sync: SyncArgs,
        #[command(flatten)]
        folder: FolderArgs,
    },
    /// Decrypt a file, folder or vault; a sealed file needs nothing but its secret
    Decrypt {
        #[command(flatten)]
        args: ConvertArgs,
        #[command(flatten)]
        identities: IdentityArgs,
        #[command(flatten)]
        range: RangeArgs,
        /// Restore only this path of a vault; it repeats
        #[arg(long, value_name = "PATH", help_heading = "Folders")]
        only: Vec<PathBuf>,
        #[command(flatten)]
        folder: FolderArgs,
    },
    /// Seal a file, folder or vault again, in place, for new secrets
    Rekey {
        #[command(flatten)]
        args: ConvertArgs,
        #[command(flatten)]
        identities: IdentityArgs,
        #[command(flatten)]
        new: NewSecretArgs,
        #[command(flatten)]
        sealing: SealingArgs,
        /// Give a vault a new key of its own too, and rewrite all of it, as a leak calls for
        #[arg(long, help_heading = "New secret")]
        full: bool,
        /// Go ahead although fewer secrets and public keys will open it than do now
        #[arg(long, help_heading = "New secret")]
        drop_readers: bool,
    },
    /// List the files in a vault
    List(ListArgs),
    /// Make a random key in hex, or an identity and its public key
    Keygen(KeygenArgs),
    /// Show a file's format, settings and size, without its secret
    Inspect(InspectArgs),
    /// Check every byte of sealed files, a folder or a vault, and write nothing
    Verify(VerifyArgs),
    /// Print or check a CMAC tag
    Mac(MacArgs),
    /// Write random bytes from CTR_DRBG
    Rand(RandArgs),
    /// Export a key's round keys for the hardware core; they are as secret as the key
    Schedule(ScheduleArgs),
    Speed(taes_lab::speed::Args),
    Stat(taes_lab::stat::Args),
    Trace(taes_lab::trace::Args),
    /// List the backends that this CPU runs, the automatic choice first
    Backends {
        /// Print a list for programs
        #[arg(long)]
        json: bool,
    },
    /// Print a completion script for a shell
    Completions {
        /// The shell that will read it
        shell: clap_complete::Shell,
    },
    /// Print the manual page, in roff
    Man,
}

#[derive(Args)]
pub struct ConvertArgs {
    /// A file or folder; none, or `-`, is standard input
    pub input: Option<PathBuf>,
    #[command(flatten)]
    pub output: OutputArgs,
    /// Do on purpose what is otherwise refused; it repeats
    #[arg(long, value_name = "WHAT", value_delimiter = ',')]
    pub allow: Vec<Risk>,
    #[command(flatten)]
    pub run: RunArgs,
    #[command(flatten)]
    pub key: KeyArgs,
    #[command(flatten)]
    pub password: PasswordArgs,
    #[command(flatten)]
    pub cipher: CipherArgs,
    /// These belong to some of the commands only, which put them here.
    #[arg(skip)]
    pub sealing: SealingArgs,
    #[arg(skip)]
    pub identities: IdentityArgs,
    #[arg(skip)]
    pub folder: FolderArgs,
}

impl ConvertArgs {
    /// Refuses options that would be ignored.
    pub fn check(&self, with_range: bool) -> Result {
        let limited = self.cipher.mode.map(|mode| mode.to_string());
        if let Some(format) = limited.or(self.cipher.bare.then(|| "--bare".into())) {
            let identity = (!self.identities.files.is_empty()).then_some("-i");
            if let Some(option) = self.sealing.any_given().or(identity) {
                return Err(Error::usage(format_args!(
                    "{option} would be ignored: it is only for sealed files. Drop it, or drop {format}"
                )));
            }
            if self.key.each().len() + self.password.each().len() > 1 {
                return Err(Error::usage(format_args!(
                    "a second key or password cannot be used with {format}; give one, or drop {format} for a sealed file"
                )));
            }
        }
        self.cipher.check(self.key.is_given(), with_range)
    }
}

#[derive(Args, Default)]
pub struct OutputArgs {
    /// Where to write; none, or `-`, is standard output
    #[arg(short = 'o', long = "output", value_name = "OUTPUT")]
    pub path: Option<PathBuf>,
    /// Replace an existing output
    #[arg(short, long)]
    pub force: bool,
}

#[derive(Args)]
pub struct RunArgs {
    #[command(flatten)]
    pub backend: BackendArg,
    /// At most this many threads, 1 to 256; the bytes never depend on it [default: all cores]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=256))]
    threads: Option<u16>,
    #[command(flatten)]
    pub report: ReportArgs,
}

impl RunArgs {
    pub fn threads(&self) -> usize {
        self.threads.map_or_else(cores, usize::from)
    }
}

#[derive(Args, Default)]
pub struct ReportArgs {
    /// No progress, warnings or summary
    #[arg(short, long)]
    pub quiet: bool,
    /// Print a report for programs
    #[arg(long)]
    pub json: bool,
}

impl ReportArgs {
    pub fn warn(&self, message: impl std::fmt::Display) {
        if !self.quiet {
            say(format_args!("warning: {message}"));
        }
    }
}

#[derive(Args)]
#[command(next_help_heading = "Part of a file")]
pub struct RangeArgs {
    /// Start at this byte of the plaintext
    #[arg(long, value_name = "N", value_parser = values::size)]
    offset: Option<u64>,
    /// Stop after this many bytes
    #[arg(long, value_name = "N", value_parser = values::size)]
    length: Option<u64>,
    /// Keep every sound chunk of a damaged sealed file, with zeros for the lost ones
    #[arg(long, conflicts_with_all = ["offset", "length", "mode"])]
    salvage: bool,
}

/// What is wanted of a plaintext, if not all or nothing.
#[derive(Clone, Copy)]
pub enum Portion {
    Range(Part),
    Salvage,
}

impl RangeArgs {
    pub fn bounds(&self) -> Option<Portion> {
        let (offset, length) = (self.offset.unwrap_or(0), self.length.unwrap_or(u64::MAX));
        let range = self
            .offset
            .or(self.length)
            .map(|_| Portion::Range(Part { offset, length }));
        range.or(self.salvage.then_some(Portion::Salvage))
    }
}

#[derive(Args)]
pub struct KeygenArgs {
    #[command(flatten)]
    pub output: OutputArgs,
    /// The key size: 128, 192 or 256
    #[arg(long, value_name = "N", value_parser = values::bits, default_value = "256")]
    pub bits: usize,
    /// The mode that the key is for; `xts` takes one of twice the length
    #[arg(long, value_name = "M")]
    pub mode: Option<ModeName>,
    /// Make a post-quantum age identity, and print its public key for -r
    #[arg(long, conflicts_with_all = ["bits", "mode"])]
    pub identity: bool,
}

#[derive(Args)]
pub struct InspectArgs {
    /// A sealed or `openssl enc` file, or a vault; `-` is standard input
    pub file: PathBuf,
    /// Print a report for programs
    #[arg(long)]
    pub json: bool,
    /// Find the options of an `openssl enc` file from its password
    #[arg(long)]
    pub guess: bool,
    #[command(flatten)]
    pub password: PasswordArgs,
}

#[derive(Args)]
pub struct VerifyArgs {
    /// Sealed files, folders of them, or one vault; `-` is standard input
    #[arg(value_name = "FILE", required = true)]
    pub paths: Vec<PathBuf>,
    /// A Cobblestone-256 stream without our header; needs a key
    #[arg(long)]
    pub bare: bool,
    #[command(flatten)]
    pub run: RunArgs,
    #[command(flatten)]
    pub secrets: ReaderArgs,
    /// Also name each file of a vault that differs from this folder
    #[arg(long, value_name = "DIR", help_heading = "Folders")]
    pub against: Option<PathBuf>,
    #[command(flatten)]
    pub exclude: ExcludeArgs,
}

#[derive(Args)]
pub struct MacArgs {
    /// A file; none, or `-`, is standard input
    pub input: Option<PathBuf>,
    /// Check this 16-byte tag instead of printing one
    #[arg(long, value_name = "HEX")]
    pub verify: Option<OsString>,
    #[command(flatten)]
    pub backend: BackendArg,
    #[command(flatten)]
    pub report: ReportArgs,
    #[command(flatten)]
    pub key: KeyArgs,
}

#[derive(Args)]
pub struct RandArgs {
    /// How many; K, M, G and T multiply by powers of 1024
    #[arg(value_parser = values::size)]
    pub bytes: u64,
    /// Give the same bytes for the same seed, instead of seeding from the system
    #[arg(long, value_name = "HEX")]
    pub seed: Option<OsString>,
    #[command(flatten)]
    pub output: OutputArgs,
    /// No progress
    #[arg(short, long)]
    pub quiet: bool,
}

#[derive(Args)]
pub struct ScheduleArgs {
    /// Add this T-AES tweak to the middle round key
    #[arg(long, value_name = "HEX")]
    pub tweak: Option<OsString>,
    #[command(flatten)]
    pub output: OutputArgs,
    #[command(flatten)]
    pub key: KeyArgs,
}
