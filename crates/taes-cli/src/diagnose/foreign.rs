//! The one table of what files start with, so that every command can say what it was given instead.

use std::fmt;

use taes_terminal::Kind;

use crate::failure::Failure;
use crate::formats::base64;
use crate::text::narrowed;

/// Enough of a file to recognise it, even as escaped base64 in UTF-16.
pub const HEAD: usize = 512;

/// A kind of file. In its starts, `?` is any byte.
#[derive(PartialEq)]
pub struct Form {
    name: &'static str,
    remedy: &'static str,
    starts: &'static [&'static [u8]],
    is_text: bool,
    /// Whether it is no ciphertext, so that someone may have meant to encrypt it.
    is_plain: bool,
}

const fn binary(
    name: &'static str,
    remedy: &'static str,
    starts: &'static [&'static [u8]],
) -> Form {
    Form {
        name,
        remedy,
        starts,
        is_text: false,
        is_plain: false,
    }
}

const fn text(name: &'static str, remedy: &'static str, starts: &'static [&'static [u8]]) -> Form {
    Form {
        name,
        remedy,
        starts,
        is_text: true,
        is_plain: false,
    }
}

const fn plain(name: &'static str, remedy: &'static str, starts: &'static [&'static [u8]]) -> Form {
    Form {
        is_plain: true,
        ..binary(name, remedy, starts)
    }
}

const NO_MODE: &str = "it needs no --mode";
const AGE: &str = "open it with `age -d`";
const GPG: &str = "open it with `gpg -d`";
const ITS_PROGRAM: &str = "open it with that program";

pub const SEALED: Form = binary("a sealed file", NO_MODE, &[b"TAES\r\n"]);
pub const ARMORED: Form = text("a sealed file", NO_MODE, &[b"-----BEGIN TAES SEALED FILE"]);
pub const OPENSSL: Form = binary(
    "an `openssl enc` file",
    "it needs a password and a standard --mode",
    &[b"Salted__"],
);
pub const LUKS: Form = binary(
    "a LUKS volume",
    "open it with `cryptsetup open`. Or cut off its header with `tail -c +$((OFFSET + 1))`, and give the rest and its \
     volume key to `--mode xts --plain64`: `cryptsetup luksDump` shows the offset and the --sector-size",
    &[b"LUKS\xba\xbe"],
);

#[rustfmt::skip]
const FORMS: &[Form] = &[
    SEALED, ARMORED, OPENSSL, LUKS,
    binary("an age file", AGE, &[b"age-encryption.org/"]),
    text("an age file", AGE, &[b"-----BEGIN AGE ENCRYPTED"]),
    // A session key under a password or a public key, in old and new packets.
    binary("an OpenPGP message", GPG, &[
        b"\x8c\x0d\x04\x09\x03", b"\x8c\x0d\x04\x07\x03", b"\x8c\x0d\x04",
        b"\x8c\x2e\x04", b"\x8c?\x05?\x02\x03", b"\xc3\x0d\x04", b"\xc3\x2e\x04",
        b"\x84\x5e\x03", b"\x84\x8c\x03", b"\x85\x01?\x03", b"\x85\x02?\x03", b"\xc1\x5e\x03", b"\xc1\xc0?\x03", b"\xc1\xc1?\x03",
    ]),
    text("an OpenPGP message", GPG, &[b"-----BEGIN PGP MESSAGE"]),
    text("a CMS message", "open it with `openssl cms -decrypt -inform PEM`", &[b"-----BEGIN CMS", b"-----BEGIN PKCS7"]),
    text("an Ansible vault", "open it with `ansible-vault decrypt`", &[b"$ANSIBLE_VAULT;"]),
    text("a Fernet token", "open it with the class `Fernet` of Python's `cryptography`", &[b"gAAAAAB"]),
    binary("a file of AES Crypt", ITS_PROGRAM, &[b"AES\x01\0", b"AES\x02\0", b"AES\x03\0"]),
    binary("a file of rclone's crypt", ITS_PROGRAM, &[b"RCLONE\0\0"]),
    binary("a file of git-crypt", ITS_PROGRAM, &[b"\0GITCRYPT\0"]),
    binary("a file of scrypt", ITS_PROGRAM, &[b"scrypt\0"]),
    binary("a file of Vim's encryption", ITS_PROGRAM, &[b"VimCrypt~"]),
    binary("a database of KeePass", ITS_PROGRAM, &[b"\x03\xd9\xa2\x9a?\xfb\x4b\xb5"]),
    binary("a volume of BitLocker", ITS_PROGRAM, &[b"???-FVE-FS-"]),
    plain("an archive", "unpack it first", &[b"PK\x03\x04?\0", b"7z\xbc\xaf\x27\x1c", b"Rar!\x1a\x07"]),
    // The first that fits counts, so gzip's usual headers come before what all of them share.
    plain("compressed data", "decompress it first", &[
        b"\x1f\x8b\x08\0\0\0\0\0", b"\x1f\x8b\x08\x08????\0\x03", b"\x1f\x8b\x08\0????\0\x03", b"\x1f\x8b\x08",
        b"\x28\xb5\x2f\xfd", b"\xfd7zXZ\0", b"BZh?1AY&SY", b"\x04\x22\x4d\x18",
    ]),
    plain("a picture or a PDF", "it is not encrypted as a whole", &[
        b"\x89PNG\r\n\x1a\n", b"\xff\xd8\xff???JFIF", b"\xff\xd8\xff???Exif", b"GIF89a", b"%PDF-",
    ]),
    text("a pointer of Git LFS", "fetch the file with `git lfs pull`", &[b"version https://git-lfs"]),
    text("a web page", "if it was to be a download, that failed", &[b"<!DOCTYPE html", b"<!doctype html", b"<html"]),
];

