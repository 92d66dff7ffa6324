//! CMAC, the form of CBC-MAC that is safe for messages of any length.

use core::borrow::Borrow;

use super::opaque_debug;
use crate::backend::{Steady, double};
use crate::secret::{Secret, xor};
use crate::{Aes, Block, Error, verdict};

/// CMAC (SP 800-38B, RFC 4493).
///
/// ```
/// let mut cmac = taes::mode::Cmac::new(taes::Aes::new(&[7; 16])?);
/// cmac.update(b"in pieces, ");
/// cmac.update(b"or whole");
/// let tag = cmac.finish();
///
/// cmac.update(b"in pieces, or whole");
/// cmac.verify(&tag)?;
/// # Ok::<(), taes::Error>(())
/// ```
#[derive(Clone)]
pub struct Cmac<K> {
    key: K,
    /// For a last block that is whole, and for one that is padded.
    subkeys: [Secret<16>; 2],
    tag_len: usize,
    state: Secret<16>,
    /// The latest 1 to 16 bytes wait here, as the last block is treated apart.
    last: Secret<16>,
    held: usize,
}

impl<K: Borrow<Aes>> Cmac<K> {
    /// Starts an empty message.
    pub fn new(key: K) -> Self {
        let _steady = Steady::new(());
        let mut base = Secret([0; 16]);
        key.borrow().encrypt_block(&mut base);
        let whole = double(u128::from_be_bytes(*base));
        Self {
            key,
            subkeys: [whole, double(whole)].map(|subkey| Secret(subkey.to_be_bytes())),
            tag_len: 16,
            state: Secret([0; 16]),
            last: Secret([0; 16]),
            held: 0,
        }
    }

    /// Makes [`verify`](Self::verify) expect tags that are cut to their first `len` bytes. The
    /// length must come from your protocol, never from the message: short tags are easier to forge.
    ///
    /// # Errors
    /// [`Error::TagLength`] unless `len` is 4 to 16.
    pub fn tag_len(mut self, len: usize) -> Result<Self, Error> {
        if !(4..=16).contains(&len) {
            return Err(Error::TagLength(len));
        }
        self.tag_len = len;
        Ok(self)
    }

    /// Adds bytes to the message.
    #[inline]
    pub fn update(&mut self, mut data: &[u8]) {
        let aes = self.key.borrow();
        if self.held > 0 {
            let head;
            (head, data) = data.split_at(data.len().min(16 - self.held));
            self.last[self.held..][..head.len()].copy_from_slice(head);
            self.held += head.len();
            if data.is_empty() {
                return;
            }
            aes.engine()
                .cbc_mac(&aes.schedule, &mut self.state, &*self.last);
        }
        let (body, tail) = split_last_block(data);
        aes.engine().cbc_mac(&aes.schedule, &mut self.state, body);
        self.last[..tail.len()].copy_from_slice(tail);
        self.held = tail.len();
    }

    /// Returns the message's full tag, and starts an empty message.
    #[inline]
    pub fn finish(&mut self) -> Block {
        let _steady = Steady::new(());
        let held = core::mem::take(&mut self.held);
        let mut last = Secret([0; 16]);
        self.mask_last_block(&self.last[..held], &mut last);
        let aes = self.key.borrow();
        aes.engine().cbc_mac(&aes.schedule, &mut self.state, &*last);
        core::mem::take(&mut *self.state)
    }

    /// Makes a `block` of a message's `last` 0 to 16 bytes: padded, and with its subkey added.
    #[inline]
    pub(super) fn mask_last_block(&self, last: &[u8], block: &mut Block) {
        match last.try_into() {
            Ok(whole) => *block = whole,
            Err(_) => {
                *block = [0; 16];
                block[..last.len()].copy_from_slice(last);
                block[last.len()] = 0x80;
            }
        }
        xor(block, &*self.subkeys[usize::from(last.len() < 16)]);
    }

    /// Compares the message's tag with `tag` in constant time, and starts an empty message.
    ///
    /// # Errors
    /// [`Error::Tag`] if they differ, or [`Error::TagLength`] unless `tag` has 16 bytes or the
    /// [chosen length](Self::tag_len).
    pub fn verify(&mut self, tag: &[u8]) -> Result<(), Error> {
        verdict::tag(&Secret(self.finish())[..self.tag_len], tag)
    }
}

/// Whole blocks, and the 1 to 16 bytes after them. An empty message has neither.
#[inline]
pub(super) fn split_last_block(message: &[u8]) -> (&[u8], &[u8]) {
    message.split_at(message.len().saturating_sub(1) & !15)
}

opaque_debug!(Cmac<K>);
