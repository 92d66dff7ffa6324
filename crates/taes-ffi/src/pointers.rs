//! Where C's pointers become Rust's references. The firmware library includes this file too.

use core::ops::Range;
use core::{ptr, slice};

use taes::{Block, InOut};

use crate::status::Status;

pub type Result<T = ()> = core::result::Result<T, Status>;

/// `place` is null or writable.
pub unsafe fn store<T>(place: *mut T, value: T) -> Result {
    not_null(place)?;
    // SAFETY: as the caller promises.
    unsafe { place.write(value) };
    Ok(())
}

pub fn not_null<T>(pointer: *const T) -> Result {
    match pointer.is_null() {
        true => seldom(Err(Status::TAES_ERROR_NULL)),
        false => Ok(()),
    }
}

/// Marks the path that calls it as cold, so that each check costs one branch that is not taken.
#[cold]
#[inline(always)]
fn seldom<T>(value: T) -> T {
    value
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

/// A buffer as C describes it, once it is known that a slice may have its pointer and length.
#[derive(Clone, Copy)]
pub struct Span(*mut u8, usize);

impl Span {
    #[inline(always)]
    pub fn new(start: *const u8, len: usize) -> Result<Self> {
        // One test passes a buffer in the lower half of memory, where 64-bit systems put them all.
        if usize::BITS == 64 && (start.addr().wrapping_sub(1) | len) <= isize::MAX as usize {
            return Ok(Self(start.cast_mut(), len));
        }
        seldom(());
        if start.is_null() {
            return seldom(match len {
                0 => Ok(Self(ptr::dangling_mut(), 0)),
                _ => Err(Status::TAES_ERROR_NULL),
            });
        }
        // Most likely a negative length that was converted to size_t.
        if len > isize::MAX as usize || start.addr().checked_add(len).is_none() {
            return seldom(Err(Status::TAES_ERROR_TOO_LONG));
        }
        Ok(Self(start.cast_mut(), len))
    }

    /// The addresses of its bytes.
    #[allow(dead_code, reason = "the firmware library has no use for it")]
    #[inline(always)]
    pub fn addresses(self) -> Range<usize> {
        self.0.addr()..self.0.addr() + self.1
    }

    /// The bytes are readable.
    #[inline(always)]
    pub unsafe fn read<'a>(self) -> &'a [u8] {
        // SAFETY: as the caller promises, and `new` has checked the rest.
        unsafe { slice::from_raw_parts(self.0, self.1) }
    }

    /// An IV or a tweak. The bytes are readable.
    pub unsafe fn block(self) -> Result<Block> {
        // SAFETY: as the caller promises.
        let bytes = unsafe { self.read() };
        bytes.try_into().map_err(|_| Status::TAES_ERROR_IV_LENGTH)
    }

    /// The bytes are writable, and only `inputs` may be reading them.
    #[inline(always)]
    pub unsafe fn write<'a>(self, inputs: &[Span]) -> Result<&'a mut [u8]> {
        for input in inputs {
            // Two buffers overlap if each ends after the other starts. One wrapping comparison tests both.
            let distance = (self.0.addr() + self.1 - 1).wrapping_sub(input.0.addr());
            if distance < (self.1 + input.1).wrapping_sub(1) && seldom(self.1.min(input.1) > 0) {
                return Err(Status::TAES_ERROR_OVERLAP);
            }
        }
        // SAFETY: as the caller promises, and no input shares a byte with it.
        Ok(unsafe { slice::from_raw_parts_mut(self.0, self.1) })
    }

    /// This input with as many bytes of `output`, which may be the same bytes. Otherwise as for
    /// [`read`](Self::read) and [`write`](Self::write).
    #[inline(always)]
    pub unsafe fn onto<'a>(self, output: *mut u8, others: &[Span]) -> Result<InOut<'a>> {
        // SAFETY: as the caller promises. The first slice is gone before the second is made.
        unsafe {
            if self.0 == output {
                return Ok(self.write(others)?.into());
            }
            let output = Span::new(output, self.1)?;
            output.write(others)?;
            let output = output.write(&[self])?;
            Ok(InOut::new(self.read(), output)?)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn buffers_overlap_just_if_they_share_a_byte() {
        let mut memory = [0; 8];
        let start = memory.as_mut_ptr();
        let ranges = || (0..=8).flat_map(|from| (from..=8).map(move |to| from..to));
        for (ours, theirs) in ranges().flat_map(|a| ranges().map(move |b| (a.clone(), b))) {
            let [output, input] = [&ours, &theirs].map(|range| {
                Span::new(start.wrapping_add(range.start), range.len())
                    .ok()
                    .unwrap()
            });
            // SAFETY: both lie within `memory`, which nothing else uses.
            let refused = unsafe { output.write(&[input]) }.is_err();
            assert_eq!(
                refused,
                ours.clone().any(|at| theirs.contains(&at)),
                "{ours:?} {theirs:?}"
            );
        }
    }
}
