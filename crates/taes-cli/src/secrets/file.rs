//! The file or variable that holds a key or a password.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use taes_file::text::{self, SecretBytes};
use taes_terminal::{Error, Kind, Result, streams};

use crate::files::{STANDARD_INPUT, Stream, is_standard_stream, name_of, named};

/// The file that an argument stands for.
pub fn path_of(argument: &Path) -> PathBuf {
    named(Some(argument))
        .unwrap_or(STANDARD_INPUT.as_ref())
        .into()
}

/// Whether an argument stands for a terminal, where a secret would show as it is typed.
pub fn is_typed(argument: &Path) -> bool {
    is_standard_stream(argument) && io::stdin().is_terminal()
}

/// Opens the file of a `kind` of secret, which is standard input for `-`.
pub fn open_file(path: &Path, kind: &str) -> Result<File> {
    // Opening /dev/stdin anew would fail for a socket.
    let is_standard = path_of(path) == Path::new(STANDARD_INPUT);
    let file = if is_standard {
        streams::input()
    } else {
        File::open(path)
    };
    file.map_err(|error| cannot_open(path, kind, &error))
}

fn cannot_open(path: &Path, kind: &str, error: &io::Error) -> Error {
    let remedy = match error.kind() {
        io::ErrorKind::NotFound => "; check the name",
        io::ErrorKind::PermissionDenied => {
            "; run this as a user who may read it, or give it to this one with `chown`"
        }
        _ => "",
    };
    let message = match may_be_secret(path, kind) {
        true => format!(
            "cannot open the {kind} file: {error}{remedy}. Its name is not shown, in case it is the secret itself"
        ),
        false => format!(
            "cannot open the {kind} file {}: {error}{remedy}",
            path.display()
        ),
    };
    Error::failed(message).of_kind(Kind::reading(error))
}

/// Whether a name that opens no file could be the secret, given to the wrong option.
fn may_be_secret(path: &Path, kind: &str) -> bool {
    const ENDINGS: [&str; 10] = [
        "txt", "key", "pw", "pwd", "pass", "hex", "bin", "pem", "pub", "id",
    ];
    let is_in_a_folder = path
        .ancestors()
        .skip(1)
        .any(|folder| folder.parent().is_some() && folder.is_dir());
    let has_ending = path
        .extension()
        .is_some_and(|ending| ENDINGS.map(OsStr::new).contains(&ending));
    // The shortest key has 16 characters.
    let is_too_short = kind != "password" && path.as_os_str().len() < 16;
    !(path_of(path).exists() || is_in_a_folder || has_ending || is_too_short)
}

pub fn read_file(path: &Path, kind: &str) -> Result<SecretBytes> {
    let name = name_of(Some(path), "input");
    let bytes = text::read_secret_file(Stream::new(open_file(path, kind)?))
        .map_err(|error| Error::about(&name, error).of_kind(Kind::Read))?;
    if bytes.is_empty() && is_standard_stream(path) {
        return Err(Error::usage(format_args!(
            "{name} holds no {kind}: it is empty, or another secret has been read from it"
        )));
    }
    Ok(bytes)
}

/// The value of the variable that `option` names. The name is not quoted: a slip of `$` would make it the secret.
pub fn read_variable(name: &OsStr, option: &str) -> Result<SecretBytes> {
    let unset = || {
        Error::usage(format_args!(
            "the variable that {option} names is not set; export it, and name it without `$`"
        ))
    };
    Ok(std::env::var_os(name)
        .ok_or_else(unset)?
        .into_encoded_bytes()
        .into())
}
