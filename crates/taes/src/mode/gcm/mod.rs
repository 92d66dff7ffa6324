//! Galois/counter mode.

#[cfg(any(test, feature = "internals"))]
pub(super) mod lazy;
mod message;
#[cfg(any(test, feature = "internals"))]
pub(super) mod one_pass;
mod streaming;

pub use streaming::{GcmDecryptor, GcmEncryptor, GcmVerifier};

use core::mem::ManuallyDrop;

use super::opaque_debug;
use crate::Direction::{self, Decrypt, Encrypt};
use crate::backend::{Counter32, GcmJob, GcmPart, HashKey, lengths};
use crate::secret::Secret;
use crate::{Aes, Block, Error, InOut, verdict};

/// SP 800-38D's limits, in bytes: of the plaintext, and of the IV or the associated data.
const MAX_TEXT: u64 = (1 << 36) - 32;
const MAX_OTHER: u64 = (1 << 61) - 1;

/// GCM (SP 800-38D): encryption that detects a wrong key and any change to the data.
///
/// **An IV may never be used twice with one key**: that reveals plaintext and lets tags be forged.
/// Use 12 bytes, from a counter or, for up to 2^32 messages, at random.
///
/// For data in pieces there are [`GcmEncryptor`] and [`GcmVerifier`].
///
/// ```
/// let gcm = taes::mode::Gcm::new(taes::Aes::new(&[7; 32])?);
/// let mut data = *b"secret";
/// let tag = gcm.encrypt(&[1; 12], b"to: bob", &mut data)?;
///
/// assert_eq!(gcm.decrypt(&[1; 12], b"to: eve", &mut data, &tag), Err(taes::Error::Tag));
/// gcm.decrypt(&[1; 12], b"to: bob", &mut data, &tag)?;
/// assert_eq!(&data, b"secret");
/// # Ok::<(), taes::Error>(())
/// ```
#[derive(Clone)]
pub struct Gcm {
    pub(super) aes: Aes,
    pub(super) hash_key: HashKey,
    pub(super) tag_len: usize,
}

impl Gcm {
    /// Derives the hash key. Keep the result for all messages under this key.
    #[must_use]
    #[inline(never)]
    pub fn new(aes: Aes) -> Self {
        // With nothing to drop on a panic, the hash key is written straight into the result.
        let aes = ManuallyDrop::new(aes);
        Self {
            hash_key: aes.engine().hash_key(&aes.schedule),
            aes: ManuallyDrop::into_inner(aes),
            tag_len: 16,
        }
    }

    /// Writes a new key over this one, as [`Aes::set_key`] does. The length of tags stays.
    ///
    /// # Errors
    /// [`Error::KeyLength`] unless the key has 16, 24 or 32 bytes. The old key then stays in force.
    #[inline]
    pub fn set_key(&mut self, key: &[u8]) -> Result<(), Error> {
        let aes = &mut self.aes;
        aes.set_key(key)?;
        aes.engine()
            .replace_hash_key(&aes.schedule, &mut self.hash_key);
        Ok(())
    }

    /// Makes decryption expect tags that are cut to their first `len` bytes. The length must come
    /// from your protocol, never from the message; for 4 and 8, see SP 800-38D's appendix C.
    ///
    /// # Errors
    /// [`Error::TagLength`] unless `len` is 4, 8, or 12 to 16.
    #[inline]
    pub fn tag_len(mut self, len: usize) -> Result<Self, Error> {
        if !matches!(len, 4 | 8 | 12..=16) {
            return Err(Error::TagLength(len));
        }
        self.tag_len = len;
        Ok(self)
    }

