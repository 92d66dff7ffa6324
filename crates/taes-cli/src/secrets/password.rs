//! Passwords. One that others could know or guess is refused for encryption; whatever it has sealed still opens.

use std::path::Path;

use taes::Direction;
use taes_file::sealed::Secret;
use taes_terminal::{Error, Result};

use super::file::{is_typed, read_file, read_variable};
use super::openssl::{self, Pass};
use super::prompt::Terminal;
use crate::args::{PasswordArgs, ReportArgs};
use crate::failure::Risk;
use crate::files::name_of;
use crate::text::{self, SecretBytes};
use crate::ui::report;

pub struct Password {
    pub bytes: SecretBytes,
    /// What other options would have read from its file, where that differs, each with its option.
    pub other_readings: Vec<(SecretBytes, &'static str)>,
}

impl Password {
    /// Itself, and then the others.
    pub fn readings(&self) -> Vec<(&[u8], Option<&'static str>)> {
        let others = self
            .other_readings
            .iter()
            .map(|(bytes, option)| (&bytes[..], Some(*option)));
        [(&self.bytes[..], None)]
            .into_iter()
            .chain(others)
            .collect()
    }
}

/// How often the two entries of a new password may differ.
const TRIES: usize = 3;

/// What a password is wanted for.
pub struct Occasion<'a> {
    pub direction: Direction,
    /// For the prompt, such as "Decrypting notes.taes". Two commands in a pipeline may both ask.
    pub work: String,
    pub report: &'a ReportArgs,
    pub allowed: &'a [Risk],
}

impl Occasion<'_> {
    fn is_encryption(&self) -> bool {
        self.direction == Direction::Encrypt
    }

    /// Refuses to encrypt under a password of which this can be said, unless the user has allowed that.
    pub fn refuse_odd(&self, finding: impl std::fmt::Display) -> Result {
        match self.is_encryption() && !self.allowed.contains(&Risk::OddPassword) {
            true => Err(Error::usage(format_args!(
                "{finding}. If that is meant, pass {}",
                Risk::OddPassword
            ))),
            false => Ok(()),
        }
    }
}

/// The password, from the terminal if no option gives it.
pub fn password(args: &PasswordArgs, occasion: &Occasion<'_>) -> Result<Password> {
    let password = read(args, occasion)?;
    if text::has_lost_characters(&password.bytes) {
        if occasion.is_encryption() {
            return Err(Error::usage(
                "the password has characters that were not in UTF-8 and became U+FFFD, so other passwords would open the \
                 same file. Set the terminal or editor to UTF-8, or choose a password in ASCII",
            ));
        }
        occasion.report.warn(
            "the password has characters that were not in UTF-8 and became U+FFFD, so other passwords open the same \
             files. Set the terminal or editor to UTF-8, and encrypt them again",
        );
    }
    if let Some(finding) = text::stray_ends(&password.bytes) {
        let remark = format!("password {finding}, which counts as part of it");
        occasion.refuse_odd(format_args!("the {remark}"))?;
        report::suspect_secret(format!("The {remark}"));
    }
    Ok(password)
}

/// Reads the line of `--pass stdin` now. As with `openssl`, the data may follow it there.
pub fn take_leading_line(args: &PasswordArgs) -> Result {
    if let Some(Ok(Pass::Descriptor(0))) = args.pass.as_deref().map(Pass::parse) {
        let line = openssl::line_of_descriptor(0)?;
        args.leading_line.get_or_init(|| line);
    }
    Ok(())
}

