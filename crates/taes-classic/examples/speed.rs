//! `bin/speed`: `taes speed`, which runs the published experiment unless told otherwise.

mod front;

use taes_lab::speed;

/// Time the cipher beside OpenSSL, by default as the published experiment does
///
/// That experiment measures each row 100,000 times, however long it takes: about a minute on a
/// recent CPU, and several on a slow or busy one, or with slow backends. Pass `--seconds 10` for
/// the same rows in about ten seconds.
///
/// With --mode, --bytes or --sweep it is `taes speed`, which measures for up to about ten seconds,
/// unless three measurements of each row take longer. Lists are separated by commas.
#[derive(clap::Args)]
struct Program {
    #[command(flatten)]
    args: speed::Args,
}

fn main() -> std::process::ExitCode {
    front::main("speed", |Program { args }| {
        speed::run(args.published_by_default())
    })
}
