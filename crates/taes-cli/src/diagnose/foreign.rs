//! The one table of what files start with, so that every command can say what it was given instead.

use std::fmt;

use taes_file::sealed::Armored;
use taes_file::text::decode;
use taes_terminal::Kind;

use crate::failure::Failure;

/// A kind of file. In its starts, `?` is any byte.
#[derive(PartialEq)]
pub struct Form {
    name: &'static str,
    remedy: &'static str,
    starts: &'static [&'static [u8]],
}

const fn form(name: &'static str, remedy: &'static str, starts: &'static [&'static [u8]]) -> Form {
    Form {
        name,
        remedy,
        starts,
    }
}

const NO_MODE: &str = "it needs no --mode";
const AGE: &str = "open it with `age -d`";
const GPG: &str = "open it with `gpg -d`";
const ITS_PROGRAM: &str = "open it with that program";

pub const SEALED: Form = form("a sealed file", NO_MODE, &[b"TAES\r\n"]);
const ARMORED: Form = form("a sealed file", NO_MODE, &[b"-----BEGIN TAES SEALED FILE"]);
pub const RECODED: Form = form(
    "an encrypted file that was saved as UTF-16 or other text, as PowerShell's `>` does, which changes its bytes",
    "encrypt it again, and name the output by an option, as with `-o FILE`",
    &[
        b"\xff\xfeT\0A\0E\0S\0",
        b"\xef\xbb\xbfTAES",
        b"\xff\xfeS\0a\0l\0t\0",
        b"\xef\xbb\xbfSalted__",
    ],
);
const OPENSSL: Form = form(
    "an `openssl enc` file",
    "it needs a password and a standard --mode",
    &[b"Salted__"],
);
pub const LUKS: Form = form(
    "a LUKS volume",
    "open it with `cryptsetup open`. Or cut off its header with `tail -c +$((OFFSET + 1))`, and give the rest and its \
     volume key to `--mode xts --plain64`: `cryptsetup luksDump` shows the offset and the --sector-size",
    &[b"LUKS\xba\xbe"],
);

#[rustfmt::skip]
const FORMS: &[Form] = &[
    SEALED, ARMORED, RECODED, OPENSSL, LUKS,
    form("an age file", AGE, &[b"age-encryption.org/"]),
    form("an age file", AGE, &[b"-----BEGIN AGE ENCRYPTED"]),
    // A session key under a password or a public key, in old and new packets.
    form("an OpenPGP message", GPG, &[
        b"\x8c\x0d\x04\x09\x03", b"\x8c\x0d\x04\x07\x03", b"\x8c\x0d\x04",
        b"\x8c\x2e\x04", b"\x8c?\x05?\x02\x03", b"\xc3\x0d\x04", b"\xc3\x2e\x04",
        b"\x84\x5e\x03", b"\x84\x8c\x03", b"\x85\x01?\x03", b"\x85\x02?\x03", b"\xc1\x5e\x03", b"\xc1\xc0?\x03", b"\xc1\xc1?\x03",
    ]),
    form("an OpenPGP message", GPG, &[b"-----BEGIN PGP MESSAGE"]),
    form("a CMS message", "open it with `openssl cms -decrypt -inform PEM`", &[b"-----BEGIN CMS", b"-----BEGIN PKCS7"]),
    form("an Ansible vault", "open it with `ansible-vault decrypt`", &[b"$ANSIBLE_VAULT;"]),
    form("a Fernet token", "open it with the class `Fernet` of Python's `cryptography`", &[b"gAAAAAB"]),
    form("a file of AES Crypt", ITS_PROGRAM, &[b"AES\x01\0", b"AES\x02\0", b"AES\x03\0"]),
    form("a file of rclone's crypt", ITS_PROGRAM, &[b"RCLONE\0\0"]),
    form("a file of git-crypt", ITS_PROGRAM, &[b"\0GITCRYPT\0"]),
    form("a file of scrypt", ITS_PROGRAM, &[b"scrypt\0"]),
    form("a file of Vim's encryption", ITS_PROGRAM, &[b"VimCrypt~"]),
    form("a database of KeePass", ITS_PROGRAM, &[b"\x03\xd9\xa2\x9a?\xfb\x4b\xb5"]),
    form("a volume of BitLocker", ITS_PROGRAM, &[b"???-FVE-FS-"]),
    form("an archive", "unpack it first", &[b"PK\x03\x04?\0", b"7z\xbc\xaf\x27\x1c", b"Rar!\x1a\x07"]),
    // The first that fits counts, so gzip's usual headers come before what all of them share.
    form("compressed data", "decompress it first", &[
        b"\x1f\x8b\x08\0\0\0\0\0", b"\x1f\x8b\x08\x08????\0\x03", b"\x1f\x8b\x08\0????\0\x03", b"\x1f\x8b\x08",
        b"\x28\xb5\x2f\xfd", b"\xfd7zXZ\0", b"BZh?1AY&SY", b"\x04\x22\x4d\x18",
    ]),
    form("a picture or a PDF", "it is not encrypted as a whole", &[
        b"\x89PNG\r\n\x1a\n", b"\xff\xd8\xff???JFIF", b"\xff\xd8\xff???Exif", b"GIF89a", b"%PDF-",
    ]),
    form("a pointer of Git LFS", "fetch the file with `git lfs pull`", &[b"version https://git-lfs"]),
    form("a web page", "if it was to be a download, that failed", &[b"<!DOCTYPE html", b"<!doctype html", b"<html"]),
];

/// How many signatures there are.
pub fn count() -> usize {
    FORMS.iter().map(|form| form.starts.len()).sum()
}

/// What a file starts like.
pub struct Found {
    form: &'static Form,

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

    pub fn failure(&self) -> Failure {
        let kind = if self.is(&RECODED) {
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
        Some(Found { form, length })
    })
}

/// The form of a file that starts with `head`, perhaps after a byte-order mark or white space. Armor may follow any text.
pub fn recognise(head: &[u8]) -> Option<Found> {
    match signature(head) {
        Some(found) if (found.is(&SEALED) || found.is(&OPENSSL)) && has_lost_bytes(head) => {
            Some(Found {
                form: &RECODED,
                ..found
            })
        }
        None if Armored::is(head) => signature(ARMORED.starts[0]),
        None => signature(decode(head).ok()?.trim_ascii_start()).filter(Found::is_certain),
        found => found,
    }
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
        write!(f, "{}; {}", self.form.name, self.form.remedy)
    }
}
