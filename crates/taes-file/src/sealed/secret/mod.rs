//! A set of keys, passwords and public keys, which seals files and opens them.

#[cfg(any(test, feature = "internals"))]
mod internals;
mod opening;
mod sealing;

use std::fmt;
use std::sync::Arc;

use taes::Backend;

use super::cache::Cache;
use super::cost::Cost;
use super::credential::Credential;
use super::error::Error;
use super::header::Slots;
use super::master::MasterKey;
use super::password::Password;
use super::public_keys::PublicKeys;
#[cfg(feature = "age")]
use super::public_keys::{KeyError, Prompt};

/// A key, a password or public keys, or several of them. It is wiped on drop.
///
/// Share one `Secret` between many files and threads. A password is then hashed once for all the
/// files that it seals, which share an Argon2id salt, and once per salt for those that it opens.
/// In the same way, files that were sealed together cost one use of an identity.
pub struct Secret {
    credentials: Vec<Credential>,
    public_keys: PublicKeys,
    bare: bool,
    backend: Backend,
    /// The master key and header of every version 2 file that it seals. The key is always generated
    /// here, and never taken from a file that was opened, because that file's author may know it.
    sealing: Cache<(), Arc<(MasterKey, Slots)>>,
}

impl Secret {
    fn new(credential: Option<Credential>, public_keys: PublicKeys) -> Secret {
        Secret {
            credentials: Vec::from_iter(credential),
            public_keys,
            bare: false,
            backend: Backend::auto(),
            sealing: Cache::default(),
        }
    }

    /// A key of 32 uniformly random bytes.
    pub fn key(key: &[u8]) -> Result<Secret, Error> {
        let mut boxed = MasterKey::default();
        if key.len() != boxed.len() {
            return Err(Error::KeyLength(key.len()));
        }
        boxed.copy_from_slice(key);
        let key = Credential::Key(boxed);
        Ok(Self::new(Some(key), PublicKeys::default()))
    }

    /// A key for the Cobblestone-256 stream alone, with no header and an empty
    /// context, as other libraries read and write it.
    pub fn bare_key(key: &[u8]) -> Result<Secret, Error> {
        Self::key(key).map(|secret| Secret {
            bare: true,
            ..secret
        })
    }

    /// A password. It is normalised to NFC, so it does not matter how a keyboard composes accents.
    pub fn password(password: &str) -> Secret {
        let password = Credential::Password(Password::new(password));
        Self::new(Some(password), PublicKeys::default())
    }

    /// Public keys to seal for, one to a line: age's (`age1…`, `age1pq…`), a plugin's, or
    /// OpenSSH's Ed25519 and RSA. Empty lines and `#` comments are passed over. A weak key,
    /// such as a point of low order, is refused.
    ///
    /// Anyone who knows a public key can write a file that opens with its identity.
    ///
    /// ```
    /// use std::io::{Read, Write};
    /// use taes_file::sealed::{Reader, Secret, Writer};
    ///
    /// let ops = "age1st78zcn4vwje9x9g670akg42frxcqedkw6ewzfd8y58s0s3lmp7q3nv2zc";
    /// let secret = Secret::recipients(ops)?.or(Secret::key(&[7; 32])?);
    /// let mut writer = Writer::new(Vec::new(), &secret)?;
    /// writer.write_all(b"for either")?;
    /// let file = writer.finish()?;
    ///
    /// let mut text = String::new();
    /// Reader::new(&file[..], &Secret::key(&[7; 32])?)?.read_to_string(&mut text)?;
    /// assert_eq!(text, "for either");
    /// # Ok::<(), std::io::Error>(())
    /// ```
    #[cfg(feature = "age")]
    pub fn recipients(text: &str) -> Result<Secret, KeyError> {
        PublicKeys::recipients(text).map(|keys| Self::new(None, keys))
    }

    /// Private keys to open with: the bytes of an age identity file, or of an Ed25519 or RSA key in
    /// OpenSSH's form, PKCS#1 or PKCS#8. The text is UTF-8, or what its byte-order mark says.
    /// One that has a passphrase, or a plugin that asks for a PIN, needs a
    /// [prompt](Self::with_prompt).
    #[cfg(feature = "age")]
    pub fn identities(file: &[u8]) -> Result<Secret, KeyError> {
        PublicKeys::identities(file, None).map(|keys| Self::new(None, keys))
    }

