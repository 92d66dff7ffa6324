//! OCB3 (RFC 7253).
//!
//! Block `i`, counted from 1, has the offset of the block before it, XORed with `L[ntz(i)]`. Within
//! an aligned run of 2^k blocks those differences are the same in every run, so they come from a
//! table, and no block waits for another.

use crate::Direction::{self, Decrypt, Encrypt};
use crate::backend::{OcbJob, Steady, double};
use crate::secret::{Secret, xor};
use crate::{Aes, Block, Error, InOut, verdict};

/// The blocks in a run.
const RUN: usize = 128;

/// A key, with the masks that OCB derives from it.
pub struct Ocb {
    aes: Aes,
    /// `L_*`, for a partial block. Doubling gives `L_$`, and then `L[0]`, `L[1]` and so on.
    star: Secret<16>,
    /// `L[log2(RUN)]`.
    beyond: Secret<16>,
    /// Block `i` is the XOR of `L[ntz(j)]` for `j` from 1 to `i`.
    steps: Secret<{ 16 * RUN }>,
}

fn doubled(block: &Block, times: u32) -> Secret<16> {
    let value = (0..times).fold(u128::from_be_bytes(*block), |value, _| double(value));
    Secret(value.to_be_bytes())
}

/// The 1 to 15 bytes that end a string, then a one bit, then zeros.
fn padded(tail: &[u8]) -> Secret<16> {
    let mut block = Secret([0; 16]);
    block[..tail.len()].copy_from_slice(tail);
    block[tail.len()] = 0x80;
    block
}

impl Ocb {
    /// Derives the masks.
    #[must_use]
    pub fn new(aes: Aes) -> Self {
        let _steady = Steady::new(());
        let mut key = Self {
            aes,
            star: Secret([0; 16]),
            beyond: Secret([0; 16]),
            steps: Secret([0; 16 * RUN]),
        };
        key.aes.encrypt_block(&mut key.star);
        key.beyond = doubled(&key.star, 2);
        // As in a Gray code, each half of the table is the one before it, reflected.
        let steps = key.steps.as_chunks_mut::<16>().0;
        for half in (0..RUN.ilog2()).map(|bit| 1 << bit) {
            for i in 0..half {
                steps[half + i] = steps[half - 1 - i];
                xor(&mut steps[half + i], &*key.beyond);
            }
            key.beyond = doubled(&key.beyond, 1);
        }
        key
    }
}

/// A place in the sequence of offsets, for the text or for the associated data.
struct Offsets {
    /// The offset of the first block of the current run. The nonce's is that of block 0.
    base: Secret<16>,
    /// The whole blocks so far.
    count: u64,
    /// A partial block has ended the string.
    has_ended: bool,
}

impl Offsets {
    fn from(base: Secret<16>) -> Self {
        Self {
            base,
            count: 0,
            has_ended: false,
        }
    }

    /// Passes over the whole blocks in `len` bytes, up to the end of a run, and returns their steps.
    #[inline]
    fn advance<'k>(&mut self, key: &'k Ocb, len: usize) -> &'k [u8] {
        let next = self.count + 1;
        let at = next as usize % RUN;
        if at == 0 {
            let mask = doubled(&key.beyond, next.trailing_zeros() - RUN.ilog2());
            self.base = self.latest(key);
            xor(&mut *self.base, &*mask);
        }
        let blocks = (len / 16).min(RUN - at);
        self.count += blocks as u64;
        &key.steps[16 * at..][..16 * blocks]
    }

    /// The offset of the latest block, whole or partial.
    #[inline]
    fn latest(&self, key: &Ocb) -> Secret<16> {
        let mut offset = self.base.clone();
        xor(&mut *offset, &key.steps[self.count as usize % RUN * 16..]);
        if self.has_ended {
            xor(&mut *offset, &*key.star);
        }
        offset
    }

    fn check_open(&self, len: usize) -> Result<(), Error> {
        match self.has_ended && len > 0 {
            true => Err(Error::Finished),
            false => Ok(()),
        }
    }
}

/// One message. Every call must be given the same key. **It gives out plaintext before the tag is
/// checked.** Text and associated data come in whole blocks, but for the last piece of each.
pub struct OcbOnePass {
    text: Offsets,
    checksum: Secret<16>,
    aad: Offsets,
    hash: Secret<16>,
    tag_len: usize,
}

