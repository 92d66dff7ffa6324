//! Identities: the private keys that open a file, from age's and OpenSSH's files.

use std::io::Read;
use std::sync::Arc;

use age::armor::ArmoredReader;
use age::secrecy::SecretString;
use age::ssh;
use age_core::format::{FileKey, Stanza};
use pkcs8::der::{Decode, asn1::SequenceRef};
use zeroize::Zeroizing;

use super::key_error::KeyError;
use super::key_text::{is_private, lines};
use super::prompt::User;
use super::{age_file, plugin, private_key, recipient};
use crate::kind::Kind;
use crate::sealed::cache::Cache;
use crate::text::decode;

pub(super) enum Identity {
    Ready(Box<dyn age::Identity + Send + Sync>),
    Plugin(plugin::Identity),
    /// Its passphrase is asked for once, and only if no other identity fits.
    Locked {
        key: Box<Locked>,
        /// What the user knows it as, such as "the SSH key id_ed25519".
        name: String,
        unlocked: Cache<(), Result<Arc<[Identity]>, KeyError>>,
    },
}

pub(super) enum Locked {
    /// With the tag that marks its stanzas.
    Ssh(ssh::Identity, String),
    /// An identity file that `age -p` has encrypted.
    Age(Vec<u8>),
}

/// Why an identity gave no verdict on a slot.
#[derive(Clone)]
pub(super) enum Failure {
    Damaged,
    Key(KeyError),
}

/// The identities in a `file`, whose `name`, if it has one, is shown when a passphrase is asked for.
pub(super) fn parse(file: &[u8], name: Option<&str>) -> Result<Vec<Identity>, KeyError> {
    let locked = |key, kind: &str| Identity::Locked {
        key: Box::new(key),
        name: name.map_or(kind.into(), |name| format!("{kind} {name}")),
        unlocked: Cache::default(),
    };
    if <&SequenceRef>::from_der(file).is_ok() {
        let why = "this is in DER; `openssl pkey -inform DER -in FILE` prints a private key in PEM, which can be used";
        return Err(KeyError::usage(why));
    }
    let file = decode(file).map_err(KeyError::usage)?;
    if let Some(binary) = encrypted_by_age(&file) {
        return Ok(vec![locked(Locked::Age(binary), "the identity file")]);
    }
    let text = str::from_utf8(&file).map_err(|_| {
        KeyError::usage("this is not text in UTF-8, so it is no age identity or SSH private key")
    })?;
    let (mut lines, mut identities) = (lines(text), Vec::new());
    let is_pem = text.contains("PRIVATE KEY-----");
    while let Some((number, line)) = lines.next() {
        let identity = if let Some(label) = private_key::label(line) {
            private_key::parse(label, lines.by_ref().map(|(_, line)| line)).map(|key| match key {
                (key, Some(tag)) => locked(Locked::Ssh(key, tag), "the SSH key"),
                (key, None) => Identity::Ready(Box::new(key)),
            })
        } else if line.starts_with("-----BEGIN AGE") {
            Err(
                "this is encrypted by age; only an identity that `age -p` has locked can be used, whole and in a file of its own",
            )
        } else if is_pem && !is_private(line) {
            // Certificates and descriptions often stand beside a key in PEM.
            continue;
        } else {
            parse_line(line)
        };
        identities.push(identity.map_err(|why| KeyError::usage(format!("line {number}: {why}")))?);
    }
    match identities.is_empty() {
        true => Err(KeyError::usage(
            "there is no identity; give an age identity or an SSH private key",
        )),
        false => Ok(identities),
    }
}

/// The `file` without any armor, if it is one that `age -p` wrote.
fn encrypted_by_age(file: &[u8]) -> Option<Vec<u8>> {
    let (file, mut binary) = (file.trim_ascii_start(), Vec::new());
    if file.starts_with(b"age-") {
        binary.extend(file);
    } else if file.starts_with(b"-----BEGIN AGE") {
        ArmoredReader::new(file).read_to_end(&mut binary).ok()?;
    }
    let has_passphrase = matches!(&age_file::stanzas(&binary)[..], [only] if only.tag == "scrypt");
    has_passphrase.then_some(binary)
}