    /// The same, with a `name` such as the file's path, which the question for its passphrase shows.
    #[cfg(feature = "age")]
    pub fn identities_named(file: &[u8], name: &str) -> Result<Secret, KeyError> {
        PublicKeys::identities(file, Some(name)).map(|keys| Self::new(None, keys))
    }

    /// Combines two secrets. A file that the result seals opens with either, and it opens what either would.
    /// A file has room for 16 keys and passwords, of which 4 may be passwords; all public keys together count as one.
    #[must_use]
    pub fn or(mut self, other: Secret) -> Secret {
        self.credentials.extend(other.credentials);
        self.public_keys.extend(other.public_keys);
        self.bare |= other.bare;
        self.sealing = Cache::default();
        self
    }

    /// Sets the cost of the hash of each of its passwords, in the files to be sealed.
    #[must_use]
    pub fn with_cost(mut self, cost: Cost) -> Secret {
        for credential in &mut self.credentials {
            if let Credential::Password(password) = credential {
                password.cost = cost;
            }
        }
        self.sealing = Cache::default();
        self
    }

    /// Runs AES on `backend` instead of the automatic choice.
    #[must_use]
    pub fn with_backend(mut self, backend: Backend) -> Secret {
        self.backend = backend;
        self
    }

    /// Lets plugins and locked identities reach the user.
    #[cfg(feature = "age")]
    #[must_use]
    pub fn with_prompt(mut self, prompt: impl Prompt) -> Secret {
        self.public_keys.set_prompt(Arc::new(prompt));
        self
    }

    fn has_recipients(&self) -> bool {
        self.public_keys.recipient_count() > 0
    }

    fn passwords(&self) -> impl Iterator<Item = &Password> {
        self.credentials.iter().filter_map(Credential::password)
    }

    fn bare_key_alone(&self) -> Result<&MasterKey, Error> {
        match &self.credentials[..] {
            [Credential::Key(key)] if !self.has_recipients() => Ok(key),
            _ => Err(Error::BareAndMore),
        }
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let credentials = self
            .credentials
            .iter()
            .map(|credential| credential.password().map_or("key", |_| "password"));
        let kinds = credentials
            .chain(self.has_recipients().then_some("recipients"))
            .chain(self.public_keys.opens().then_some("identities"));
        write!(f, "Secret({})", Vec::from_iter(kinds).join(", "))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sealed::context::Context;
    use crate::sealed::master::random_key;

    #[test]
    fn a_password_is_hashed_once_per_salt() {
        let cheap = || Secret::password("pw").with_cost(Cost::new(8, 1, 1).unwrap());
        let hashes = |secret: &Secret| secret.passwords().next().unwrap().hashes.len();
        let header = |front: &[u8]| Slots::read(&mut &*front).unwrap();
        let (ours, theirs) = (cheap(), cheap());
        let own = ours.create(Context::default()).unwrap().1;
        assert_eq!(
            header(&own).bytes(),
            header(&ours.create(Context::default()).unwrap().1).bytes()
        );
        ours.open(&mut &own[..]).unwrap();
        assert_eq!(hashes(&ours), 1);

        let foreign = theirs.create(Context::default()).unwrap().1;
        for _ in 0..3 {
            ours.open(&mut &foreign[..]).unwrap();
        }
        assert_eq!(hashes(&ours), 2);

        let rerun = cheap();
        rerun.share_salts(&header(&own));
        assert_eq!(
            header(&rerun.create(Context::default()).unwrap().1).bytes(),
            header(&own).bytes()
        );
    }

    #[test]
    fn a_header_past_its_limits_costs_no_hash() {
        let cheap = || Secret::password("pw").with_cost(Cost::new(8, 1, 1).unwrap());
        let slot = cheap().credentials[0]
            .wrap(&random_key().unwrap(), Context::default(), Backend::auto())
            .unwrap();
        let slot = [&(slot.len() as u32).to_be_bytes()[..], &slot].concat();
        let file = [&b"TAES\r\n\x02\x05"[..], &slot.repeat(5), &[0; 72]].concat();

        let five = (0..4).fold(cheap(), |secret, _| secret.or(cheap()));
        for result in [
            five.open(&mut &file[..]).err(),
            five.create(Context::default()).err(),
        ] {
            let limit = Error::HeaderLimit {
                what: "passwords",
                limit: 4,
            };
            assert_eq!(Error::find(&result.unwrap()), Some(limit));
        }
        assert!(five.passwords().all(|password| password.hashes.len() == 0));
    }
}
