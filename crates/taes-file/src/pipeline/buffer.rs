//! The memory that one batch passes through.

use zeroize::Zeroize;

/// Vector loads that straddle cache lines cost a second access.
const ALIGNMENT: usize = 64;

/// The input that precedes a batch: one block.
pub(super) const HISTORY: usize = 16;

/// Aligned bytes, with room for the history just before them. Wiped on drop.
pub(super) struct Buffer {
    bytes: Vec<u8>,
    start: usize,
    capacity: usize,
}

impl Buffer {
    pub fn new(capacity: usize) -> Buffer {
        let bytes = vec![0; HISTORY + ALIGNMENT + capacity];
        let start = HISTORY + (bytes.as_ptr().addr() + HISTORY).wrapping_neg() % ALIGNMENT;
        Buffer {
            bytes,
            start,
            capacity,
        }
    }

    pub fn capacity(&self) -> usize {
        self.capacity
    }

    pub fn data(&mut self) -> &mut [u8] {
        &mut self.bytes[self.start..][..self.capacity]
    }

    pub fn history_and_data(&mut self) -> &mut [u8] {
        &mut self.bytes[self.start - HISTORY..][..HISTORY + self.capacity]
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        self.bytes.as_mut_slice().zeroize();
    }
}
