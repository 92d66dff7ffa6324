//! Passwords. One that others could know or guess is refused for encryption; whatever it has sealed still opens.

use std::path::Path;

use taes::Direction;
use taes_file::sealed::Secret;
use taes_terminal::{Error, Result};

use super::file::read_file;
use super::prompt::Terminal;
use crate::args::{PasswordArgs, ReportArgs};
use crate::text::{self, SecretBytes};

pub struct Password {
    pub bytes: SecretBytes,
    /// What the other of the two password-file options would have read, where that differs, and its name.
    pub other_reading: Option<(SecretBytes, &'static str)>,
}

/// What a password is wanted for.
pub struct Occasion<'a> {
    pub direction: Direction,
    /// For the prompt, such as "Decrypting notes.taes". Two commands in a pipeline may both ask.
    pub work: String,
    pub report: &'a ReportArgs,
}

impl Occasion<'_> {
    fn is_encryption(&self) -> bool {
        self.direction == Direction::Encrypt
    }
}

/// The password, from the terminal if no option gives it.
pub fn password(args: &PasswordArgs, occasion: &Occasion<'_>) -> Result<Password> {
    let password = read(args, occasion)?;
    if text::has_lost_characters(&password.bytes) {
        occasion.report.warn(
            "the password has characters that were not in UTF-8 and became U+FFFD, so other passwords open the same \
             files. Set the terminal or editor to UTF-8, and encrypt them again",
        );
    }
    Ok(password)
}

fn read(args: &PasswordArgs, occasion: &Occasion<'_>) -> Result<Password> {
    let bytes = if let Some(password) = &args.password {
        password.as_encoded_bytes().to_vec().into()
    } else if let Some(name) = &args.password_env {
        // The name is not quoted: a slip of `$` would make it the password itself.
        let unset = || {
            Error::usage(
                "the variable that --password-env names is not set; export it, and name it without `$`",
            )
        };
        std::env::var_os(name)
            .ok_or_else(unset)?
            .into_encoded_bytes()
            .into()
    } else if let Some(path) = args.files().first() {
        return password_from_file(path, args.raw_password_file.is_some(), occasion);
    } else {
        ask(occasion)?
    };
    Ok(Password {
        bytes,
        other_reading: None,
    })
}

fn password_from_file(path: &Path, raw: bool, occasion: &Occasion<'_>) -> Result<Password> {
    let file = read_file(path, "password")?;
    let (as_text, as_bytes) = (text::password_line(&file), text::raw_password_line(&file));
    let (bytes, other_reading) = if raw {
        (
            as_bytes,
            as_text.ok().map(|other| (other, "--password-file")),
        )
    } else {
        let bytes =
            as_text.map_err(|error| Error::usage(format_args!("{}: {error}", path.display())))?;
        (bytes, Some((as_bytes, "--raw-password-file")))
    };
    if bytes.is_empty() {
        return Err(Error::usage(format_args!(
            "{}: the first line is empty; put the password there",
            path.display()
        )));
    }
    if occasion.is_encryption() {
        if let Some(kind) = text::kind_with_public_start(&file) {
            return Err(Error::usage(format_args!(
                "{}: this is {kind}, and only its first line, which others can know, would be the password. Use a key \
                 from `taes keygen`, or a file that holds just a password",
                path.display()
            )));
        }
        if bytes.starts_with(b"age1")
            && str::from_utf8(&bytes).is_ok_and(|line| Secret::recipients(line).is_ok())
        {
            return Err(Error::usage(format_args!(
                "{}: this is an age public key, which others know, so it is no password. To seal for its owner, use -R",
                path.display()
            )));
        }
        if text::has_more_lines(&file) {
            occasion.report.warn(format_args!(
                "{}: only the first line is the password, and more follow. If it is a comment or a header, others can \
                 guess it",
                path.display()
            ));
        }
    }
    Ok(Password {
        other_reading: other_reading.filter(|(other, _)| *other != bytes),
        bytes,
    })
}

/// Asks on the terminal itself, so that standard input and output stay free for the data.
fn ask(occasion: &Occasion<'_>) -> Result<SecretBytes> {
    let failed = |error: std::io::Error| match error.kind() {
        std::io::ErrorKind::Interrupted => Error::failed("interrupted"),
        _ => Error::usage(format_args!(
            "no secret was given, and no password could be read from a terminal ({error}); pass --password-file, \
             --password-env or --key-file"
        )),
    };
    let terminal = Terminal::take_turn().map_err(failed)?;
    let prompt = format!("{}. Password: ", taes_terminal::escape(&occasion.work));
    let password = terminal.ask(&prompt).map_err(failed)?;
    if occasion.is_encryption() {
        if password.is_empty() {
            return Err(Error::usage("the password is empty; choose a long one"));
        }
        if text::has_lost_characters(&password) {
            return Err(Error::usage(
                "the terminal did not send this password in UTF-8, so some of its characters would not count. Set the \
                 terminal to UTF-8, or choose a password in ASCII",
            ));
        }
        if password != terminal.ask("Password again: ").map_err(failed)? {
            return Err(Error::failed("the two passwords do not match; try again"));
        }
    }
    Ok(password)
}
