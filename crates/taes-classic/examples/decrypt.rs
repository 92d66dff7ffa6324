//! The classic `decrypt` program: T-AES from standard input to standard output.

taes_terminal::keep_closed_streams_closed!();

fn main() -> std::process::ExitCode {
    taes_cli::classic("decrypt", taes::Direction::Decrypt)
}
