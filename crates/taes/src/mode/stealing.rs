//! Ciphertext stealing, as T-AES does it. XTS holds back the same bytes.

use crate::Block;
use crate::Direction::{self, Decrypt, Encrypt};

/// The order of the last two pieces of a message that ends in a partial block. The names are those
/// of SP 800-38A's addendum. They make no difference to a message of whole blocks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Stealing {
    /// The short piece, then the whole block, as Santos and Freitas's programs write.
    Cs1,
    /// The whole block, then the short piece, as T-AES is defined.
    #[default]
    Cs2,
}

/// Of the next `available` bytes, those that no partial block could steal from.
#[inline]
pub(super) fn safe_from_stealing(available: usize) -> usize {
    available.saturating_sub(16) & !15
}

/// Processes the last 17 to 31 bytes of a message. `cipher(0, _)` must be the cipher of the last
/// whole block, and `cipher(1, _)` that of the partial one after it.
pub(super) fn steal(
    direction: Direction,
    stealing: Stealing,
    end: &mut [u8],
    mut cipher: impl FnMut(usize, &mut Block),
) {
    if (direction, stealing) == (Decrypt, Stealing::Cs1) {
        end.rotate_right(16);
    }
    if let Some((block, tail)) = end.split_first_chunk_mut() {
        let first = usize::from(direction == Decrypt);
        cipher(first, block);
        block[..tail.len()].swap_with_slice(tail);
        cipher(1 - first, block);
    }
    if (direction, stealing) == (Encrypt, Stealing::Cs1) {
        end.rotate_left(16);
    }
}
