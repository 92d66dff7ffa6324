//! Recipients: the public keys that a file is sealed for, as people paste them.

#![allow(
    deprecated,
    reason = "age prefers post-quantum keys, but people keep those that they have"
)]

use age::ssh::ParseRecipientKeyError::{RsaModulusTooLarge, RsaModulusTooSmall};
use age_core::primitives::bech32_decode;
use base64::prelude::*;

use super::key_error::KeyError;
use super::key_text::{ONLY_SIGNS, is_private, lines, ssh_field};
use super::{plugin, weak};

const WEAK: &str = "this public key is weak, and could let anyone open the file. It may be a placeholder, or mistyped; \
                    get the real key from its owner";

/// A key that age handles itself. It is displayed in its one standard spelling.
pub(super) trait Native: age::Recipient + std::fmt::Display + Send + Sync {}

impl<T: age::Recipient + std::fmt::Display + Send + Sync> Native for T {}

pub(super) enum Recipient {
    Native(Box<dyn Native>),
    /// Also `age1tag…`, for hardware. The crate's own code for those writes stanzas of a newer kind
    /// than age 1.3 does, which a user's plugin may be unable to open.
    Plugin(plugin::Recipient),
}

/// A line that cannot be used is never passed over: its owner would find out too late.
pub(super) fn parse(text: &str) -> Result<Vec<Recipient>, KeyError> {
    if lines(text).any(|(_, line)| is_private(line)) {
        return Err(KeyError::usage(
            "this is a private key, which must stay secret. Give its public key: the `# public key:` line of \
             an age identity, or the .pub file of an SSH key",
        ));
    }
    let several = text.trim().contains(['\n', '\r']);
    let recipients = lines(text).map(|(number, line)| {
        let lower = line.to_ascii_lowercase();
        let recipient = match lower.starts_with("age1") {
            true => parse_age(&lower),
            false => parse_ssh(line),
        };
        recipient.map_err(|why| match several {
            true => KeyError::usage(format!("line {number}: {why}")),
            false => KeyError::usage(why),
        })
    });
    match recipients.collect::<Result<Vec<_>, _>>()? {
        none if none.is_empty() => Err(KeyError::usage(
            "there is no public key; give one on each line",
        )),
        recipients => Ok(recipients),
    }
}

fn parse_age(line: &str) -> Result<Recipient, &'static str> {
    const MISTYPED: &str = "this age public key is mistyped, cut short or broken across lines, or has more after it: \
                            its checksum does not match. Copy it again";
    let (prefix, key) = bech32_decode(
        line,
        |_| MISTYPED,
        |_| Ok(()),
        |prefix, bytes| Ok((prefix, Vec::from_iter(bytes))),
    )?;
    let recipient = match prefix.as_str() {
        "age" if weak::is_low_order(&key) => return Err(WEAK),
        "age" => line.parse::<age::x25519::Recipient>().map(native),
        "age1pq" if weak::is_weak_hybrid(&key) => return Err(WEAK),
        "age1pq" => line.parse::<age::pq::Recipient>().map(native),
        _ => line.parse().map(Recipient::Plugin),
    };
    recipient.map_err(|_| "this age public key has a right checksum, but is not a valid key; get it again from its owner")
}

fn parse_ssh(line: &str) -> Result<Recipient, &'static str> {
    const MISTYPED: &str =
        "this SSH public key is mistyped, cut short or broken across lines; copy it again";
    const RSA_SIZE: &str =
        "this RSA key is outside the 2048 to 8192 bits that can be used; use another key";
    // OpenSSH takes any white space between the fields.
    let mut words = line.split_whitespace();
    let kind = words.next().unwrap_or_default();
    let base64 = words.next().unwrap_or_default();
    let is_kind = |starts: &[&str]| starts.iter().any(|start| kind.starts_with(start));
    if !is_kind(&["ssh-ed25519", "ssh-rsa"]) {
        return Err(if is_kind(&["ssh-", "ecdsa-", "sk-"]) {
            ONLY_SIGNS
        } else if line.starts_with("---- BEGIN SSH2") {
            "this SSH key is in RFC 4716's form; `ssh-keygen -i -f FILE` converts it"
        } else {
            "this is no public key: one starts with age1, ssh-ed25519 or ssh-rsa"
        });
    }
    let is_age = |word: &str| word.find("age1").is_some_and(|at| word.len() - at > 60);
    if line.matches(" AAAA").count() > 1 || words.any(is_age) {
        return Err("a second key stands in this one's comment; give each its own line");
    }
    let bytes = BASE64_STANDARD_NO_PAD
        .decode(base64.trim_end_matches('='))
        .map_err(|_| MISTYPED)?;
    let mut rest = &bytes[..];
    // These checks come first, because age's parser panics at a number that consists of zero bytes.
    match [(); 3].map(|()| ssh_field(&mut rest)) {
        _ if !rest.is_empty() => return Err(MISTYPED),
        [Some(b"ssh-ed25519"), Some(point), None] if weak::is_low_order_edwards(point) => {
            return Err(WEAK);
        }
        [Some(b"ssh-ed25519"), Some(_), None] => {}
        [Some(b"ssh-rsa"), Some(exponent), Some(modulus)] => {
            if !(256..=1025).contains(&modulus.len()) {
                return Err(RSA_SIZE);
            } else if weak::is_weak_exponent(exponent) || weak::is_weak_modulus(modulus) {
                return Err(WEAK);
            }
        }
        _ => return Err(MISTYPED),
    }
    match format!("{kind} {base64}").parse::<age::ssh::Recipient>() {
        Ok(key) => Ok(native(key)),
        Err(RsaModulusTooSmall | RsaModulusTooLarge) => Err(RSA_SIZE),
        Err(_) => Err(MISTYPED),
    }
}

fn native(key: impl Native + 'static) -> Recipient {
    Recipient::Native(Box::new(key))
}
