//! Strings of bytes, and pointers to them.

use std::ffi::{CStr, c_uint};
use std::{ptr, slice};

use super::{OCTETS, OCTETS_POINTER, Param, TEXT_POINTER};
use crate::error::{Cause, Result, ensure};

impl Param {
    /// Whether this is a string of bytes that has a buffer.
    pub fn has_bytes(&self) -> bool {
        self.kind == OCTETS && !self.data.is_null()
    }

    /// The size that the caller states, with or without a buffer.
    pub fn stated_size(&self) -> usize {
        self.size
    }

    /// The size of the caller's buffer, or `None` if the caller only asks for the value's length.
    pub fn room(&self) -> Option<usize> {
        (!self.data.is_null()).then_some(self.size)
    }

    /// The value, if it has at most `most` bytes.
    #[inline]
    pub fn bytes(&self, most: usize) -> Result<&[u8]> {
        ensure(self.kind == OCTETS, Cause::Type)?;
        ensure(!self.data.is_null(), Cause::NoValue)?;
        ensure(self.size <= most.min(isize::MAX as usize), Cause::Room)?;
        // SAFETY: the data has that size.
        Ok(unsafe { slice::from_raw_parts(self.data, self.size) })
    }

    /// For `tlsivfixed` alone. A size of -1 means that the data is the whole IV, which this returns.
    pub fn whole_iv(&self, iv_len: usize) -> Option<&[u8]> {
        let whole = self.has_bytes() && self.size == usize::MAX;
        // SAFETY: by that convention, the data is as long as the IV.
        whole.then(|| unsafe { slice::from_raw_parts(self.data, iv_len) })
    }

    /// For `tlsivgen` alone: gives the end of `iv`, or all of it if the size is 0.
    pub fn set_end_of_iv(&mut self, iv: &[u8]) -> Result {
        ensure(self.has_bytes(), Cause::NotBytes)?;
        let len = match self.size {
            0 => iv.len(),
            size => size.min(iv.len()),
        };
        // SAFETY: the data has at least that size or, by that convention, the IV's.
        unsafe { ptr::copy(iv[iv.len() - len..].as_ptr(), self.data, len) };
        Ok(())
    }

    /// Gives only the length of a string.
    #[inline]
    pub fn set_length(&mut self, len: usize) -> Result {
        ensure(self.kind == OCTETS, Cause::Type).map(|()| self.returned = len)
    }

    /// Gives a copy of the bytes, or their length to a caller that has no buffer.
    #[inline]
    pub fn set_bytes(&mut self, bytes: &[u8]) -> Result {
        self.set_length(bytes.len())?;
        if let Some(room) = self.room() {
            ensure(bytes.len() <= room, Cause::Room)?;
            // SAFETY: there is room for them.
            unsafe { ptr::copy(bytes.as_ptr(), self.data, bytes.len()) };
        }
        Ok(())
    }

    /// Gives a copy of the bytes or, if that is asked for, their address. They must then stay where
    /// they are, and the caller may change them between calls.
    pub fn lend_bytes(&mut self, bytes: &mut [u8]) -> Result {
        match self.kind {
            OCTETS_POINTER => self.set_address(bytes.as_mut_ptr(), bytes.len()),
            _ => self.set_bytes(bytes),
        }
    }

    pub fn set_address(&mut self, address: *const u8, len: usize) -> Result {
        self.point(OCTETS_POINTER, address, len)
    }

    /// Gives the address of a text that lives as long as the provider.
    pub fn set_text(&mut self, text: &CStr) -> Result {
        self.point(TEXT_POINTER, text.as_ptr().cast(), text.count_bytes())
    }

    fn point(&mut self, kind: c_uint, address: *const u8, len: usize) -> Result {
        ensure(self.kind == kind, Cause::Type)?;
        self.returned = len;
        if !self.data.is_null() {
            // SAFETY: the data of these kinds is one pointer, whatever `size` says.
            unsafe { self.data.cast::<*const u8>().write_unaligned(address) };
        }
        Ok(())
    }
}
