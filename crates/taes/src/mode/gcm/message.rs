//! One GCM message: its keystream, its hash, and the tag that joins them.

use super::Gcm;
use crate::Direction::{self, Decrypt, Encrypt};
use crate::backend::{GcmJob, count};
use crate::mode::keystream::Keystream;
use crate::secret::{Secret, xor};
use crate::{Aes, Error, InOut, verdict};

/// SP 800-38D's limits, in bytes: of the plaintext, and of the IV or the associated data.
const MAX_TEXT: u64 = (1 << 36) - 32;
const MAX_OTHER: u64 = (1 << 61) - 1;

/// The keystream.
pub(super) struct Counter {
    /// The standard's J0, whose encryption masks the tag.
    first: Secret<16>,
    /// Whether J0 is a 12-byte IV and a 1. Otherwise it comes from the hash key, and is secret.
    public: bool,
    /// Counters used after it.
    blocks: u64,
    keystream: Keystream,
}

impl Counter {
    pub fn rewind(&mut self) {
        self.blocks = 0;
        self.keystream.used = 16;
    }

    /// Uses up `blocks` counters, and returns the first.
    #[inline]
    fn advance(&mut self, blocks: usize) -> u128 {
        let next = u128::from(self.blocks) + 1;
        self.blocks += blocks as u64;
        count(u128::from_be_bytes(*self.first), u32::MAX.into(), next)
    }

    #[inline]
    pub fn apply(&mut self, aes: &Aes, mut data: InOut<'_>) {
        self.keystream.apply(&mut data);
        if data.len() >= 16 {
            let counter = self.advance(data.len() / 16);
            let (engine, blocks) = (aes.engine(), data.take_blocks());
            match self.public {
                // Counting from 1 within GCM's length limit never wraps, so the faster CTR will do.
                true => engine.ctr(&aes.schedule, counter, blocks),
                false => engine.ctr32(&aes.schedule, counter, blocks),
            }
        }
        if !data.is_empty() {
            let counter = self.advance(1);
            self.keystream.refill(aes, counter.to_be_bytes());
            self.keystream.apply(&mut data);
        }
    }
}

/// GHASH over pieces of any size.
struct Hash {
    sum: Secret<16>,
    /// A partial block, then zeros.
    partial: [u8; 16],
    held: usize,
}

impl Hash {
    #[inline]
    fn new() -> Self {
        Self {
            sum: Secret([0; 16]),
            partial: [0; 16],
            held: 0,
        }
    }

    #[inline]
    fn update(&mut self, gcm: &Gcm, mut data: &[u8]) {
        while !data.is_empty() {
            let piece;
            if self.held == 0 && data.len() >= 16 {
                (piece, data) = data.split_at(data.len() & !15);
                gcm.aes.engine().ghash(&gcm.hash_key, &mut self.sum, piece);
                continue;
            }
            (piece, data) = data.split_at(data.len().min(16 - self.held));
            self.partial[self.held..][..piece.len()].copy_from_slice(piece);
            self.held += piece.len();
            if self.held == 16 {
                self.pad(gcm);
            }
        }
    }

    /// Fills the block with zeros.
    #[inline]
    fn pad(&mut self, gcm: &Gcm) {
        if core::mem::take(&mut self.held) > 0 {
            let block = core::mem::take(&mut self.partial);
            gcm.aes.engine().ghash(&gcm.hash_key, &mut self.sum, &block);
        }
    }

    /// Ends with two lengths, which are given in bytes and hashed in bits.
    #[inline]
    fn close(&mut self, gcm: &Gcm, first: u64, second: u64) {
        self.pad(gcm);
        let bits = u128::from(8 * first) << 64 | u128::from(8 * second);
        self.update(gcm, &bits.to_be_bytes());
    }
}

pub(super) struct Message {
    pub counter: Counter,
    hash: Hash,
    aad_len: u64,
    pub len: u64,
}

