//! Keys and passwords as people type them and as editors save them. No error holds any part of one.

use std::borrow::Cow;
use std::io::{self, Read};

use subtle::{Choice, ConstantTimeEq};
use taes_file::fill;
use taes_terminal::values::hex;
use zeroize::Zeroizing;

/// Bytes that are wiped on drop.
pub type SecretBytes = Zeroizing<Vec<u8>>;

/// The most that a key or password file may hold.
pub const MAX_SECRET_FILE: usize = 64 << 10;

/// Reads a whole key or password file, but no more than the limit: the name could be `/dev/zero`.
pub fn read_secret_file(mut file: impl Read) -> io::Result<SecretBytes> {
    let mut bytes = Zeroizing::new(vec![0; MAX_SECRET_FILE + 1]);
    let length = fill(&mut file, &mut bytes)?;
    if length > MAX_SECRET_FILE {
        let limit = MAX_SECRET_FILE >> 10;
        return Err(io::Error::other(format!(
            "it is past the limit of {limit} KiB for a key or password file; check the name"
        )));
    }
    bytes.truncate(length);
    Ok(bytes)
}

/// How a text file's characters are stored.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Encoding {
    Bytes,
    Utf16Le,
    Utf16Be,
}

impl Encoding {
    /// The encoding of a file that starts with `head`, and the length of its byte-order mark. Without a mark, UTF-16
    /// shows in the zero half of an ASCII first character.
    pub fn detect(head: &[u8]) -> (Encoding, usize) {
        match head {
            [0xef, 0xbb, 0xbf, ..] => (Encoding::Bytes, 3),
            [0xff, 0xfe, ..] => (Encoding::Utf16Le, 2),
            [0xfe, 0xff, ..] => (Encoding::Utf16Be, 2),
            [1..=0x7f, 0, ..] => (Encoding::Utf16Le, 0),
            [0, 1..=0x7f, ..] => (Encoding::Utf16Be, 0),
            _ => (Encoding::Bytes, 0),
        }
    }

    /// A byte for each character of ASCII text. Any other becomes one that is not ASCII.
    pub fn narrow(self, text: &[u8]) -> Cow<'_, [u8]> {
        if self == Encoding::Bytes {
            return text.into();
        }
        let (pairs, odd) = text.as_chunks();
        let characters = pairs
            .iter()
            .map(|&pair| u8::try_from(self.unit(pair)).unwrap_or(0xff));
        characters.chain(odd.iter().copied()).collect()
    }

    fn unit(self, pair: [u8; 2]) -> u16 {
        if self == Encoding::Utf16Be {
            u16::from_be_bytes(pair)
        } else {
            u16::from_le_bytes(pair)
        }
    }
}

/// The start of a text file, without its byte-order mark and with a byte for each character.
pub fn narrowed(head: &[u8]) -> Cow<'_, [u8]> {
    let (encoding, mark) = Encoding::detect(head);
    encoding.narrow(&head[mark..])
}

/// A text file without its byte-order mark, and in UTF-8 if it was in UTF-16.
pub fn decode(file: &[u8]) -> Result<SecretBytes, String> {
    const BAD: &str = "it starts as UTF-16 text but is not; save it as UTF-8";
    let (encoding, mark) = Encoding::detect(file);
    let body = &file[mark..];
    if encoding == Encoding::Bytes {
        return Ok(body.to_vec().into());
    }
    let (pairs, []) = body.as_chunks() else {
        return Err(BAD.into());
    };
    // Sized for the worst case: a vector that grows leaves copies behind.
    let mut text = Zeroizing::new(Vec::with_capacity(3 * pairs.len()));
    for character in char::decode_utf16(pairs.iter().map(|&pair| encoding.unit(pair))) {
        let character = character.map_err(|_| BAD)?;
        text.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes());
    }
    Ok(text)
}

/// The password in a password file: its first line, however the file was saved.
pub fn password_line(file: &[u8]) -> Result<SecretBytes, String> {
    let mut text = decode(file)?;
    let end = text
        .iter()
        .position(|byte| matches!(byte, b'\r' | b'\n'))
        .unwrap_or(text.len());
    text.truncate(end);
    if text.contains(&0) {
        Err("it is not text; --raw-password-file takes its bytes as they are, and `--pass file:F` as openssl does".into())
    } else {
        Ok(text)
    }
}

/// A password file undecoded: every byte before the first LF.
pub fn raw_password_line(file: &[u8]) -> SecretBytes {
    file[..file
        .iter()
        .position(|&byte| byte == b'\n')
        .unwrap_or(file.len())]
        .to_vec()
        .into()
}

/// The bytes that a key file's hex stands for.
pub fn hex_file(file: &[u8]) -> Result<SecretBytes, String> {
    let key = decode(file).and_then(|text| hex(&text, "key"));
    key.map_err(|cause| {
        if is_base64_key(file) {
            "it looks like base64".into()
        } else {
            cause
        }
    })
}

/// The lengths of keys in bytes, the last for XTS.
pub const KEY_LENGTHS: [usize; 4] = [16, 24, 32, 64];

