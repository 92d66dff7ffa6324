//! The slot for public keys: an age file whose plaintext is the master key.

mod identity;
mod prompt;
mod recipient;

use std::convert::Infallible;
use std::io::{self, Read, Write};
use std::sync::Arc;

use age::{DecryptError, Decryptor, Encryptor};
use sha2::{Digest, Sha256};

use self::identity::Identity;
#[cfg(feature = "internals")]
pub use self::identity::new_identity;
pub use self::prompt::Prompt;
use self::prompt::{Person, complaint};
use self::recipient::Recipient;
#[cfg(feature = "internals")]
pub use self::recipient::{Addressee, addressees};
use super::error::{Error, KeyError};
use super::master::{MasterKey, Memo};

#[derive(Default)]
pub(super) struct PublicKeys {
    recipients: Vec<Recipient>,
    identities: Vec<Identity>,
    person: Person,
    /// What each slot gave, by its digest. A failure is kept too: a wrong PIN, tried again for each
    /// file of a folder, would lock a hardware key.
    unwrapped: Memo<[u8; 32], Result<Option<MasterKey>, Trouble>>,
}

#[derive(Clone)]
enum Trouble {
    Damage,
    Key(KeyError),
}

impl PublicKeys {
    pub fn recipients(text: &str) -> Result<Self, KeyError> {
        let recipients = recipient::parse(text)?;
        Ok(Self {
            recipients,
            ..Self::default()
        })
    }

    pub fn identities(file: &[u8]) -> Result<Self, KeyError> {
        let identities = identity::parse(file)?;
        Ok(Self {
            identities,
            ..Self::default()
        })
    }

    pub fn extend(&mut self, other: Self) {
        self.recipients.extend(other.recipients);
        self.identities.extend(other.identities);
        self.person.0 = self.person.0.take().or(other.person.0);
        self.unwrapped = Memo::default();
    }

    pub fn set_prompt(&mut self, prompt: Arc<dyn Prompt>) {
        self.person.0 = Some(prompt);
    }

    pub fn seals(&self) -> bool {
        !self.recipients.is_empty()
    }

    pub fn opens(&self) -> bool {
        !self.identities.is_empty()
    }

    #[cfg(feature = "internals")]
    pub fn is_partly_post_quantum(&self) -> bool {
        let any = |wanted| {
            self.recipients
                .iter()
                .any(|each| each.is_post_quantum() == wanted)
        };
        any(true) && any(false)
    }

    pub fn wrap(&self, master: &MasterKey) -> io::Result<Vec<u8>> {
        let recipients = recipient::resolve(&self.recipients, &self.person)?;
        let recipients = recipients.iter().map(|each| each as &dyn age::Recipient);
        let encryptor = Encryptor::with_recipients(recipients).map_err(complaint)?;
        let mut writer = encryptor.wrap_output(Vec::new())?;
        writer.write_all(&master[..])?;
        writer.finish()
    }

    pub fn unwrap(&self, slot: &[u8]) -> io::Result<Option<MasterKey>> {
        let digest = Sha256::digest(slot).into();
        let Ok(result) = self
            .unwrapped
            .get(digest, || Ok::<_, Infallible>(self.try_each(slot)));
        result.map_err(|trouble| match trouble {
            Trouble::Damage => Error::DamagedHeader.into(),
            Trouble::Key(error) => error.into(),
        })
    }

    /// A plugin that is missing, or a key that stays locked, does not keep the others from trying.
    fn try_each(&self, slot: &[u8]) -> Result<Option<MasterKey>, Trouble> {
        let (asking, silent): (Vec<_>, Vec<_>) =
            self.identities.iter().partition(|each| each.may_ask());
        let mut first_trouble = None;
        for identity in silent.into_iter().chain(asking) {
            match self.unwrap_with(identity, slot) {
                Ok(None) => {}
                Err(trouble) => first_trouble = first_trouble.or(Some(trouble)),
                found => return found,
            }
        }
        first_trouble.map_or(Ok(None), Err)
    }

    fn unwrap_with(&self, identity: &Identity, slot: &[u8]) -> Result<Option<MasterKey>, Trouble> {
        let decryptor = Decryptor::new_buffered(slot).map_err(|_| Trouble::Damage)?;
        let keys = identity
            .unlock(&decryptor, &self.person)
            .map_err(Trouble::Key)?;
        let mut reader = match decryptor.decrypt(keys.iter().map(|key| &**key as _)) {
            Ok(reader) => reader,
            Err(DecryptError::NoMatchingKeys) => return Ok(None),
            Err(error @ (DecryptError::Plugin(_) | DecryptError::Io(_))) => {
                return Err(Trouble::Key(complaint(error)));
            }
            Err(_) => return Err(Trouble::Damage),
        };
        let mut master = MasterKey::default();
        match reader
            .read_exact(&mut master[..])
            .and_then(|()| reader.read(&mut [0]))
        {
            Ok(0) => Ok(Some(master)),
            _ => Err(Trouble::Damage),
        }
    }
}
