//! The command line, parsed once into a [`Job`]. The comments on commands and options are the help text and the manual
//! page.

mod cipher;
pub mod classic;
mod common;
mod decrypt;
mod encrypt;
mod folder;
mod manual;
mod mistakes;
mod reading;
mod rekey;
mod sealing;
mod secret;
mod tools;
mod values;
mod vault;
mod work;

use std::ffi::OsString;
use std::path::PathBuf;

use clap::{ArgMatches, CommandFactory, FromArgMatches, Parser, Subcommand};
use taes_terminal::{Error, Result};

use self::decrypt::DecryptArgs;
use self::encrypt::EncryptArgs;
use self::reading::{InspectArgs, VerifyArgs};
use self::rekey::RekeyArgs;
use self::tools::{KeygenArgs, MacArgs, RandArgs, ScheduleArgs};
use self::vault::{ListArgs, PruneArgs};
use crate::job::Job;
use crate::ui::FailureReport;

const EXAMPLES: &str = "\
Examples:
  taes encrypt notes.txt -o notes.txt.taes         seal a file; asks for a password
  taes decrypt notes.txt.taes -o notes.txt         open it
  taes keygen -o my.key                            make a key
  taes encrypt photos -o sealed --key-file my.key  seal a folder, file by file
  taes encrypt photos -o backup --vault            back it up; each run adds a snapshot
  taes encrypt db.sql -o db.taes -R team.txt       seal for public keys
  taes rekey notes.txt.taes                        change the password
  taes inspect old.enc --guess                     find how to open openssl's file

Exit status: 0 on success, 1 when the work fails, 2 on a wrong call.";

/// Encrypts files and folders with AES and T-AES
#[derive(Parser)]
#[command(name = "taes", bin_name = "taes", version, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Encrypt a file or folder; without --mode, as sealed files that detect any change
    Encrypt(EncryptArgs),
    /// Decrypt a file, folder or vault; a sealed file needs nothing but its secret
    Decrypt(DecryptArgs),
    /// Seal a file, folder or vault again, in place, for new secrets
    Rekey(RekeyArgs),
    /// List the files or the snapshots in a vault
    List(ListArgs),
    /// Remove a vault's old snapshots, and the data that only they need
    Prune(PruneArgs),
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

/// A command line that the parser has accepted.
pub struct Call {
    /// An error if the options do not go together.
    pub job: Result<Job>,
    /// The file that it would open as a sealed one.
    pub sealed_input: Option<PathBuf>,
    pub on_failure: FailureReport,
}

/// Parses the arguments, the program's name first. If that fails or they ask for help, they have been answered, and the
/// error is the exit status.
pub fn parse(args: &[OsString]) -> Result<Call, u8> {
    let on_mistake = || mistakes::failure_report(Cli::command(), args);
    mistakes::refuse_slips(Cli::command, args).map_err(|error| on_mistake().tell(error))?;
    let add_report = |mistake: &Error| on_mistake().print_json(mistake);
    taes_terminal::parse(Cli::command(), args, add_report, read_call)
}

fn read_call(matches: &ArgMatches) -> Result<Call, clap::Error> {
    let (name, mut options) = matches.subcommand().unwrap_or(("", matches));
    while let Some((_, inner)) = options.subcommand() {
        options = inner;
    }
    let json = matches!(options.try_get_one("json"), Ok(Some(true)));
    let on_failure = common::failure_report(name, json, common::output_in(options));
    let command = Cli::from_arg_matches(matches)?.command;
    let sealed_input = match &command {
        Command::Decrypt(args) => args.sealed_input(),
        _ => None,
    };
    Ok(Call {
        job: command.into_job(),
        sealed_input,
        on_failure,
    })
}

impl Command {
    fn into_job(self) -> Result<Job> {
        match self {
            Command::Encrypt(args) => args.into_job(),
            Command::Decrypt(args) => args.into_job(),
            Command::Rekey(args) => args.into_job(),
            Command::List(args) => args.into_job(),
            Command::Prune(args) => args.into_job(),
            Command::Keygen(args) => args.into_job(),
            Command::Inspect(args) => args.into_job(),
            Command::Verify(args) => args.into_job(),
            Command::Mac(args) => args.into_job(),
            Command::Rand(args) => args.into_job(),
            Command::Schedule(args) => args.into_job(),
            Command::Speed(args) => Ok(Job::Speed(args)),
            Command::Stat(args) => Ok(Job::Stat(args)),
            Command::Trace(args) => Ok(Job::Trace(args)),
            Command::Backends { json } => Ok(Job::Backends { json }),
            Command::Completions { shell } => {
                Ok(Job::Print(manual::completions(Cli::command(), shell)))
            }
            Command::Man => manual::page(Cli::command())
                .map(Job::Print)
                .map_err(|error| Error::about("the manual page", error)),
        }
    }
}
