use std::fmt;

/// Why a command failed. Its message names the cause and the remedy.
#[derive(Debug)]
pub struct Error {
    message: String,
    usage: bool,
}

impl Error {
    /// Whether the call was wrong (exit status 2), as opposed to the work failing (status 1).
    pub fn is_usage(&self) -> bool {
        self.usage
    }

    pub(crate) fn usage(message: impl fmt::Display) -> Error {
        Error {
            message: message.to_string(),
            usage: true,
        }
    }

    pub(crate) fn failed(message: impl fmt::Display) -> Error {
        Error {
            message: message.to_string(),
            usage: false,
        }
    }
}

impl From<taes::Error> for Error {
    fn from(error: taes::Error) -> Error {
        Error::failed(error)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}
