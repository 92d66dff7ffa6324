//! PKCS#7 padding.

use crate::backend::Steady;
use crate::{Block, Error, verdict};

/// The last block of a padded `message`: the 0 to 15 bytes after its whole blocks, and then as many
/// bytes as are missing, each of which holds that number.
///
/// ```
/// let block = taes::mode::pad(b"thirteen long");
/// assert_eq!(&block, b"thirteen long\x03\x03\x03");
/// assert_eq!(taes::mode::unpad(&block), Ok(13));
/// ```
#[must_use]
pub fn pad(message: &[u8]) -> Block {
    let (_, tail) = message.as_chunks::<16>();
    let mut block = [16 - tail.len() as u8; 16];
    block[..tail.len()].copy_from_slice(tail);
    block
}

/// How many bytes of a decrypted last block belong to the message.
///
/// Nothing in the check branches on the block. But its result is a padding oracle, with which someone
/// who can submit ciphertexts can decrypt them: authenticate first.
///
/// # Errors
/// [`Error::Padding`] unless every byte of the padding is right.
pub fn unpad(last: &Block) -> Result<usize, Error> {
    let _steady = Steady::new(());
    let count = last[15];
    // Not zero unless the count is 1 to 16.
    let mut wrong = count.wrapping_sub(1) >> 4;
    for (from_end, byte) in (0..16).zip(last.iter().rev()) {
        let is_padding = (u16::wrapping_sub(from_end, count.into()) >> 8) as u8;
        wrong |= core::hint::black_box(is_padding) & (byte ^ count);
    }
    match verdict::declassify(wrong.into()) {
        true => Ok(verdict::length(16_u8.wrapping_sub(count))),
        false => Err(Error::Padding),
    }
}
