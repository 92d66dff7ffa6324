//! The one table of what files start with, so that every front end can say what it was given instead.

use crate::kind::Kind;
use crate::sealed::Armored;
use crate::text::decode;

/// Files that need the same remedy.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Family {
    Sealed,
    /// A ciphertext that was taken for text, and is lost.
    Recoded,
    Openssl,
    Luks,
    Age,
    OpenPgp,
    Cms,
    Ansible,
    Fernet,
    /// Of another program, which its name names.
    Encrypted,
    Archive,
    Compressed,
    Document,
    LfsPointer,
    WebPage,
}

/// A family, the name of a kind of file in it, and how such a file starts. There `?` is any byte.
type Form = (Family, &'static str, &'static [&'static [u8]]);

const ARMOR: &[u8] = b"-----BEGIN TAES SEALED FILE";
const RECODED: &str = "an encrypted file that was saved as UTF-16 or other text, as PowerShell's `>` does, which changes its bytes";

#[rustfmt::skip]
const FORMS: &[Form] = {
    use Family::*;
    &[
        (Sealed, "a sealed file", &[b"TAES\r\n", ARMOR]),
        (Recoded, RECODED, &[b"\xff\xfeT\0A\0E\0S\0", b"\xef\xbb\xbfTAES", b"\xff\xfeS\0a\0l\0t\0", b"\xef\xbb\xbfSalted__"]),
        (Openssl, "an `openssl enc` file", &[b"Salted__"]),
        (Luks, "a LUKS volume", &[b"LUKS\xba\xbe"]),
        (Age, "an age file", &[b"age-encryption.org/", b"-----BEGIN AGE ENCRYPTED"]),
        // A session key under a password or a public key, in old and new packets.
        (OpenPgp, "an OpenPGP message", &[
            b"\x8c\x0d\x04\x09\x03", b"\x8c\x0d\x04\x07\x03", b"\x8c\x0d\x04",
            b"\x8c\x2e\x04", b"\x8c?\x05?\x02\x03", b"\xc3\x0d\x04", b"\xc3\x2e\x04",
            b"\x84\x5e\x03", b"\x84\x8c\x03", b"\x85\x01?\x03", b"\x85\x02?\x03", b"\xc1\x5e\x03", b"\xc1\xc0?\x03", b"\xc1\xc1?\x03",
            b"-----BEGIN PGP MESSAGE",
        ]),
        (Cms, "a CMS message", &[b"-----BEGIN CMS", b"-----BEGIN PKCS7"]),
        (Ansible, "an Ansible vault", &[b"$ANSIBLE_VAULT;"]),
        (Fernet, "a Fernet token", &[b"gAAAAAB"]),
        (Encrypted, "a file of AES Crypt", &[b"AES\x01\0", b"AES\x02\0", b"AES\x03\0"]),
        (Encrypted, "a file of rclone's crypt", &[b"RCLONE\0\0"]),
        (Encrypted, "a file of git-crypt", &[b"\0GITCRYPT\0"]),
        (Encrypted, "a file of scrypt", &[b"scrypt\0"]),
        (Encrypted, "a file of Vim's encryption", &[b"VimCrypt~"]),
        (Encrypted, "a database of KeePass", &[b"\x03\xd9\xa2\x9a?\xfb\x4b\xb5"]),
        (Encrypted, "a volume of BitLocker", &[b"???-FVE-FS-"]),
        (Archive, "an archive", &[b"PK\x03\x04?\0", b"7z\xbc\xaf\x27\x1c", b"Rar!\x1a\x07"]),
        // The first that fits counts, so gzip's usual headers come before what all of them share.
        (Compressed, "compressed data", &[
            b"\x1f\x8b\x08\0\0\0\0\0", b"\x1f\x8b\x08\x08????\0\x03", b"\x1f\x8b\x08\0????\0\x03", b"\x1f\x8b\x08",
            b"\x28\xb5\x2f\xfd", b"\xfd7zXZ\0", b"BZh?1AY&SY", b"\x04\x22\x4d\x18",
        ]),
        (Document, "a picture or a PDF", &[b"\x89PNG\r\n\x1a\n", b"\xff\xd8\xff???JFIF", b"\xff\xd8\xff???Exif", b"GIF89a", b"%PDF-"]),
        (LfsPointer, "a pointer of Git LFS", &[b"version https://git-lfs"]),
        (WebPage, "a web page", &[b"<!DOCTYPE html", b"<!doctype html", b"<html"]),
    ]
};

/// How many signatures there are.
pub fn count() -> usize {
    FORMS.iter().map(|(.., starts)| starts.len()).sum()
}

/// What a file starts like.
pub struct Found {
    pub family: Family,
    /// Such as "an age file".
    pub name: &'static str,
    /// How many bytes of the signature are fixed.
    pub length: usize,
}

impl Found {
    pub fn is(&self, family: Family) -> bool {
        self.family == family
    }

    /// Whether a ciphertext would start so by chance less than once in 2^40.
    pub fn is_certain(&self) -> bool {
        self.length >= 5
    }

    /// The kind of failure, where another format was expected.
    pub fn kind(&self) -> Kind {
        match self.family {
            Family::Recoded => Kind::Damaged,
            _ => Kind::WrongFormat,
        }
    }
}

/// The form that `bytes` start like as they are.
pub fn find(bytes: &[u8]) -> Option<Found> {
    let fits = |start: &&&[u8]| {
        bytes.len() >= start.len()
            && start.iter().zip(bytes).fold(true, |all, (&wanted, &byte)| {
                all & (wanted == b'?' || wanted == byte)
            })
    };
    FORMS.iter().find_map(|&(family, name, starts)| {
        let start = starts.iter().find(fits)?;
        let length = start.iter().filter(|&&byte| byte != b'?').count();
        Some(Found {
            family,
            name,
            length,
        })
    })
}

/// The form of a file that starts with `head`, perhaps after a byte-order mark or white space. Armor may follow any text.
pub fn recognise(head: &[u8]) -> Option<Found> {
    match find(head) {
        Some(found)
            if (found.is(Family::Sealed) || found.is(Family::Openssl))
                && !head.starts_with(ARMOR)
                && has_lost_bytes(head) =>
        {
            Some(Found {
                family: Family::Recoded,
                name: RECODED,
                ..found
            })
        }
        None if Armored::is(head) => find(ARMOR),
        None => find(decode(head).ok()?.trim_ascii_start()).filter(Found::is_certain),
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
