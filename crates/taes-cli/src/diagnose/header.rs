//! Checking that an input is a sealed file, and saying what it is instead.

use std::path::Path;

use taes_file::pipeline::Input;
use taes_file::sealed::{self, MAGIC, Slots};
use taes_file::signature::{self, Family};
use taes_terminal::{Error, Kind, Result};

use super::foreign;
use super::hints::Diagnosis;
use super::look::{Look, look_of};
use crate::failure::Failure;
use crate::files::Source;
use crate::formats::openssl;
use crate::formats::sealed::{Sealed, is_sealed};
use crate::secrets::Sources;

impl Diagnosis for Sealed {
    /// It authenticates its input, so it needs no guess beforehand.
    fn objection(&self, _: &[u8], _: &mut Input) -> Option<String> {
        None
    }

    fn explain(&self, failure: Failure, head: &[u8]) -> Failure {
        explain_sealed(failure, head)
    }
}

/// What a file that starts with `head` is, if it failed to open because it is something else.
pub fn explain_sealed(failure: Failure, head: &[u8]) -> Failure {
    use sealed::Error::{CutShort, NotSealed, WrongSecret};
    let explained = |message| Failure::Explained(Kind::WrongFormat, message);
    let is_other = match failure {
        Failure::Sealed(NotSealed) => true,
        // Only a bare stream gets this far without a header.
        Failure::Sealed(WrongSecret | CutShort) => !is_sealed(head),
        _ => false,
    };
    match (signature::recognise(head), openssl::Header::find(head)) {
        (Some(found), _) if found.is(Family::Recoded) => foreign::failure(&found),
        _ if !is_other => failure,
        (_, Some(header)) => explained(openssl_advice(&header)),
        (Some(found), _) if found.is(Family::Sealed) => explained(
            "it is almost a sealed file, but its first line has been changed; copy it again".into(),
        ),
        (Some(found), _) => explained(format!(
            "not a sealed file but {}",
            foreign::describe(&found)
        )),
        _ if matches!(failure, Failure::Sealed(NotSealed)) || look_of(head) != Look::Binary => {
            explained(format!("{NotSealed}. {}", advice_for_unknown(head)))
        }
        _ => failure,
    }
}

/// The header of a sealed file, and whether it was armored. From now on the input is not.
pub fn sealed_header(source: &mut Source, to_be_replaced: bool) -> Result<(Slots, bool)> {
    let head = source.head()?;
    let input = &mut source.input;
    let header = match signature::recognise(&head) {
        Some(found) if found.is(Family::Recoded) => Err(foreign::failure(&found)),
        _ => (input.take_off_armor(to_be_replaced))
            .and_then(|armored| Ok((input.slots()?, armored)))
            .map_err(|error| explain_sealed(Failure::reading(error), &head)),
    };
    header.map_err(|failure| failure.about(&source.name))
}

/// Checks that the input is a sealed file for a kind of secret that was given, before anyone is asked to type one.
/// Takes off its armor, and tells whether it had any.
pub fn expect_sealed(source: &mut Source, secrets: &Sources, to_be_replaced: bool) -> Result<bool> {
    if secrets.is_bare {
        return refuse_header(source).map(|()| false);
    }
    let (slots, armored) = sealed_header(source, to_be_replaced)?;
    secrets
        .ensure_kind_fits(&slots, &source.name)
        .map(|()| armored)
}

fn refuse_header(source: &mut Source) -> Result {
    if !source.head()?.starts_with(MAGIC) {
        return Ok(());
    }
    sealed_header(source, false)?;
    let why = "it is a sealed file with a header; drop --bare";
    Err(Error::about(&source.name, why).of_kind(Kind::WrongFormat))
}

/// For an `openssl enc` file where a sealed one was expected.
fn openssl_advice(header: &openssl::Header) -> String {
    format!(
        "not a sealed file but an `openssl enc` file, which does not record its settings. Decrypt it with{} the --mode \
         that made it; `taes inspect FILE --guess` finds that and the rest",
        if header.base64 { " --base64 and" } else { "" }
    )
}

/// For a file that is not sealed, and has no signature.
fn advice_for_unknown(head: &[u8]) -> &'static str {
    match look_of(head) {
        _ if head.is_empty() => "It is empty",
        Look::Text => "It is plain text",
        Look::Utf16 => "It is text in UTF-16",
        Look::Hex => {
            "It is hex: if that is a ciphertext, decode it with `xxd -r -p`, and pass the --mode that made it"
        }
        Look::Base64 => {
            "It is base64: decode a sealed file with `base64 -d`, and for any other pass --base64 and the --mode that made it"
        }
        Look::Binary => "If it was encrypted with --mode or --bare, decrypt it with the same",
    }
}

/// Someone who passes `--base64` or `--kdf` for an `openssl enc` file, but no `--mode`, needs to hear what the file is.
pub fn advice_for_wrong_call(input: &Path) -> Option<Error> {
    let mut source = input
        .is_file()
        .then(|| Source::open(Some(input), &[]))?
        .ok()?;
    let header = openssl::Header::find(&source.head().ok()?)?;
    Some(Error::usage(format_args!(
        "{}: {}",
        source.name,
        openssl_advice(&header)
    )))
}