/// How many signatures there are.
pub fn count() -> usize {
    FORMS.iter().map(|form| form.starts.len()).sum()
}

/// What has been done to a file since it was made.
#[derive(Clone, Copy, PartialEq)]
pub enum Wrapping {
    None,
    Base64,
    Hex,
    /// Its bytes were taken for text and saved in another encoding.
    Recoded,
}

/// What a file starts like.
pub struct Found {
    form: &'static Form,
    pub wrapping: Wrapping,
    /// How many bytes of the signature are fixed.
    pub length: usize,
}

impl Found {
    pub fn is(&self, form: &Form) -> bool {
        self.form == form
    }

    /// Whether a ciphertext would start so by chance less than once in 2^40.
    pub fn is_certain(&self) -> bool {
        self.length >= 5
    }

    pub fn is_plain(&self) -> bool {
        self.form.is_plain
    }

    pub fn failure(&self) -> Failure {
        let kind = if self.wrapping == Wrapping::Recoded {
            Kind::Damaged
        } else {
            Kind::WrongFormat
        };
        Failure::Explained(kind, format!("it is {self}"))
    }
}

/// The form that `bytes` start like as they are.
pub fn signature(bytes: &[u8]) -> Option<Found> {
    let fits = |start: &&&[u8]| {
        bytes.len() >= start.len()
            && start.iter().zip(bytes).fold(true, |all, (&wanted, &byte)| {
                all & (wanted == b'?' || wanted == byte)
            })
    };
    FORMS.iter().find_map(|form| {
        let length = form
            .starts
            .iter()
            .find(fits)?
            .iter()
            .filter(|&&byte| byte != b'?')
            .count();
        Some(Found {
            form,
            wrapping: Wrapping::None,
            length,
        })
    })
}

/// The form of a file whose first [`HEAD`] bytes these are, however it has travelled.
pub fn recognise(head: &[u8]) -> Option<Found> {
    let wrapped = |wrapping| move |found| Found { wrapping, ..found };
    if let Some(found) = signature(head) {
        let is_recoded = (found.is(&SEALED) || found.is(&OPENSSL)) && has_lost_bytes(head);
        return Some(if is_recoded {
            wrapped(Wrapping::Recoded)(found)
        } else {
            found
        });
    }
    let text = narrowed(head);
    match signature(text.trim_ascii_start()).filter(Found::is_certain) {
        Some(found) if found.form.is_text => return Some(found),
        Some(found) if !found.is_plain() => return Some(wrapped(Wrapping::Recoded)(found)),
        _ => {}
    }
    let digits = Vec::from_iter(
        text.iter()
            .copied()
            .filter(|byte| !byte.is_ascii_whitespace()),
    );
    let in_hex = base16ct::mixed::decode_vec(&digits[..digits.len().min(32) / 2 * 2]).ok();
    (in_hex
        .and_then(|bytes| signature(&bytes))
        .map(wrapped(Wrapping::Hex)))
    .or_else(|| signature(&base64::decode_head(head)).map(wrapped(Wrapping::Base64)))
}

/// PowerShell 6 to 7.3 writes UTF-8, with U+FFFD for each byte that was not. Chance gives four once in 2^64 files.
fn has_lost_bytes(head: &[u8]) -> bool {
    head.windows(3)
        .filter(|bytes| *bytes == "\u{fffd}".as_bytes())
        .count()
        >= 4
}

/// Its name and the remedy.
impl fmt::Display for Found {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Form { name, remedy, .. } = self.form;
        match self.wrapping {
            Wrapping::Base64 if self.is(&OPENSSL) => write!(f, "{name} in base64; {remedy}"),
            Wrapping::None => write!(f, "{name}; {remedy}"),
            Wrapping::Base64 => write!(
                f,
                "{name} in base64; decode it first with `base64 -d`, and then {remedy}"
            ),
            Wrapping::Hex => write!(
                f,
                "{name} in hex; decode it first with `xxd -r -p`, and then {remedy}"
            ),
            Wrapping::Recoded => write!(
                f,
                "{name} that was saved as UTF-16 or other text, as PowerShell's `>` does, which changes its bytes; \
                 encrypt it again, and name the output by an option, as with `-o FILE`"
            ),
        }
    }
}
