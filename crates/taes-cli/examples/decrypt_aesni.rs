//! The classic `decrypt_aesni` program: T-AES from standard input to standard output.

mod classic;

fn main() -> std::process::ExitCode {
    classic::main("decrypt_aesni", taes::Direction::Decrypt)
}
