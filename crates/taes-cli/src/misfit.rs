//! What a decryption says of an input that is not in the format that its options ask for.

use taes::Direction;
use taes_file::sealed::MAGIC;
use taes_terminal::{Error, Result};

use crate::args::{ConvertArgs, ModeName};
use crate::foreign::{self, ARMORED, LUKS, OPENSSL, SEALED, Wrapping};
use crate::format::base64::{Look, look_of};
use crate::format::{Format, openssl};
use crate::source::{Source, named};

/// For an `openssl enc` file where a sealed one was expected.
pub fn openssl_advice(header: &openssl::Header) -> String {
    format!(
        "not a sealed file but an `openssl enc` file, which does not record its settings. Decrypt it with{} the --mode \
         that made it; `taes inspect FILE --guess` finds that and the rest",
        if header.base64 { " --base64 and" } else { "" }
    )
}

/// For a file that is not sealed, and has no signature.
pub fn advice_for_unknown(head: &[u8]) -> &'static str {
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
