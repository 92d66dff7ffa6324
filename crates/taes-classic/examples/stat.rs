//! `bin/stat`: `taes stat` as a program of its own.

mod front;

fn main() -> std::process::ExitCode {
    front::main("stat", taes_lab::stat::run)
}
