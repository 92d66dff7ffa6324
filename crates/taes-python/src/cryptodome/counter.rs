//! CTR with a counter of any width, place and byte order, which wraps within its own bytes.

use std::ops::Range;

use taes::mode::{Ctr, Ecb, Mode};
use taes::{Aes, Block, Error};
use zeroize::Zeroizing;

use crate::output::Buffers;

/// Blocks of keystream that are made at once. So few stay in the L1 cache.
const BATCH: usize = 128;

pub struct Counter {
    /// The next counter block, as a number in the counter's byte order.
    next: u128,
    is_little_endian: bool,
    /// The counter's bits in that number.
    mask: u128,
    /// The lowest of those bits, which is one step of the counter.
    one: u128,
    /// The bytes of keystream that are left before it would repeat.
    left: u128,
    /// The last block of keystream, of which `used` bytes are spent.
    spare: Zeroizing<Block>,
    used: usize,
}

impl Counter {
    /// `None` unless the counter's `width` bytes, from `start` on, lie within a block.
    pub fn new(first: &Block, start: u8, width: u8, is_little_endian: bool) -> Option<Self> {
        let after = 16_u8.checked_sub(start)?.checked_sub(width)?;
        let largest = u128::MAX.checked_shr(128 - 8 * u32::from(width))?;
        let (next, below) = match is_little_endian {
            true => (u128::from_le_bytes(*first), start),
            false => (u128::from_be_bytes(*first), after),
        };
        Some(Counter {
            next,
            is_little_endian,
            mask: largest << (8 * below),
            one: 1 << (8 * below),
            left: largest.saturating_add(1).saturating_mul(16),
            spare: Zeroizing::default(),
            used: 16,
        })
    }

    /// Returns the next counter block, and passes over `step`, which is a multiple of `one`.
    #[inline]
    fn advance(&mut self, step: u128) -> Block {
        let now = self.next;
        self.next = now & !self.mask | now.wrapping_add(step) & self.mask;
        match self.is_little_endian {
            true => now.to_le_bytes(),
            false => now.to_be_bytes(),
        }
    }

    pub fn apply(&mut self, aes: &Aes, mut buffers: Buffers<'_>) -> Result<(), Error> {
        let length = buffers.input().len();
        self.left = (self.left.checked_sub(length as u128)).ok_or(Error::TooLong)?;
        let head = length.min(16 - self.used);
        let tail = length - (length - head) % 16;
        self.spend(&mut buffers, 0..head);
        match !self.is_little_endian && self.one == 1 {
            true => self.by_ctr(aes, &mut buffers, head..tail)?,
            false => self.by_batches(aes, &mut buffers, head..tail)?,
        }
        if tail < length {
            (*self.spare, self.used) = (self.advance(self.one), 0);
            aes.encrypt_block(&mut self.spare);
            self.spend(&mut buffers, tail..length);
        }
        Ok(())
    }

    fn spend(&mut self, buffers: &mut Buffers<'_>, part: Range<usize>) {
        let start = self.used;
        self.used += part.len();
        buffers.part(part).xor(&self.spare[start..]);
    }

    /// A big-endian counter at the block's end counts as `Ctr` does, so that serves up to each wrap.
    fn by_ctr(
        &mut self,
        aes: &Aes,
        buffers: &mut Buffers<'_>,
        mut part: Range<usize>,
    ) -> Result<(), Error> {
        while !part.is_empty() {
            let blocks = (!self.next & self.mask).min(part.len() as u128 / 16 - 1) + 1;
            let length = 16 * blocks as usize;
            Ctr::new(aes, &self.advance(blocks))
                .encrypt(buffers.part(part.clone()).first(length))?;
            part.start += length;
        }
        Ok(())
    }

    fn by_batches(
        &mut self,
        aes: &Aes,
        buffers: &mut Buffers<'_>,
        part: Range<usize>,
    ) -> Result<(), Error> {
        let mut keystream = [[0; 16]; BATCH];
        for start in part.clone().step_by(16 * BATCH) {
            let end = part.end.min(start + 16 * BATCH);
            let blocks = &mut keystream[..(end - start) / 16];
            blocks.fill_with(|| self.advance(self.one));
            Ecb::new(aes).encrypt(blocks.as_flattened_mut())?;
            buffers.part(start..end).xor(blocks.as_flattened());
        }
        // `Zeroizing` would go byte by byte, and take longer than a short message.
        keystream.fill([0; 16]);
        zeroize::optimization_barrier(&keystream);
        Ok(())
    }
}
