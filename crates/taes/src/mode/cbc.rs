//! Cipher block chaining.

use core::borrow::Borrow;

use super::private::{Inside, Pieces};
use super::{Heading, Mode, iv_block, opaque_debug, whole_blocks};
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

#[inline(always)]
pub(super) fn convert(aes: &Aes, direction: Direction, previous: &mut Block, data: InOut<'_>) {
    let (engine, keys) = (aes.engine(), &aes.schedule);
    match direction {
        Encrypt => engine.chain(keys, Chain::Cbc, previous, data),
        Decrypt => engine.cbc_decrypt(keys, previous, data),
    }
}

impl<K: Borrow<Aes>> Mode for Cbc<K> {
    #[cfg_attr(small, inline(always))]
    #[cfg_attr(not(small), inline)]
    fn apply(&mut self, direction: Direction, data: InOut<'_>) -> Result<(), Error> {
        whole_blocks(&data)?;
        self.heading.keep(direction)?;
        convert(self.key.borrow(), direction, &mut self.previous, data);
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
impl<K: Borrow<Aes>> super::internals::Whole for Cbc<K> {
    #[inline(always)]
    fn whole(&self, direction: Direction, iv: &[u8], data: InOut<'_>) -> Result<(), Error> {
        let mut previous = iv_block(iv)?;
        whole_blocks(&data)?;
        convert(self.key.borrow(), direction, &mut previous, data);
        Ok(())
    }
}

opaque_debug!(Cbc<K>);