    /// Encrypts a whole message, and returns the full tag over it and the associated data `aad`.
    ///
    /// # Errors
    /// [`Error::EmptyIv`], or [`Error::TooLong`] beyond 2^36 - 32 bytes.
    #[cfg_attr(small, inline)]
    #[cfg_attr(not(small), inline(always))]
    pub fn encrypt<'a>(
        &self,
        iv: &[u8],
        aad: &[u8],
        data: impl Into<InOut<'a>>,
    ) -> Result<Block, Error> {
        let mut tag = [0; 16];
        self.whole(Encrypt, iv, aad, &mut tag, data.into())?;
        Ok(tag)
    }

    /// Decrypts a whole message if `tag` is right. If it is not, the output holds the ciphertext.
    ///
    /// This takes one pass, and undoes it before it returns an error. So if something else can see
    /// the output during the call, as with a mapped file, use [`GcmVerifier`].
    ///
    /// # Errors
    /// [`Error::Tag`]; [`Error::TagLength`] unless `tag` has 16 bytes or the
    /// [chosen length](Self::tag_len); or as for [`encrypt`](Self::encrypt).
    #[cfg_attr(small, inline)]
    #[cfg_attr(not(small), inline(always))]
    pub fn decrypt<'a>(
        &self,
        iv: &[u8],
        aad: &[u8],
        data: impl Into<InOut<'a>>,
        tag: &[u8],
    ) -> Result<(), Error> {
        if tag.len() != self.tag_len {
            return Err(Error::TagLength(tag.len()));
        }
        let (mut data, mut right) = (data.into(), Secret([0; 16]));
        self.whole(Decrypt, iv, aad, &mut right, data.reborrow())?;
        verdict::tag(&right[..tag.len()], tag).inspect_err(|_| self.undo(iv, data.output()))
    }

    /// A whole message in one call of the engine. `tag` starts at zero.
    #[cfg_attr(small, inline)]
    #[cfg_attr(not(small), inline(always))]
    fn whole(
        &self,
        direction: Direction,
        iv: &[u8],
        aad: &[u8],
        tag: &mut Block,
        data: InOut<'_>,
    ) -> Result<(), Error> {
        check_lengths(iv, aad, data.len())?;
        let (engine, keys) = (self.aes.engine(), &self.aes.schedule);
        #[cfg(not(small))]
        if let Ok(iv) = iv.try_into() {
            let keys = (keys, &self.hash_key);
            *tag = u128::to_le_bytes(match direction {
                Encrypt => engine.encrypt_gcm(keys, iv, aad, data),
                Decrypt => engine.decrypt_gcm(keys, iv, aad, data),
            });
            return Ok(());
        }
        let first = self.first_counter(iv);
        let job = GcmJob {
            hash_key: &self.hash_key,
            counter: Counter32::secret(&first),
            part: GcmPart::Whole { aad },
        };
        engine.gcm(keys, direction, &job, tag, data);
        Ok(())
    }

    /// Turns plaintext that has failed its check back into ciphertext.
    #[cold]
    fn undo(&self, iv: &[u8], text: &mut [u8]) {
        let (first, aes) = (self.first_counter(iv), &self.aes);
        let counter = Counter32::secret(&first).plus(1);
        aes.engine().ctr32(&aes.schedule, counter, text.into());
    }

    /// The standard's J0. Unless the IV has 12 bytes it comes from the hash key, and is secret.
    #[cfg_attr(not(small), inline)]
    fn first_counter(&self, iv: &[u8]) -> Secret<16> {
        if let Ok(iv) = iv.try_into() {
            return Secret(Counter32::after(iv).block());
        }
        let mut first = Secret([0; 16]);
        self.hash(&mut first, iv);
        self.hash(&mut first, &lengths(0, iv.len() as u64));
        first
    }

    #[inline]
    fn hash(&self, sum: &mut Block, data: &[u8]) {
        self.aes.engine().ghash(&self.hash_key, sum, data);
    }
}

#[inline]
fn check_lengths(iv: &[u8], aad: &[u8], text_len: usize) -> Result<(), Error> {
    if iv.is_empty() {
        Err(Error::EmptyIv)
    } else if (iv.len() | aad.len()) as u64 > MAX_OTHER || text_len as u64 > MAX_TEXT {
        Err(Error::TooLong)
    } else {
        Ok(())
    }
}

opaque_debug!(Gcm);
