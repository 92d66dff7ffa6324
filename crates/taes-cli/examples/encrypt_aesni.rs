//! The classic `encrypt_aesni` program: T-AES from standard input to standard output.

mod classic;

fn main() -> std::process::ExitCode {
    classic::main("encrypt_aesni", taes::Direction::Encrypt)
}
