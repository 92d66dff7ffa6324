//! Cipher block chaining.

use core::borrow::Borrow;

use super::private::{Inside, Pieces};
use super::{Heading, Mode, iv_block, opaque_debug, whole_blocks, whole_by_new};
use crate::Direction::{self, Decrypt, Encrypt};
use crate::backend::Chain;
use crate::{Aes, Block, Error, InOut};

/// CBC (SP 800-38A). It takes whole blocks; [`Stream::padded`](super::Stream::padded) adds padding.
#[derive(Clone)]
pub struct Cbc<K> {
    key: K,
    previous: Block,
    heading: Heading,
}

impl<K: Borrow<Aes>> Cbc<K> {
    /// The IV must be unpredictable. To decrypt from the middle of a message, give the ciphertext
    /// block before that point.
    pub fn new(key: K, iv: &Block) -> Self {
        Self {
            key,
            previous: *iv,
            heading: Heading::default(),
        }
    }
}

impl<K: Borrow<Aes>> Mode for Cbc<K> {
    #[inline(always)]
    fn apply(&mut self, direction: Direction, data: InOut<'_>) -> Result<(), Error> {
        whole_blocks(&data)?;
        self.heading.keep(direction)?;
        let aes = self.key.borrow();
        let (engine, keys) = (aes.engine(), &aes.schedule);
        match direction {
            Encrypt => engine.chain(keys, Chain::Cbc, &mut self.previous, data),
            Decrypt => engine.cbc_decrypt(keys, &mut self.previous, data),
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

impl<K> Pieces for Cbc<K> {
    fn needs_padding(&self, _: Inside) -> bool {
        true
    }
}

#[cfg(any(test, feature = "internals"))]
impl<K> super::internals::Register for Cbc<K> {
    fn register(&self) -> (Block, usize) {
        (self.previous, 0)
    }
}

whole_by_new!(Cbc);
opaque_debug!(Cbc<K>);
