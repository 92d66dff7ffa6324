//! The T-AES mode.

use core::borrow::Borrow;

use super::private::{Inside, Pieces};
use super::stealing::{Stealing, safe_from_stealing, steal};
use super::{Heading, Mode, iv_block, opaque_debug};
use crate::secret::Secret;
use crate::{Aes, Block, Direction, Error, InOut};

/// The T-AES mode: ECB in which the tweak goes up by one from block to block. It counts in
/// big-endian order, and comes round to zero after 2^128 - 1.
///
/// A call that ends in a partial block steals from the block before it, which must be in the same
/// call, and ends the message. So a message is empty or has at least 16 bytes.
///
/// **With a 128-bit key this mode is broken**: the ciphertext of repeated data gives the key away.
/// It is also deterministic and unauthenticated. Keep it for study, benchmarks and existing files,
/// and give disks to [`Hctr2`](super::Hctr2).
///
/// ```
/// use taes::mode::{Mode, Taes};
///
/// let aes = taes::Aes::new(&[7; 32])?;
/// let tweak = [9; 16];
/// let mut data = *b"sixteen bytes...sixteen bytes...and a tail";
/// Taes::new(&aes, &tweak).encrypt(&mut data)?;
/// assert_ne!(data[..16], data[16..32]);
///
/// // Decrypt from the second block on.
/// let mut mode = Taes::new(&aes, &tweak);
/// mode.seek(1);
/// mode.decrypt(&mut data[16..])?;
/// assert_eq!(&data[16..], b"sixteen bytes...and a tail");
/// # Ok::<(), taes::Error>(())
/// ```
#[derive(Clone)]
pub struct Taes<K> {
    key: K,
    /// It may come from a password, so it is wiped.
    tweak: Secret<16>,
    counts: bool,
    stealing: Stealing,
    /// The number of the next block.
    block: u128,
    finished: bool,
    heading: Heading,
}

impl<K: Borrow<Aes>> Taes<K> {
    /// The mode as it is defined, from block 0 and with [`Stealing::Cs2`].
    pub fn new(key: K, tweak: &Block) -> Self {
        Self {
            key,
            tweak: Secret(*tweak),
            counts: true,
            stealing: Stealing::Cs2,
            block: 0,
            finished: false,
            heading: Heading::default(),
        }
    }

    /// The same tweak for every block, so equal blocks give equal ciphertexts. Santos and Freitas's
    /// programs do this, with [`Stealing::Cs1`]. A zero tweak gives ECB with ciphertext stealing.
    pub fn fixed(key: K, tweak: &Block) -> Self {
        let mut mode = Self::new(key, tweak);
        mode.counts = false;
        mode
    }

    /// Chooses the order of the last two pieces.
    #[must_use]
    pub fn stealing(mut self, stealing: Stealing) -> Self {
        self.stealing = stealing;
        self
    }

    /// Moves to this block of the message.
    pub fn seek(&mut self, block: u128) {
        self.heading = Heading::default();
        self.block = block;
        self.finished = false;
    }

    /// Processes whole blocks, starting at block number `self.block + ahead`.
    #[inline]
    fn blocks(&self, direction: Direction, ahead: usize, data: InOut<'_>) {
        let aes = self.key.borrow();
        let tweak = u128::from_be_bytes(*self.tweak);
        if self.counts {
            let tweak = tweak.wrapping_add(self.block).wrapping_add(ahead as u128);
            aes.engine().tweaked(&aes.schedule, direction, tweak, data);
        } else if tweak == 0 {
            aes.engine().ecb(&aes.schedule, direction, data);
        } else {
            aes.engine()
                .ecb(&aes.tweaked(&self.tweak).schedule, direction, data);
        }
    }

    fn finish(&mut self, direction: Direction, mut data: InOut<'_>) -> Result<(), Error> {
        if data.len() < 16 {
            return Err(Error::TooShort);
        }
        let body = data.take(safe_from_stealing(data.len()));
        let done = body.len() / 16;
        self.blocks(direction, 0, body);
        steal(direction, self.stealing, data.copy(), |i, block| {
            self.blocks(direction, done + i, block.into());
        });
        self.finished = true;
        Ok(())
    }
}

impl<K: Borrow<Aes>> Mode for Taes<K> {
    #[cfg_attr(small, inline(always))]
    #[cfg_attr(not(small), inline)]
    fn apply(&mut self, direction: Direction, data: InOut<'_>) -> Result<(), Error> {
        self.heading.keep(direction)?;
        let len = data.len();
        if self.finished && len > 0 {
            return Err(Error::Finished);
        }
        if !len.is_multiple_of(16) {
            return self.finish(direction, data);
        }
        self.blocks(direction, 0, data);
        self.block = self.block.wrapping_add(len as u128 / 16);
        Ok(())
    }

    #[inline]
    fn restart(&mut self, iv: &[u8]) -> Result<(), Error> {
        *self.tweak = iv_block(iv)?;
        self.seek(0);
        Ok(())
    }
}

impl<K> Pieces for Taes<K> {
    fn ready(&self, _: Inside, available: usize) -> usize {
        safe_from_stealing(available)
    }
}

#[cfg(any(test, feature = "internals"))]
impl<K> super::internals::Register for Taes<K> {
    fn register(&self) -> (Block, usize) {
        let steps = if self.counts { self.block } else { 0 };
        let tweak = u128::from_be_bytes(*self.tweak).wrapping_add(steps);
        (tweak.to_be_bytes(), 0)
    }
}

#[cfg(any(test, feature = "internals"))]
impl<K: Borrow<Aes>> super::internals::Behind for Taes<K> {
    #[inline]
    fn apply_behind(
        &mut self,
        direction: Direction,
        held: &mut Block,
        mut data: InOut<'_>,
    ) -> Result<(), Error> {
        let len = data.len();
        if !len.is_multiple_of(16) {
            return Err(Error::PartialBlock);
        }
        if self.finished || !self.counts {
            return self.apply(direction, data.copy_behind(held).into());
        }
        self.heading.keep(direction)?;
        let aes = self.key.borrow();
        let tweak = u128::from_be_bytes(*self.tweak).wrapping_add(self.block);
        aes.engine()
            .tweaked_behind(&aes.schedule, direction, tweak, held, data);
        self.block = self.block.wrapping_add(len as u128 / 16);
        Ok(())
    }
}

#[cfg(any(test, feature = "internals"))]
impl<K: Borrow<Aes>> super::internals::Whole for Taes<K> {
    #[inline(always)]
    fn whole(&self, direction: Direction, iv: &[u8], data: InOut<'_>) -> Result<(), Error> {
        let mut mode = Taes::new(self.key.borrow(), &iv_block(iv)?).stealing(self.stealing);
        mode.counts = self.counts;
        mode.apply(direction, data)
    }
}

opaque_debug!(Taes<K>);
