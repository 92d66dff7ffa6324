//! Private keys, in age's and OpenSSH's files.

use std::io::Read;
use std::sync::Arc;

use age::armor::ArmoredReader;
use age::secrecy::SecretString;
use age::{Callbacks, Decryptor, plugin, ssh};
use zeroize::Zeroizing;

use super::prompt::{Person, missing_plugin};
use super::recipient::{self, is_private, lines};
use crate::sealed::error::KeyError;
use crate::sealed::master::Memo;

type Key = Arc<dyn age::Identity + Send + Sync>;

/// An identity file of this size holds thousands of keys.
const MAX_UNLOCKED: usize = 1 << 20;

pub(super) enum Identity {
    Ready(Key),
    Plugin(plugin::Identity),
    /// Its passphrase is asked for once, and only if no other identity fits.
    Locked(Box<Locked>, Memo<(), Result<Vec<Key>, KeyError>>),
}

pub(super) enum Locked {
    Ssh(ssh::Identity),
    /// An identity file that `age -p` has encrypted.
    Age(Vec<u8>),
}

fn refuse<T>(why: &str) -> Result<T, KeyError> {
    Err(KeyError(why.into()))
}

pub(super) fn parse(file: &[u8]) -> Result<Vec<Identity>, KeyError> {
    let locked = |locked| Ok(vec![Identity::Locked(Box::new(locked), Memo::default())]);
    if Decryptor::new_buffered(ArmoredReader::new(file)).is_ok_and(|file| file.is_scrypt()) {
        return locked(Locked::Age(file.to_vec()));
    }
    let Ok(text) = str::from_utf8(file) else {
        return refuse("this is not text in UTF-8, so it is no age identity or SSH private key");
    };
    if !text.contains("PRIVATE KEY-----") {
        return parse_lines(text);
    }
    // The parser takes the lines only as OpenSSH writes them.
    let mut clean = Zeroizing::new(String::with_capacity(text.len() + 1));
    lines(text).for_each(|(_, line)| clean.extend([line, "\n"]));
    match ssh::Identity::from_buffer(clean.as_bytes(), None) {
        Ok(key @ ssh::Identity::Unencrypted(_)) => Ok(vec![Identity::Ready(Arc::new(key))]),
        Ok(key @ ssh::Identity::Encrypted(_)) => locked(Locked::Ssh(key)),
        Ok(ssh::Identity::Unsupported(
            ssh::UnsupportedKey::Type(_) | ssh::UnsupportedKey::Hardware(_),
        )) => refuse(
            "this kind of SSH key can only sign; use an Ed25519 or RSA key, or an age identity",
        ),
        _ => refuse(
            "this private key is damaged, or not in OpenSSH's present format; `ssh-keygen -p -f FILE` rewrites one \
             that is old",
        ),
    }
}

fn parse_lines(text: &str) -> Result<Vec<Identity>, KeyError> {
    let identities = lines(text).map(|(number, line)| {
        let upper = Zeroizing::new(line.to_ascii_uppercase());
        let why = if let Ok(key) = upper.parse::<age::pq::Identity>() {
            return Ok(Identity::Ready(Arc::new(key)));
        } else if let Ok(key) = upper.parse::<age::x25519::Identity>() {
            return Ok(Identity::Ready(Arc::new(key)));
        } else if let Ok(key) = upper.parse() {
            return Ok(Identity::Plugin(key));
        } else if line.starts_with("PuTTY") {
            "this key is in PuTTY's format; export it from PuTTYgen as an OpenSSH key"
        } else if is_private(line) {
            "this identity is mistyped or cut short: its checksum does not match. Copy it again"
        } else if recipient::parse(line).is_ok() {
            "this is a public key, which cannot open anything; give the private key that belongs to it"
        } else {
            "this is no age identity (AGE-SECRET-KEY-…) or SSH private key"
        };
        refuse(&format!("line {number}: {why}"))
    });
    match identities.collect::<Result<Vec<_>, _>>()? {
        none if none.is_empty() => {
            refuse("there is no identity; give an age identity or an SSH private key")
        }
        identities => Ok(identities),
    }
}

impl Identity {
    pub fn may_ask(&self) -> bool {
        !matches!(self, Identity::Ready(_))
    }

    /// The keys to try on `slot`.
    pub fn unlock(&self, slot: &Decryptor<&[u8]>, person: &Person) -> Result<Vec<Key>, KeyError> {
        let has = |kind| slot.has_recipient_stanza_tag(kind) == Some(true);
        match self {
            Identity::Ready(key) => Ok(vec![key.clone()]),
            Identity::Plugin(key) => {
                let name = key.plugin();
                let plugin =
                    plugin::IdentityPluginV1::new(name, std::slice::from_ref(key), person.clone());
                Ok(vec![Arc::new(plugin.map_err(|_| missing_plugin(name))?)])
            }
            Identity::Locked(locked, _)
                if matches!(**locked, Locked::Ssh(_)) && !has("ssh-ed25519") && !has("ssh-rsa") =>
            {
                Ok(Vec::new())
            }
            Identity::Locked(locked, keys) => keys.get((), || Ok(locked.unlock(slot, person)))?,
        }
    }
}

impl Locked {
    fn unlock(&self, slot: &Decryptor<&[u8]>, person: &Person) -> Result<Vec<Key>, KeyError> {
        const WRONG: &str = "the passphrase does not unlock the identity; try again";
        let kind = if matches!(self, Locked::Ssh(_)) {
            "SSH key"
        } else {
            "identity file"
        };
        let Some(passphrase) = person.request_passphrase(&format!("Passphrase of the {kind}"))
        else {
            return refuse(&format!(
                "the {kind} has a passphrase, and nobody could be asked for it; use a terminal, or a copy without one"
            ));
        };
        match self {
            Locked::Ssh(ssh::Identity::Encrypted(key)) => match key.decrypt(passphrase) {
                Ok(key) => Ok(vec![Arc::new(ssh::Identity::from(key))]),
                Err(_) => refuse(WRONG),
            },
            Locked::Ssh(key) => Ok(vec![Arc::new(key.clone())]),
            Locked::Age(file) => {
                let text = decrypt(file, passphrase).map_or(refuse(WRONG), Ok)?;
                let keys = parse(&text)?
                    .into_iter()
                    .map(|each| each.unlock(slot, person));
                Ok(keys.collect::<Result<Vec<_>, _>>()?.concat())
            }
        }
    }
}

fn decrypt(file: &[u8], passphrase: SecretString) -> Option<Zeroizing<Vec<u8>>> {
    let key = age::scrypt::Identity::new(passphrase);
    let decryptor = Decryptor::new_buffered(ArmoredReader::new(file)).ok()?;
    let reader = decryptor.decrypt([&key as _].into_iter()).ok()?;
    // The plaintext is the shorter, so this never grows and leaves no copy.
    let mut text = Zeroizing::new(Vec::with_capacity(file.len()));
    reader
        .take(MAX_UNLOCKED as u64)
        .read_to_end(&mut text)
        .ok()?;
    Some(text)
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
    ]
    .concat();
    (file.into(), recipient)
}