fn parse_line(line: &str) -> Result<Identity, &'static str> {
    let upper = Zeroizing::new(line.to_ascii_uppercase());
    Err(if let Ok(key) = upper.parse::<age::pq::Identity>() {
        return Ok(Identity::Ready(Box::new(key)));
    } else if let Ok(key) = upper.parse::<age::x25519::Identity>() {
        return Ok(Identity::Ready(Box::new(key)));
    } else if let Ok(key) = upper.parse() {
        return Ok(Identity::Plugin(key));
    } else if line.starts_with("PuTTY") {
        "this key is in PuTTY's format; export it from PuTTYgen as an OpenSSH key"
    } else if line.contains("PRIVATE KEY-----") {
        private_key::DAMAGED
    } else if is_private(line) {
        "this identity is mistyped or cut short: its checksum does not match. Copy it again"
    } else if recipient::parse(line).is_ok() {
        "this is a public key, which cannot open anything; give the private key that belongs to it"
    } else {
        "this is no age identity (AGE-SECRET-KEY-…) or SSH private key"
    })
}

/// The file key, if one of `identities` opens one of `stanzas`. Those that may ask the user go last. A plugin that is
/// missing, or a key that stays locked, does not keep the others from trying.
pub(super) fn unwrap(
    identities: &[Identity],
    stanzas: &[Stanza],
    user: &User,
) -> Result<Option<FileKey>, Failure> {
    let (silent, asking): (Vec<_>, Vec<_>) = identities
        .iter()
        .partition(|each| matches!(each, Identity::Ready(_)));
    let mut first_failure = None;
    for identity in silent.into_iter().chain(asking) {
        match identity.unwrap(stanzas, user) {
            Ok(None) => {}
            Err(failure) => first_failure = first_failure.or(Some(failure)),
            found => return found,
        }
    }
    first_failure.map_or(Ok(None), Err)
}

impl Identity {
    fn unwrap(&self, stanzas: &[Stanza], user: &User) -> Result<Option<FileKey>, Failure> {
        match self {
            Identity::Ready(key) => key
                .unwrap_stanzas(stanzas)
                .transpose()
                .map_err(|_| Failure::Damaged),
            Identity::Plugin(key) => plugin::unwrap(key, stanzas, user).map_err(Failure::Key),
            Identity::Locked { key, .. } if !key.may_fit(stanzas) => Ok(None),
            Identity::Locked {
                key,
                name,
                unlocked,
            } => {
                // A wrong passphrase is remembered too, so that a folder does not ask once for each file.
                let unlocked = unlocked.get((), || Ok(key.unlock(name, user))).flatten();
                unwrap(&unlocked.map_err(Failure::Key)?, stanzas, user)
            }
        }
    }
}

impl Locked {
    fn may_fit(&self, stanzas: &[Stanza]) -> bool {
        match self {
            Locked::Ssh(_, tag) => (stanzas.iter())
                .any(|each| each.tag.starts_with("ssh-") && each.args.first() == Some(tag)),
            Locked::Age(_) => true,
        }
    }

    fn unlock(&self, name: &str, user: &User) -> Result<Arc<[Identity]>, KeyError> {
        let refuse = |why| KeyError::new(Kind::WrongSecret, why);
        let wrong = || refuse(format!("the passphrase does not unlock {name}; try again"));
        let passphrase = user.ask(&format!("Passphrase of {name}")).ok_or_else(|| {
            refuse(format!(
                "{name} has a passphrase, and nobody could be asked for it; use a terminal, or a copy without one"
            ))
        })?;
        let passphrase = SecretString::from(passphrase.as_str());
        match self {
            Locked::Ssh(ssh::Identity::Encrypted(key), _) => {
                let key = ssh::Identity::from(key.decrypt(passphrase).map_err(|_| wrong())?);
                Ok(Arc::new([Identity::Ready(Box::new(key))]))
            }
            Locked::Ssh(key, _) => Ok(Arc::new([Identity::Ready(Box::new(key.clone()))])),
            Locked::Age(file) => {
                let key = age::scrypt::Identity::new(passphrase);
                Ok(parse(&age_file::decrypt(file, &key).ok_or_else(wrong)?, None)?.into())
            }
        }
    }
}

/// The text of a new post-quantum identity file, and its recipient.
#[cfg(feature = "internals")]
pub fn new_identity() -> (Zeroizing<String>, String) {
    use age::secrecy::ExposeSecret;

    let identity = age::pq::Identity::generate();
    let (secret, recipient) = (identity.to_string(), identity.to_public().to_string());
    let file = [
        "# public key: ",
        &recipient,
        "\n",
        secret.expose_secret(),
        "\n",
    ];
    (file.concat().into(), recipient)
}
