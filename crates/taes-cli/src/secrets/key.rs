//! Keys, and the slips that make another key than the one that was meant.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use taes_file::text::{self, SecretBytes};
use taes_terminal::{Error, Result};

use super::file::{is_typed, path_of, read_file, read_variable};
use super::prompt::Terminal;
use super::request::Request;
use crate::files::name_of;

const LONE_DIGIT: &str = "the key has a hex digit that stands alone, and is paired with its neighbour. If each group is \
    meant as a byte, give it two digits, as in 01:02:03; if not, remove what separates the digits";

const IS_TEXT: &str = "the file of --raw-key-file is text, and its characters are taken as the key's bytes. If it holds \
    hex, use --key-file; if base64, decode it first; if a password, use --password-file. If the characters are the key, \
    give their hex (`xxd -p`) to --key-file";

pub enum KeySource {
    Hex(OsString),
    Variable(OsString),
    File(PathBuf),
    RawFile(PathBuf),
}

impl KeySource {
    pub fn file(&self) -> Option<PathBuf> {
        match self {
            KeySource::File(path) | KeySource::RawFile(path) => Some(path_of(path)),
            _ => None,
        }
    }

    /// The key, which is `parts` AES keys of one size in a row. One that was probably meant otherwise is only tried,
    /// and only where a wrong key is sure to show.
    pub fn read(
        &self,
        parts: usize,
        bits: Option<usize>,
        trial: Option<&Request>,
    ) -> Result<SecretBytes> {
        let (key, doubt) = self.bytes()?;
        self.check_length(&key, parts, bits)?;
        if let Some(doubt) = doubt {
            trial.ok_or_else(|| Error::usage(doubt))?.warn(doubt);
        }
        Ok(key)
    }

    /// The bytes, and why they may not be the ones that were meant.
    fn bytes(&self) -> Result<(SecretBytes, Option<&'static str>)> {
        let from_hex = |text: &[u8], subject: &str, file: Option<&Path>| {
            let key = text::hex_file(text).map_err(|cause| {
                Error::usage(format_args!(
                    "{subject} hex, and {cause}{}",
                    remedy_for_other_than_hex(text, file)
                ))
            })?;
            Ok((key, text::has_lone_digit(text).then_some(LONE_DIGIT)))
        };
        match self {
            KeySource::Hex(value) if is_path(value) => Err(Error::usage(
                "--key takes hex, and this is the name of a file; use --key-file",
            )),
            KeySource::Hex(value) => from_hex(value.as_encoded_bytes(), "--key takes", None),
            KeySource::Variable(name) => from_hex(
                &read_variable(name, "--key-env")?,
                "the variable of --key-env must hold",
                None,
            ),
            KeySource::File(path) => {
                let text = match is_typed(path) {
                    true => Terminal::take_turn()
                        .and_then(|terminal| terminal.ask("Key: "))
                        .map_err(|error| {
                            Error::about("cannot read the key from the terminal", error)
                        })?,
                    false => read_file(path, "key")?,
                };
                from_hex(
                    &text,
                    &format!("{}: a key file holds", name_of(Some(path), "input")),
                    Some(path),
                )
            }
            KeySource::RawFile(path) => {
                let key = read_file(path, "key")?;
                let doubt = text::is_text(&key).then_some(IS_TEXT);
                Ok((key, doubt))
            }
        }
    }

    fn check_length(&self, key: &[u8], parts: usize, bits: Option<usize>) -> Result {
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
            let remedy =
                matches!(self, KeySource::RawFile(_)).then(|| remedy_for_other_than_bytes(key));
            let remedy = remedy
                .flatten()
                .unwrap_or(format!("make one with `{keygen}`"));
            return Err(Error::usage(format_args!(
                "the key has {length} bytes, and {rule}; {remedy}"
            )));
        }
        match bits {
            Some(bits) if bits * parts != 8 * length => Err(Error::usage(format_args!(
                "--bits {bits} needs a key of {} bytes, and this has {length}; drop --bits, or check the key",
                bits * parts / 8
            ))),
            _ => Ok(()),
        }
    }
}

/// Whether the value of `--key` is no key, and looks like a path.
fn is_path(value: &OsStr) -> bool {
    let (path, text) = (Path::new(value), value.as_encoded_bytes());
    text::hex_file(text).is_err()
        && (path.is_file() || path.has_root() && !text::is_base64_key(text))
}

const DECODE_BASE64: &str =
    "decode it into a file, as with `base64 -d`, and pass that to --raw-key-file";

/// What else `text`, which is no hex, may be, as the end of a message.
fn remedy_for_other_than_hex(text: &[u8], file: Option<&Path>) -> String {
    const AS_BYTES: &str = "its characters themselves are the key, put them in a file with no line end for --raw-key-file";
    let is_text_key = text::KEY_LENGTHS.contains(&text.trim_ascii().len()) && text::is_text(text);
    if text::is_base64_key(text) {
        let or = if is_text_key {
            format!(". If {AS_BYTES}")
        } else {
            String::new()
        };
        format!("; {DECODE_BASE64}{or}")
    } else if let Some(kind) =
        text::kind_with_public_start(text).filter(|kind| !kind.contains("JSON"))
    {
        format!(
            ": it is {kind}. An identity goes to -i and a public key to -R; `taes keygen` makes an AES key"
        )
    } else if file.is_some() && !text::is_text(text) && text::KEY_LENGTHS.contains(&text.len()) {
        "; for bytes, use --raw-key-file".into()
    } else if text::is_mostly_hex(text) {
        String::new()
    } else if is_text_key {
        format!(". If {AS_BYTES}; if it is a password, use --password-file")
    } else {
        ". If it is a password, use --password-file".into()
    }
}

/// What a file of `--raw-key-file` may be, which has the length of no key.
fn remedy_for_other_than_bytes(file: &[u8]) -> Option<String> {
    let line = file
        .strip_suffix(b"\n")
        .map(|line| line.strip_suffix(b"\r").unwrap_or(line));
    if text::hex_file(file).is_ok_and(|key| !key.is_empty()) {
        Some("use --key-file if the file holds hex".into())
    } else if text::is_base64_key(file) {
        Some(format!("it looks like base64: {DECODE_BASE64}"))
    } else {
        line.filter(|line| text::KEY_LENGTHS.contains(&line.len()))
            .map(|_| "the file has a line end, which counts; save it without one".into())
    }
}
