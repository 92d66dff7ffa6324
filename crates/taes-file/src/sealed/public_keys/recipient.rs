//! Public keys, as people paste them.

#![allow(
    deprecated,
    reason = "age prefers post-quantum keys, but people keep those that they have"
)]

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use age::ssh::ParseRecipientKeyError;
use age::{EncryptError, plugin};
use age_core::format::{FileKey, Stanza};

use super::prompt::{Person, missing_plugin};
use crate::sealed::error::KeyError;

type Native = Arc<dyn age::Recipient + Send + Sync>;

pub(super) enum Recipient {
    PostQuantum(Native),
    Classic(Native),
    /// Also `age1tag…`, for hardware. The crate's own code for those writes stanzas of a newer kind
    /// than age 1.3 does, which a user's plugin may be unable to open.
    Plugin(plugin::Recipient),
}

impl Recipient {
    #[cfg(feature = "internals")]
    pub fn is_post_quantum(&self) -> bool {
        match self {
            Recipient::Plugin(recipient) => recipient.plugin() == "tagpq",
            native => matches!(native, Recipient::PostQuantum(_)),
        }
    }
}

/// The lines that are neither empty nor comments, trimmed, with their numbers.
pub(super) fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let lines = text.lines().flat_map(|line| line.split('\r'));
    let lines = lines.map(|line| line.trim_matches(|c: char| c.is_whitespace() || c == '\u{feff}'));
    (1..)
        .zip(lines)
        .filter(|(_, line)| !line.is_empty() && !line.starts_with('#'))
}

pub(super) fn is_private(text: &str) -> bool {
    [
        "AGE-SECRET-KEY-",
        "AGE-PLUGIN-",
        "PRIVATE KEY-----",
        "PuTTY-User-Key-File",
    ]
    .iter()
    .any(|mark| {
        text.as_bytes()
            .windows(mark.len())
            .any(|part| part.eq_ignore_ascii_case(mark.as_bytes()))
    })
}

/// A line that cannot be used is never passed over: its owner would find out too late.
pub(super) fn parse(text: &str) -> Result<Vec<Recipient>, KeyError> {
    if lines(text).any(|(_, line)| is_private(line)) {
        return Err(KeyError(
            "this is a private key, which must stay secret. Give its public key: the `# public key:` line of \
             an age identity, or the .pub file of an SSH key"
                .into(),
        ));
    }
    let several = text.trim().contains(['\n', '\r']);
    let recipients = lines(text).map(|(number, line)| {
        parse_one(line).map_err(|why| {
            KeyError(if several {
                format!("line {number}: {why}")
            } else {
                why
            })
        })
    });
    match recipients.collect::<Result<Vec<_>, _>>()? {
        none if none.is_empty() => Err(KeyError(
            "there is no public key; give one on each line".into(),
        )),
        recipients => Ok(recipients),
    }
}

fn parse_one(line: &str) -> Result<Recipient, String> {
    let lower = line.to_ascii_lowercase();
    if let Ok(key) = lower.parse::<age::pq::Recipient>() {
        return Ok(Recipient::PostQuantum(Arc::new(key)));
    } else if let Ok(key) = lower.parse::<age::x25519::Recipient>() {
        return Ok(Recipient::Classic(Arc::new(key)));
    } else if let Ok(key) = lower.parse() {
        return Ok(Recipient::Plugin(key));
    } else if lower.starts_with("age1") {
        return Err("this age public key is mistyped, cut short or broken across lines, or has more after it: its \
                    checksum does not match. Copy it again"
            .into());
    }
    // OpenSSH takes any white space between the fields.
    let fields = Vec::from_iter(line.split_whitespace().take(2)).join(" ");
    let is_age = |word: &str| word.find("age1").is_some_and(|at| word.len() - at > 60);
    let has_second = line.matches(" AAAA").count() > 1 || line.split_whitespace().any(is_age);
    Err(match fields.parse::<age::ssh::Recipient>() {
        Ok(_) if has_second => "a second key stands in this one's comment; give each its own line",
        Ok(key) => return Ok(Recipient::Classic(Arc::new(key))),
        Err(
            ParseRecipientKeyError::RsaModulusTooSmall | ParseRecipientKeyError::RsaModulusTooLarge,
        ) => "this RSA key is outside the 2048 to 4096 bits that can be used; use another key",
        Err(_) if line.starts_with("ssh-ed25519") || line.starts_with("ssh-rsa") => {
            "this SSH public key is mistyped, cut short or broken across lines; copy it again"
        }
        Err(_)
            if ["ssh-", "ecdsa-", "sk-"]
                .iter()
                .any(|kind| line.starts_with(kind)) =>
        {
            "this kind of SSH key can only sign; use an ssh-ed25519 or ssh-rsa key, or an age key"
        }
        Err(_) if line.starts_with("---- BEGIN SSH2") => {
            "this SSH key is in RFC 4716's form; `ssh-keygen -i -f FILE` converts it"
        }
        Err(_) => "this is no public key: one starts with age1, ssh-ed25519 or ssh-rsa",
    }
    .into())
}

