//! A range of a plaintext, and the ciphertext that it takes.

use std::ops::Range;

use taes_terminal::Kind;

use crate::failure::Failure;

/// `length` bytes from `offset`, or as many as there are.
#[derive(Clone, Copy)]
pub struct Part {
    pub offset: u64,
    pub length: u64,
}

impl Part {
    fn end(self) -> u64 {
        self.offset.saturating_add(self.length)
    }

    /// How many of its bytes a plaintext of this size has.
    pub fn length_within(self, size: u64) -> u64 {
        size.saturating_sub(self.offset).min(self.length)
    }

    /// The whole units that hold it, and `margin` more bytes on each side.
    pub fn widened(self, unit: u64, margin: u64) -> Range<u64> {
        let end = self
            .end()
            .checked_next_multiple_of(unit)
            .unwrap_or(u64::MAX);
        (self.offset - self.offset % unit).saturating_sub(margin)..end.saturating_add(margin)
    }

    /// Its share of `length` bytes that stand at `offset` in the plaintext.
    pub fn within(self, offset: u64, length: usize) -> Range<usize> {
        let place = |at: u64| at.saturating_sub(offset).min(length as u64) as usize;
        place(self.offset)..place(self.end())
    }

    /// Refuses an offset past a plaintext of `size` bytes.
    pub fn check(self, size: u64) -> Result<(), Failure> {
        if self.offset > size {
            let message = format!(
                "the offset {} is past the end: the plaintext has {size} bytes",
                self.offset
            );
            return Err(Failure::Explained(Kind::Limit, message));
        }
        Ok(())
    }
}
