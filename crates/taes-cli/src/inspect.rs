//! Looking at a ciphertext: `taes inspect`, and what other commands say of a file that is not sealed.

use serde_json::{Value, json};
use taes_file::sealed::{self, Addressee, Hashing, Lock, Slots, addressees};
use taes_terminal::{Error, Kind, Result, print, print_json};

use crate::args::InspectArgs;
use crate::failure::Failure;
use crate::foreign::{self, Wrapping};
use crate::format::{armor, openssl};
use crate::input::Input;
use crate::misfit;
use crate::secret::Given;
use crate::source::Source;
use crate::vault;

/// The header of a sealed file, and whether it was armored. From now on the input is not.
fn sealed_header(source: &mut Source, to_be_replaced: bool) -> Result<(Slots, bool)> {
    let head = source.head()?;
    if let Some(header) = openssl::Header::find(&head) {
        return Err(
            Error::about(&source.name, misfit::openssl_advice(&header)).of_kind(Kind::WrongFormat)
        );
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
        (failure @ Failure::Sealed(sealed::Error::NotSealed), None) => failure
            .about(name)
            .with_remark(misfit::advice_for_unknown(&head)),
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

pub fn inspect(args: &InspectArgs) -> Result {
    if vault::is_vault(&args.file) {
        let (report, text) = vault::show::describe(&args.file)?;
        return if args.json {
            print_json(report)
        } else {
            print(text)
        };
    }
    let mut source = Source::open(Some(&args.file), &[])?;
    if args.password.is_given() {
        return Err(Error::usage(
            "the password would be ignored: it is only for --guess",
        ));
    }
    let head = source.head()?;
    let described = match openssl::Header::find(&head) {
        Some(header) => describe_openssl(&header, source.input),
        None => {
            let (slots, armored) = sealed_header(&mut source, false)?;
            describe_sealed(&slots, armored, source.input)
        }
    };
    let (report, text) = described.map_err(|failure| failure.about(&source.name))?;
    if args.json {
        print_json(report)
    } else {
        print(text)
    }
}

fn describe_sealed(
    slots: &Slots,
    armored: bool,
    input: Input,
) -> std::result::Result<(Value, String), Failure> {
    let header = slots.header();
    let size = header.unverified_size(input.length().map_err(Failure::reading)?)?;
    let (version, form) = (header.version(), if armored { ", armored" } else { "" });
    let (reports, texts): (Vec<_>, String) = slots.iter().map(describe_slot).unzip();
    let mut report = match &reports[..] {
        [only] => only.clone(),
        _ => json!({ "secret": "several" }),
    };
    let rest = json!({ "format": "sealed", "version": version, "armored": armored, "slots": reports, "size": size, "verified": false });
    for (name, value) in rest.as_object().into_iter().flatten() {
        report[name] = value.clone();
    }
    let text = format!(
        "format:  sealed file, version {version}{form}\ncipher:  Cobblestone-256 (AES-256-GCM in chunks)\n{texts}\
         size:    {size} bytes of plaintext (unverified)\n"
    );
    Ok((report, text))
}

/// A key gets no fingerprint: that would tell which files share it.
pub fn describe_slot((lock, body): (Lock, &[u8])) -> (Value, String) {
    match lock {
        Lock::Key => (json!({ "secret": "key" }), "secret:  key\n".into()),
        Lock::Password(Hashing { cost, salt }) => {
            let (memory, passes, lanes) = (cost.memory_kib(), cost.passes(), cost.lanes());
            let salt = base16ct::lower::encode_string(&salt);
            let hash =
                json!({ "memory_kib": memory, "passes": passes, "lanes": lanes, "salt": salt });
            let text = format!(
                "secret:  password\nhash:    Argon2id, {memory} KiB, {passes} passes, {lanes} lanes\nsalt:    {salt}\n"
            );
            (json!({ "secret": "password", "argon2id": hash }), text)
        }
        Lock::Age => {
            let each = addressees(body)
                .into_iter()
                .map(|Addressee { kind, fingerprint }| {
                    let known_as = fingerprint
                        .as_ref()
                        .map(|start| format!(", {start}…"))
                        .unwrap_or_default();
                    (
                        json!({ "type": kind, "fingerprint": fingerprint }),
                        format!("secret:  identity of a public key ({kind}{known_as})\n"),
                    )
                });
            let (recipients, text): (Vec<_>, String) = each.unzip();
            (
                json!({ "secret": "identity", "recipients": recipients }),
                text,
            )
        }
    }
}

fn describe_openssl(
    header: &openssl::Header,
    input: Input,
) -> std::result::Result<(Value, String), Failure> {
    let mut input = header.decoded(input);
    let salt =
        base16ct::lower::encode_string(&openssl::read_salt(&mut input, openssl::DEFAULT_SALT)?);
    let size = input.length().map_err(Failure::reading)?;
    let text = format!(
        "format:  openssl enc{}\ncipher:  not recorded, nor is the key derivation; --guess finds them\n\
         secret:  password\nsalt:    {salt}\nsize:    {size} bytes of ciphertext\n",
        if header.base64 { ", in base64" } else { "" }
    );
    let report = json!({ "format": "openssl", "base64": header.base64, "secret": "password", "salt": salt, "ciphertext_size": size });
    Ok((report, text))
}
