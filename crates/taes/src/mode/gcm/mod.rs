//! Galois/counter mode.

mod message;
mod streaming;

pub use streaming::{GcmDecryptor, GcmEncryptor, GcmVerifier};

use self::message::Message;
use super::opaque_debug;
use crate::Direction::{Decrypt, Encrypt};
use crate::backend::HashKey;
use crate::secret::Secret;
use crate::{Aes, Block, Error, InOut};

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
    aes: Aes,
    hash_key: HashKey,
    tag_len: usize,
}

impl Gcm {
    /// Derives the hash key. Keep the result for all messages under this key.
    #[must_use]
    pub fn new(aes: Aes) -> Self {
        let mut h = Secret([0; 16]);
        aes.encrypt_block(&mut h);
        let mut gcm = Self {
            aes,
            hash_key: HashKey::new(&h),
            tag_len: 16,
        };
        gcm.aes.engine().prepare_hash(&mut gcm.hash_key);
        gcm
    }

    /// Makes decryption expect tags that are cut to their first `len` bytes. The length must come
    /// from your protocol, never from the message; for 4 and 8, see SP 800-38D's appendix C.
    ///
    /// # Errors
    /// [`Error::TagLength`] unless `len` is 4, 8, or 12 to 16.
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
    pub fn encrypt<'a>(
        &self,
        iv: &[u8],
        aad: &[u8],
        data: impl Into<InOut<'a>>,
    ) -> Result<Block, Error> {
        let mut message = Message::new(self, iv, aad)?;
        message.crypt(self, Encrypt, data.into())?;
        Ok(*message.tag(self))
    }

    /// Decrypts a whole message if `tag` is right. If it is not, the output holds the ciphertext.
    ///
    /// This takes one pass, and undoes it before it returns an error. So if something else can see
    /// the output during the call, as with a mapped file, use [`GcmVerifier`].
    ///
    /// # Errors
    /// [`Error::Tag`]; [`Error::TagLength`] unless `tag` has 16 bytes or the
    /// [chosen length](Self::tag_len); or as for [`encrypt`](Self::encrypt).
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
        let mut data = data.into();
        let mut message = Message::new(self, iv, aad)?;
        message.crypt(self, Decrypt, data.reborrow())?;
        message.verify(self, tag).inspect_err(|_| {
            message.counter.rewind();
            message.counter.apply(&self.aes, data.output().into());
        })
    }
}

opaque_debug!(Gcm);
