//! One GCM message in pieces: its keystream, its hash, and the tag that joins them.

use super::{Gcm, MAX_TEXT, check_lengths};
use crate::Direction::{self, Decrypt, Encrypt};
use crate::backend::{Counter32, GcmJob, GcmPart, lengths};
use crate::mode::keystream::Keystream;
use crate::secret::{Secret, xor};
use crate::{Aes, Error, InOut, verdict};

/// The keystream.
#[derive(Clone)]
pub(super) struct Counter {
    /// The standard's J0, whose encryption masks the tag.
    first: Secret<16>,
    /// Whether J0 is a 12-byte IV and a 1. Otherwise it comes from the hash key, and is secret.
    public: bool,
    /// How many counters after J0 have been used.
    blocks: u32,
    keystream: Keystream,
}

impl Counter {
    /// Uses up `blocks` counters, and returns the one before them.
    #[inline]
    fn advance(&mut self, blocks: usize) -> Counter32<'_> {
        let before = Counter32::secret(&self.first).plus(self.blocks);
        self.blocks += blocks as u32;
        Counter32 {
            public: self.public,
            ..before
        }
    }

    #[inline]
    pub fn apply(&mut self, aes: &Aes, mut data: InOut<'_>) {
        self.keystream.apply(&mut data);
        if data.len() >= 16 {
            let counter = self.advance(data.len() / 16).plus(1);
            let (engine, keys, blocks) = (aes.engine(), &aes.schedule, data.take_blocks());
            match counter.public {
                // Counting from 1 within GCM's length limit never wraps, so the faster CTR will do.
                true => engine.ctr(keys, u128::from_be_bytes(counter.block()), blocks),
                false => engine.ctr32(keys, counter, blocks),
            }
        }
        if !data.is_empty() {
            let counter = self.advance(1).plus(1).block();
            self.keystream.refill(aes, counter);
            self.keystream.apply(&mut data);
        }
    }
}

/// GHASH over pieces of any size.
#[derive(Clone)]
pub(super) struct Hash {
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
    pub fn update(&mut self, gcm: &Gcm, mut data: &[u8]) {
        while !data.is_empty() {
            let piece;
            if self.held == 0 && data.len() >= 16 {
                (piece, data) = data.split_at(data.len() & !15);
                gcm.hash(&mut self.sum, piece);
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

    /// Hashes any partial block, filled with zeros.
    #[inline]
    pub fn pad(&mut self, gcm: &Gcm) {
        if core::mem::take(&mut self.held) > 0 {
            let block = core::mem::take(&mut self.partial);
            gcm.hash(&mut self.sum, &block);
        }
    }
}

#[derive(Clone)]
pub(super) struct Message {
    pub counter: Counter,
    pub hash: Hash,
    pub aad_len: u64,
    pub len: u64,
}

impl Message {
    #[inline]
    pub fn new(gcm: &Gcm, iv: &[u8], aad: &[u8]) -> Result<Self, Error> {
        check_lengths(iv, aad, 0)?;
        let mut hash = Hash::new();
        if !aad.is_empty() {
            gcm.hash(&mut hash.sum, aad);
        }
        Ok(Self {
            counter: Counter {
                first: gcm.first_counter(iv),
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
    pub fn apply(
        &mut self,
        gcm: &Gcm,
        direction: Direction,
        mut data: InOut<'_>,
    ) -> Result<(), Error> {
        self.grow(data.len())?;
        if self.hash.held > 0 {
            self.partial(gcm, direction, data.take(16 - self.hash.held));
        }
        if data.len() >= 16 {
            let job = GcmJob {
                hash_key: &gcm.hash_key,
                counter: self.counter.advance(data.len() / 16),
                part: GcmPart::Middle,
            };
            let (engine, keys) = (gcm.aes.engine(), &gcm.aes.schedule);
            engine.gcm(
                keys,
                direction,
                &job,
                &mut self.hash.sum,
                data.take_blocks(),
            );
        }
        if !data.is_empty() {
            self.partial(gcm, direction, data);
        }
        Ok(())
    }

    #[inline]
    fn partial(&mut self, gcm: &Gcm, direction: Direction, mut data: InOut<'_>) {
        match direction {
            _ if data.is_empty() => {}
            Encrypt => {
                self.counter.apply(&gcm.aes, data.reborrow());
                self.hash.update(gcm, data.output());
            }
            Decrypt => {
                self.hash.update(gcm, data.input());
                self.counter.apply(&gcm.aes, data);
            }
        }
    }

    /// Ends the message.
    pub fn tag(&mut self, gcm: &Gcm) -> Secret<16> {
        let mut tag = self.counter.first.clone();
        gcm.aes.encrypt_block(&mut tag);
        self.hash.pad(gcm);
        gcm.hash(&mut self.hash.sum, &lengths(self.aad_len, self.len));
        xor(&mut *tag, &*self.hash.sum);
        tag
    }

    /// [`tag`](Self::tag) in one call of the engine, which leaves it in the place of the sum.
    #[cfg(any(test, feature = "internals"))]
    #[inline]
    pub fn end(&mut self, gcm: &Gcm) -> &crate::Block {
        self.hash.pad(gcm);
        let job = GcmJob {
            hash_key: &gcm.hash_key,
            counter: Counter32::secret(&self.counter.first),
            part: GcmPart::Middle,
        };
        let (aes, lengths) = (
            &gcm.aes,
            u128::from_be_bytes(lengths(self.aad_len, self.len)),
        );
        aes.engine()
            .gcm_end(&aes.schedule, &job, &mut self.hash.sum, lengths);
        &self.hash.sum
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
            message.apply(&gcm, Encrypt, (&mut data).into()),
            Err(Error::TooLong)
        );
        assert_eq!(data, [0; 17]);
        assert_eq!(
            message.apply(&gcm, Encrypt, (&mut data[..16]).into()),
            Ok(())
        );
        assert_eq!(message.authenticate(&gcm, &[0]), Err(Error::TooLong));
    }
}
