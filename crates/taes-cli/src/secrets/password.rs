//! Passwords. One that others could know or guess is refused for encryption; whatever it has sealed still opens.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use taes_file::sealed::Secret;
use taes_file::text::{self, SecretBytes};
use taes_terminal::{Error, Result};

use super::file::{is_typed, path_of, read_file, read_variable};
use super::openssl::{self, Start};
use super::prompt::Terminal;
use super::request::{Doubt, Request};
use crate::files::{STANDARD_INPUT, name_of};

/// How often the two entries of a new password may differ.
const TRIES: usize = 3;

pub enum PasswordSource {
    Text(OsString),
    Variable {
        name: OsString,
        option: &'static str,
    },
    /// The first line of a text file, however it was saved.
    File(PathBuf),
    /// Every byte before a file's first LF.
    RawFile(PathBuf),
    /// A file as openssl's `-pass file:` reads it.
    PassFile(PathBuf),
    /// A file as openssl's `-kfile` reads it.
    Kfile(PathBuf),
    /// A descriptor as openssl's `-pass fd:` reads it.
    Descriptor(i32),
    /// The line that has already been read from standard input.
    Line(Start),
    Terminal,
}

pub struct Password {
    pub bytes: SecretBytes,
    /// Whether `openssl -pass file:` would take another password from the same file.
    differs_in_openssl: bool,
    /// Whether the user asked for a way to read a file that gives openssl's password.
    is_as_in_openssl: bool,
}

impl Password {
    /// Why it may not be the one that was meant, perhaps for a file of `openssl enc`.
    pub fn doubt(&self, for_openssl: bool) -> Doubt {
        const DIFFERS: &str = "`openssl` would read another password from this file: on Unix it keeps a CR, a byte-order \
            mark or UTF-16, and it stops at a NUL or after 1023 bytes. To agree with it, use --pass file:F";
        Doubt(match for_openssl && self.differs_in_openssl {
            true => Some(DIFFERS.into()),
            false => text::stray_ends(&self.bytes)
                .map(|finding| format!("The password {finding}, which counts as part of it")),
        })
    }

    /// Whether there is such a doubt, and the user has not settled it by reading openssl's password in openssl's way.
    pub fn is_ambiguous(&self, for_openssl: bool) -> bool {
        self.doubt(for_openssl).0.is_some() && !(for_openssl && self.is_as_in_openssl)
    }
}

impl PasswordSource {
    /// The file that it is read from.
    pub fn file(&self) -> Option<PathBuf> {
        use PasswordSource::*;
        match self {
            File(path) | RawFile(path) | PassFile(path) | Kfile(path) => Some(path_of(path)),
            Descriptor(0) => Some(STANDARD_INPUT.into()),
            Descriptor(number) => Some(format!("/dev/fd/{number}").into()),
            Text(_) | Variable { .. } | Line(_) | Terminal => None,
        }
    }

    /// Reads the line of standard input now, if that is the source, so that the data may follow it there.
    pub fn take_from_standard_input(self) -> Result<PasswordSource> {
        match self {
            PasswordSource::Descriptor(0) => {
                openssl::start_of_descriptor(0).map(PasswordSource::Line)
            }
            other => Ok(other),
        }
    }

    pub fn read(&self, request: &Request) -> Result<Password> {
        use PasswordSource::*;
        const PASS: &str = "the source of --pass";
        let name = |path: &Path| name_of(Some(path), "input");
        let mut differs_in_openssl = false;
        let bytes = match self {
            Text(password) => password.as_encoded_bytes().to_vec().into(),
            Variable { name, option } => read_variable(name, option)?,
            File(path) | RawFile(path) if !is_typed(path) => {
                let file = read_file(path, "password")?;
                let bytes = first_line(&name(path), &file, matches!(self, RawFile(_)), request)?;
                differs_in_openssl = openssl::pass_password(&file).as_ref() != Some(&bytes);
                bytes
            }
            File(_) | RawFile(_) | Terminal => ask(request)?,
            PassFile(path) | Kfile(path) => {
                let reading = match self {
                    Kfile(_) => openssl::kfile_password,
                    _ => openssl::pass_password,
                };
                let start = openssl::start_of_file(path)?;
                as_in_openssl(&name(path), &start, reading, request)?
            }
            Descriptor(number) => {
                let start = openssl::start_of_descriptor(*number)?;
                as_in_openssl(PASS, &start, openssl::pass_password, request)?
            }
            Line(line) => as_in_openssl(PASS, line, openssl::pass_password, request)?,
        };
        if text::has_lost_characters(&bytes) {
            const LOST: &str = "the password has characters that were not in UTF-8 and became U+FFFD, so other passwords open \
                the same files. Set the terminal or editor to UTF-8";
            if request.is_encryption() {
                return Err(Error::usage(format_args!(
                    "{LOST}, or choose a password in ASCII"
                )));
            }
            request.warn(format_args!("{LOST}, and encrypt them again"));
        }
        if let Some(finding) = text::stray_ends(&bytes) {
            request.refuse_odd(format_args!(
                "the password {finding}, which would count as part of it"
            ))?;
        }
        Ok(Password {
            bytes,
            differs_in_openssl,
            is_as_in_openssl: !differs_in_openssl
                && !matches!(self, Text(_) | Variable { .. } | File(_) | Terminal),
        })
    }
}

