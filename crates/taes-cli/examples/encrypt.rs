//! The classic `encrypt` program: T-AES from standard input to standard output.

mod classic;

fn main() -> std::process::ExitCode {
    classic::main("encrypt", taes::Direction::Encrypt)
}