impl Message {
    #[inline]
    pub fn new(gcm: &Gcm, iv: &[u8], aad: &[u8]) -> Result<Self, Error> {
        if iv.is_empty() {
            return Err(Error::EmptyIv);
        }
        if iv.len().max(aad.len()) as u64 > MAX_OTHER {
            return Err(Error::TooLong);
        }
        let mut first = Secret(1_u128.to_be_bytes());
        if iv.len() == 12 {
            first[..12].copy_from_slice(iv);
        } else {
            let mut hash = Hash::new();
            hash.update(gcm, iv);
            hash.close(gcm, 0, iv.len() as u64);
            *first = *hash.sum;
        }
        let mut hash = Hash::new();
        hash.update(gcm, aad);
        hash.pad(gcm);
        Ok(Self {
            counter: Counter {
                first,
                public: iv.len() == 12,
                blocks: 0,
                keystream: Keystream::spent(&[0; 16]),
            },
            hash,
            aad_len: aad.len() as u64,
            len: 0,
        })
    }

    #[inline]
    fn grow(&mut self, len: usize) -> Result<(), Error> {
        if len as u64 > MAX_TEXT - self.len {
            return Err(Error::TooLong);
        }
        self.len += len as u64;
        Ok(())
    }

    /// Hashes ciphertext without decrypting it.
    pub fn authenticate(&mut self, gcm: &Gcm, ciphertext: &[u8]) -> Result<(), Error> {
        self.grow(ciphertext.len())?;
        self.hash.update(gcm, ciphertext);
        Ok(())
    }

    /// Encrypts or decrypts, and hashes the ciphertext.
    pub fn crypt(
        &mut self,
        gcm: &Gcm,
        direction: Direction,
        mut data: InOut<'_>,
    ) -> Result<(), Error> {
        self.grow(data.len())?;
        self.crypt_partial(gcm, direction, data.take((16 - self.hash.held) % 16));
        if data.len() >= 16 {
            let job = GcmJob {
                hash_key: &gcm.hash_key,
                sum: &mut self.hash.sum,
                counter: self.counter.advance(data.len() / 16),
            };
            gcm.aes
                .engine()
                .gcm(&gcm.aes.schedule, direction, job, data.take_blocks());
        }
        self.crypt_partial(gcm, direction, data);
        Ok(())
    }

    #[inline]
    fn crypt_partial(&mut self, gcm: &Gcm, direction: Direction, mut data: InOut<'_>) {
        if data.is_empty() {
            return;
        }
        if direction == Decrypt {
            self.hash.update(gcm, data.input());
        }
        self.counter.apply(&gcm.aes, data.reborrow());
        if direction == Encrypt {
            self.hash.update(gcm, data.output());
        }
    }

    /// Ends the message.
    pub fn tag(&mut self, gcm: &Gcm) -> Secret<16> {
        let mut tag = self.counter.first.clone();
        gcm.aes.encrypt_block(&mut tag);
        self.hash.close(gcm, self.aad_len, self.len);
        xor(&mut *tag, &*self.hash.sum);
        tag
    }

    /// Ends the message.
    pub fn verify(&mut self, gcm: &Gcm, tag: &[u8]) -> Result<(), Error> {
        verdict::tag(&self.tag(gcm)[..gcm.tag_len], tag)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_allowed_byte_is_taken_and_the_next_is_not() {
        let gcm = Gcm::new(Aes::new(&[0; 16]).unwrap());
        let mut message = Message::new(&gcm, &[0; 12], &[]).unwrap();
        message.len = (1 << 36) - 32 - 16;

        let mut data = [0; 17];
        assert_eq!(
            message.crypt(&gcm, Encrypt, (&mut data).into()),
            Err(Error::TooLong)
        );
        assert_eq!(data, [0; 17]);
        assert_eq!(
            message.crypt(&gcm, Encrypt, (&mut data[..16]).into()),
            Ok(())
        );
        assert_eq!(message.authenticate(&gcm, &[0]), Err(Error::TooLong));
    }
}
