//! Failures. Each has the kind that the command would report, in words for someone who has never heard of AES.

use std::io;

use taes_file::Kind;
use taes_file::sealed::{Error, KeyError};
use taes_file::signature::{self, Family, Found};
use wasm_bindgen::prelude::*;

#[wasm_bindgen(raw_module = "../src/error.ts")]
extern "C" {
    pub type TaesError;

    #[wasm_bindgen(constructor)]
    fn new(kind: &str, message: &str) -> TaesError;
}

pub type Result<T = ()> = std::result::Result<T, TaesError>;

const COPY: &str = "Get another copy of it.";

pub fn failure(kind: Kind, message: impl AsRef<str>) -> TaesError {
    TaesError::new(kind.name(), message.as_ref())
}

pub fn usage(message: impl AsRef<str>) -> TaesError {
    failure(Kind::Usage, message)
}

/// One of the libraries' messages, as a sentence.
pub fn sentence(message: impl ToString) -> String {
    let mut text = message.to_string() + ".";
    text.get_mut(..1).map(str::make_ascii_uppercase);
    text
}

/// Why a file that starts with `head` does not open.
pub fn about_file(error: io::Error, head: &[u8]) -> TaesError {
    let is_other = Error::find(&error) == Some(Error::NotSealed);
    match signature::recognise(head) {
        Some(found) if is_other || found.is(Family::Recoded) => foreign(&found),
        _ if head.is_empty() => failure(Kind::WrongFormat, format!("This file is empty. {COPY}")),
        _ => error.into(),
    }
}

/// Refuses a file that starts with `head` if it is surely no bare ciphertext, which T-AES would turn into garbage.
#[wasm_bindgen(js_name = refuseKnownFormat)]
pub fn refuse_known_format(head: &[u8]) -> Result {
    let found = signature::recognise(head).filter(Found::is_certain);
    found.map_or(Ok(()), |found| {
        let why = format!(
            "This is {}, so T-AES would turn it into garbage. Take it to “Open”.",
            found.name
        );
        Err(failure(found.kind(), why))
    })
}

fn foreign(found: &Found) -> TaesError {
    let remedy = match found.family {
        Family::Recoded => {
            let why = "This file was encrypted and then saved as text, which changed it beyond repair. Ask the sender \
                       to encrypt it again, and to name the output with -o instead of >.";
            return failure(found.kind(), why);
        }
        Family::Sealed => {
            let why =
                "This is almost a sealed file, but its first line has been changed. Copy it again.";
            return failure(found.kind(), why);
        }
        Family::Archive | Family::Compressed => {
            "Unpack it first, and look for a sealed file inside."
        }
        Family::Document => "It is not encrypted as a whole, so open it in the usual way.",
        Family::LfsPointer | Family::WebPage => {
            "A download has probably gone wrong. Fetch the file again."
        }
        Family::Openssl => "OpenSSL or the taes command can open it, with the sender's settings.",
        Family::Luks
        | Family::Age
        | Family::OpenPgp
        | Family::Cms
        | Family::Ansible
        | Family::Fernet
        | Family::Encrypted => "Another program encrypted it, so open it with that program.",
    };
    failure(
        found.kind(),
        format!("This is not a sealed file but {}. {remedy}", found.name),
    )
}

impl From<Error> for TaesError {
    fn from(error: Error) -> TaesError {
        let message = match error {
            Error::NotSealed => "This is not a sealed file. It may not be encrypted at all, or be the work of another \
                                 program. If one of the classic T-AES programs wrote it, decrypt it as T-AES."
                .into(),
            Error::WrongSecret => "The password or key does not fit. Check it, with its capitals and spaces. If it is \
                                   right, the start of the file is damaged."
                .into(),
            Error::WrongIdentity => "This file was sealed for other people's keys. Try another private key. If this one \
                                     is right, the start of the file is damaged."
                .into(),
            Error::DamagedHeader => format!("The start of this file is damaged. {COPY}"),
            Error::DamagedOrBound => format!(
                "The start of this file is damaged, or a program has bound it to a context, without which it does not \
                 open. {COPY}"
            ),
            Error::TextMode => "This file was copied as if it were text, which changed it. Ask for it again, in a zip \
                                file if need be."
                .into(),
            Error::CutShort => format!("The end of this file is missing, as after a download that broke off. {COPY}"),
            Error::Damaged { last: true, .. } => format!("The end of this file is missing or has been changed. {COPY}"),
            Error::Damaged { plaintext_offset, .. } => {
                format!("This file has been damaged or changed, after {plaintext_offset} bytes of its contents. {COPY}")
            }
            Error::InVault => "This file is one piece of a backup. Only the taes command opens those, from the whole \
                               folder."
                .into(),
            Error::OutOfMemory => "Checking this password takes more memory than there is here. Close other pages, or \
                                   use the taes command."
                .into(),
            _ => sentence(error),
        };
        failure(error.kind(), message)
    }
}

impl From<KeyError> for TaesError {
    fn from(error: KeyError) -> TaesError {
        failure(error.kind(), sentence(error))
    }
}

impl From<io::Error> for TaesError {
    fn from(error: io::Error) -> TaesError {
        match Error::find(&error) {
            Some(error) => error.into(),
            None => match error.downcast::<KeyError>() {
                Ok(error) => error.into(),
                Err(other) => failure(Kind::Other, sentence(other)),
            },
        }
    }
}

/// The cipher refuses only what it is given wrongly.
impl From<taes::Error> for TaesError {
    fn from(error: taes::Error) -> TaesError {
        match error {
            taes::Error::TooShort => {
                usage("T-AES cannot work on 1 to 15 bytes. Give it 16 or more.")
            }
            _ => usage(sentence(error)),
        }
    }
}
