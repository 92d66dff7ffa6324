//! The keystream of a block that one call began and the next must finish.

use crate::secret::{Secret, xor};
use crate::{Aes, Block, InOut};

#[derive(Clone)]
pub(super) struct Keystream {
    pub block: Secret<16>,
    /// How much of `block` is spent.
    pub used: usize,
}

impl Keystream {
    /// A `block` of which nothing is left.
    #[inline]
    pub fn spent(block: &Block) -> Self {
        Self {
            block: Secret(*block),
            used: 16,
        }
    }

    /// Splits off as much of `data` as there is keystream left for, and spends that keystream.
    #[inline]
    pub fn take<'a>(&mut self, data: &mut InOut<'a>) -> (InOut<'a>, &mut [u8]) {
        let head = data.take(16 - self.used);
        let keystream = &mut self.block[self.used..][..head.len()];
        self.used += head.len();
        (head, keystream)
    }

    /// As [`take`](Self::take), and XORs the keystream into the part that it returns.
    #[inline]
    pub fn apply<'a>(&mut self, data: &mut InOut<'a>) -> InOut<'a> {
        let (mut head, keystream) = self.take(data);
        if !head.is_empty() {
            xor(head.copy(), keystream);
        }
        head
    }

    /// Makes the next block of keystream by encrypting `input`.
    #[inline]
    pub fn refill(&mut self, aes: &Aes, input: Block) {
        *self.block = input;
        aes.encrypt_block(&mut self.block);
        self.used = 0;
    }
}
