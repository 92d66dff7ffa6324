//! Recipients and identities, and the questions that their owners are asked.

use std::ffi::OsStr;
use std::io::Read;
use std::path::Path;

use taes_file::sealed::{Prompt, Secret};
use taes_file::text;
use taes_terminal::{Error, Result, escape, say};

use super::file::{open_file, read_file};
use super::prompt::Terminal;
use crate::files::Stream;

/// More than the public keys that fill a header take.
const MAX_RECIPIENTS_FILE: u64 = 2 << 20;

/// The value is never quoted: it may be a private key. `number` counts from 1.
pub fn recipient(value: &OsStr, number: usize) -> Result<Secret> {
    Secret::recipients(&value.to_string_lossy()).map_err(|error| match Path::new(value).is_file() {
        true => Error::usage("-r takes a public key itself; for a file that holds some, use -R"),
        false => Error::usage(format_args!("recipient {number}: {error}")),
    })
}

pub fn recipients_file(path: &Path) -> Result<Secret> {
    let file = open_file(path, "recipients").map_err(|error| {
        match Secret::recipients(&path.to_string_lossy()) {
            Ok(_) => Error::usage("-R takes a file; for a public key itself, use -r"),
            Err(_) => error,
        }
    })?;
    let mut bytes = text::SecretBytes::default();
    let result = Stream::new(file)
        .take(MAX_RECIPIENTS_FILE + 1)
        .read_to_end(&mut bytes);
    if result.map_err(|error| Error::about(path.display(), error))? as u64 > MAX_RECIPIENTS_FILE {
        return Err(refusal(
            path,
            "it is past the limit of 2 MiB for a recipients file; check the name",
        ));
    }
    let text = text::decode(&bytes).map_err(|error| refusal(path, error))?;
    Secret::recipients(&String::from_utf8_lossy(&text)).map_err(|error| refusal(path, error))
}

pub fn identity_file(path: &Path) -> Result<Secret> {
    let file = read_file(path, "identity")?;
    Secret::identities_named(&file, &path.to_string_lossy()).map_err(|error| refusal(path, error))
}

fn refusal(path: &Path, why: impl std::fmt::Display) -> Error {
    Error::usage(format_args!("{}: {why}", path.display()))
}

/// Whoever is at the terminal.
pub struct User {
    pub quiet: bool,
}

impl Prompt for User {
    fn tell(&self, message: &str) {
        say(message);
    }

    fn warn(&self, message: &str) {
        taes_terminal::warn(self.quiet, message);
    }

    fn ask(&self, question: &str) -> Option<String> {
        let question = format!("{}: ", escape(question.trim_end_matches([':', ' '])));
        let mut answer = Terminal::take_turn().ok()?.ask(&question).ok()?;
        String::from_utf8(std::mem::take(&mut *answer)).ok()
    }
}
