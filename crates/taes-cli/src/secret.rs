//! Keys and passwords: from arguments, files, the environment or the terminal.

use std::ffi::OsStr;
use std::fs::File;
use std::path::Path;

use taes::Direction;
use taes_terminal::values::hex_option;
use taes_terminal::{Error, Result};
use zeroize::Zeroizing;

use crate::args::{KeyArgs, PasswordArgs};
use crate::text::{self, SecretBytes};

pub struct Password {
    pub bytes: SecretBytes,
    /// What the other of the two password-file options would have read, where that differs, and its name.
    pub other_reading: Option<(SecretBytes, &'static str)>,
}

/// The bytes that an option's hex stands for, where only one length is right.
pub fn hex_array<const N: usize>(option: &str, value: &OsStr) -> Result<[u8; N]> {
    let bytes = hex_option(option, value)?;
    bytes[..].try_into().map_err(|_| {
        Error::usage(format_args!(
            "{option} needs {N} bytes ({} hex digits), and this has {}",
            2 * N,
            bytes.len()
        ))
    })
}

/// A name that opens no file is not quoted: it may be the secret itself, given to the wrong option.
fn read_file(path: &Path, kind: &str) -> Result<SecretBytes> {
    let file = File::open(path)
        .map_err(|error| Error::about(format_args!("cannot open the {kind} file"), error))?;
    text::read_secret_file(file).map_err(|error| Error::about(path.display(), error))
}

/// The key, which is `parts` AES keys of one size in a row.
pub fn key(args: &KeyArgs, parts: usize) -> Result<SecretBytes> {
    let (key, advice) = if let Some(value) = &args.key {
        (hex_option("--key", value)?, "")
    } else if let Some(path) = &args.key_file {
        let not_hex = |error| {
            Error::usage(format_args!(
                "{}: a key file holds hex, and {error}; for bytes, use --raw-key-file",
                path.display()
            ))
        };
        (
            text::hex_file(&read_file(path, "key")?).map_err(not_hex)?,
            "",
        )
    } else if let Some(path) = &args.raw_key_file {
        (
            read_file(path, "key")?,
            ", or use --key-file if the file holds hex",
        )
    } else {
        return Err(Error::usage(
            "this needs a key: pass --key-file, --raw-key-file or --key. `taes keygen` makes one",
        ));
    };

    let length = key.len();
    let (lengths, rule, keygen): (&[usize], _, _) = match parts {
        1 => (
            &[16, 24, 32],
            "AES takes 16, 24 or 32 (32, 48 or 64 hex digits)",
            "taes keygen",
        ),
        _ => (
            &[32, 64],
            "XTS takes 32 or 64 (two AES keys of 128 or 256 bits)",
            "taes keygen --mode xts",
        ),
    };
    if !lengths.contains(&length) {
        return Err(Error::usage(format_args!(
            "the key has {length} bytes, and {rule}; make one with `{keygen}`{advice}"
        )));
    }
    match args.bits {
        Some(bits) if bits * parts != 8 * length => Err(Error::usage(format_args!(
            "--bits {bits} needs a key of {} bytes, and this has {length}; drop --bits, or check the key",
            bits * parts / 8
        ))),
        _ => Ok(key),
    }
}

/// The password, from the terminal if no option gives it.
pub fn password(args: &PasswordArgs, direction: Direction) -> Result<Password> {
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
    } else if let Some(path) = args.file() {
        return password_from_file(path, args.raw_password_file.is_some());
    } else {
        ask(direction)?
    };
    Ok(Password {
        bytes,
        other_reading: None,
    })
}

fn password_from_file(path: &Path, raw: bool) -> Result<Password> {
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
    Ok(Password {
        other_reading: other_reading.filter(|(other, _)| *other != bytes),
        bytes,
    })
}

/// Asks on the terminal itself, so that standard input and output stay free for the data.
fn ask(direction: Direction) -> Result<SecretBytes> {
    let prompt = |text| match rpassword::prompt_password(text) {
        Ok(line) => Ok(Zeroizing::new(line.into_bytes())),
        Err(error) if error.kind() == std::io::ErrorKind::Interrupted => {
            Err(Error::failed("interrupted"))
        }
        Err(error) => Err(Error::usage(format_args!(
            "no secret was given, and no password could be read from a terminal ({error}); pass --password-file, \
             --password-env or --key-file"
        ))),
    };
    let password = prompt("Password: ")?;
    if direction == Direction::Encrypt {
        if password.is_empty() {
            return Err(Error::usage("the password is empty; choose a long one"));
        }
        if password != prompt("Password again: ")? {
            return Err(Error::failed("the two passwords do not match; try again"));
        }
    }
    Ok(password)
}
