//! Reading until a buffer is full.

use std::io::{self, Read};

/// Fills `buffer` as far as the input goes. Pipes deliver less than is asked for, so only a read of 0 stops it.
pub fn fill(reader: &mut impl Read, buffer: &mut [u8]) -> io::Result<usize> {
    fill_with(buffer, |_, rest| reader.read(rest))
}

/// The same from `offset` in a file, whose own position does not matter.
#[cfg(all(feature = "internals", any(unix, windows)))]
pub fn fill_at(file: &std::fs::File, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
    #[cfg(unix)]
    let read_at = std::os::unix::fs::FileExt::read_at;
    #[cfg(windows)]
    let read_at = std::os::windows::fs::FileExt::seek_read;
    fill_with(buffer, |done, rest| {
        read_at(file, rest, offset + done as u64)
    })
}

/// `read` is given the count of bytes so far, and the rest of the buffer.
fn fill_with(
    buffer: &mut [u8],
    mut read: impl FnMut(usize, &mut [u8]) -> io::Result<usize>,
) -> io::Result<usize> {
    let mut done = 0;
    while done < buffer.len() {
        match read(done, &mut buffer[done..]) {
            Ok(0) => break,
            Ok(length) => done += length,
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
    Ok(done)
}
