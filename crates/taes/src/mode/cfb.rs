//! Cipher feedback, a block at a time.

use core::borrow::Borrow;

use super::keystream::Keystream;
use super::private::Pieces;
use super::{Heading, Mode, iv_block, opaque_debug, whole_by_new};
use crate::Direction::{self, Decrypt, Encrypt};
use crate::backend::Chain;
use crate::{Aes, Block, Error, InOut};

/// CFB128 (SP 800-38A), which OpenSSL calls plain CFB.
#[derive(Clone)]
pub struct Cfb<K> {
    key: K,
    /// Ciphertext overwrites the keystream as that is used, and so becomes the next block's input.
    keystream: Keystream,
    heading: Heading,
}

impl<K: Borrow<Aes>> Cfb<K> {
    /// The IV must be unpredictable. To decrypt from a block in the middle of a message, give the
    /// ciphertext block before it.
    pub fn new(key: K, iv: &Block) -> Self {
        let keystream = Keystream::spent(iv);
        Self {
            key,
            keystream,
            heading: Heading::default(),
        }
    }
}

#[inline]
fn partial(keystream: &mut Keystream, direction: Direction, data: &mut InOut<'_>) {
    let (mut head, keystream) = keystream.take(data);
    for (i, spent) in keystream.iter_mut().enumerate() {
        let input = head.input()[i];
        let output = input ^ *spent;
        head.output()[i] = output;
        *spent = if direction == Encrypt { output } else { input };
    }
}

impl<K: Borrow<Aes>> Mode for Cfb<K> {
    #[inline]
    fn apply(&mut self, direction: Direction, mut data: InOut<'_>) -> Result<(), Error> {
        self.heading.keep(direction)?;
        let (aes, keystream) = (self.key.borrow(), &mut self.keystream);
        let (engine, keys) = (aes.engine(), &aes.schedule);
        partial(keystream, direction, &mut data);
        match direction {
            Encrypt => engine.chain(keys, Chain::Cfb, &mut keystream.block, data.take_blocks()),
            Decrypt => engine.cfb_decrypt(keys, &mut keystream.block, data.take_blocks()),
        }
        if !data.is_empty() {
            keystream.refill(aes, *keystream.block);
            partial(keystream, direction, &mut data);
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

impl<K> Pieces for Cfb<K> {}

whole_by_new!(Cfb);
opaque_debug!(Cfb<K>);
