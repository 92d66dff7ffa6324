//! Reading the command line.

use std::ffi::OsString;
use std::io::{self, IsTerminal};

use clap::{ArgMatches, Command};

use crate::error::{Error, print};
use crate::text::escape;

/// Parses a command line. If that fails or asks for help, it is answered, and the error is the exit status.
/// `after_mistake` is given what the user has been told of a wrong call.
pub fn parse<A>(
    mut command: Command,
    args: &[OsString],
    after_mistake: impl FnOnce(&Error),
    read: impl FnOnce(&ArgMatches) -> Result<A, clap::Error>,
) -> Result<A, u8> {
    let error = match command.try_get_matches_from_mut(args) {
        Ok(matches) => match read(&matches) {
            Ok(parsed) => return Ok(parsed),
            Err(error) => error,
        },
        Err(error) => error,
    };
    // The parser quotes arguments as they are, among its own colours. So it is shown the mistake again, escaped.
    let escaped = args.iter().map(|arg| escape(arg.display()));
    let error = match command.try_get_matches_from_mut(escaped) {
        Err(again) if again.use_stderr() == error.use_stderr() => again,
        _ => clap::Error::new(error.kind()),
    };
    if error.use_stderr() {
        let _ = error.print();
        let text = error.to_string();
        let cause = text
            .split("\n\n")
            .next()
            .unwrap_or_default()
            .trim_start_matches("error: ");
        after_mistake(&Error::usage(
            Vec::from_iter(cause.lines().map(str::trim)).join(" "),
        ));
        return Err(Error::USAGE);
    }
    let shown = match io::stdout().is_terminal() {
        true => error
            .print()
            .map_err(|error| Error::writing("standard output", error)),
        false => print(error.to_string()),
    };
    Err(shown.map_or_else(|error| error.report(command.get_name()), |()| 0))
}
