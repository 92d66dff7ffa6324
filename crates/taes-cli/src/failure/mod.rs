//! What goes wrong in the work on one file, before anyone has said which file that is.

mod command;
mod risk;
mod sample;
mod vault;

use std::fmt::{self, Display};
use std::io;

use serde_json::{Value, json};
use taes_file::pipeline::Fault;
use taes_file::sealed;
use taes_terminal::{Error, Kind, cannot_write};

pub use self::command::{as_argument, removal};
pub use self::risk::Risk;
pub use self::sample::{Ending, Sample};
pub use self::vault::{
    GIVE_BACK, NEEDS_A_SECRET, WAYS_ROUND_A_LOSS, describe_vault_error, is_loss, of_vault,
};

/// Why a file could not be encrypted or decrypted. The caller adds the file's name.
#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error("cannot read it: {0}")]
    Read(io::Error),
    #[error("{}", cannot_write(.0))]
    Write(io::Error),
    #[error(transparent)]
    Cipher(#[from] taes::Error),
    #[error(transparent)]
    Sealed(#[from] sealed::Error),
    #[error("bad padding")]
    Padding(Box<Sample>),
    /// A failure of this kind, for which a setting of the format may be to blame.
    #[error("{2}")]
    Setting(Suspect, Kind, String),
    #[error("{0}")]
    Lost(Box<Losses>),
    /// A failure of this kind, in words that name the cause and the remedy.
    #[error("{1}")]
    Explained(Kind, String),
    /// Anything else, in such words.
    #[error("{0}")]
    Invalid(String),
}

/// The settings that a format can suspect. `diagnose` knows the options that change them.
#[derive(Clone, Copy, Debug)]
pub enum Suspect {
    /// The call expects base64.
    Base64,
    /// GCM's IV, associated data or lengths.
    Gcm,
    /// The call expects no salt, and the input has one.
    NoSalt,
    /// The call gives a salt, and the input has another.
    GivenSalt,
    /// The call expects the header of `openssl enc`.
    Header,
    Mode,
    NoPadding,
    SectorSize,
}

impl From<Fault> for Failure {
    fn from(fault: Fault) -> Failure {
        match fault {
            Fault::Read(error) => Failure::reading(error),
            Fault::Write(error) => Failure::Write(error),
        }
    }
}

impl From<taes_tree::Error> for Failure {
    fn from(error: taes_tree::Error) -> Failure {
        match error {
            taes_tree::Error::Read(error) => Failure::Read(error),
            taes_tree::Error::Write(error) => Failure::Write(error),
            error => Failure::Explained(error.kind(), format!("{error}{}", remedy_for(&error))),
        }
    }
}

/// What follows the message of a tree's error.
fn remedy_for(error: &taes_tree::Error) -> String {
    use taes_tree::{Error::*, Obstacle};
    match error {
        InTheWay(_, Obstacle::Different) => {
            "; pass --force to replace it, or --update to do so only if it is older".into()
        }
        InTheWay(_, Obstacle::Link) => "; pass --force to replace the link".into(),
        Emptied => format!(
            ". Mount it, or if it is meant to be empty, pass {}",
            Risk::EmptyInput
        ),
        _ => String::new(),
    }
}

fn is_url(name: &str) -> bool {
    name.split_once("://").is_some_and(|(scheme, _)| {
        scheme.len() > 1
            && scheme
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || c == '+')
    })
}

impl Failure {
    /// Sorts an error met in reading into a fault of the sealed file and one of the medium.
    pub fn reading(error: io::Error) -> Failure {
        Failure::sort(error, Failure::Read)
    }

    /// The same for one met in writing.
    pub fn writing(error: io::Error) -> Failure {
        Failure::sort(error, Failure::Write)
    }

    fn sort(error: io::Error, of_medium: fn(io::Error) -> Failure) -> Failure {
        let error = match error.downcast() {
            Ok(failure) => return failure,
            Err(error) => error,
        };
        match (
            sealed::Error::find(&error),
            error.downcast::<sealed::KeyError>(),
        ) {
            (Some(error), _) => Failure::Sealed(error),
            (_, Ok(error)) => Failure::Explained(error.kind(), error.to_string()),
            (_, Err(error)) => of_medium(error),
        }
    }

    pub fn kind(&self) -> Kind {
        use taes::Error::*;
        match self {
            Failure::Read(error) => Kind::reading(error),
            Failure::Write(error) => Kind::writing(error),
            Failure::Sealed(error) => error.kind(),
            Failure::Padding(_) | Failure::Cipher(Tag) => Kind::Mismatch,
            Failure::Cipher(TooLong) => Kind::Limit,
            Failure::Lost(losses) => losses.cause.kind(),
            Failure::Explained(kind, _) | Failure::Setting(_, kind, _) => *kind,
            Failure::Cipher(_) | Failure::Invalid(_) => Kind::Other,
        }
    }

    /// The command's error, where only the file called `name` can be at fault.
    pub fn about(&self, name: impl Display) -> Error {
        let error = Error::about(&name, self).of_kind(self.kind());
        match self {
            Failure::Read(_) if is_url(&name.to_string()) => error.with_remark(
                "URLs are not read: mount that place, copy it here, or pipe a file in",
            ),
            Failure::Lost(losses) => error.with_report(losses.to_json()),
            _ => error,
        }
    }

    /// The command's error, with the name of whichever end is at fault.
    pub fn between(self, input: impl Display, output: impl Display) -> Error {
        match self {
            Failure::Write(error) => Error::writing(output, error),
            failure => failure.about(input),
        }
    }
}

/// What could not be had of a plaintext.
#[derive(Debug)]
pub struct Losses {
    /// The first thing that went wrong.
    pub cause: Failure,
    /// Each range's start and its end, which is unknown where the end of the file is lost.
    pub ranges: Vec<(u64, Option<u64>)>,
    /// The bytes of plaintext that are sound.
    pub sound: u64,
}

impl Losses {
    pub fn to_json(&self) -> Value {
        let range = |&(start, end): &(u64, Option<u64>)| json!({ "offset": start, "length": end.map(|end| end - start) });
        json!({ "lost": Value::from_iter(self.ranges.iter().map(range)), "sound_bytes": self.sound })
    }
}

impl Display for Losses {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let range = |&(start, end): &(u64, Option<u64>)| match end {
            Some(end) => format!("bytes {start} to {} ({} bytes)", end - 1, end - start),
            None => format!("byte {start} to the end"),
        };
        match Vec::from_iter(self.ranges.iter().map(range)).join(", ") {
            lost if lost.is_empty() => write!(f, "{}. All of the plaintext is sound", self.cause),
            lost => write!(f, "{}. Lost from the plaintext: {lost}", self.cause),
        }
    }
}
