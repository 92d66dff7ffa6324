//! The T-AES mode.

use core::borrow::Borrow;

use super::private::{Inside, Pieces};
use super::stealing::Stealing;
use super::{Heading, Mode, iv_block, opaque_debug};
use crate::Direction::{Decrypt, Encrypt};
use crate::backend::{safe_from_stealing, steal};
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

    /// The tweak of the next block.
    #[inline(always)]
    fn next_tweak(&self) -> u128 {
        let steps = if self.counts { self.block } else { 0 };
        u128::from_be_bytes(*self.tweak).wrapping_add(steps)
    }

    /// Processes `data`, whose first block has this `tweak`.
    #[inline(always)]
    fn convert(&self, direction: Direction, tweak: &Block, data: InOut<'_>) -> Result<(), Error> {
        if !data.len().is_multiple_of(16) || !self.counts {
            return self.other(direction, tweak, data).ok_or(Error::TooShort);
        }
        let aes = self.key.borrow();
        aes.engine().taes(&aes.schedule, direction, tweak, data);
        Ok(())
    }

    /// The same for a partial block or a fixed tweak. It refuses a message of 1 to 15 bytes.
    #[cfg_attr(not(small), inline(never))]
    #[cfg_attr(small, inline(always))]
    fn other(&self, direction: Direction, tweak: &Block, data: InOut<'_>) -> Option<()> {
        let aes = self.key.borrow();
        match (data.len(), self.counts, self.stealing) {
            (1..16, ..) => return None,
            (_, true, Stealing::Cs2) if !cfg!(small) => {
                aes.engine()
                    .tweaked_steal(&aes.schedule, direction, tweak, data)
            }
            _ => self.in_steps(direction, tweak, data),
        }
        Some(())
    }

    /// Any variant of the mode, with a call of the engine for each of the last two blocks.
    #[cfg_attr(not(small), inline(never))]
    #[cfg_attr(small, inline(always))]
    fn in_steps(&self, direction: Direction, tweak: &Block, mut data: InOut<'_>) {
        let body = match data.len() % 16 {
            0 => data.take_blocks(),
            _ => data.take(safe_from_stealing(data.len())),
        };
        let (aes, done) = (self.key.borrow(), body.len() / 16);
        let fixed = (!self.counts && *tweak != [0; 16]).then(|| aes.tweaked(tweak));
        let keys = &fixed.as_ref().unwrap_or(aes).schedule;
        // A captured engine would be called through its vtable, which links every mode into firmware.
        let blocks = |ahead: usize, data: InOut<'_>| match self.counts {
            true => {
                let tweak = u128::from_be_bytes(*tweak).wrapping_add(ahead as u128);
                aes.engine()
                    .taes(keys, direction, &tweak.to_be_bytes(), data)
            }
            false => aes.engine().ecb(keys, direction, data),
        };
        blocks(0, body);
        if data.is_empty() {
            return;
        }
        let end = data.copy();
        if (direction, self.stealing) == (Decrypt, Stealing::Cs1) {
            end.rotate_right(16);
        }
        steal(direction, end, |i, block| blocks(done + i, block.into()));
        if (direction, self.stealing) == (Encrypt, Stealing::Cs1) {
            end.rotate_left(16);
        }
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
        self.convert(direction, &self.next_tweak().to_be_bytes(), data)?;
        match len % 16 {
            0 => self.block = self.block.wrapping_add(len as u128 / 16),
            _ => self.finished = true,
        }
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
        let tweak = self.next_tweak();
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
        self.convert(direction, &iv_block(iv)?, data)
    }
}

opaque_debug!(Taes<K>);