/// Whether a text that is no hex has the alphabet and the length of a key in base64, perhaps in quotes or after `key=`.
pub fn is_base64_key(file: &[u8]) -> bool {
    let Ok(text) = decode(file) else {
        return false;
    };
    let is_mark = |byte: &u8| b"=\"' \t\r\n".contains(byte);
    let words = || text.split(is_mark).filter(|word| !word.is_empty());
    let is_key = |words: &[&[u8]]| {
        let symbols = || words.iter().copied().flatten();
        KEY_LENGTHS
            .iter()
            .any(|bytes| symbols().count() == (4 * bytes).div_ceil(3))
            && symbols().all(|symbol| symbol.is_ascii_alphanumeric() || b"+/-_".contains(symbol))
            && !words.iter().all(|word| is_mostly_hex(word))
    };
    let words = Vec::from_iter(words());
    is_key(&words) && words.len() <= 2 || words.last().is_some_and(|last| is_key(&[last]))
}

/// Whether a text is hex but for a slip or two.
pub fn is_mostly_hex(text: &[u8]) -> bool {
    let is_foreign =
        |byte: &&u8| byte.is_ascii_alphabetic() && !byte.is_ascii_hexdigit() && **byte != b'x';
    text.iter().filter(is_foreign).count() <= text.len() / 8
}

/// How files start that people take for a password file, and what each is.
const PUBLIC_STARTS: [(&str, &[&str]); 7] = [
    (
        "a key or certificate in PEM or a like form",
        &[
            "-----BEGIN ",
            "---- BEGIN ",
            "Bag Attributes",
            "Certificate:",
            "Private-Key: (",
            "RSA Private-Key: (",
        ],
    ),
    (
        "an SSH key",
        &[
            "PuTTY-User-Key-File-",
            "ssh-rsa AAAA",
            "ssh-dss AAAA",
            "ssh-ed25519 AAAA",
            "ecdsa-sha2-nistp",
            "sk-ssh-ed25519@",
            "sk-ecdsa-sha2-",
        ],
    ),
    (
        "an age identity",
        &[
            "# created: ",
            "# public key: ",
            "# recipient: ",
            "#       Serial: ",
        ],
    ),
    ("a minisign or signify key", &["untrusted comment: "]),
    (
        "an encrypted file",
        &["TAES\r\n", "age-encryption.org/", "$ANSIBLE_VAULT;"],
    ),
    (
        "a JSON, YAML or XML document",
        &["{\n", "{\r", "[\n", "[\r", "---\n", "---\r", "<?xml "],
    ),
    (
        "a script or configuration file",
        &["#!/bin/", "#!/usr/", "[Interface]", "[default]"],
    ),
];

/// What a file is, if it is of a kind whose first line is no secret.
pub fn kind_with_public_start(file: &[u8]) -> Option<&'static str> {
    let text = decode(file).ok()?;
    let text = text.trim_ascii_start();
    let starts_with = |start: &&str| {
        text.get(..start.len())
            .is_some_and(|head| head.ct_eq(start.as_bytes()).into())
    };
    let mut kinds = PUBLIC_STARTS.iter();
    kinds
        .find(|(_, starts)| starts.iter().any(starts_with))
        .map(|&(kind, _)| kind)
}

/// Whether anything but white space follows a file's first line.
pub fn has_more_lines(file: &[u8]) -> bool {
    let text = decode(file).unwrap_or_else(|_| file.to_vec().into());
    text.trim_ascii_end()
        .iter()
        .any(|byte| matches!(byte, b'\r' | b'\n'))
}

/// Whether a password holds U+FFFD, which decoders put for whatever they cannot read.
pub fn has_lost_characters(password: &[u8]) -> bool {
    let is_replacement = |bytes: &[u8]| bytes.ct_eq("\u{fffd}".as_bytes());
    password
        .windows(3)
        .fold(Choice::from(0), |any, bytes| any | is_replacement(bytes))
        .into()
}

/// What a password has at its ends that is easily there by mistake, and hard to see.
pub fn stray_ends(password: &[u8]) -> Option<&'static str> {
    let text = str::from_utf8(password).ok()?;
    let is_unseen = |character: char| {
        character.is_whitespace() || matches!(character, '\u{200b}'..='\u{200f}' | '\u{feff}')
    };
    let is_quoted = |quote| text.len() > 1 && text.starts_with(quote) && text.ends_with(quote);
    let findings = [
        (
            text.ends_with(['\r', '\n']),
            "ends in white space, a line end",
        ),
        (text.ends_with([' ', '\t']), "ends in a space or tab"),
        (text.starts_with([' ', '\t']), "starts with a space or tab"),
        (
            text.starts_with(is_unseen) || text.ends_with(is_unseen),
            "starts or ends with an invisible space",
        ),
        (
            is_quoted('"') || is_quoted('\''),
            "starts and ends with a quote",
        ),
    ];
    findings
        .into_iter()
        .find_map(|(applies, finding)| applies.then_some(finding))
}

/// Whether hex has a group of one digit, as when bytes are printed without their leading zeros.
pub fn has_lone_digit(file: &[u8]) -> bool {
    let is_separator = |byte: &u8| (*byte == b':') | byte.is_ascii_whitespace();
    let is_lone = |group: &[u8]| matches!(group, [digit] if digit.is_ascii_hexdigit());
    let has_one = |line: &[u8]| !line.starts_with(b"#") && line.split(is_separator).any(is_lone);
    decode(file).is_ok_and(|text| text.split(|&byte| byte == b'\n').any(has_one))
}

/// Whether all of a key is printable ASCII or white space. Sixteen random bytes are, once in three million keys.
pub fn is_text(key: &[u8]) -> bool {
    let is_character = |byte: u8| (byte.wrapping_sub(b' ') < 95) | (byte.wrapping_sub(b'\t') < 5);
    key.iter().fold(true, |all, &byte| {
        std::hint::black_box(all & is_character(byte))
    })
}
