//! The sizes of a Cobblestone-256 stream's parts.

use super::error::Error;

pub type Salt = [u8; 24];
pub type Commitment = [u8; 32];

/// How a slot's salt starts, and no file's. Without it, a slot could be opened as a file, and any sealed file of 32
/// bytes could serve as a slot, so that whoever knew its plaintext could write files that open with its key.
pub const SLOT_MARK: &[u8; 8] = b"TAESSLOT";

/// The bytes between our header and chunk 0.
pub const PREAMBLE: usize = size_of::<Salt>() + size_of::<Commitment>();
pub const PLAIN: usize = 16384;
pub const TAG: usize = 16;
pub const SEALED: usize = PLAIN + TAG;
pub const MAX_CHUNKS: u64 = 1 << 38;

/// The plaintext size that a file's size implies, when its chunk 0 is at `start`.
pub fn plaintext_size(file_size: u64, start: u64) -> Result<u64, Error> {
    let body = file_size.checked_sub(start).ok_or(Error::CutShort)?;
    let (full, rest) = (body / SEALED as u64, body % SEALED as u64);
    let tail = rest.checked_sub(TAG as u64).ok_or(Error::CutShort)?;
    if full >= MAX_CHUNKS {
        return Err(Error::TooLong);
    }
    Ok(full * PLAIN as u64 + tail)
}
