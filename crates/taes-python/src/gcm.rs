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
}

impl Message {
    pub fn encrypt(&self, mut buffers: Buffers<'_>) -> Result<usize, Error> {
        let length = buffers.input().len();
        let tag = self
            .gcm
            .encrypt(&self.iv, &self.aad, buffers.first(length))?;
        buffers.output[length..][..TAG].copy_from_slice(&tag);
        Ok(length + TAG)
    }

    /// For an output that nobody else can see: `Gcm::decrypt` may write before it has checked.
    pub fn decrypt_in_private(&self, mut buffers: Buffers<'_>) -> Result<usize, Error> {
        let (body, &tag) = buffers
            .input()
            .split_last_chunk::<TAG>()
            .ok_or(Error::Tag)?;
        let length = body.len();
        self.gcm
            .decrypt(&self.iv, &self.aad, buffers.first(length), &tag)?;
        Ok(length)
    }

    /// For the caller's buffer, which other threads can read: checks first, and only then writes.
    pub fn decrypt_in_view(&self, mut buffers: Buffers<'_>) -> Result<usize, Error> {
        let (body, tag) = buffers
            .input()
            .split_last_chunk::<TAG>()
            .ok_or(Error::Tag)?;
        let length = body.len();
        let mut verifier = GcmVerifier::new(&*self.gcm, &self.iv, &self.aad)?;
        verifier.update(body)?;
        verifier.verify(tag)?.update(buffers.first(length))?;
        Ok(length)
    }
}
