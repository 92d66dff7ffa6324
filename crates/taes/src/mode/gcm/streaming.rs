//! GCM in pieces: one pass to encrypt, and two to decrypt.

use core::borrow::Borrow;

use super::Gcm;
use super::message::{Counter, Message};
use crate::Direction::Encrypt;
use crate::mode::opaque_debug;
use crate::{Block, Error, InOut};

/// Encrypts one GCM message in pieces of any size. [`GcmVerifier`] has an example.
pub struct GcmEncryptor<G> {
    gcm: G,
    message: Message,
}

impl<G: Borrow<Gcm>> GcmEncryptor<G> {
    /// Starts a message. An IV may never be used twice with one key.
    ///
    /// # Errors
    /// [`Error::EmptyIv`].
    pub fn new(gcm: G, iv: &[u8], aad: &[u8]) -> Result<Self, Error> {
        let message = Message::new(gcm.borrow(), iv, aad)?;
        Ok(Self { gcm, message })
    }

    /// Encrypts the next piece.
    ///
    /// # Errors
    /// [`Error::TooLong`] if the message would pass 2^36 - 32 bytes.
    pub fn update<'a>(&mut self, data: impl Into<InOut<'a>>) -> Result<(), Error> {
        self.message.apply(self.gcm.borrow(), Encrypt, data.into())
    }

    /// Ends the message, and returns its tag.
    #[must_use]
    pub fn finish(mut self) -> Block {
        *self.message.tag(self.gcm.borrow())
    }
}

/// The first pass of decrypting in pieces: it checks the tag, and only then gives a decryptor.
///
/// ```
/// use taes::mode::{Gcm, GcmEncryptor, GcmVerifier};
///
/// let gcm = Gcm::new(taes::Aes::new(&[7; 32])?);
/// let mut data = *b"too large to hold at once";
///
/// let mut encryptor = GcmEncryptor::new(&gcm, &[1; 12], b"")?;
/// data.chunks_mut(7).try_for_each(|piece| encryptor.update(piece))?;
/// let tag = encryptor.finish();
///
/// let mut verifier = GcmVerifier::new(&gcm, &[1; 12], b"")?;
/// data.chunks(10).try_for_each(|piece| verifier.update(piece))?;
/// let mut decryptor = verifier.verify(&tag)?;
/// data.chunks_mut(3).try_for_each(|piece| decryptor.update(piece))?;
/// assert_eq!(&data, b"too large to hold at once");
/// # Ok::<(), taes::Error>(())
/// ```
pub struct GcmVerifier<G> {
    gcm: G,
    message: Message,
}

impl<G: Borrow<Gcm>> GcmVerifier<G> {
    /// Starts a message.
    ///
    /// # Errors
    /// [`Error::EmptyIv`].
    pub fn new(gcm: G, iv: &[u8], aad: &[u8]) -> Result<Self, Error> {
        let message = Message::new(gcm.borrow(), iv, aad)?;
        Ok(Self { gcm, message })
    }

    /// Takes the next piece of ciphertext.
    ///
    /// # Errors
    /// [`Error::TooLong`] if the message would pass 2^36 - 32 bytes.
    pub fn update(&mut self, ciphertext: &[u8]) -> Result<(), Error> {
        self.message.authenticate(self.gcm.borrow(), ciphertext)
    }

    /// Checks the tag in constant time.
    ///
    /// # Errors
    /// [`Error::Tag`], or [`Error::TagLength`] as for [`Gcm::decrypt`].
    pub fn verify(mut self, tag: &[u8]) -> Result<GcmDecryptor<G>, Error> {
        self.message.verify(self.gcm.borrow(), tag)?;
        Ok(GcmDecryptor {
            gcm: self.gcm,
            counter: self.message.counter,
            verified: self.message.len,
        })
    }
}

/// The second pass of decrypting in pieces. It trusts that it gets the bytes that the
/// [`GcmVerifier`] got, so keep them where nobody can change them in between.
pub struct GcmDecryptor<G> {
    gcm: G,
    counter: Counter,
    /// Bytes that were verified and are not yet decrypted.
    verified: u64,
}

impl<G: Borrow<Gcm>> GcmDecryptor<G> {
    /// Decrypts the next piece.
    ///
    /// # Errors
    /// [`Error::Unverified`] if it goes past the end of what was verified.
    pub fn update<'a>(&mut self, data: impl Into<InOut<'a>>) -> Result<(), Error> {
        let data = data.into();
        self.verified = self
            .verified
            .checked_sub(data.len() as u64)
            .ok_or(Error::Unverified)?;
        self.counter.apply(&self.gcm.borrow().aes, data);
        Ok(())
    }
}

opaque_debug!(GcmEncryptor<G>);
opaque_debug!(GcmVerifier<G>);
opaque_debug!(GcmDecryptor<G>);
