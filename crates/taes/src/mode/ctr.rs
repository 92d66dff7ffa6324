//! Counter mode.

use core::borrow::Borrow;

use super::keystream::Keystream;
use super::private::Pieces;
use super::{Heading, Mode, iv_block, opaque_debug};
use crate::{Aes, Block, Direction, Error, InOut};

/// CTR (SP 800-38A). The whole block is a big-endian counter, which wraps at 2^128.
///
/// ```
/// use taes::mode::{Ctr, Mode};
///
/// let aes = taes::Aes::new(&[7; 16])?;
/// let mut data = *b"any part can be read alone";
/// Ctr::new(&aes, &[1; 16]).encrypt(&mut data)?;
///
/// let mut ctr = Ctr::new(&aes, &[1; 16]);
/// ctr.seek(21);
/// ctr.decrypt(&mut data[21..])?;
/// assert_eq!(&data[21..], b"alone");
/// # Ok::<(), taes::Error>(())
/// ```
#[derive(Clone)]
pub struct Ctr<K> {
    key: K,
    first: u128,
    /// The counter of the next block whose keystream is to be made.
    next: u128,
    /// How many bytes of that block's keystream to skip.
    skip: usize,
    keystream: Keystream,
    heading: Heading,
}

impl<K: Borrow<Aes>> Ctr<K> {
    /// `counter` is the first block's. No counter may ever be used twice with one key.
    pub fn new(key: K, counter: &Block) -> Self {
        let first = u128::from_be_bytes(*counter);
        Self {
            key,
            first,
            next: first,
            skip: 0,
            keystream: Keystream::spent(&[0; 16]),
            heading: Heading::default(),
        }
    }

    /// Moves to this byte of the message.
    pub fn seek(&mut self, byte: u128) {
        self.heading = Heading::default();
        self.next = self.first.wrapping_add(byte / 16);
        self.skip = (byte % 16) as usize;
        self.keystream.used = 16;
    }

    /// A piece that starts or ends within a block. That block's keystream is kept for the next.
    #[inline(never)]
    fn in_pieces(&mut self, mut data: InOut<'_>) {
        self.keystream.apply(&mut data);
        while !data.is_empty() {
            if self.skip == 0 && data.len() >= 16 {
                self.run(data.take_blocks());
                continue;
            }
            let counter = self.next.to_be_bytes();
            self.keystream.refill(self.key.borrow(), counter);
            self.keystream.used = core::mem::take(&mut self.skip);
            self.next = self.next.wrapping_add(1);
            self.keystream.apply(&mut data);
        }
    }

    /// Any length from the start of a block, in one call of the engine.
    #[inline(always)]
    fn run(&mut self, data: InOut<'_>) {
        let (aes, counter, len) = (self.key.borrow(), self.next, data.len());
        (self.next, self.skip) = (counter.wrapping_add(len as u128 / 16), len % 16);
        aes.engine().ctr(&aes.schedule, counter, data);
    }
}

impl<K: Borrow<Aes>> Mode for Ctr<K> {
    #[inline]
    fn apply(&mut self, direction: Direction, mut data: InOut<'_>) -> Result<(), Error> {
        // A first piece is most likely the whole message, and needs no keystream kept.
        let at_once = data.len().is_multiple_of(16) || self.heading.0.is_none();
        self.heading.keep(direction)?;
        match at_once && self.skip == 0 && self.keystream.used == 16 {
            true => self.run(data.reborrow()),
            false => self.in_pieces(data.reborrow()),
        }
        Ok(())
    }

    #[inline]
    fn restart(&mut self, iv: &[u8]) -> Result<(), Error> {
        self.first = u128::from_be_bytes(iv_block(iv)?);
        self.seek(0);
        Ok(())
    }
}

impl<K> Pieces for Ctr<K> {}

#[cfg(any(test, feature = "internals"))]
impl<K: Borrow<Aes>> super::internals::Whole for Ctr<K> {
    #[inline(always)]
    fn whole(&self, _: Direction, iv: &[u8], data: InOut<'_>) -> Result<(), Error> {
        let (aes, counter) = (self.key.borrow(), u128::from_be_bytes(iv_block(iv)?));
        aes.engine().ctr(&aes.schedule, counter, data);
        Ok(())
    }
}

opaque_debug!(Ctr<K>);
