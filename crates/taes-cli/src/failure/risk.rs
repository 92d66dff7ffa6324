//! What is refused unless the user says that it is meant.

use std::fmt;

use clap::ValueEnum;

/// A sign of a likely loss, leak or wrong result. Its comments are the help text.
#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Risk {
    /// An empty input may replace a file, and an empty folder may be the input
    EmptyInput,
    /// A file may be replaced although another hard link keeps its old contents
    HardLinks,
    /// Encrypt with a password that looks like a mistake
    OddPassword,
    /// Decrypt with --mode an input that looks like something else
    OddInput,
    /// Trust that an existing folder or vault is for the age keys that are given
    UnprovenKeys,
}

/// The option that allows it.
impl fmt::Display for Risk {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let value = self.to_possible_value().ok_or(fmt::Error)?;
        write!(f, "--allow={}", value.get_name())
    }
}
