//! How a command fails, and how it prints its result.

use std::fmt::{self, Display};
use std::io::{self, ErrorKind};

use serde_json::{Map, Value, json};

use crate::streams;
use crate::text::{escape_json, say_as};
use taes_file::Kind;

/// What a command returns.
pub type Result<T = (), E = Error> = std::result::Result<T, E>;

/// Why a command failed. Its message names the cause and the remedy.
#[derive(Debug)]
pub struct Error {
    message: String,
    status: u8,
    kind: Kind,
    /// What its report holds beside the error.
    fields: Map<String, Value>,
    /// Whether the command has printed its report already.
    is_reported: bool,
}

impl Error {
    const FAILED: u8 = 1;
    /// The exit status of a wrong call.
    pub const USAGE: u8 = 2;
    /// What a shell reports for a program ended by SIGPIPE. Not 0: the work, and any check that it makes, is unfinished.
    const CLOSED_PIPE: u8 = 141;

    fn new(status: u8, kind: Kind, message: impl Display) -> Error {
        Error {
            message: message.to_string(),
            status,
            kind,
            fields: Map::new(),
            is_reported: false,
        }
    }

    /// The call was wrong.
    pub fn usage(message: impl Display) -> Error {
        Error::new(Error::USAGE, Kind::Usage, message)
    }

    /// The work failed.
    pub fn failed(message: impl Display) -> Error {
        Error::new(Error::FAILED, Kind::Other, message)
    }

    /// A failure that concerns the file called `name`.
    pub fn about(name: impl Display, cause: impl Display) -> Error {
        Error::failed(format_args!("{name}: {cause}"))
    }

    /// The output called `name` could not be written. If its reader has seen enough, the command ends in silence.
    pub fn writing(name: impl Display, error: io::Error) -> Error {
        // An output may refuse what it is given, in words of its own.
        let error = match error.downcast() {
            Ok(refusal) => return refusal,
            Err(error) => error,
        };
        let mut failure = Error::about(name, cannot_write(&error)).of_kind(Kind::writing(&error));
        if error.kind() == ErrorKind::BrokenPipe {
            failure.status = Error::CLOSED_PIPE;
        }
        failure
    }

    /// The same failure, known to be of this kind.
    pub fn of_kind(self, kind: Kind) -> Error {
        Error { kind, ..self }
    }

    /// The same failure, whose report also has the fields of the object `report`.
    pub fn with_report(mut self, report: Value) -> Error {
        if let Value::Object(fields) = report {
            self.fields.extend(fields);
        }
        self
    }

    /// The same failure, of a command that has printed its report already.
    pub fn without_report(self) -> Error {
        Error {
            is_reported: true,
            ..self
        }
    }

    /// The same failure, with a sentence added to its message.
    pub fn with_remark(self, remark: impl Display) -> Error {
        Error {
            message: format!("{}. {remark}", self.message),
            ..self
        }
    }

    /// What went wrong, for programs.
    pub fn kind(&self) -> Kind {
        self.kind
    }

    /// The report for `--json`, unless the command is to end in silence.
    pub fn to_json(&self) -> Option<Value> {
        let mut report = Value::Object(self.fields.clone());
        report["error"] = json!({ "kind": self.kind.name(), "message": self.message });
        (self.status != Error::CLOSED_PIPE && !self.is_reported).then_some(report)
    }

    /// Tells the user, in the name of `program`, and returns the exit status.
    pub fn report(&self, program: &str) -> u8 {
        if self.status != Error::CLOSED_PIPE {
            say_as(program, &self.message);
        }
        self.status
    }
}

impl From<taes::Error> for Error {
    fn from(error: taes::Error) -> Error {
        Error::failed(error)
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

/// A failure to write, with its remedy.
pub fn cannot_write(error: &io::Error) -> String {
    use ErrorKind::*;
    let remedy = match error.kind() {
        StorageFull | QuotaExceeded | FileTooLarge => "; make room, or write it elsewhere",
        PermissionDenied | ReadOnlyFilesystem => "; choose a place that you may write to",
        NotFound => "; create its folder first",
        AlreadyExists => "; pass --force to replace it",
        _ => "",
    };
    format!("cannot write the output: {error}{remedy}")
}

/// Writes to standard output.
pub fn print(bytes: impl AsRef<[u8]>) -> Result {
    streams::write_output(bytes.as_ref()).map_err(|error| Error::writing("standard output", error))
}

/// Writes a line of JSON to standard output.
pub fn print_json(report: impl Display) -> Result {
    print(escape_json(report) + "\n")
}
