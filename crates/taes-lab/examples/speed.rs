//! `bin/speed`: `taes speed`, which runs the published experiment unless told otherwise.

mod front;

use taes_lab::speed;

fn main() -> std::process::ExitCode {
    front::main("speed", |args: speed::Args| {
        speed::run(args.published_by_default())
    })
}
