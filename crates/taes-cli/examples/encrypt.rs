//! The classic `encrypt` program: T-AES from standard input to standard output.

fn main() -> std::process::ExitCode {
    taes_cli::classic("encrypt", taes::Direction::Encrypt)
}
