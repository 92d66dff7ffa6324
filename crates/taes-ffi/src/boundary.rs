//! Where C's pointers become Rust's references, and where panics stop.

use std::mem::MaybeUninit;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::{ptr, slice};

use taes::{Block, InOut};
use zeroize::Zeroize;

use crate::status::Status;

pub type Result<T = ()> = std::result::Result<T, Status>;

/// Runs the body of an exported function.
pub fn guard(body: impl FnOnce() -> Result) -> Status {
    match catch_unwind(AssertUnwindSafe(body)) {
        Ok(Ok(())) => Status::TAES_OK,
        Ok(Err(status)) => status,
        Err(_) => Status::TAES_ERROR_INTERNAL,
    }
}

/// Runs the body of a function that makes a handle. `handle` is null or writable.
pub unsafe fn create<T>(handle: *mut *mut T, body: impl FnOnce() -> Result<T>) -> Status {
    // SAFETY: as the caller promises.
    guard(|| unsafe {
        store(handle, ptr::null_mut())?;
        store(handle, Box::into_raw(Box::new(body()?)))
    })
}

/// Drops a handle, then wipes its memory: a value that was moved out leaves its bytes behind.
/// `handle` is null, or came from [`create`] and is not used again.
pub unsafe fn destroy<T>(handle: *mut T) {
    if !handle.is_null() {
        // SAFETY: it is a boxed `T`, and `MaybeUninit` keeps the box from dropping it again.
        let mut memory = unsafe { Box::from_raw(handle.cast::<MaybeUninit<T>>()) };
        guard(|| {
            // SAFETY: the value is live until here.
            unsafe { memory.assume_init_drop() };
            Ok(())
        });
        MaybeUninit::zeroize(&mut memory);
    }
}

/// `place` is null or writable.
pub unsafe fn store<T>(place: *mut T, value: T) -> Result {
    not_null(place)?;
    // SAFETY: as the caller promises.
    unsafe { place.write(value) };
    Ok(())
}

pub fn not_null<T>(pointer: *const T) -> Result {
    match pointer.is_null() {
        true => Err(Status::TAES_ERROR_NULL),
        false => Ok(()),
    }
}

/// `handle` is null or live.
pub unsafe fn shared<'a, T>(handle: *const T) -> Result<&'a T> {
    // SAFETY: as the caller promises.
    unsafe { handle.as_ref() }.ok_or(Status::TAES_ERROR_NULL)
}

/// `handle` is null, or live and in no other use.
pub unsafe fn exclusive<'a, T>(handle: *mut T) -> Result<&'a mut T> {
    // SAFETY: as the caller promises.
    unsafe { handle.as_mut() }.ok_or(Status::TAES_ERROR_NULL)
}

/// Which of the `known` flags are set. Any other is refused, so that it can gain a meaning later.
pub fn known_flags<const N: usize>(flags: u32, known: [u32; N]) -> Result<[bool; N]> {
    match known.iter().fold(flags, |rest, flag| rest & !flag) {
        0 => Ok(known.map(|flag| flags & flag != 0)),
        _ => Err(Status::TAES_ERROR_FLAGS),
    }
}

/// A buffer as C describes it.
#[derive(Clone, Copy)]
pub struct Span(pub *const u8, pub usize);

impl Span {
    /// A pointer that a slice may have.
    fn start(self) -> Result<*mut u8> {
        let Span(start, len) = self;
        if len == 0 {
            return Ok(ptr::dangling_mut());
        }
        not_null(start)?;
        // Most likely a negative length that was converted to size_t.
        if len > isize::MAX as usize || start.addr().checked_add(len).is_none() {
            return Err(Status::TAES_ERROR_TOO_LONG);
        }
        Ok(start.cast_mut())
    }

    /// Unless null, the bytes are readable.
    pub unsafe fn read<'a>(self) -> Result<&'a [u8]> {
        // SAFETY: as the caller promises, and `start` checks the rest.
        Ok(unsafe { slice::from_raw_parts(self.start()?, self.1) })
    }

    /// An IV or a tweak. Unless null, the bytes are readable.
    pub unsafe fn block(self) -> Result<Block> {
        // SAFETY: as the caller promises.
        let bytes = unsafe { self.read() }?;
        bytes.try_into().map_err(|_| Status::TAES_ERROR_IV_LENGTH)
    }

    /// Unless null, the bytes are writable, and only `inputs` may be reading them.
    pub unsafe fn write<'a>(self, inputs: &[Span]) -> Result<&'a mut [u8]> {
        let start = self.start()?;
        for input in inputs {
            let (ours, theirs) = (start.addr(), input.start()?.addr());
            if ours.max(theirs) < (ours + self.1).min(theirs + input.1) {
                return Err(Status::TAES_ERROR_OVERLAP);
            }
        }
        // SAFETY: as the caller promises, and no input shares a byte with it.
        Ok(unsafe { slice::from_raw_parts_mut(start, self.1) })
    }

    /// This input with as many bytes of `output`, which may be the same bytes. Otherwise as for
    /// [`read`](Self::read) and [`write`](Self::write).
    pub unsafe fn onto<'a>(self, output: *mut u8, others: &[Span]) -> Result<InOut<'a>> {
        let output = Span(output, self.1);
        // SAFETY: as the caller promises. The first slice is gone before the second is made.
        unsafe {
            let in_place = output.write(others)?;
            if self.0 == output.0 {
                return Ok(in_place.into());
            }
            let output = output.write(&[self])?;
            Ok(InOut::new(self.read()?, output)?)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_a_status() {
        let mut handle = ptr::dangling_mut::<u8>();
        // SAFETY: `handle` is writable.
        let status = unsafe { create(&mut handle, || panic!("a bug")) };
        assert!(matches!(status, Status::TAES_ERROR_INTERNAL));
        assert!(handle.is_null());
    }
}
