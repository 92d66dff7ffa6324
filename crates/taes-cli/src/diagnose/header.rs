//! Checking that an input is in the format that the options ask for, and saying what it is instead.

use taes::Direction;
use taes_file::sealed::{self, Slots};
use taes_terminal::{Error, Kind, Result};

use crate::args::{ConvertArgs, ModeName};
use crate::diagnose::foreign::{self, LUKS, Wrapping};
use crate::failure::Failure;
use crate::failure::Risk;
use crate::files::{Source, named};
use crate::formats::base64::{Look, look_of};
use crate::formats::{Format, openssl};
use crate::secrets::Given;
use taes_file::pipeline::Input;
use taes_file::pipeline::{Output, Pipeline};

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
    let header = input
        .take_off_armor(to_be_replaced)
        .map_err(Failure::reading)
        .and_then(|armored| Ok((input.slots().map_err(Failure::reading)?, armored)));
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

/// `format`, which if it has no header of ours now refuses to decrypt what looks like something else. Most modes would
/// turn any input into garbage without complaint.
pub fn screened(args: &ConvertArgs, format: Box<dyn Format>) -> Box<dyn Format> {
    let cipher = &args.cipher;
    if cipher.mode.is_none() || args.allow.contains(&Risk::OddInput) {
        return format;
    }
    let is_openssl = cipher.mode.is_some_and(ModeName::is_in_openssl_enc) && !args.key.is_given();
    Box::new(Screened {
        format,
        is_openssl,
        needs_header: is_openssl && cipher.salt.is_none() && !cipher.no_salt,
        is_base64: cipher.base64,
        // The data's first sector is number 0, so only numbers that wrap round within a LUKS header can be meant for one.
        is_for_luks: cipher.first_sector.is_some_and(|first| first >= 1 << 63),
    })
}

struct Screened {
    format: Box<dyn Format>,
    is_openssl: bool,
    needs_header: bool,
    is_base64: bool,
    is_for_luks: bool,
}

impl Screened {
    /// Why the input is probably no ciphertext of this format.
    fn objection(&self, input: &mut Input) -> std::result::Result<Option<String>, Failure> {
        let head = input.peek(foreign::HEAD).map_err(Failure::Read)?;
        // The format itself checks a header that it needs.
        if self.needs_header || self.is_openssl && openssl::Header::find(&head).is_some() {
            return Ok(None);
        }
        Ok(match (foreign::recognise(&head), look_of(&head)) {
            (Some(found), _) if !(found.is(&LUKS) && self.is_for_luks) => {
                Some(format!("it starts like {found}"))
            }
            _ if self.is_base64 => None,
            (_, Look::Base64) => Some("it looks like base64 text, which needs --base64".into()),
            (_, Look::Hex) => {
                Some("it looks like hex text; decode it first with `xxd -r -p`".into())
            }
            (_, Look::Text) => Some("it is plain text, so it may not be encrypted at all".into()),
            (_, Look::Binary) => self.format.doubt(input).map(String::from),
        })
    }
}

impl Format for Screened {
    fn run(
        &self,
        direction: Direction,
        mut input: Input,
        output: Output<'_>,
        pipeline: &mut Pipeline,
    ) -> std::result::Result<(), Failure> {
        if direction == Direction::Decrypt
            && let Some(why) = self.objection(&mut input)?
        {
            let message = format!(
                "{why}. To decrypt it as it is all the same, pass {}",
                Risk::OddInput
            );
            return Err(Failure::Explained(Kind::WrongFormat, message));
        }
        self.format.run(direction, input, output, pipeline)
    }

    fn is_authenticated(&self) -> bool {
        self.format.is_authenticated()
    }
}
