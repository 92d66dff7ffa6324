//! Warnings, and the report of `--json`, whether the work succeeds or fails.

use std::fmt::Display;

use serde_json::Value;
use taes_terminal::{Error, Result, escape_json, note, print_json};

/// How much the user wants to hear.
#[derive(Clone, Copy, Default)]
pub struct Report {
    pub quiet: bool,
    pub json: bool,
}

impl Report {
    pub fn warn(self, message: impl Display) {
        taes_terminal::warn(self.quiet, message);
    }

    /// Prints `report`, if one was asked for.
    pub fn print(self, report: Value, data_on_stdout: bool) -> Result {
        match self.json {
            true => print_report(report, data_on_stdout),
            false => Ok(()),
        }
    }
}

/// A report goes to standard error if standard output has the data.
fn print_report(report: Value, data_on_stdout: bool) -> Result {
    if !data_on_stdout {
        return print_json(report);
    }
    note(escape_json(report));
    Ok(())
}

/// How a failure is to be told.
pub struct FailureReport {
    pub json: bool,
    pub data_on_stdout: bool,
}

impl FailureReport {
    /// Tells the user, and the program that asked for a report. Returns the exit status.
    pub fn tell(&self, error: Error) -> u8 {
        let status = error.report("taes");
        self.print_json(&error);
        status
    }

    /// Tells only the program, if one asked.
    pub fn print_json(&self, error: &Error) {
        if self.json
            && let Some(report) = error.to_json()
        {
            // The status is that of the first failure.
            let _ = print_report(report, self.data_on_stdout);
        }
    }
}