impl OcbOnePass {
    /// Starts a message.
    ///
    /// # Errors
    /// A nonce outside 1 to 15 bytes, or a tag length outside 8 to 16.
    #[inline]
    pub fn new(key: &Ocb, nonce: &[u8], tag_len: usize) -> Result<Self, Error> {
        if !(1..=15).contains(&nonce.len()) {
            return Err(Error::IvLength(nonce.len()));
        }
        if !(8..=16).contains(&tag_len) {
            return Err(Error::TagLength(tag_len));
        }
        let _steady = Steady::new(());
        let mut top = Secret([0; 16]);
        top[16 - nonce.len()..].copy_from_slice(nonce);
        top[15 - nonce.len()] = 1;
        top[0] |= (tag_len as u8 % 16) << 4;
        let bottom = top[15] % 64;
        top[15] -= bottom;
        key.aes.encrypt_block(&mut top);
        // The offset is 128 bits from `bottom` on, of `top` followed by 64 bits more.
        let top = u128::from_be_bytes(*top);
        let stretch = (top ^ top << 8) >> 64;
        let offset = top << bottom | stretch >> (64 - bottom);
        Ok(Self {
            text: Offsets::from(Secret(offset.to_be_bytes())),
            checksum: Secret([0; 16]),
            aad: Offsets::from(Secret([0; 16])),
            hash: Secret([0; 16]),
            tag_len,
        })
    }

    /// Takes a piece of associated data, before or after any of the text.
    ///
    /// # Errors
    /// [`Error::Finished`] after a piece that ended within a block.
    #[inline]
    pub fn associate(&mut self, key: &Ocb, aad: &[u8]) -> Result<(), Error> {
        self.aad.check_open(aad.len())?;
        let _steady = Steady::new(());
        let (body, tail) = aad.split_at(aad.len() & !15);
        if !body.is_empty() {
            self.hash_blocks(key, body);
        }
        if !tail.is_empty() {
            self.aad.has_ended = true;
            let mut block = padded(tail);
            xor(&mut *block, &*self.aad.latest(key));
            key.aes.encrypt_block(&mut block);
            xor(&mut *self.hash, &*block);
        }
        Ok(())
    }

    fn hash_blocks(&mut self, key: &Ocb, mut aad: &[u8]) {
        let (aes, mut scratch) = (&key.aes, Secret([0; 512]));
        while !aad.is_empty() {
            let steps = self.aad.advance(key, aad.len().min(scratch.len()));
            let batch = &mut scratch[..steps.len()];
            batch.copy_from_slice(steps);
            xor(batch, aad);
            aad = &aad[steps.len()..];
            for block in batch.as_chunks_mut::<16>().0 {
                xor(block, &*self.aad.base);
            }
            aes.engine().ecb(&aes.schedule, Encrypt, batch.into());
            for block in batch.as_chunks::<16>().0 {
                xor(&mut *self.hash, block);
            }
        }
    }

    /// Takes a piece of the text.
    ///
    /// # Errors
    /// [`Error::Finished`] after a piece that ended within a block.
    #[inline]
    pub fn apply(&mut self, key: &Ocb, way: Direction, mut data: InOut<'_>) -> Result<(), Error> {
        self.text.check_open(data.len())?;
        let (aes, engine) = (&key.aes, key.aes.engine());
        while data.len() >= 16 {
            let steps = self.text.advance(key, data.len());
            let job = OcbJob {
                base: &self.text.base,
                steps,
                checksum: &mut self.checksum,
            };
            engine.ocb(&aes.schedule, way, job, data.take(steps.len()));
        }
        if !data.is_empty() {
            self.text.has_ended = true;
            let mut pad = self.text.latest(key);
            aes.encrypt_block(&mut pad);
            let tail = data.copy();
            if way == Encrypt {
                xor(&mut *self.checksum, &*padded(tail));
            }
            xor(tail, &*pad);
            if way == Decrypt {
                xor(&mut *self.checksum, &*padded(tail));
            }
        }
        Ok(())
    }

    /// The tag, at the start of a block.
    #[inline]
    #[must_use]
    pub fn tag(&self, key: &Ocb) -> Block {
        let _steady = Steady::new(());
        let mut tag = doubled(&key.star, 1);
        xor(&mut *tag, &*self.text.latest(key));
        xor(&mut *tag, &*self.checksum);
        key.aes.encrypt_block(&mut tag);
        xor(&mut *tag, &*self.hash);
        *tag
    }

    /// Compares the tag with `tag`, in constant time.
    #[inline]
    pub fn verify(&self, key: &Ocb, tag: &[u8]) -> Result<(), Error> {
        verdict::tag(&Secret(self.tag(key))[..self.tag_len], tag)
    }
}
