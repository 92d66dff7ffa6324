//! CFB with the segment sizes that only PyCryptodome and pyaes have.

use crate::Direction::{self, Encrypt};
use crate::secret::Secret;
use crate::{Aes, Block, InOut};

/// One message, in pieces of any size. Every call must be given the same key and direction.
pub struct CfbSegments {
    size: usize,
    /// The last 16 bytes of ciphertext.
    previous: Block,
    /// That of an unfinished segment, of which `used` bytes are done.
    keystream: Secret<16>,
    used: usize,
}

impl CfbSegments {
    /// `None` unless `size` is 1 to 15 bytes.
    #[must_use]
    pub fn new(iv: &Block, size: usize) -> Option<Self> {
        (1..16).contains(&size).then(|| Self {
            size,
            previous: *iv,
            keystream: Secret([0; 16]),
            used: size,
        })
    }

    /// Takes a piece of the text.
    pub fn apply(&mut self, aes: &Aes, way: Direction, mut data: InOut<'_>) {
        self.partial(way, &mut data);
        let whole = data.take(data.len() - data.len() % self.size);
        aes.engine()
            .cfb_segments(&aes.schedule, way, self.size, &mut self.previous, whole);
        if !data.is_empty() {
            (*self.keystream, self.used) = (self.previous, 0);
            aes.encrypt_block(&mut self.keystream);
            self.partial(way, &mut data);
        }
    }

    /// As much of `data` as the unfinished segment has room for.
    fn partial(&mut self, way: Direction, data: &mut InOut<'_>) {
        for byte in data.take(self.size - self.used).copy() {
            let output = *byte ^ self.keystream[self.used];
            self.previous.rotate_left(1);
            self.previous[15] = if way == Encrypt { output } else { *byte };
            (*byte, self.used) = (output, self.used + 1);
        }
    }
}
