//! The classic `decrypt` program: T-AES from standard input to standard output.

fn main() -> std::process::ExitCode {
    taes_cli::classic("decrypt", taes::Direction::Decrypt)
}
