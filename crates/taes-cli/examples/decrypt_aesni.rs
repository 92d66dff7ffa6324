//! The classic `decrypt_aesni` program: T-AES from standard input to standard output.

fn main() -> std::process::ExitCode {
    taes_cli::classic("decrypt_aesni", taes::Direction::Decrypt)
}
