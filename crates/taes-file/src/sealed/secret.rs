//! Keys and passwords, and the master key that each gives.

use std::collections::VecDeque;
use std::fmt;
use std::io::{self, Read};
use std::sync::{Mutex, OnceLock, PoisonError};

use argon2::{Algorithm, Argon2, Block, Params, Version};
use taes::Backend;
use unicode_normalization::UnicodeNormalization;
use zeroize::Zeroizing;

use super::error::Error;
use super::header::{Cost, Hashing, Header};

/// Boxed, so that moving it leaves no copy behind.
pub(super) type MasterKey = Box<Zeroizing<[u8; 32]>>;

/// A key or a password, wiped on drop.
///
/// Share one `Secret` between many files and threads. A password is then hashed once for all the
/// files that it seals, which share an Argon2id salt, and once per salt for those that it opens.
pub struct Secret {
    kind: Kind,
    pub(super) backend: Backend,
}

enum Kind {
    Key { key: MasterKey, bare: bool },
    Password(Password),
}

impl Secret {
    /// A key of 32 uniformly random bytes.
    pub fn key(key: &[u8]) -> Result<Secret, Error> {
        Self::from_key(key, false)
    }

    /// A key for the Cobblestone-256 stream alone, with no [`Header`] and an empty context, as
    /// other libraries read and write it.
    pub fn bare_key(key: &[u8]) -> Result<Secret, Error> {
        Self::from_key(key, true)
    }

    fn from_key(bytes: &[u8], bare: bool) -> Result<Secret, Error> {
        let mut key = MasterKey::default();
        if bytes.len() != key.len() {
            return Err(Error::KeyLength(bytes.len()));
        }
        key.copy_from_slice(bytes);
        Ok(Secret {
            kind: Kind::Key { key, bare },
            backend: Backend::auto(),
        })
    }

    /// A password. It is normalised to NFC, so it does not matter how a keyboard composes accents.
    pub fn password(password: &str) -> Secret {
        // NFC at most triples UTF-8, so the string never moves and leaves no copy.
        let mut text = Zeroizing::new(String::with_capacity(3 * password.len()));
        text.extend(password.nfc());
        let password = Password {
            text,
            cost: Cost::DEFAULT,
            salt: OnceLock::new(),
            hashes: Mutex::default(),
        };
        Secret {
            kind: Kind::Password(password),
            backend: Backend::auto(),
        }
    }

    /// Sets the cost of the password hash in the files to be sealed. A key is not hashed.
    #[must_use]
    pub fn with_cost(mut self, cost: Cost) -> Secret {
        if let Kind::Password(password) = &mut self.kind {
            password.cost = cost;
        }
        self
    }

    /// Runs AES on `backend` instead of the automatic choice.
    #[must_use]
    pub fn with_backend(mut self, backend: Backend) -> Secret {
        self.backend = backend;
        self
    }

    /// Seals with the Argon2id salt of `header`, unless a file has been sealed already.
    /// A folder that is finished by a second run thus keeps one salt.
    #[cfg(any(test, feature = "internals"))]
    #[doc(hidden)]
    pub fn share_salt(&self, header: &Header) {
        if let (Kind::Password(password), Some(salt)) = (&self.kind, header.salt()) {
            password.salt.get_or_init(|| salt);
        }
    }

    /// The master key and the header of a new file.
    pub(super) fn for_sealing(&self) -> Result<(MasterKey, Vec<u8>), Error> {
        match &self.kind {
            Kind::Key { key, bare: true } => Ok((key.clone(), Vec::new())),
            Kind::Key { key, .. } => Ok((key.clone(), Header { hashing: None }.to_bytes())),
            Kind::Password(password) if password.text.is_empty() => Err(Error::EmptyPassword),
            Kind::Password(password) => {
                let fresh = random()?;
                let salt = *password.salt.get_or_init(|| fresh);
                let hashing = Hashing {
                    cost: password.cost,
                    salt,
                };
                Ok((
                    password.master_key(hashing)?,
                    Header {
                        hashing: Some(hashing),
                    }
                    .to_bytes(),
                ))
            }
        }
    }

