//! The `taes` command as a function, so that other packages can install it too.

mod args;
mod choice;
mod convert;
mod destination;
mod error;
mod folder;
mod inspect;
mod interrupt;
mod manual;
mod progress;
mod secret;
mod source;
mod tools;

use std::ffi::OsString;

use clap::Parser;
use taes::Direction;

use crate::args::{Cli, Command};
use crate::error::Result;

/// Runs the command with these arguments, the program's name first, and returns its exit status.
pub fn run(args: impl IntoIterator<Item = OsString>) -> u8 {
    let args: Vec<OsString> = args.into_iter().collect();
    if let Err(error) = args::refuse_option_as_password(&args) {
        return error.report();
    }
    let command = match Cli::try_parse_from(args) {
        Ok(cli) => cli.command,
        Err(error) => {
            let _ = error.print();
            return if error.use_stderr() {
                error::WRONG_CALL
            } else {
                0
            };
        }
    };
    taes_file::atomic::before_named_temporary(interrupt::clean_up_on_signal);
    dispatch(command).map_or_else(error::Error::report, |()| 0)
}

fn dispatch(command: Command) -> Result {
    match command {
        Command::Encrypt(args) => convert::run(Direction::Encrypt, &args, None),
        Command::Decrypt { args, range } => convert::run(Direction::Decrypt, &args, range.bounds()),
        Command::Keygen(args) => tools::keygen(&args),
        Command::Inspect(args) => inspect::inspect(&args),
        Command::Verify(args) => inspect::verify(&args),
        Command::Mac(args) => tools::mac(&args),
        Command::Rand(args) => tools::rand(&args),
        Command::Schedule(args) => tools::schedule(&args),
        Command::Speed(args) => Ok(taes_lab::speed::run(args)?),
        Command::Stat(args) => Ok(taes_lab::stat::run(args)?),
        Command::Trace(args) => Ok(taes_lab::trace::run(args)?),
        Command::Backends { json } => tools::backends(json),
        Command::Completions { shell } => manual::completions(shell),
        Command::Man => manual::page(),
    }
}
