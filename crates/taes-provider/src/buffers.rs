//! The input and output of one call, which may overlap in any way.

use std::{ptr, slice};

use taes::InOut;

use crate::error::{Cause, Result, ensure};

/// Writing the output may change the input, so the two are never borrowed at once.
pub struct Buffers {
    input: *const u8,
    len: usize,
    output: *mut u8,
    room: usize,
}

impl Buffers {
    /// Each pointer is null, or valid for its length while the value lives.
    #[inline(always)]
    pub unsafe fn new(input: *const u8, len: usize, output: *mut u8, room: usize) -> Result<Self> {
        // A length that large was a negative `int`, which OpenSSL 3.0 passes on.
        ensure(len <= isize::MAX as usize, Cause::Input)?;
        let room = if output.is_null() { 0 } else { room };
        Ok(Self {
            input,
            len,
            output,
            room,
        })
    }

    /// What [`whole`](Self::whole) would give for the usual buffers, which are the same or apart. The
    /// arguments are those of [`new`](Self::new).
    #[inline(always)]
    pub unsafe fn usual<'a>(
        input: *const u8,
        len: usize,
        output: *mut u8,
        room: usize,
    ) -> Option<InOut<'a>> {
        let present = !input.is_null() && !output.is_null() && (1..=room).contains(&len);
        let apart = || input.addr().abs_diff(output.addr()) >= len;
        let usual = present && len <= isize::MAX as usize && (ptr::eq(input, output) || apart());
        // SAFETY: as the caller promises, and as was just checked.
        usual.then(|| unsafe { InOut::from_raw(input, output, len) })
    }

    /// The length that the caller gave, with or without an input.
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn has_input(&self) -> bool {
        !self.input.is_null()
    }

    pub fn has_output(&self) -> bool {
        !self.output.is_null()
    }

    /// Whether there is one buffer for both, with room for `len` bytes.
    pub fn in_place(&self, len: usize) -> bool {
        self.has_input() && ptr::eq(self.input, self.output) && len <= self.room
    }

    #[inline(always)]
    pub fn input(&self) -> Result<&[u8]> {
        match self.len {
            0 => Ok(&[]),
            _ if !self.has_input() => Err(Cause::Input.into()),
            // SAFETY: as was promised to `new`, and nothing is written while `self` is borrowed.
            len => Ok(unsafe { slice::from_raw_parts(self.input, len) }),
        }
    }

    /// The first `len` bytes of the output.
    #[inline(always)]
    pub fn output(&mut self, len: usize) -> Result<&mut [u8]> {
        match len {
            0 => Ok(&mut []),
            _ if len > self.room => Err(Cause::Output.into()),
            // SAFETY: as was promised to `new`, and borrowing `self` mutably ends every input view.
            _ => Ok(unsafe { slice::from_raw_parts_mut(self.output, len) }),
        }
    }

    /// The whole input, paired with as many bytes of the output.
    #[inline(always)]
    pub fn whole(&mut self) -> Result<InOut<'_>> {
        self.part(0, 0, self.len)
    }

    /// `len` bytes of the input at `from`, paired with the output at `to`. If those overlap without
    /// being the same bytes, the input is first moved to the output.
    #[inline(always)]
    pub fn part(&mut self, from: usize, to: usize, len: usize) -> Result<InOut<'_>> {
        assert!(from <= self.len && len <= self.len - from);
        if len == 0 {
            return Ok(self.output(0)?.into());
        }
        ensure(self.has_input(), Cause::Input)?;
        ensure(len <= self.room.saturating_sub(to), Cause::Output)?;
        // SAFETY: both ranges are within their buffers, and are then either the same or apart.
        unsafe {
            let (mut input, output) = (self.input.add(from), self.output.add(to));
            if (1..len).contains(&input.addr().abs_diff(output.addr())) {
                input = moved(input, output, len);
            }
            Ok(InOut::from_raw(input, output, len))
        }
    }

    /// Lets the caller work through the buffers in parts, of which none overwrites a later input.
    pub fn untangle(&mut self) -> Result {
        self.whole()?;
        if self.input.addr().abs_diff(self.output.addr()) < self.len {
            self.input = self.output;
        }
        Ok(())
    }

    /// Copies `len` bytes of the input at `at` to the same place in the output, and returns them.
    pub fn copied(&mut self, at: usize, len: usize) -> Result<&mut [u8]> {
        assert!(at + len <= self.input()?.len());
        if !self.output(at + len)?[at..].is_empty() {
            // SAFETY: both buffers were just seen to be long enough.
            unsafe { ptr::copy(self.input.add(at), self.output.add(at), len) };
        }
        Ok(&mut self.output(at + len)?[at..])
    }
}

/// Returns `to`. Both are valid for `len` bytes.
#[cold]
unsafe fn moved(from: *const u8, to: *mut u8, len: usize) -> *const u8 {
    // SAFETY: as the caller promises.
    unsafe { ptr::copy(from, to, len) };
    to
}
