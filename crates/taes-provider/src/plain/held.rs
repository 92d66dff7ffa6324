//! Input that is held back between calls: a partial block, or blocks that may be the message's last.
//!
//! The library's `Stream` does this for separate buffers. Here input and output may be one buffer,
//! in which the held bytes make the output run ahead of the input.

use taes::{Block, InOut};

use crate::buffers::Buffers;
use crate::error::Result;

#[derive(Clone, Default)]
pub struct Held {
    bytes: [u8; 32],
    len: usize,
    /// The held bytes and those that fill their block. It is here to be wiped with the context.
    head: [u8; 32],
}

impl Held {
    pub fn len(&self) -> usize {
        self.len
    }

    /// The bytes, if there are 16.
    pub fn one_block(&mut self) -> Option<&mut Block> {
        self.bytes().as_mut_array()
    }

    pub fn bytes(&mut self) -> &mut [u8] {
        &mut self.bytes[..self.len]
    }

    pub fn clear(&mut self) {
        self.len = 0;
    }

    /// Appends the input to the held bytes, passes the first `ready` bytes through `cipher` to the
    /// output, and holds the rest. `ready` is a multiple of 16, and leaves at most 31 bytes. `cipher`
    /// is also told the length of each piece.
    pub fn pass(
        &mut self,
        buffers: &mut Buffers,
        ready: usize,
        mut cipher: impl FnMut(InOut<'_>, usize) -> Result,
    ) -> Result {
        buffers.output(ready)?;
        let (held, input) = (self.len, buffers.input()?);

        // The input's first and last bytes are copied before any output can overwrite them.
        let head = &mut self.head[..ready.min(held.next_multiple_of(16))];
        let (old, new) = (head.len().min(held), head.len().saturating_sub(held));
        head[..old].copy_from_slice(&self.bytes[..old]);
        head[old..].copy_from_slice(&input[..new]);
        let (staying, tail) = (held - old, &input[ready - old..]);
        self.bytes.copy_within(old..held, 0);
        self.bytes[staying..][..tail.len()].copy_from_slice(tail);
        self.len = staying + tail.len();

        let (first, rest) = (head.len(), ready - head.len());
        if first > 0 {
            cipher(head.into(), first)?;
        }
        if rest > 0 {
            cipher(buffers.part(new, first, rest)?, rest)?;
        }
        buffers.output(first)?.copy_from_slice(head);
        Ok(())
    }
}
