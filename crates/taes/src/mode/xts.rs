//! XTS-AES, for disks.

use core::borrow::Borrow;

use super::private::{Inside, Pieces};
use super::{Heading, Mode, check_sector_size, iv_block, opaque_debug};
use crate::Direction::{self, Encrypt};
use crate::backend::{XtsJob, safe_from_stealing};
use crate::secret::Secret;
use crate::{Aes, Error, InOut, verdict};

/// Sectors whose numbers are encrypted together, so that none waits for its first mask.
const GROUP: usize = 16;

/// XTS-AES (IEEE 1619) over consecutive sectors. A sector's number is its little-endian tweak. That
/// is dm-crypt's `plain64` for sectors of 512 bytes, and for larger ones with `iv_large_sectors`.
///
/// The last sector may be short, but not shorter than 16 bytes. A call that stops inside a sector
/// may be taken for that last sector, and end the message with ciphertext stealing. So give whole
/// sectors, or use a [`Stream`](super::Stream).
///
/// ```
/// use taes::Aes;
/// use taes::mode::{Mode, Xts};
///
/// let key: [u8; 64] = core::array::from_fn(|i| i as u8);
/// let mut xts = Xts::new(Aes::new(&key[..32])?, Aes::new(&key[32..])?, 512)?;
/// let mut disk = [0; 4096];
/// xts.encrypt(&mut disk)?;
///
/// xts.seek(3);
/// xts.decrypt(&mut disk[3 * 512..4 * 512])?;
/// assert_eq!(disk[3 * 512..4 * 512], [0; 512]);
/// # Ok::<(), taes::Error>(())
/// ```
#[derive(Clone)]
pub struct Xts<K> {
    data_key: K,
    tweak_key: K,
    equal_keys: bool,
    sector_size: usize,
    sector: u128,
    /// Bytes done in this sector. Unless it is zero, `mask` is the next block's.
    offset: usize,
    mask: Secret<16>,
    finished: bool,
    heading: Heading,
}

impl<K: Borrow<Aes>> Xts<K> {
    /// Starts at sector 0. `data_key` is the first half of a joined XTS key. With equal halves the
    /// mode decrypts, but refuses to encrypt with [`Error::EqualKeys`].
    ///
    /// # Errors
    /// [`Error::XtsKeySizes`] or [`Error::SectorSize`].
    #[inline]
    pub fn new(data_key: K, tweak_key: K, sector_size: usize) -> Result<Self, Error> {
        let (data, tweak) = (data_key.borrow(), tweak_key.borrow());
        if !matches!((data.bits(), tweak.bits()), (128, 128) | (256, 256)) {
            return Err(Error::XtsKeySizes);
        }
        check_sector_size(sector_size)?;
        // A schedule begins with its key.
        let [data, tweak] = [data, tweak].map(|aes| aes.round_keys()[..2].as_flattened());
        Ok(Self {
            equal_keys: verdict::equal(data, tweak),
            data_key,
            tweak_key,
            sector_size,
            sector: 0,
            offset: 0,
            mask: Secret([0; 16]),
            finished: false,
            heading: Heading::default(),
        })
    }

    /// Moves to the start of this sector.
    pub fn seek(&mut self, sector: u128) {
        self.heading = Heading::default();
        self.sector = sector;
        self.offset = 0;
        self.finished = false;
    }

    /// Refuses a call before any of it is done.
    #[inline]
    fn check(&self, direction: Direction, len: usize) -> Result<(), Error> {
        let first = len.min(self.sector_size - self.offset);
        let last = if len > first {
            (len - first) % self.sector_size
        } else {
            0
        };
        if self.equal_keys && direction == Encrypt {
            Err(Error::EqualKeys)
        } else if self.finished && len > 0 {
            Err(Error::Finished)
        } else if matches!(first, 1..16) || matches!(last, 1..16) {
            Err(Error::TooShort)
        } else {
            Ok(())
        }
    }

