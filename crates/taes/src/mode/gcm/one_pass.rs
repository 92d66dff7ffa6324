//! GCM with both text and associated data in pieces, which decrypts in one pass.

use super::message::Message;
use super::{Gcm, MAX_OTHER};
use crate::{Block, Direction, Error, InOut, verdict};

/// One message. Every call must be given the same key. **It gives out plaintext before the tag is
/// checked.** It must not be used after `tag` or `verify`.
#[derive(Clone)]
pub struct GcmOnePass(Message);

impl GcmOnePass {
    /// Starts a message.
    #[inline]
    pub fn new(gcm: &Gcm, iv: &[u8]) -> Result<Self, Error> {
        Message::new(gcm, iv, &[]).map(Self)
    }

    /// Takes a piece of associated data, or gives [`Error::Finished`] once the text has begun.
    #[inline]
    pub fn associate(&mut self, gcm: &Gcm, aad: &[u8]) -> Result<(), Error> {
        let message = &mut self.0;
        if message.len > 0 {
            return Err(Error::Finished);
        }
        if aad.len() as u64 > MAX_OTHER - message.aad_len {
            return Err(Error::TooLong);
        }
        message.aad_len += aad.len() as u64;
        message.hash.update(gcm, aad);
        Ok(())
    }

    /// Takes a piece of the text.
    #[inline]
    pub fn apply(&mut self, gcm: &Gcm, way: Direction, mut data: InOut<'_>) -> Result<(), Error> {
        if data.is_empty() {
            return Ok(());
        }
        if self.0.len == 0 {
            self.0.hash.pad(gcm);
        }
        self.0.apply(gcm, way, data.reborrow())
    }

    /// Ends the message.
    #[inline]
    pub fn tag(&mut self, gcm: &Gcm) -> Block {
        *self.0.end(gcm)
    }

    /// Ends the message. `tag` may have **any** length from 1 to 16.
    #[inline]
    pub fn verify(&mut self, gcm: &Gcm, tag: &[u8]) -> Result<(), Error> {
        verdict::tag(&self.0.end(gcm)[..tag.len().clamp(1, 16)], tag)
    }
}