fn first_line(name: &str, file: &[u8], raw: bool, request: &Request) -> Result<SecretBytes> {
    let not_text = |error| {
        Error::usage(format_args!(
            "{name}: {error}. --raw-password-file takes its bytes as they are, and `--pass file:F` as openssl does"
        ))
    };
    let bytes = match raw {
        true => text::raw_password_line(file),
        false => text::password_line(file).map_err(not_text)?,
    };
    if bytes.is_empty() {
        return Err(empty_line(name));
    } else if request.is_encryption() {
        refuse_public(name, file, &bytes)?;
        refuse_part_of_file(name, file, false, request)?;
    }
    Ok(bytes)
}

/// The password that one of openssl's ways of `reading` finds in a file with this `start`.
fn as_in_openssl(
    name: &str,
    start: &Start,
    reading: fn(&[u8]) -> Option<SecretBytes>,
    request: &Request,
) -> Result<SecretBytes> {
    let file = &start.bytes;
    let bytes = reading(file).ok_or_else(|| empty_line(name))?;
    if request.is_encryption() {
        refuse_public(name, file, &bytes)?;
        refuse_part_of_file(name, file, start.hides_rest, request)?;
        if bytes.len() < text::raw_password_line(file).trim_ascii_end().len() {
            request.refuse_odd(format_args!(
                "{name}: as in `openssl`, only its start would be the password, up to a NUL or a limit of length"
            ))?;
        }
    }
    Ok(bytes)
}

/// The first line of several may be a comment, a header or a user's name, which others can guess.
fn refuse_part_of_file(name: &str, file: &[u8], hides_rest: bool, request: &Request) -> Result {
    let comment: &[u8] = if hides_rest { b"#" } else { b"# " };
    let finding = if text::has_more_lines(file) {
        "only the first line would be the password, and more follow; put the password alone in a file"
    } else if text::decode(file).is_ok_and(|text| text.starts_with(comment)) {
        "the first line would be the password, and it looks like a comment; put the password alone in a file"
    } else {
        return Ok(());
    };
    request.refuse_odd(format_args!("{name}: {finding}"))
}

fn empty_line(name: &str) -> Error {
    Error::usage(format_args!(
        "{name}: the first line is empty; put the password there"
    ))
}

fn refuse_public(name: &str, file: &[u8], password: &[u8]) -> Result {
    if let Some(kind) = text::kind_with_public_start(file) {
        return Err(Error::usage(format_args!(
            "{name}: this is {kind}, and only its first line, which others can know, would be the password. Use a key \
             from `taes keygen`, or a file that holds just a password"
        )));
    }
    if password.starts_with(b"age1")
        && str::from_utf8(password).is_ok_and(|line| Secret::recipients(line).is_ok())
    {
        return Err(Error::usage(format_args!(
            "{name}: this is an age public key, which others know, so it is no password. To seal for its owner, use -R"
        )));
    }
    Ok(())
}

/// Asks on the terminal itself, so that standard input and output stay free for the data.
fn ask(request: &Request) -> Result<SecretBytes> {
    let failed = |error: std::io::Error| match error.kind() {
        std::io::ErrorKind::Interrupted => Error::failed("interrupted"),
        _ => Error::usage(format_args!(
            "no secret was given, and no password could be read from a terminal ({error}); pass --password-file, \
             --password-env or --key-file"
        )),
    };
    let terminal = Terminal::take_turn().map_err(failed)?;
    let prompt = format!("{}. Password: ", taes_terminal::escape(&request.work));
    let mut preface = "";
    for _ in 0..TRIES {
        let password = terminal
            .ask(&format!("{preface}{prompt}"))
            .map_err(failed)?;
        if !request.is_encryption() {
            return Ok(password);
        }
        if password.is_empty() {
            return Err(Error::usage("the password is empty; choose a long one"));
        }
        if text::has_lost_characters(&password) {
            return Err(Error::usage(
                "the terminal did not send this password in UTF-8, so some of its characters would not count. Set the \
                 terminal to UTF-8, or choose a password in ASCII",
            ));
        }
        if password == terminal.ask("Password again: ").map_err(failed)? {
            return Ok(password);
        }
        preface = "The two passwords do not match; try again.\n";
    }
    Err(Error::failed(format_args!(
        "the two passwords did not match in {TRIES} tries"
    )))
}
