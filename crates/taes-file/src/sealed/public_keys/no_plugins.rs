//! Stands in for `plugin` where no program can be started, as in a browser. A plugin's keys are known, and refused.

use std::collections::HashSet;
use std::fmt;
use std::str::FromStr;

use age_core::format::{FileKey, Stanza};

use super::key_error::KeyError;
use super::prompt::User;
use crate::kind::Kind;

pub(super) struct Identity;

impl FromStr for Identity {
    type Err = ();

    fn from_str(line: &str) -> Result<Identity, ()> {
        line.starts_with("AGE-PLUGIN-")
            .then_some(Identity)
            .ok_or(())
    }
}

/// The text of a plugin's public key. The caller has checked its checksum.
pub(super) struct Recipient(String);

impl Recipient {
    pub fn plugin(&self) -> &str {
        &self.0
    }
}

impl FromStr for Recipient {
    type Err = &'static str;

    fn from_str(line: &str) -> Result<Recipient, &'static str> {
        Ok(Recipient(line.into()))
    }
}

impl fmt::Display for Recipient {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

pub(super) fn wrap(
    _: &str,
    _: &[&Recipient],
    _: &FileKey,
    _: &User,
) -> Result<(Vec<Stanza>, HashSet<String>), KeyError> {
    Err(refusal())
}

pub(super) fn unwrap(_: &Identity, _: &[Stanza], _: &User) -> Result<Option<FileKey>, KeyError> {
    Err(refusal())
}

fn refusal() -> KeyError {
    let why = "this key works through a plugin, and no program can be started from here; use the taes command";
    KeyError::new(Kind::Other, why)
}
