//! Where the report of `--json` goes, whether the work succeeds or fails.

use std::cell::Cell;
use std::path::{Path, PathBuf};

use clap::{ArgMatches, FromArgMatches};
use serde_json::Value;
use taes_terminal::{Error, Kind, Result, note_json, print_json};

use crate::args::Cli;
use crate::os;
use crate::source::named;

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
    /// Tells the user, and the program that asked for a report. Returns the exit status.
    pub fn report(&self, error: Error) -> u8 {
        let error = match (error.kind(), SUSPICION.take()) {
            (Kind::WrongSecret | Kind::Mismatch | Kind::Partial, Some(remark)) => {
                error.with_remark(remark)
            }
            _ => error,
        };
        let report = error.to_json().filter(|_| self.json);
        let status = error.report("taes");
        if let Some(report) = report {
            // The status is that of the first failure.
            let _ = print(report, self.data_on_stdout);
        }
        status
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
        let is_stdout =
            |path: &Path| named(Some(path)).is_none() || os::descriptor_named(path) == Some(1);
        let data_on_stdout = match options.try_get_one::<PathBuf>("path") {
            Ok(Some(output)) => is_stdout(output),
            _ => matches!(command, "encrypt" | "decrypt"),
        };
        Ok(Call {
            cli: Cli::from_arg_matches(matches)?,
            on_failure: OnFailure {
                json: matches!(options.try_get_one("json"), Ok(Some(true))),
                data_on_stdout,
            },
        })
    }

    fn update_from_arg_matches(
        &mut self,
        matches: &ArgMatches,
    ) -> std::result::Result<(), clap::Error> {
        Call::from_arg_matches(matches).map(|call| *self = call)
    }
}
