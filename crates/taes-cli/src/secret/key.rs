//! Keys, and the slips that make another key than the one that was meant.

use taes_terminal::values::hex_option;
use taes_terminal::{Error, Result};

use super::file::read_file;
use crate::args::{KeyArgs, ReportArgs};
use crate::text::{self, SecretBytes};

const LONE_DIGIT: &str = "the key has a hex digit that stands alone, and was paired with its neighbour. If each group \
                          is meant as a byte, give it two digits, as in 01:02:03";

/// The key, which is `parts` AES keys of one size in a row.
pub fn key(args: &KeyArgs, parts: usize, report: &ReportArgs) -> Result<SecretBytes> {
    if args.key_file.len() > 1 {
        return Err(Error::usage(
            "only a sealed file takes several keys; give one --key-file",
        ));
    }
    let (key, doubt, advice) = if let Some(value) = &args.key {
        let doubt = text::has_lone_digit(value.as_encoded_bytes()).then_some(LONE_DIGIT);
        (hex_option("--key", value)?, doubt, "")
    } else if let Some(path) = args.key_file.first() {
        let not_hex = |error| {
            Error::usage(format_args!(
                "{}: a key file holds hex, and {error}; for bytes, use --raw-key-file",
                path.display()
            ))
        };
        let file = read_file(path, "key")?;
        let doubt = text::has_lone_digit(&file).then_some(LONE_DIGIT);
        (text::hex_file(&file).map_err(not_hex)?, doubt, "")
    } else if let Some(path) = &args.raw_key_file {
        let key = read_file(path, "key")?;
        let doubt = text::is_text(&key).then_some(
            "the file of --raw-key-file is text, and its characters were taken as the key's bytes. If it holds hex, use \
             --key-file; if a password, --password-file",
        );
        (key, doubt, ", or use --key-file if the file holds hex")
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
        _ => {
            doubt.inspect(|doubt| report.warn(doubt));
            Ok(key)
        }
    }
}
