//! The `taes` command as a function, so that other packages can install it too.

#![cfg_attr(feature = "internals", allow(missing_docs))]

mod args;
mod commands;
mod diagnose;
mod failure;
mod files;
mod formats;
mod mirror;
mod os;
mod secrets;
mod text;
mod tree;
mod ui;
mod vault;

/// What the fuzzers drive. It may change in any release.
#[cfg(feature = "internals")]
#[doc(hidden)]
pub mod internals {
    pub use crate::diagnose::foreign::{HEAD, recognise};
    pub use crate::failure::Failure;
    pub use crate::formats::{Format, base64, openssl, raw, sealed::Sealed};
    pub use crate::secrets::{Password, kfile_password, pass_password};
    pub use crate::vault::index::{Index, Outline};
    pub use taes_file::pipeline::{Input, Pipeline};
}

use std::ffi::OsString;

use clap::CommandFactory;
use taes::Direction;
use taes_terminal::{Error, Result};

use crate::args::manual;
use crate::args::{Cli, Command, ConvertArgs, FolderArgs};
use crate::commands::{convert, inspect, rekey, tools, verify};
use crate::os::interrupt;
use crate::ui::report::{Call, OnFailure};

#[doc(hidden)]
pub use crate::commands::classic::main as classic;

/// Runs the command with these arguments, the program's name first, and returns its exit status.
pub fn run(args: impl IntoIterator<Item = OsString>) -> u8 {
    // In another package's process, no runtime has done this.
    taes_terminal::streams::reserve_closed();
    let args: Vec<OsString> = args.into_iter().collect();
    if let Err(error) = args::refuse_slips(&args) {
        return OnFailure::of_unparsed(&args).report(error);
    }
    let add_report = |mistake: &Error| OnFailure::of_unparsed(&args).print_json(mistake);
    let Call { cli, on_failure } = match taes_terminal::parse(Cli::command(), &args, add_report) {
        Ok(call) => call,
        Err(status) => return status,
    };
    taes_file::atomic::watch_hidden_names(interrupt::clean_up_on_signal);
    dispatch(cli.command).map_or_else(|error| on_failure.report(error), |()| 0)
}

fn dispatch(command: Command) -> Result {
    match command {
        Command::Encrypt {
            args,
            sealing,
            sync,
            folder,
        } => {
            let folder = FolderArgs { sync, ..folder };
            convert::run(
                Direction::Encrypt,
                &ConvertArgs {
                    sealing,
                    folder,
                    ..args
                },
                None,
            )
        }
        Command::Decrypt {
            args,
            identities,
            range,
            only,
            folder,
        } => convert::run(
            Direction::Decrypt,
            &ConvertArgs {
                identities,
                folder: FolderArgs { only, ..folder },
                ..args
            },
            range.bounds(),
        ),
        Command::Rekey {
            args,
            identities,
            new,
            sealing,
            full,
            drop_readers,
        } => rekey::run(
            &ConvertArgs { identities, ..args },
            new,
            &sealing,
            full,
            drop_readers,
        ),
        Command::List(args) => vault::list::run(&args),
        Command::Keygen(args) => tools::keygen(&args),
        Command::Inspect(args) => inspect::run(&args),
        Command::Verify(args) => verify::run(&args),
        Command::Mac(args) => tools::mac(&args),
        Command::Rand(args) => tools::rand(&args),
        Command::Schedule(args) => tools::schedule(&args),
        Command::Speed(args) => taes_lab::speed::run(args),
        Command::Stat(args) => taes_lab::stat::run(args),
        Command::Trace(args) => taes_lab::trace::run(args),
        Command::Backends { json } => tools::backends(json),
        Command::Completions { shell } => manual::completions(shell),
        Command::Man => manual::page(),
    }
}
