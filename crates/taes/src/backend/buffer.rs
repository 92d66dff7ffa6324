//! One buffer type for in-place and copying calls.

#![allow(unsafe_code)]

use core::marker::PhantomData;
use core::{fmt, ptr, slice};

use crate::Error;

/// The bytes that a call reads, and the equally many that it writes.
///
/// Pass `&mut data` to work in place, or [`InOut::new`] to leave the input as it is.
///
/// ```
/// use taes::mode::{Ctr, Mode};
/// use taes::{Aes, InOut};
///
/// let aes = Aes::new(&[7; 16])?;
/// let mut data = *b"either way";
/// let mut copy = [0; 10];
/// Ctr::new(&aes, &[1; 16]).encrypt(InOut::new(&data, &mut copy)?)?;
/// Ctr::new(&aes, &[1; 16]).encrypt(&mut data)?;
/// assert_eq!(data, copy);
/// # Ok::<(), taes::Error>(())
/// ```
// `len` lies between the pointers, so that they are never copied as one vector. Such a load cannot
// be forwarded from the two stores that it reads, and the stall lasts as long as a short message.
#[repr(C)]
pub struct InOut<'a> {
    // Both point to `len` initialised bytes that are borrowed for 'a, the output exclusively.
    // They are equal, or their bytes do not overlap.
    input: *const u8,
    len: usize,
    output: *mut u8,
    borrow: PhantomData<&'a mut [u8]>,
}

// SAFETY: it stands for a `&[u8]` and a `&mut [u8]`, and both are `Send`.
unsafe impl Send for InOut<'_> {}

impl<'a> InOut<'a> {
    /// Reads `input` and writes `output`.
    ///
    /// # Errors
    /// [`Error::OutputLength`] if their lengths differ.
    #[inline]
    pub fn new(input: &'a [u8], output: &'a mut [u8]) -> Result<Self, Error> {
        if input.len() != output.len() {
            return Err(Error::OutputLength {
                needed: input.len(),
                given: output.len(),
            });
        }
        Ok(Self {
            input: input.as_ptr(),
            output: output.as_mut_ptr(),
            len: input.len(),
            borrow: PhantomData,
        })
    }

    /// For the C interface, which has checked the pointers. Not part of the public interface.
    ///
    /// # Safety
    /// Both point to `len` initialised bytes that are borrowed for `'a`, the output exclusively. They
    /// are equal, or their bytes do not overlap.
    #[cfg(feature = "internals")]
    #[doc(hidden)]
    #[inline(always)]
    pub unsafe fn from_raw(input: *const u8, output: *mut u8, len: usize) -> Self {
        Self {
            input,
            len,
            output,
            borrow: PhantomData,
        }
    }

    #[inline(always)]
    pub(crate) fn len(&self) -> usize {
        self.len
    }

    #[inline(always)]
    pub(crate) fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The bytes to read. In place, they change as the output is written.
    #[inline(always)]
    pub(crate) fn input(&self) -> &[u8] {
        // SAFETY: `len` bytes are readable, and nothing can write them while `self` is borrowed.
        unsafe { slice::from_raw_parts(self.input, self.len) }
    }

    #[inline(always)]
    pub(crate) fn output(&mut self) -> &mut [u8] {
        // SAFETY: `len` bytes are writable, and borrowing `self` mutably ends every `input` view.
        unsafe { slice::from_raw_parts_mut(self.output, self.len) }
    }

    /// Copies the input to the output, for work that is then done in place.
    #[inline]
    pub(crate) fn copy(&mut self) -> &mut [u8] {
        if !ptr::eq(self.input, self.output) {
            // SAFETY: both have `len` bytes, and buffers that are not equal do not overlap.
            unsafe { ptr::copy_nonoverlapping(self.input, self.output, self.len) };
        }
        self.output()
    }

    /// As [`copy`](Self::copy) of whole blocks, but one block later: the output starts with `held`,
    /// and the input's last block becomes the new `held`.
    #[cfg(any(test, feature = "internals"))]
    #[inline]
    pub(crate) fn copy_behind(&mut self, held: &mut crate::Block) -> &mut [u8] {
        if let Some(&last) = self.input().last_chunk() {
            // SAFETY: both have `len` bytes, which is at least 16, and this copy may overlap.
            unsafe { ptr::copy(self.input, self.output.add(16), self.len - 16) };
            self.output()[..16].copy_from_slice(&core::mem::replace(held, last));
        }
        self.output()
    }

    /// Splits off the first `len` bytes, or all that are left if there are fewer.
    #[inline(always)]
    pub(crate) fn take(&mut self, len: usize) -> Self {
        let len = len.min(self.len);
        let head = Self { len, ..*self };
        // SAFETY: `len` is within both buffers, and `self` gives up the bytes that `head` gets.
        (self.input, self.output) = unsafe { (self.input.add(len), self.output.add(len)) };
        self.len -= len;
        head
    }

    /// Splits off every whole block, leaving up to 15 bytes.
    #[inline(always)]
    pub(crate) fn take_blocks(&mut self) -> Self {
        self.take(self.len & !15)
    }

    /// Where the input and the output start.
    #[inline(always)]
    pub(super) fn into_pointers(self) -> (*const u8, *mut u8) {
        (self.input, self.output)
    }

    #[inline(always)]
    pub(crate) fn reborrow(&mut self) -> InOut<'_> {
        InOut { ..*self }
    }
}

impl<'a, T: AsMut<[u8]> + ?Sized> From<&'a mut T> for InOut<'a> {
    #[inline(always)]
    fn from(data: &'a mut T) -> Self {
        let data = data.as_mut();
        let len = data.len();
        let output = data.as_mut_ptr();
        Self {
            input: output,
            output,
            len,
            borrow: PhantomData,
        }
    }
}

impl fmt::Debug for InOut<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("InOut")
            .field("len", &self.len)
            .finish_non_exhaustive()
    }
}
