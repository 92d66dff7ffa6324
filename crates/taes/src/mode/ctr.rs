//! Counter mode.

use core::borrow::Borrow;

use super::keystream::Keystream;
use super::private::Pieces;
use super::{Heading, Mode, opaque_debug};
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
    next: u128,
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
            keystream: Keystream::spent(&[0; 16]),
            heading: Heading::default(),
        }
    }

    /// Moves to this byte of the message.
    pub fn seek(&mut self, byte: u128) {
        self.heading = Heading::default();
        self.next = self.first.wrapping_add(byte / 16);
        self.keystream.used = 16;
        if !byte.is_multiple_of(16) {
            self.refill();
            self.keystream.used = (byte % 16) as usize;
        }
    }

    fn refill(&mut self) {
        self.keystream
            .refill(self.key.borrow(), self.next.to_be_bytes());
        self.next = self.next.wrapping_add(1);
    }
}

impl<K: Borrow<Aes>> Mode for Ctr<K> {
    #[inline]
    fn apply(&mut self, direction: Direction, mut data: InOut<'_>) -> Result<(), Error> {
        self.heading.keep(direction)?;
        self.keystream.apply(&mut data);
        let (aes, counter) = (self.key.borrow(), self.next);
        self.next = counter.wrapping_add(data.len() as u128 / 16);
        aes.engine().ctr(&aes.schedule, counter, data.take_blocks());
        if !data.is_empty() {
            self.refill();
            self.keystream.apply(&mut data);
        }
        Ok(())
    }
}

impl<K> Pieces for Ctr<K> {}

opaque_debug!(Ctr<K>);
