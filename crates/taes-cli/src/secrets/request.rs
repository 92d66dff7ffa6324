//! What a secret is wanted for, and what may be wrong with the one that was given.

use std::fmt::Display;

use taes::{Backend, Direction};
use taes_terminal::{Error, Kind, Result};

use crate::failure::Risk;

pub struct Request {
    pub direction: Direction,
    /// For the prompt, such as "Decrypting notes.taes". Two commands in a pipeline may both ask.
    pub work: String,
    pub backend: Backend,
    pub quiet: bool,
    pub allows_odd_password: bool,
}

impl Request {
    pub fn is_encryption(&self) -> bool {
        self.direction == Direction::Encrypt
    }

    pub fn warn(&self, message: impl Display) {
        taes_terminal::warn(self.quiet, message);
    }

    /// Refuses to encrypt under a password of which this can be said, unless the user has allowed that.
    pub fn refuse_odd(&self, finding: impl Display) -> Result {
        match self.is_encryption() && !self.allows_odd_password {
            true => Err(Error::usage(format_args!(
                "{finding}. If that is meant, pass {}",
                Risk::OddPassword
            ))),
            false => Ok(()),
        }
    }
}

/// A reason to think that a password was not read as it was meant.
#[derive(Default)]
pub struct Doubt(pub Option<String>);

impl Doubt {
    /// Adds the reason to an error that a wrong password would explain.
    pub fn on<T>(&self, result: Result<T>) -> Result<T> {
        result.map_err(|error| match (error.kind(), &self.0) {
            (Kind::WrongSecret | Kind::Mismatch | Kind::Partial, Some(reason)) => {
                error.with_remark(reason)
            }
            _ => error,
        })
    }
}
