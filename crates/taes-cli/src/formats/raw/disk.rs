//! The modes for disks, which encrypt each sector under its number.

use taes::mode::{Hctr2, Mode, Xts};
use taes::{Aes, Direction, Error};

/// How a message is cut, and the pieces numbered.
#[derive(Clone, Copy)]
pub struct Sectors {
    pub size: usize,
    pub first: u128,
    /// Whether the numbers count 512 bytes, in 64 bits, as dm-crypt's do whatever the size.
    pub plain64: bool,
}

impl Sectors {
    /// The number of the one that starts `offset` bytes into the message.
    fn number(self, offset: u64) -> u128 {
        match self.plain64 {
            true => (self.first as u64).wrapping_add(offset / 512).into(),
            false => self.first.wrapping_add((offset / self.size as u64).into()),
        }
    }
}

/// A mode, with what it needs besides the first key.
pub enum Disk {
    Xts { tweak_key: Box<Aes> },
    Hctr2(Box<Hctr2>),
}

impl Disk {
    pub(super) fn name(&self) -> &'static str {
        match self {
            Disk::Xts { .. } => "XTS",
            Disk::Hctr2(_) => "HCTR2",
        }
    }

    /// Transforms `data`, which starts with the sector `offset` bytes into the message.
    pub fn apply(
        &self,
        key: &Aes,
        sectors: Sectors,
        offset: u64,
        direction: Direction,
        data: &mut [u8],
    ) -> Result<(), Error> {
        // The library counts by one, so sectors that are numbered otherwise go to it singly.
        let size = sectors.size;
        let step = if sectors.plain64 { size } else { usize::MAX };
        let mut runs = (data.chunks_mut(step).enumerate())
            .map(|(index, run)| (sectors.number(offset + (index * step) as u64), run));
        match self {
            Disk::Xts { tweak_key } => {
                let mut xts = Xts::new(key, &**tweak_key, size)?;
                runs.try_for_each(|(first, run)| {
                    xts.seek(first);
                    xts.apply(direction, run.into())
                })
            }
            Disk::Hctr2(hctr2) => runs.try_for_each(|(first, run)| match direction {
                Direction::Encrypt => hctr2.encrypt_sectors(size, first, run),
                Direction::Decrypt => hctr2.decrypt_sectors(size, first, run),
            }),
        }
    }
}
