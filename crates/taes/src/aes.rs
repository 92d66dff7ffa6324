//! The block cipher.

use core::fmt;

use crate::Direction::{Decrypt, Encrypt};
use crate::backend::{Engine, Schedule, Steady};
use crate::{Backend, Block, Error};

/// An expanded AES-128, AES-192 or AES-256 key (FIPS 197), wiped on drop.
///
/// ```
/// let key: [u8; 16] = core::array::from_fn(|i| i as u8);
/// let aes = taes::Aes::new(&key)?;
///
/// let mut block = 0x00112233445566778899aabbccddeeff_u128.to_be_bytes();
/// aes.encrypt_block(&mut block);
/// assert_eq!(u128::from_be_bytes(block), 0x69c4e0d86a7b0430d8cdb78070b4c55a);
/// # Ok::<(), taes::Error>(())
/// ```
#[derive(Clone)]
pub struct Aes {
    pub(crate) schedule: Schedule,
    pub(crate) backend: Backend,
}

impl Aes {
    /// Expands a key for [`Backend::auto`].
    ///
    /// # Errors
    /// [`Error::KeyLength`] unless the key has 16, 24 or 32 bytes.
    #[inline]
    pub fn new(key: &[u8]) -> Result<Self, Error> {
        Self::with_backend(key, Backend::auto())
    }

    /// Expands a key for a backend of your choice.
    ///
    /// # Errors
    /// [`Error::KeyLength`] unless the key has 16, 24 or 32 bytes.
    #[inline]
    pub fn with_backend(key: &[u8], backend: Backend) -> Result<Self, Error> {
        check_length(key)?;
        Ok(Self::expanded(key, backend))
    }

    // Not inlined, so that the engine writes the schedule straight into the result, with no copy.
    #[inline(never)]
    fn expanded(key: &[u8], backend: Backend) -> Self {
        let schedule = backend.engine().expand(key);
        Self { schedule, backend }
    }

    /// Writes a new key, of any size, over this one. The backend stays, and so does every clone of
    /// the old key. Unlike assigning a new value, this moves no key and so leaves no copy behind.
    ///
    /// # Errors
    /// [`Error::KeyLength`] unless the key has 16, 24 or 32 bytes. The old key then stays in force.
    #[inline]
    pub fn set_key(&mut self, key: &[u8]) -> Result<(), Error> {
        check_length(key)?;
        self.engine().replace_schedule(key, &mut self.schedule);
        Ok(())
    }

    /// The T-AES block cipher: this key, with `tweak` added to its middle round key. Both are read
    /// as little-endian integers, and a zero tweak changes nothing.
    ///
    /// The result is only another key schedule, so every mode takes it. That is for study: **a
    /// tweak is neither a nonce nor an independent key**, and keys that differ in their tweak alone
    /// are related in ways that can be detected.
    ///
    /// ```
    /// let key: [u8; 16] = core::array::from_fn(|i| i as u8);
    /// let cipher = taes::Aes::new(&key)?.tweaked(&1_u128.to_le_bytes());
    ///
    /// let mut block = 0x00112233445566778899aabbccddeeff_u128.to_be_bytes();
    /// cipher.encrypt_block(&mut block);
    /// assert_eq!(u128::from_be_bytes(block), 0xd34b2732974b436c5bee6dc3b1274686);
    /// # Ok::<(), taes::Error>(())
    /// ```
    #[must_use]
    #[inline]
    pub fn tweaked(&self, tweak: &Block) -> Self {
        let mut aes = self.clone();
        aes.schedule
            .add_tweak(*self.engine(), u128::from_be_bytes(*tweak));
        aes
    }

    /// Encrypts one block in place. For many, a [mode](crate::mode) is much faster.
    #[inline]
    pub fn encrypt_block(&self, block: &mut Block) {
        self.engine().ecb(&self.schedule, Encrypt, block.into());
    }

    /// Decrypts one block in place.
    #[inline]
    pub fn decrypt_block(&self, block: &mut Block) {
        self.engine().ecb(&self.schedule, Decrypt, block.into());
    }

    /// The 11, 13 or 15 round keys in FIPS 197's order, for hardware that leaves key expansion to
    /// its host. They are as secret as the key, which they begin with.
    #[must_use]
    pub fn round_keys(&self) -> &[Block] {
        &self.schedule.keys[self.schedule.slots()]
    }

    /// The key's size: 128, 192 or 256.
    #[must_use]
    pub fn bits(&self) -> usize {
        32 * (self.schedule.rounds - 6)
    }

    /// The backend that this key runs on.
    #[must_use]
    pub fn backend(&self) -> Backend {
        self.backend
    }

    #[inline(always)]
    pub(crate) fn engine(&self) -> Steady<&'static dyn Engine> {
        self.backend.engine()
    }
}

#[inline]
fn check_length(key: &[u8]) -> Result<(), Error> {
    match key.len() {
        16 | 24 | 32 => Ok(()),
        len => Err(Error::KeyLength(len)),
    }
}

impl fmt::Debug for Aes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Aes")
            .field("bits", &self.bits())
            .field("backend", &self.backend)
            .finish_non_exhaustive()
    }
}
