//! One GCM message, for `taes.GCM` and its streams.

use std::sync::Arc;

use taes::Error;
use taes::mode::{Gcm, GcmVerifier};

use crate::output::Buffers;

pub const TAG: usize = 16;

/// GCM with all that one message needs.
pub struct Message {
    pub gcm: Arc<Gcm>,
    pub iv: Vec<u8>,
    pub aad: Vec<u8>,
    pub tag_len: usize,
}

impl Message {
    /// The length of the plaintext in `sealed` bytes.
    pub fn plain_len(&self, sealed: usize) -> usize {
        sealed.saturating_sub(self.tag_len)
    }

    /// The ciphertext and the tag.
    fn split<'a>(&self, sealed: &'a [u8]) -> Result<(&'a [u8], &'a [u8]), Error> {
        let length = sealed.len().checked_sub(self.tag_len).ok_or(Error::Tag)?;
        Ok(sealed.split_at(length))
    }

    pub fn encrypt(&self, mut buffers: Buffers<'_>) -> Result<usize, Error> {
        let length = buffers.input().len();
        let tag = self.gcm.encrypt(&self.iv, &self.aad, buffers.whole())?;
        buffers.output[length..][..self.tag_len].copy_from_slice(&tag[..self.tag_len]);
        Ok(length + self.tag_len)
    }

    /// For an output that nobody else can see: `Gcm::decrypt` may write before it has checked.
    pub fn decrypt_in_private(&self, mut buffers: Buffers<'_>) -> Result<usize, Error> {
        let (body, given) = self.split(buffers.input())?;
        let (length, tag) = (body.len(), &mut [0; TAG][..self.tag_len]);
        tag.copy_from_slice(given);
        self.gcm
            .decrypt(&self.iv, &self.aad, buffers.first(length), tag)?;
        Ok(length)
    }

    /// For the caller's buffer, which other threads can read: checks first, and only then writes.
    pub fn decrypt_in_view(&self, mut buffers: Buffers<'_>) -> Result<usize, Error> {
        let (body, tag) = self.split(buffers.input())?;
        let length = body.len();
        let mut verifier = GcmVerifier::new(&*self.gcm, &self.iv, &self.aad)?;
        verifier.update(body)?;
        verifier.verify(tag)?.update(buffers.first(length))?;
        Ok(length)
    }
}