    /// Processes as much of `data` as lies in this sector. A `fresh` sector has no mask yet.
    #[inline]
    fn within_sector(&mut self, direction: Direction, fresh: bool, data: &mut InOut<'_>) {
        let mut part = data.take(self.sector_size - self.offset);
        let (aes, len) = (self.data_key.borrow(), part.len());
        let start = fresh.then(|| (&self.tweak_key.borrow().schedule, &self.sector));
        let mask = &mut *self.mask;
        part_of_sector(aes, direction, XtsJob { mask, start }, part.reborrow());
        self.offset += len;
        self.finished = !len.is_multiple_of(16);
        if self.offset == self.sector_size {
            (self.sector, self.offset, self.finished) = (self.sector.wrapping_add(1), 0, false);
        }
    }

    /// Processes up to [`GROUP`] sectors, from the start of one.
    fn group(&mut self, direction: Direction, data: &mut InOut<'_>) {
        let mut masks = Secret([0; 16 * GROUP]);
        let sectors = data.len().div_ceil(self.sector_size).min(GROUP);
        let masks = &mut masks.as_chunks_mut().0[..sectors];
        for (ahead, mask) in (0..).zip(masks.iter_mut()) {
            *mask = self.sector.wrapping_add(ahead).to_le_bytes();
        }
        let aes = self.tweak_key.borrow();
        aes.engine()
            .ecb(&aes.schedule, Encrypt, masks.as_flattened_mut().into());
        for mask in masks {
            *self.mask = *mask;
            self.within_sector(direction, false, data);
        }
    }
}

/// At least 16 bytes of one sector. If they end in a partial block, that ends the sector.
#[inline(always)]
pub(super) fn part_of_sector(
    aes: &Aes,
    direction: Direction,
    mut job: XtsJob<'_>,
    mut part: InOut<'_>,
) {
    let (engine, keys, len) = (aes.engine(), &aes.schedule, part.len());
    if len.is_multiple_of(16) {
        return engine.xts(keys, direction, job, part);
    }
    if len > 32 {
        let (start, mask) = (job.start.take(), &mut *job.mask);
        let body = part.take(safe_from_stealing(len));
        engine.xts(keys, direction, XtsJob { mask, start }, body);
    }
    engine.xts_steal(keys, direction, job, part);
}

impl<K: Borrow<Aes>> Mode for Xts<K> {
    #[inline]
    fn apply(&mut self, direction: Direction, mut data: InOut<'_>) -> Result<(), Error> {
        self.check(direction, data.len())?;
        self.heading.keep(direction)?;
        while !data.is_empty() {
            let fresh = self.offset == 0;
            let one_backend = self.data_key.borrow().backend() == self.tweak_key.borrow().backend();
            if fresh && (data.len() > self.sector_size || !one_backend) {
                self.group(direction, &mut data);
            } else {
                self.within_sector(direction, fresh, &mut data);
            }
        }
        Ok(())
    }

    #[inline]
    fn restart(&mut self, iv: &[u8]) -> Result<(), Error> {
        self.seek(u128::from_le_bytes(iv_block(iv)?));
        Ok(())
    }
}

impl<K> Pieces for Xts<K> {
    fn ready(&self, _: Inside, available: usize) -> usize {
        let open = match available.checked_sub(self.sector_size - self.offset) {
            Some(beyond) => beyond % self.sector_size,
            None => available,
        };
        available - open + safe_from_stealing(open)
    }
}

#[cfg(any(test, feature = "internals"))]
impl<K: Borrow<Aes>> super::internals::Whole for Xts<K> {
    #[inline(always)]
    fn whole(&self, direction: Direction, iv: &[u8], data: InOut<'_>) -> Result<(), Error> {
        let (data_key, tweak_key) = (self.data_key.borrow(), self.tweak_key.borrow());
        let sector = u128::from_le_bytes(iv_block(iv)?);
        if (16..=self.sector_size).contains(&data.len())
            && !self.equal_keys
            && data_key.backend() == tweak_key.backend()
        {
            let (mask, start) = (&mut *Secret([0; 16]), Some((&tweak_key.schedule, &sector)));
            part_of_sector(data_key, direction, XtsJob { mask, start }, data);
            return Ok(());
        }
        let mut mode = Xts {
            data_key,
            tweak_key,
            equal_keys: self.equal_keys,
            sector_size: self.sector_size,
            sector,
            offset: 0,
            mask: Secret([0; 16]),
            finished: false,
            heading: Heading::default(),
        };
        mode.apply(direction, data)
    }
}

opaque_debug!(Xts<K>);
