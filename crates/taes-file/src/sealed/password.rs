//! A password, and the master keys that it has been hashed to.

use std::sync::OnceLock;

use argon2::{Algorithm, Argon2, Block, Params, Version};
use unicode_normalization::UnicodeNormalization;
use zeroize::Zeroizing;

use super::cache::Cache;
use super::cost::{Cost, Hashing};
use super::error::Error;
use super::master::{MasterKey, random};

pub(super) struct Password {
    pub text: Zeroizing<String>,
    pub cost: Cost,
    /// The salt of every file sealed with this password.
    pub salt: OnceLock<[u8; 16]>,
    pub hashes: Cache<Hashing, MasterKey>,
}

impl Password {
    pub fn new(password: &str) -> Password {
        // NFC at most triples UTF-8, so the string never moves and leaves no copy.
        let mut text = Zeroizing::new(String::with_capacity(3 * password.len()));
        text.extend(password.nfc());
        Password {
            text,
            cost: Cost::DEFAULT,
            salt: OnceLock::new(),
            hashes: Cache::default(),
        }
    }

    /// How it is hashed for new files.
    pub fn hashing(&self) -> Result<Hashing, Error> {
        if self.text.is_empty() {
            return Err(Error::EmptyPassword);
        }
        let (cost, fresh) = (self.cost, random()?);
        let salt = *self.salt.get_or_init(|| fresh);
        Ok(Hashing { cost, salt })
    }

    pub fn master_key(&self, hashing: Hashing) -> Result<MasterKey, Error> {
        self.hashes
            .get(hashing, || argon2id(self.text.as_bytes(), hashing))
    }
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
        // With valid settings, only a password of 4 GiB or more can fail here.
        .map_err(|_| Error::OutOfMemory)?;
    Ok(key)
}
