//! The `taes` command as a function, so that other packages can install it too.

#![cfg_attr(feature = "internals", allow(missing_docs))]

mod args;
mod commands;
mod diagnose;
mod failure;
mod files;
mod formats;
mod job;
mod mirror;
mod os;
mod secrets;
mod tree;
mod ui;

/// What the fuzzers drive. It may change in any release.
#[cfg(feature = "internals")]
#[doc(hidden)]
pub mod internals {
    pub use taes_file::pipeline::{Input, Pipeline};

    pub use crate::diagnose::look_of;
    pub use crate::failure::Failure;
    pub use crate::files::HEAD;
    pub use crate::formats::sealed::Sealed;
    pub use crate::formats::{Format, base64, openssl, raw};
    pub use crate::secrets::{kfile_password, pass_password};
}

use std::ffi::OsString;
use std::process::ExitCode;

use taes::Direction;
use taes_terminal::{Error, note, print};

/// Runs the command with these arguments, the program's name first, and returns its exit status.
pub fn run(args: impl IntoIterator<Item = OsString>) -> u8 {
    // In another package's process, no runtime has done this.
    taes_terminal::streams::reserve_closed();
    let call = match args::parse(&Vec::from_iter(args)) {
        Ok(call) => call,
        Err(status) => return status,
    };
    taes_file::atomic::watch_hidden_names(os::interrupt::clean_up_on_signal);
    let result = match call.job {
        Ok(job) => commands::run(job),
        Err(mistake) => Err(commands::explain_mistake(
            mistake,
            call.sealed_input.as_deref(),
        )),
    };
    result.map_or_else(|error| call.on_failure.tell(error), |()| 0)
}

/// Runs the classic program called `name`, with the arguments of this process.
#[doc(hidden)]
pub fn classic(name: &str, direction: Direction) -> ExitCode {
    let always_hardware = name.ends_with("_aesni");
    let usage = args::classic::usage(name, always_hardware);
    let result = match args::classic::parse(std::env::args_os().skip(1), always_hardware) {
        Ok(Some(job)) => commands::classic::run(job, direction),
        Ok(None) => print(usage + "\n"),
        Err(message) => {
            note(format_args!("{name}: {message}\n\n{usage}"));
            return Error::USAGE.into();
        }
    };
    result
        .map_or_else(|error| error.report(name), |()| 0)
        .into()
}
