//! CCM (SP 800-38C): a CBC-MAC of the plaintext, and CTR.

use super::keystream::Keystream;
use crate::Direction::{self, Decrypt, Encrypt};
use crate::secret::{Secret, xor};
use crate::{Aes, Block, Error, InOut, verdict};

/// One message, in pieces of any size. Every call must be given the same key. **It gives out
/// plaintext before the tag is checked.**
pub struct CcmOnePass {
    /// The counter block whose keystream masks the tag.
    first: u128,
    /// The counter of the next block whose keystream is to be made.
    next: u128,
    /// The bytes of text that are still to come.
    left: u64,
    tag_len: usize,
    /// The bytes of an unfinished block are XORed into it as they come.
    mac: Secret<16>,
    keystream: Keystream,
}

impl CcmOnePass {
    /// Starts a message of `len` bytes.
    ///
    /// # Errors
    /// A nonce outside 7 to 13 bytes, a tag length that is odd or outside 4 to 16, or a `len` that
    /// does not fit the bytes that the nonce leaves of a block.
    pub fn new(
        aes: &Aes,
        nonce: &[u8],
        tag_len: usize,
        aad: &[u8],
        len: u64,
    ) -> Result<Self, Error> {
        if !(7..=13).contains(&nonce.len()) {
            return Err(Error::IvLength(nonce.len()));
        }
        if !(4..=16).contains(&tag_len) || tag_len % 2 == 1 {
            return Err(Error::TagLength(tag_len));
        }
        let count_bytes = 15 - nonce.len();
        if u128::from(len) >> (8 * count_bytes) != 0 {
            return Err(Error::TooLong);
        }
        let mut block = [0; 16];
        block[0] = count_bytes as u8 - 1;
        block[1..][..nonce.len()].copy_from_slice(nonce);
        let first = u128::from_be_bytes(block);
        let flags = u128::from(!aad.is_empty()) << 6 | (tag_len as u128 / 2 - 1) << 3;
        let mut message = Self {
            first,
            next: first + 1,
            left: len,
            tag_len,
            mac: Secret((first | flags << 120 | u128::from(len)).to_be_bytes()),
            keystream: Keystream::spent(&[0; 16]),
        };
        aes.encrypt_block(&mut message.mac);
        if !aad.is_empty() {
            message.associate(aes, aad);
        }
        Ok(message)
    }

    /// The associated data follows its own length, which takes 2, 6 or 10 bytes.
    fn associate(&mut self, aes: &Aes, aad: &[u8]) {
        let (prefix, width): (u128, usize) = match aad.len() as u64 {
            ..0xff00 => (0, 2),
            0xff00..=0xffff_ffff => (0xfffe << 32, 6),
            _ => (0xffff << 64, 10),
        };
        let length = (prefix | aad.len() as u128) << (128 - 8 * width);
        let (head, rest) = aad.split_at(aad.len().min(16 - width));
        let (body, tail) = rest.split_at(rest.len() & !15);
        xor(&mut *self.mac, &length.to_be_bytes());
        xor(&mut self.mac[width..], head);
        aes.encrypt_block(&mut self.mac);
        aes.engine().cbc_mac(&aes.schedule, &mut self.mac, body);
        if !tail.is_empty() {
            xor(&mut *self.mac, tail);
            aes.encrypt_block(&mut self.mac);
        }
    }

    /// Takes a piece of the text.
    ///
    /// # Errors
    /// [`Error::TooLong`] past the length that the message was started with.
    #[inline]
    pub fn apply(&mut self, aes: &Aes, way: Direction, mut data: InOut<'_>) -> Result<(), Error> {
        self.left = (self.left.checked_sub(data.len() as u64)).ok_or(Error::TooLong)?;
        if self.keystream.used < 16 {
            self.partial(aes, way, &mut data);
        }
        let (counter, blocks) = (self.next, data.take_blocks());
        self.next += blocks.len() as u128 / 16;
        aes.engine()
            .ccm(&aes.schedule, way, counter, &mut self.mac, blocks);
        if !data.is_empty() {
            self.keystream.refill(aes, self.next.to_be_bytes());
            self.next += 1;
            self.partial(aes, way, &mut data);
        }
        Ok(())
    }

    /// As much of `data` as the current block has room for.
    fn partial(&mut self, aes: &Aes, way: Direction, data: &mut InOut<'_>) {
        let mac = &mut self.mac[self.keystream.used..];
        if way == Encrypt {
            xor(mac, data.input());
        }
        let mut head = self.keystream.apply(data);
        if way == Decrypt {
            xor(mac, head.output());
        }
        if self.keystream.used == 16 {
            aes.encrypt_block(&mut self.mac);
        }
    }

    /// The tag, at the start of a block.
    ///
    /// # Errors
    /// [`Error::TooShort`] if some of the text is still to come.
    pub fn tag(&self, aes: &Aes) -> Result<Block, Error> {
        if self.left > 0 {
            return Err(Error::TooShort);
        }
        let (mut tag, mut mask) = (self.mac.clone(), Secret(self.first.to_be_bytes()));
        if self.keystream.used < 16 {
            aes.encrypt_block(&mut tag);
        }
        aes.encrypt_block(&mut mask);
        xor(&mut *tag, &*mask);
        Ok(*tag)
    }

    /// Compares the tag with `tag`, in constant time.
    pub fn verify(&self, aes: &Aes, tag: &[u8]) -> Result<(), Error> {
        verdict::tag(&Secret(self.tag(aes)?)[..self.tag_len], tag)
    }
}
