//! Makes a program of one of the lab's commands.

use std::process::ExitCode;
use taes_terminal::Error;

taes_terminal::keep_closed_streams_closed!();

pub fn main<A: clap::Args>(name: &'static str, run: fn(A) -> Result<(), Error>) -> ExitCode {
    let command = A::augment_args(clap::Command::new(name));
    match taes_terminal::parse(
        command,
        &Vec::from_iter(std::env::args_os()),
        |_| (),
        A::from_arg_matches,
    )
    .map(run)
    {
        Ok(Ok(())) => ExitCode::SUCCESS,
        Ok(Err(error)) => error.report(name).into(),
        Err(status) => status.into(),
    }
}