    /// The master key and the header of the file that `input` starts.
    pub(super) fn for_opening(&self, input: &mut impl Read) -> io::Result<(MasterKey, Vec<u8>)> {
        if let Kind::Key { key, bare: true } = &self.kind {
            return Ok((key.clone(), Vec::new()));
        }
        let header = Header::read(input)?;
        let key = match (&self.kind, header.hashing) {
            (Kind::Key { key, .. }, None) => Ok(key.clone()),
            (Kind::Password(password), Some(hashing)) => password.master_key(hashing),
            (Kind::Key { .. }, Some(_)) => Err(Error::NeedsPassword),
            (Kind::Password(_), None) => Err(Error::NeedsKey),
        };
        Ok((key?, header.to_bytes()))
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self.kind {
            Kind::Key { .. } => "Secret(key)",
            Kind::Password(_) => "Secret(password)",
        })
    }
}

struct Password {
    text: Zeroizing<String>,
    cost: Cost,
    /// The salt of every file sealed with this password.
    salt: OnceLock<[u8; 16]>,
    /// Newest first.
    hashes: Mutex<VecDeque<(Hashing, MasterKey)>>,
}

impl Password {
    const HASHES_KEPT: usize = 4096;

    fn master_key(&self, hashing: Hashing) -> Result<MasterKey, Error> {
        // Hashing under the lock makes other threads wait for this result rather than repeat it,
        // and holds the memory to that of one hash.
        let mut hashes = self.hashes.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, key)) = hashes.iter().find(|(known, _)| *known == hashing) {
            return Ok(key.clone());
        }
        let key = argon2id(self.text.as_bytes(), hashing)?;
        hashes.truncate(Self::HASHES_KEPT - 1);
        hashes.push_front((hashing, key.clone()));
        Ok(key)
    }
}

pub(super) fn random<const N: usize>() -> Result<[u8; N], Error> {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes).map_err(|_| Error::Random)?;
    Ok(bytes)
}

fn argon2id(password: &[u8], Hashing { cost, salt }: Hashing) -> Result<MasterKey, Error> {
    let params = Params::new(cost.memory_kib(), cost.passes(), cost.lanes(), None)
        .expect("a Cost is within Argon2's ranges");
    let mut memory = Zeroizing::new(Vec::new());
    memory
        .try_reserve_exact(params.block_count())
        .map_err(|_| Error::OutOfMemory)?;
    memory.resize(params.block_count(), Block::new());
    let mut key = MasterKey::default();
    Argon2::new(Algorithm::Argon2id, Version::V0x13, params)
        .hash_password_into_with_memory(password, &salt, &mut key[..], &mut memory[..])
        // All that is left to refuse is a password of 4 GiB.
        .map_err(|_| Error::OutOfMemory)?;
    Ok(key)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_password_is_hashed_once_per_salt() {
        let cheap = || Secret::password("pw").with_cost(Cost::new(8, 1, 1).unwrap());
        let hashes = |secret: &Secret| match &secret.kind {
            Kind::Password(password) => password.hashes.lock().unwrap().len(),
            Kind::Key { .. } => unreachable!(),
        };
        let (ours, theirs) = (cheap(), cheap());
        let own = ours.for_sealing().unwrap().1;
        assert_eq!(own, ours.for_sealing().unwrap().1);
        ours.for_opening(&mut &own[..]).unwrap();
        assert_eq!(hashes(&ours), 1);

        let (key, foreign) = theirs.for_sealing().unwrap();
        for _ in 0..3 {
            assert_eq!(ours.for_opening(&mut &foreign[..]).unwrap().0, key);
        }
        assert_eq!(hashes(&ours), 2);

        let rerun = cheap();
        rerun.share_salt(&Header::read(&mut &own[..]).unwrap());
        assert_eq!(rerun.for_sealing().unwrap().1, own);
    }
}
