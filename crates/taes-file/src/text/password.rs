//! The password in a password file, and the signs that it is not the one that was meant.

use subtle::{Choice, ConstantTimeEq};

use super::SecretBytes;
use super::encoding::{NotText, decode, first_line};

/// The password in a password file: its first line, however the file was saved.
pub fn password_line(file: &[u8]) -> Result<SecretBytes, NotText> {
    let mut text = decode(file)?;
    let length = first_line(&text).len();
    text.truncate(length);
    Ok(text)
}

/// A password file undecoded: every byte before the first LF.
pub fn raw_password_line(file: &[u8]) -> SecretBytes {
    let end = file.iter().position(|&byte| byte == b'\n');
    file[..end.unwrap_or(file.len())].to_vec().into()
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
