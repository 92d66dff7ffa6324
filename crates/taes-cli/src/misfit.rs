//! Checking that an input is in the format that the options ask for, and saying what it is instead.

use taes::Direction;
use taes_file::sealed::{self, MAGIC, Slots};
use taes_terminal::{Error, Kind, Result};

use crate::args::{ConvertArgs, ModeName};
use crate::failure::Failure;
use crate::foreign::{self, ARMORED, LUKS, OPENSSL, SEALED, Wrapping};
use crate::format::base64::{Look, look_of};
use crate::format::{Format, armor, openssl};
use crate::secret::Given;
use crate::source::{Source, named};

/// The header of a sealed file, and whether it was armored. From now on the input is not.
pub fn sealed_header(source: &mut Source, to_be_replaced: bool) -> Result<(Slots, bool)> {
    let head = source.head()?;
    if let Some(header) = openssl::Header::find(&head) {
        return Err(Error::about(&source.name, openssl_advice(&header)).of_kind(Kind::WrongFormat));
    }
    let found = foreign::recognise(&head);
    if let Some(found) = found
        .as_ref()
        .filter(|found| found.wrapping == Wrapping::Recoded)
    {
        return Err(found.failure().about(&source.name));
    }
    let Source { name, input, .. } = source;
    let header = armor::take_off(input, to_be_replaced).and_then(|armored| {
        Ok((
            Slots::read(&mut input.peeking()).map_err(Failure::reading)?,
            armored,
        ))
    });
    header.map_err(|failure| match (failure, found) {
        (Failure::Sealed(sealed::Error::NotSealed), Some(found)) if found.is(&foreign::SEALED) => {
            found.failure().about(name)
        }
        (Failure::Sealed(sealed::Error::NotSealed), Some(found)) => {
            Error::about(name, format_args!("not a sealed file but {found}"))
                .of_kind(Kind::WrongFormat)
        }
        (failure @ Failure::Sealed(sealed::Error::NotSealed), None) => {
            failure.about(name).with_remark(advice_for_unknown(&head))
        }
        (failure, _) => failure.about(name),
    })
}

/// Checks that the input is a sealed file for a kind of secret that was given, before anyone is asked to type one.
/// Takes off its armor, and tells whether it had any.
pub fn expect_sealed(source: &mut Source, given: &Given<'_>, to_be_replaced: bool) -> Result<bool> {
    let (slots, armored) = sealed_header(source, to_be_replaced)?;
    given.misfit(&slots).map_or(Ok(armored), |why| {
        Err(Error::about(&source.name, why).of_kind(Kind::WrongSecret))
    })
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
        Look::Hex => {
            "It is hex: if that is a ciphertext, decode it with `xxd -r -p`, and pass the --mode that made it"
        }
        Look::Base64 => {
            "If it is a ciphertext in base64, pass --base64 and the --mode that made it"
        }
        Look::Binary => "If it was encrypted with --mode or --bare, decrypt it with the same",
    }
}

/// Someone who passes `--base64` or `--kdf` for an `openssl enc` file, but no `--mode`, needs to hear what the file is.
pub fn better_advice(args: &ConvertArgs, direction: Direction) -> Option<Error> {
    let path = named(args.input.as_deref()).filter(|path| path.is_file())?;
    let header = openssl::Header::find(&Source::open(Some(path), &[]).ok()?.head().ok()?)?;
    let advice = || {
        Error::usage(format_args!(
            "{}: {}",
            path.display(),
            openssl_advice(&header)
        ))
    };
    (direction == Direction::Decrypt && args.cipher.mode.is_none()).then(advice)
}

/// For `--mode` and `--bare`. Most modes turn any input into garbage without complaint. So this refuses what another
/// program surely wrote, and warns of what a plaintext could have been encrypted to.
pub fn check_headless_input(
    args: &ConvertArgs,
    format: &dyn Format,
    source: &mut Source,
) -> Result {
    let (cipher, head) = (&args.cipher, source.head()?);
    let warn = |message: &dyn std::fmt::Display| args.run.report.warn(message);
    if cipher.bare {
        if head.starts_with(MAGIC) {
            warn(&"the input starts like a sealed file, which needs no --bare");
        }
        return Ok(());
    }
    let is_openssl = cipher.mode.is_some_and(ModeName::is_in_openssl_enc) && !args.key.is_given();
    if is_openssl && openssl::Header::find(&head).is_some() {
        return Ok(());
    }
    let lacks_header = is_openssl && cipher.salt.is_none() && !cipher.no_salt;
    match foreign::recognise(&head) {
        Some(found) => {
            let is_ours = [SEALED, ARMORED, OPENSSL].iter().any(|form| found.is(form))
                && matches!(found.wrapping, Wrapping::None | Wrapping::Base64);
            // The data's first sector is number 0, so only numbers that wrap round within the header can be right.
            let is_meant =
                found.is(&LUKS) && cipher.first_sector.is_some_and(|first| first >= 1 << 63);
            // In a stream mode both directions are one, so a plain file may be meant too.
            if found.is_certain() && !is_ours && !is_meant && !found.is_plain() {
                return Err(found.failure().about(&source.name));
            } else if !lacks_header {
                warn(&format_args!("the input starts like {found}"));
            }
        }
        None if cipher.base64 || lacks_header => {}
        None => match look_of(&head) {
            Look::Base64 => warn(&"the input looks like base64 text, which needs --base64"),
            Look::Hex => warn(&"the input looks like hex text; decode it first with `xxd -r -p`"),
            Look::Text | Look::Binary => {}
        },
    }
    format.doubt(&mut source.input).inspect(|doubt| warn(doubt));
    Ok(())
}
