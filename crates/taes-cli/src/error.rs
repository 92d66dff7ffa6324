//! How the command fails, and what else it tells the user.

use std::fmt::Display;
use std::io::{self, Write};

pub const FAILED: u8 = 1;
pub const WRONG_CALL: u8 = 2;

/// What a shell reports for a program ended by SIGPIPE. Not 0: the work, and any check that it makes, is unfinished.
const CLOSED_PIPE: u8 = 141;

pub type Result<T = ()> = std::result::Result<T, Error>;

pub enum Error {
    Usage(String),
    Failed(String),
    ClosedPipe,
}

impl Error {
    pub fn usage(message: impl Display) -> Error {
        Error::Usage(message.to_string())
    }

    /// A failure that concerns the file called `name`.
    pub fn about(name: impl Display, cause: impl Display) -> Error {
        Error::Failed(format!("{name}: {cause}"))
    }

    pub fn writing(name: impl Display, error: io::Error) -> Error {
        match error.kind() {
            io::ErrorKind::BrokenPipe => Error::ClosedPipe,
            _ => Error::about(name, taes_file::format::Failure::Write(error)),
        }
    }

    /// Tells the user, and returns the exit status.
    pub fn report(self) -> u8 {
        let (message, status) = match self {
            Error::Usage(message) => (message, WRONG_CALL),
            Error::Failed(message) => (message, FAILED),
            Error::ClosedPipe => return CLOSED_PIPE,
        };
        say(message);
        status
    }
}

impl From<taes_lab::Error> for Error {
    fn from(error: taes_lab::Error) -> Error {
        if error.is_usage() {
            Error::usage(error)
        } else {
            Error::Failed(error.to_string())
        }
    }
}

/// Writes a line to standard error. File names may hold anything, so control characters are escaped. Unlike
/// `eprintln!`, it does not panic when standard error is closed.
pub fn say(message: impl Display) {
    let mut line = String::from("taes: ");
    for character in message.to_string().chars() {
        if character.is_control() {
            line.extend(character.escape_default())
        } else {
            line.push(character)
        }
    }
    line.push('\n');
    let _ = io::stderr().write_all(line.as_bytes());
}

/// Writes to standard output.
pub fn print(bytes: impl AsRef<[u8]>) -> Result {
    let mut stdout = io::stdout();
    stdout
        .write_all(bytes.as_ref())
        .and_then(|()| stdout.flush())
        .map_err(|error| Error::writing("standard output", error))
}
