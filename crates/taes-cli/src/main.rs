//! The `taes` command.

use std::process::ExitCode;

taes_terminal::keep_closed_streams_closed!();

fn main() -> ExitCode {
    taes_cli::run(std::env::args_os()).into()
}
