//! The slot for public keys: an age file whose plaintext is the master key.

mod age_file;
mod identity;
mod key_error;
mod key_text;
#[cfg_attr(not(any(unix, windows)), path = "no_plugins.rs")]
mod plugin;
mod private_key;
mod prompt;
mod recipient;
mod weak;
mod wrapping;

use std::convert::Infallible;
use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use age_core::format::Stanza;
use base64::prelude::*;
use sha2::{Digest, Sha256};

#[cfg(feature = "internals")]
pub use self::identity::new_identity;
use self::identity::{Failure, Identity};
pub use self::key_error::KeyError;
pub use self::prompt::Prompt;
use self::prompt::User;
use self::recipient::Recipient;
use super::cache::Cache;
use super::error::Error;
use super::master::MasterKey;

#[derive(Default)]
pub(super) struct PublicKeys {
    recipients: Vec<Recipient>,
    identities: Vec<Identity>,
    user: User,
    has_warned: AtomicBool,
    /// What each slot gave, by its digest. A failure is kept too: a wrong PIN, tried again for each
    /// file of a folder, would lock a hardware key.
    unwrapped: Cache<[u8; 32], Result<Option<MasterKey>, Failure>>,
}

impl PublicKeys {
    pub fn recipients(text: &str) -> Result<Self, KeyError> {
        Ok(Self {
            recipients: recipient::parse(text)?,
            ..Self::default()
        })
    }

    pub fn identities(file: &[u8], name: Option<&str>) -> Result<Self, KeyError> {
        Ok(Self {
            identities: identity::parse(file, name)?,
            ..Self::default()
        })
    }

    pub fn extend(&mut self, other: Self) {
        self.recipients.extend(other.recipients);
        self.identities.extend(other.identities);
        self.user.0 = self.user.0.take().or(other.user.0);
        self.unwrapped = Cache::default();
    }

    #[cfg(any(test, feature = "internals"))]
    pub fn drop_repeats(&mut self) {
        let mut seen = std::collections::HashSet::new();
        self.recipients.retain(|recipient| {
            seen.insert(match recipient {
                Recipient::Native(key) => key.to_string(),
                Recipient::Plugin(key) => key.to_string(),
            })
        });
    }

    pub fn set_prompt(&mut self, prompt: Arc<dyn Prompt>) {
        self.user.0 = Some(prompt);
    }

    pub fn recipient_count(&self) -> usize {
        self.recipients.len()
    }

    pub fn opens(&self) -> bool {
        !self.identities.is_empty()
    }

    pub fn wrap(&self, master: &MasterKey) -> io::Result<Vec<u8>> {
        let (slot, is_mixed) = wrapping::wrap(&master[..], &self.recipients, &self.user)?;
        if is_mixed && !self.has_warned.swap(true, Relaxed) {
            self.user
                .warn("only some of these public keys are post-quantum, so the file is not");
        }
        Ok(slot)
    }

    pub fn unwrap(&self, slot: &[u8]) -> io::Result<Option<MasterKey>> {
        let digest = Sha256::digest(slot).into();
        let Ok(result) = self
            .unwrapped
            .get(digest, || Ok::<_, Infallible>(self.decrypt(slot)));
        result.map_err(|failure| match failure {
            Failure::Damaged => Error::DamagedHeader.into(),
            Failure::Key(error) => error.into(),
        })
    }

    fn decrypt(&self, slot: &[u8]) -> Result<Option<MasterKey>, Failure> {
        let stanzas = age_file::stanzas(slot);
        if !age_file::is_well_formed(slot) || stanzas.iter().any(has_weak_share) {
            return Err(Failure::Damaged);
        }
        let Some(file_key) = identity::unwrap(&self.identities, &stanzas, &self.user)? else {
            return Ok(None);
        };
        let plain = age_file::decrypt(slot, &age_file::Unwrapped(file_key));
        let plain = plain
            .filter(|plain| plain.len() == 32)
            .ok_or(Failure::Damaged)?;
        let mut master = MasterKey::default();
        master.copy_from_slice(&plain);
        Ok(Some(master))
    }
}

/// Whether anyone could open this `ssh-ed25519` stanza. The `age` crate checks that only for its own kinds of key.
fn has_weak_share(stanza: &Stanza) -> bool {
    let share = stanza.args.get(1).filter(|_| stanza.tag == "ssh-ed25519");
    let share = share.and_then(|share| BASE64_STANDARD_NO_PAD.decode(share).ok());
    share.is_some_and(|share| weak::is_low_order(&share))
}

/// What a slot shows of one of its recipients.
#[cfg(feature = "internals")]
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Addressee {
    /// The type of its stanza, such as `X25519`. It is printable ASCII.
    pub kind: String,
    /// For an SSH key, the start of what `ssh-keygen -l` prints. age's own keys are anonymous.
    pub fingerprint: Option<String>,
}

/// The recipients of a slot, as its writer claims them.
#[cfg(feature = "internals")]
pub fn addressees(slot: &[u8]) -> Vec<Addressee> {
    let mut stanzas = age_file::stanzas(slot);
    // age adds a stanza of noise, so that readers stay tolerant.
    stanzas.retain(|each| !each.tag.ends_with("-grease"));
    let addressee = |stanza: Stanza| {
        let kind = stanza.tag;
        // The key's tag has 32 bits, which fill five characters and part of a sixth.
        let tag = stanza.args.first().filter(|_| kind.starts_with("ssh-"));
        let fingerprint = tag.map(|tag| format!("SHA256:{tag:.5}"));
        Addressee { kind, fingerprint }
    };
    stanzas.into_iter().map(addressee).collect()
}
