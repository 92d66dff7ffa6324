//! Makes a program of one command. The programs are examples so that `cargo install` leaves them
//! out: on the PATH, `stat` would hide the system's.

use std::process::ExitCode;
use taes_lab::Error;

pub fn main<A: clap::Args>(name: &'static str, run: fn(A) -> Result<(), Error>) -> ExitCode {
    let matches = A::augment_args(clap::Command::new(name)).get_matches();
    let args = A::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    run(args)
        .map_or_else(|error| error.report(name), |()| 0)
        .into()
}
