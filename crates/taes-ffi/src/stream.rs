//! Any mode in pieces of any size, with or without padding.

use std::{mem, ptr};

use taes::Direction;
use taes_file::Origin;

use crate::boundary::{
    Result, Span, create, destroy, exclusive, guard, known_flags, not_forked, not_null, store,
};
use crate::mode::{Handle, Mode};
use crate::status::Status;

/// For taes_stream_new(): encrypt.
pub const TAES_ENCRYPT: u32 = 4;
/// For taes_stream_new(): decrypt.
pub const TAES_DECRYPT: u32 = 8;
/// For taes_stream_new(): add PKCS#7 padding, or check and remove it. Only ECB and CBC pad;
/// the other modes ignore it.
pub const TAES_PKCS7: u32 = 16;

/// A stream's output needs at most this much more room than its input.
pub const TAES_STREAM_SLACK: usize = 32;

/// A mode that takes its message in pieces of any size.
pub struct Stream {
    /// `None` once the message has ended.
    state: Option<taes::mode::Stream<Box<dyn Handle>>>,
    /// If it encrypts under an IV, the only process that may use it.
    origin: Option<Origin>,
}

impl Stream {
    fn state(&mut self) -> Result<&mut Option<taes::mode::Stream<Box<dyn Handle>>>> {
        not_forked(self.origin.as_ref()).map(|()| &mut self.state)
    }
}

/// Turns `*mode` into a stream. `flags` is TAES_ENCRYPT or TAES_DECRYPT, and may add TAES_PKCS7.
/// On success the stream owns the mode, and `*mode` becomes NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taes_stream_new(
    mode: *mut *mut Mode,
    flags: u32,
    stream: *mut *mut Stream,
) -> Status {
    // SAFETY: the contract, so `*mode` is null or a box that C now gives up.
    unsafe {
        create(stream, || {
            let [encrypt, decrypt, padded] =
                known_flags(flags, [TAES_ENCRYPT, TAES_DECRYPT, TAES_PKCS7])?;
            let direction = match (encrypt, decrypt) {
                (true, false) => Direction::Encrypt,
                (false, true) => Direction::Decrypt,
                _ => return Err(Status::TAES_ERROR_FLAGS),
            };
            let mode = mem::replace(exclusive(mode)?, ptr::null_mut());
            not_null(mode)?;
            let Mode { handle, origin, .. } = *Box::from_raw(mode);
            let state = Some(match padded {
                true => taes::mode::Stream::padded(handle, direction),
                false => taes::mode::Stream::new(handle, direction),
            });
            Ok(Stream {
                state,
                origin: origin.filter(|_| encrypt),
            })
        })
    }
}

/// Takes a piece of the message, and stores in `*written` how many bytes came out. A `capacity`
/// of `len` + TAES_STREAM_SLACK is always enough.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taes_stream_update(
    stream: *mut Stream,
    input: *const u8,
    len: usize,
    output: *mut u8,
    capacity: usize,
    written: *mut usize,
) -> Status {
    // SAFETY: the contract.
    guard(|| unsafe {
        store(written, 0)?;
        let stream = exclusive(stream)?.state()?.as_mut();
        let stream = stream.ok_or(Status::TAES_ERROR_FINISHED)?;
        let input = Span::new(input, len)?;
        let output = Span::new(output, capacity)?.write(&[input])?;
        store(written, stream.update(input.read(), output)?)
    })
}

/// Ends the message, and stores in `*written` how many bytes came out. `capacity` must be at
/// least TAES_STREAM_SLACK. The stream must still be freed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taes_stream_finish(
    stream: *mut Stream,
    output: *mut u8,
    capacity: usize,
    written: *mut usize,
) -> Status {
    // SAFETY: the contract.
    guard(|| unsafe {
        store(written, 0)?;
        let output = Span::new(output, capacity)?.write(&[])?;
        // Checked while the stream is whole, so that the caller can try again.
        if capacity < TAES_STREAM_SLACK {
            return Err(Status::TAES_ERROR_OUTPUT_LENGTH);
        }
        let stream = exclusive(stream)?.state()?.take();
        let stream = stream.ok_or(Status::TAES_ERROR_FINISHED)?;
        store(written, stream.finish(output)?)
    })
}

/// Wipes and frees a stream. NULL is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taes_stream_free(stream: *mut Stream) {
    // SAFETY: the contract.
    unsafe { destroy(stream) }
}