fn read(args: &PasswordArgs, occasion: &Occasion<'_>) -> Result<Password> {
    let pass = args.pass.as_deref().map(Pass::parse).transpose()?;
    let file = args
        .password_file
        .first()
        .or(args.raw_password_file.as_ref());
    let bytes = if let Some(password) = &args.password {
        password.as_encoded_bytes().to_vec().into()
    } else if let Some(name) = &args.password_env {
        read_variable(name, "--password-env")?
    } else if let Some(path) = file.filter(|path| !is_typed(path)) {
        return from_file(path, args.raw_password_file.is_some(), occasion);
    } else if let Some(path) = &args.kfile {
        let line = openssl::start_of_file(path)?;
        return from_line(
            &name_of(Some(path), "input"),
            line,
            openssl::kfile_password,
            occasion,
        );
    } else {
        match pass {
            None => ask(occasion)?,
            Some(Pass::Text(password)) => password.as_encoded_bytes().to_vec().into(),
            Some(Pass::Variable(name)) => read_variable(name, "--pass")?,
            Some(Pass::File(path)) => {
                let line = openssl::start_of_file(&path)?;
                return from_line(
                    &name_of(Some(&path), "input"),
                    line,
                    openssl::pass_password,
                    occasion,
                );
            }
            Some(Pass::Descriptor(number)) => {
                let line = args.leading_line.get().cloned();
                let line = line.map_or_else(|| openssl::line_of_descriptor(number), Ok)?;
                return from_line(
                    "the source of --pass",
                    line,
                    openssl::pass_password,
                    occasion,
                );
            }
        }
    };
    Ok(Password {
        bytes,
        other_readings: Vec::new(),
    })
}

fn from_file(path: &Path, raw: bool, occasion: &Occasion<'_>) -> Result<Password> {
    let (name, file) = (name_of(Some(path), "input"), read_file(path, "password")?);
    let bytes = match raw {
        true => text::raw_password_line(&file),
        false => text::password_line(&file)
            .map_err(|error| Error::usage(format_args!("{name}: {error}. --raw-password-file takes its bytes as they are, and `--pass file:F` as openssl does")))?,
    };
    if bytes.is_empty() {
        return Err(empty_line(&name));
    }
    if occasion.is_encryption() {
        refuse_public(&name, &file, &bytes)?;
        refuse_part_of_file(&name, &file, occasion)?;
    }
    Ok(with_other_readings(bytes, &file))
}

/// The password in the `line` that `openssl` would read of a source.
fn from_line(
    name: &str,
    file: SecretBytes,
    reading: fn(&[u8]) -> Option<SecretBytes>,
    occasion: &Occasion<'_>,
) -> Result<Password> {
    let bytes = reading(&file).ok_or_else(|| empty_line(name))?;
    if occasion.is_encryption() {
        refuse_public(name, &file, &bytes)?;
        refuse_part_of_file(name, &file, occasion)?;
        if bytes.len() < text::raw_password_line(&file).trim_ascii_end().len() {
            occasion.refuse_odd(format_args!(
                "{name}: as in `openssl`, only its start would be the password, up to a NUL or a limit of length"
            ))?;
        }
    }
    Ok(with_other_readings(bytes, &file))
}

/// The first line of several may be a comment, a header or a user's name, which others can guess.
fn refuse_part_of_file(name: &str, file: &[u8], occasion: &Occasion<'_>) -> Result {
    let finding = if text::has_more_lines(file) {
        "only the first line would be the password, and more follow; put the password alone in a file"
    } else if text::decode(file).is_ok_and(|text| text.starts_with(b"# ")) {
        "the first line would be the password, and it looks like a comment; put the password alone in a file"
    } else {
        return Ok(());
    };
    occasion.refuse_odd(format_args!("{name}: {finding}"))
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

fn with_other_readings(bytes: SecretBytes, file: &[u8]) -> Password {
    let readings = [
        (text::password_line(file).ok(), "--password-file"),
        (Some(text::raw_password_line(file)), "--raw-password-file"),
        (openssl::pass_password(file), "--pass file:"),
        (openssl::kfile_password(file), "--kfile"),
    ];
    let mut other_readings: Vec<(SecretBytes, _)> = Vec::new();
    for (reading, option) in readings {
        let is_new = |reading: &SecretBytes| {
            *reading != bytes && other_readings.iter().all(|(known, _)| known != reading)
        };
        other_readings.extend(reading.filter(is_new).map(|reading| (reading, option)));
    }
    Password {
        bytes,
        other_readings,
    }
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
    let mut preface = "";
    for _ in 0..TRIES {
        let password = terminal
            .ask(&format!("{preface}{prompt}"))
            .map_err(failed)?;
        if !occasion.is_encryption() {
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
