//! The `taes` command.

use std::process::ExitCode;

fn main() -> ExitCode {
    taes_cli::run(std::env::args_os()).into()
}
