//! The input and output of one call, which may overlap in any way.

use std::{ptr, slice};

use taes::InOut;

use crate::error::{Reason, Result};

/// Writing the output may change the input, so the two are never borrowed at once.
pub struct Buffers {
    input: *const u8,
    len: usize,
    output: *mut u8,
    room: usize,
}

impl Buffers {
    /// Each pointer is null, or valid for its length while the value lives.
    #[inline]
    pub unsafe fn new(input: *const u8, len: usize, output: *mut u8, room: usize) -> Result<Self> {
        // A length that large was a negative `int`, which OpenSSL 3.0 passes on.
        if len > isize::MAX as usize || (input.is_null() && len > 0) {
            return Err(Reason::Input);
        }
        let room = if output.is_null() { 0 } else { room };
        Ok(Self {
            input,
            len,
            output,
            room,
        })
    }

    pub fn has_input(&self) -> bool {
        !self.input.is_null()
    }

    pub fn has_output(&self) -> bool {
        !self.output.is_null()
    }

    pub fn in_place(&self) -> bool {
        ptr::eq(self.input, self.output)
    }

    #[inline]
    pub fn input(&self) -> &[u8] {
        match self.len {
            0 => &[],
            // SAFETY: as was promised to `new`, and nothing is written while `self` is borrowed.
            len => unsafe { slice::from_raw_parts(self.input, len) },
        }
    }

    /// The first `len` bytes of the output.
    #[inline]
    pub fn output(&mut self, len: usize) -> Result<&mut [u8]> {
        match len {
            0 => Ok(&mut []),
            _ if len > self.room => Err(Reason::OutputLength),
            // SAFETY: as was promised to `new`, and borrowing `self` mutably ends every input view.
            _ => Ok(unsafe { slice::from_raw_parts_mut(self.output, len) }),
        }
    }

    /// The whole input, paired with as many bytes of the output.
    #[inline]
    pub fn whole(&mut self) -> Result<InOut<'_>> {
        self.part(0, 0, self.len)
    }

    /// `len` bytes of the input at `from`, paired with the output at `to`. If those overlap without
    /// being the same bytes, the input is first moved to the output.
    #[inline]
    pub fn part(&mut self, from: usize, to: usize, len: usize) -> Result<InOut<'_>> {
        assert!(from <= self.len && len <= self.len - from);
        if len > self.room.saturating_sub(to) {
            return Err(Reason::OutputLength);
        }
        if len == 0 {
            return Ok(self.output(0)?.into());
        }
        // SAFETY: both ranges are within their buffers, and two slices are made only if apart.
        unsafe {
            let (input, output) = (self.input.add(from), self.output.add(to));
            let distance = input.addr().abs_diff(output.addr());
            if (1..len).contains(&distance) {
                ptr::copy(input, output, len);
            }
            let output = slice::from_raw_parts_mut(output, len);
            Ok(match distance < len {
                true => output.into(),
                false => InOut::new(slice::from_raw_parts(input, len), output)?,
            })
        }
    }
}
