//! The classic `decrypt` program: T-AES from standard input to standard output.

mod classic;

fn main() -> std::process::ExitCode {
    classic::main("decrypt", taes::Direction::Decrypt)
}