/// A recipient that will share a file with others that are less strong.
///
/// age refuses to mix post-quantum and classic keys. Here a file has other kinds of slot anyway,
/// and is as strong as the weakest.
pub(super) struct Sociable(Arc<dyn age::Recipient>);

impl age::Recipient for Sociable {
    fn wrap_file_key(&self, key: &FileKey) -> Result<(Vec<Stanza>, HashSet<String>), EncryptError> {
        let (stanzas, mut labels) = self.0.wrap_file_key(key)?;
        labels.remove("postquantum");
        Ok((stanzas, labels))
    }
}

/// Finds the plugins, each of which is run once for all of its keys.
pub(super) fn resolve(
    recipients: &[Recipient],
    person: &Person,
) -> Result<Vec<Sociable>, KeyError> {
    let (mut resolved, mut for_plugins) = (Vec::new(), Vec::new());
    for recipient in recipients {
        match recipient {
            Recipient::PostQuantum(key) | Recipient::Classic(key) => {
                resolved.push(Sociable(key.clone()))
            }
            Recipient::Plugin(key) => for_plugins.push(key.clone()),
        }
    }
    for name in BTreeSet::from_iter(for_plugins.iter().map(plugin::Recipient::plugin)) {
        let plugin = plugin::RecipientPluginV1::new(name, &for_plugins, &[], person.clone());
        resolved.push(Sociable(Arc::new(
            plugin.map_err(|_| missing_plugin(name))?,
        )));
    }
    Ok(resolved)
}

/// What a slot shows of one of its public keys.
#[cfg(feature = "internals")]
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Addressee {
    /// The type of its stanza, such as `X25519`. It is printable ASCII.
    pub kind: String,
    /// For an SSH key, the start of what `ssh-keygen -l` prints. age's own keys are anonymous.
    pub fingerprint: Option<String>,
}

/// The public keys of a slot, as its writer claims them.
#[cfg(feature = "internals")]
pub fn addressees(slot: &[u8]) -> Vec<Addressee> {
    let lines = slot
        .split(|&byte| byte == b'\n')
        .take_while(|line| !line.starts_with(b"---"));
    let stanzas = lines.filter_map(|line| line.strip_prefix(b"-> "));
    let addressees = stanzas.map(|stanza| {
        let mut words = stanza
            .split(|&byte| byte == b' ')
            .map(|word| word.escape_ascii().to_string());
        let kind = words.next().unwrap_or_default();
        // The tag has 32 bits, which fill five characters and part of a sixth.
        let tag = words.next().filter(|_| kind.starts_with("ssh-"));
        Addressee {
            fingerprint: tag.map(|tag| format!("SHA256:{tag:.5}")),
            kind,
        }
    });
    // age adds a stanza of noise, so that readers stay tolerant.
    addressees
        .filter(|each| !each.kind.ends_with("-grease"))
        .collect()
}
