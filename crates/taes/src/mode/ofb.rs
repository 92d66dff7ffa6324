//! Output feedback.

use core::borrow::Borrow;

use super::keystream::Keystream;
use super::private::Pieces;
use super::{Heading, Mode, iv_block, opaque_debug, whole_by_new};
use crate::backend::Chain;
use crate::{Aes, Block, Direction, Error, InOut};

/// OFB (SP 800-38A).
#[derive(Clone)]
pub struct Ofb<K> {
    key: K,
    /// Each block of keystream is the next one's input.
    keystream: Keystream,
    heading: Heading,
}

impl<K: Borrow<Aes>> Ofb<K> {
    /// An IV may never be used twice with one key.
    pub fn new(key: K, iv: &Block) -> Self {
        let keystream = Keystream::spent(iv);
        Self {
            key,
            keystream,
            heading: Heading::default(),
        }
    }
}

impl<K: Borrow<Aes>> Mode for Ofb<K> {
    #[inline]
    fn apply(&mut self, direction: Direction, mut data: InOut<'_>) -> Result<(), Error> {
        self.heading.keep(direction)?;
        let (aes, keystream) = (self.key.borrow(), &mut self.keystream);
        keystream.apply(&mut data);
        let blocks = data.take_blocks();
        aes.engine()
            .chain(&aes.schedule, Chain::Ofb, &mut keystream.block, blocks);
        if !data.is_empty() {
            keystream.refill(aes, *keystream.block);
            keystream.apply(&mut data);
        }
        Ok(())
    }

    #[inline]
    fn restart(&mut self, iv: &[u8]) -> Result<(), Error> {
        self.keystream = Keystream::spent(&iv_block(iv)?);
        self.heading = Heading::default();
        Ok(())
    }
}

impl<K> Pieces for Ofb<K> {}

whole_by_new!(Ofb);
opaque_debug!(Ofb<K>);
