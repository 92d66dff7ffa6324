//! Where the report of `--json` goes, whether the work succeeds or fails.

use std::cell::Cell;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use clap::{ArgMatches, FromArgMatches};
use clap_lex::OsStrExt;
use serde_json::Value;
use taes_terminal::{Error, Kind, Result, note_json, print_json};

use crate::args::Cli;
use crate::files::named;
use crate::os;

thread_local! {
    static SUSPICION: Cell<Option<String>> = const { Cell::new(None) };
}

/// Has `remark` added to the command's error, should it fail as it would with a wrong secret.
pub fn suspect_secret(remark: String) {
    SUSPICION.set(Some(remark));
}

/// Prints a report, beside the data if that goes to standard output.
pub fn print(report: Value, data_on_stdout: bool) -> Result {
    if data_on_stdout {
        note_json(report);
        return Ok(());
    }
    print_json(report)
}

/// A command line, and what any command's options say of its report.
pub struct Call {
    pub cli: Cli,
    pub on_failure: OnFailure,
}

pub struct OnFailure {
    json: bool,
    data_on_stdout: bool,
}

impl OnFailure {
    fn new(json: bool, command: &str, output: Option<&Path>) -> OnFailure {
        let is_stdout =
            |path: &Path| named(Some(path)).is_none() || os::descriptor_named(path) == Some(1);
        OnFailure {
            json,
            data_on_stdout: output.map_or(matches!(command, "encrypt" | "decrypt"), is_stdout),
        }
    }

    /// For a command line that does not parse. The parser gives up at the first mistake, so this reads past it.
    pub fn of_unparsed(args: &[OsString]) -> OnFailure {
        let args = clap_lex::RawArgs::new(args.iter().skip(1));
        let cursor = &mut args.cursor();
        let command = args.peek_os(cursor).and_then(|word| word.to_str());
        let (mut json, mut output) = (false, None);
        while let Some(word) = args.next(cursor).filter(|word| !word.is_escape()) {
            let attached = match (word.to_long(), word.to_short()) {
                (Some((Ok("json"), _)), _) => {
                    json = true;
                    continue;
                }
                (Some((Ok("output"), value)), _) => value,
                (_, Some(mut letters)) => {
                    if letters.find(|letter| !matches!(letter, Ok('f' | 'q'))) != Some(Ok('o')) {
                        continue;
                    }
                    letters
                        .next_value_os()
                        .map(|value| value.strip_prefix("=").unwrap_or(value))
                }
                _ => continue,
            };
            output = attached.or(args.peek_os(cursor)).map(Path::new);
        }
        OnFailure::new(json, command.unwrap_or_default(), output)
    }

    /// Tells the user, and the program that asked for a report. Returns the exit status.
    pub fn report(&self, error: Error) -> u8 {
        let error = match (error.kind(), SUSPICION.take()) {
            (Kind::WrongSecret | Kind::Mismatch | Kind::Partial, Some(remark)) => {
                error.with_remark(remark)
            }
            _ => error,
        };
        let status = error.report("taes");
        self.print_json(&error);
        status
    }

    /// Tells only the program, if one asked.
    pub fn print_json(&self, error: &Error) {
        if let Some(report) = error.to_json().filter(|_| self.json) {
            // The status is that of the first failure.
            let _ = print(report, self.data_on_stdout);
        }
    }
}

impl FromArgMatches for Call {
    fn from_arg_matches(matches: &ArgMatches) -> std::result::Result<Call, clap::Error> {
        // In another package's process, this may not be the first call.
        SUSPICION.take();
        let (command, mut options) = matches.subcommand().unwrap_or(("", matches));
        while let Some((_, inner)) = options.subcommand() {
            options = inner;
        }
        let json = matches!(options.try_get_one("json"), Ok(Some(true)));
        let output = options.try_get_one::<PathBuf>("path").ok().flatten();
        Ok(Call {
            cli: Cli::from_arg_matches(matches)?,
            on_failure: OnFailure::new(json, command, output.map(PathBuf::as_path)),
        })
    }

    fn update_from_arg_matches(
        &mut self,
        matches: &ArgMatches,
    ) -> std::result::Result<(), clap::Error> {
        Call::from_arg_matches(matches).map(|call| *self = call)
    }
}
