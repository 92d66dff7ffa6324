//! A GCM key for callers that set a new one for each message.

use super::Gcm;
use crate::Error;

/// All the powers of the hash key take longer to make than a short message takes to encrypt. So
/// these are made when a call first needs them.
#[derive(Clone)]
pub struct LazyGcm {
    gcm: Gcm,
    /// The most blocks that one call can hash with the powers that are made.
    reach: usize,
}

impl LazyGcm {
    /// Starts from a key that has all its powers, or from a blank one.
    #[inline(always)]
    pub fn new(gcm: Gcm) -> Self {
        let reach = usize::MAX;
        Self { gcm, reach }
    }

    /// As [`Gcm::set_key`].
    #[inline]
    pub fn set_key(&mut self, key: &[u8]) -> Result<(), Error> {
        let Gcm { aes, hash_key, .. } = &mut self.gcm;
        aes.set_key(key)?;
        self.reach = aes
            .engine()
            .start_hash_key(&aes.schedule, hash_key, self.reach);
        Ok(())
    }

    /// Whether [`covering`](Self::covering) this many bytes has nothing to make.
    #[inline(always)]
    pub fn covers(&self, len: usize) -> bool {
        len.div_ceil(16) <= self.reach
    }

    /// The key, for a call that hashes at most `len` bytes. **With more, its tags are wrong.** A whole
    /// message counts its associated data, its text and its lengths, each as whole blocks.
    #[inline(always)]
    pub fn covering(&mut self, len: usize) -> &Gcm {
        if !self.covers(len) {
            let Gcm { aes, hash_key, .. } = &mut self.gcm;
            self.reach = aes
                .engine()
                .extend_hash_key(hash_key, self.reach, len.div_ceil(16));
        }
        &self.gcm
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Aes, Backend};

    #[test]
    fn it_gives_the_tags_of_a_whole_key_and_keeps_nothing_of_the_last() {
        for backend in Backend::available() {
            let whole = |key| Gcm::new(Aes::with_backend(&[key; 16], backend).unwrap());
            let mut lazy = LazyGcm::new(whole(0));
            for first in 0..70 {
                lazy.set_key(&[first as u8; 16]).unwrap();
                let mut fresh = LazyGcm::new(whole(0xff));
                fresh.set_key(&[first as u8; 16]).unwrap();
                assert!(lazy.gcm.hash_key.bytes() == fresh.gcm.hash_key.bytes());

                for blocks in [first, 2 * first + 1] {
                    let tag = |gcm: &Gcm| gcm.encrypt(&[1; 12], &[], &mut [2; 2300][..16 * blocks]);
                    assert_eq!(
                        tag(lazy.covering(16 * blocks + 16)),
                        tag(&whole(first as u8))
                    );
                }
            }
        }
    }
}
