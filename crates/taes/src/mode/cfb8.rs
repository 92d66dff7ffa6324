//! Cipher feedback, a byte at a time.

use core::borrow::Borrow;

use super::private::Pieces;
use super::{Heading, Mode, iv_block, opaque_debug, whole_by_new};
use crate::Direction::{self, Decrypt, Encrypt};
use crate::secret::Secret;
use crate::{Aes, Block, Error, InOut};

/// CFB8 (SP 800-38A), the default CFB of PyCryptodome and pyaes. It runs the cipher once per byte.
#[derive(Clone)]
pub struct Cfb8<K> {
    key: K,
    /// The last 16 bytes of ciphertext.
    pub(super) previous: Block,
    heading: Heading,
}

impl<K: Borrow<Aes>> Cfb8<K> {
    /// The IV must be unpredictable. To decrypt from the middle of a message, give the 16 bytes of
    /// ciphertext before that point.
    pub fn new(key: K, iv: &Block) -> Self {
        Self {
            key,
            previous: *iv,
            heading: Heading::default(),
        }
    }

    /// The engine decrypts whole blocks. No byte depends on later ones, so zeros can fill the block.
    fn decrypt_partial(&mut self, mut data: InOut<'_>) {
        let (aes, len) = (self.key.borrow(), data.len());
        let mut block = Secret([0; 16]);
        block[..len].copy_from_slice(data.input());
        let mut before = self.previous;
        self.previous.copy_within(len.., 0);
        self.previous[16 - len..].copy_from_slice(data.input());

        aes.engine()
            .cfb8_decrypt(&aes.schedule, &mut before, (&mut *block).into());
        data.output().copy_from_slice(&block[..len]);
    }
}

impl<K: Borrow<Aes>> Mode for Cfb8<K> {
    #[inline]
    fn apply(&mut self, direction: Direction, mut data: InOut<'_>) -> Result<(), Error> {
        self.heading.keep(direction)?;
        let aes = self.key.borrow();
        let (engine, keys) = (aes.engine(), &aes.schedule);
        match direction {
            Encrypt => engine.cfb8_encrypt(keys, &mut self.previous, data),
            Decrypt => {
                engine.cfb8_decrypt(keys, &mut self.previous, data.take_blocks());
                if !data.is_empty() {
                    self.decrypt_partial(data);
                }
            }
        }
        Ok(())
    }

    #[inline]
    fn restart(&mut self, iv: &[u8]) -> Result<(), Error> {
        self.previous = iv_block(iv)?;
        self.heading = Heading::default();
        Ok(())
    }
}

impl<K> Pieces for Cfb8<K> {}

whole_by_new!(Cfb8);
opaque_debug!(Cfb8<K>);
