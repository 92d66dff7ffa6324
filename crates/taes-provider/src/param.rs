//! `OSSL_PARAM`: a named value that a caller gives, or asks for.

use std::ffi::{CStr, c_char, c_uint};
use std::{ptr, slice};

use crate::error::{Failure, Reason, Result};

const SIGNED: c_uint = 1;
const UNSIGNED: c_uint = 2;
const OCTETS: c_uint = 5;
const TEXT_POINTER: c_uint = 6;
const OCTETS_POINTER: c_uint = 7;

/// `data` is null, or points to `size` bytes of the type `kind`. They are writable if the `Param` is.
#[repr(C)]
pub struct Param {
    name: *const c_char,
    kind: c_uint,
    data: *mut u8,
    size: usize,
    returned: usize,
}

/// Entries for the lists of gettable and settable parameters.
impl Param {
    pub const END: Self = Self {
        name: ptr::null(),
        kind: 0,
        data: ptr::null_mut(),
        size: 0,
        returned: 0,
    };

    const fn described(name: &'static CStr, kind: c_uint, size: usize) -> Self {
        Self {
            name: name.as_ptr(),
            kind,
            data: ptr::null_mut(),
            size,
            returned: usize::MAX,
        }
    }

    pub const fn int(name: &'static CStr) -> Self {
        Self::described(name, SIGNED, size_of::<c_uint>())
    }

    pub const fn uint(name: &'static CStr) -> Self {
        Self::described(name, UNSIGNED, size_of::<c_uint>())
    }

    pub const fn size(name: &'static CStr) -> Self {
        Self::described(name, UNSIGNED, size_of::<usize>())
    }

    pub const fn octets(name: &'static CStr) -> Self {
        Self::described(name, OCTETS, 0)
    }

    pub const fn text(name: &'static CStr) -> Self {
        Self::described(name, TEXT_POINTER, 0)
    }
}

impl Param {
    /// `list` is null, or valid up to its end mark.
    #[inline]
    pub unsafe fn take_each(
        list: *const Self,
        mut take: impl FnMut(&[u8], &Self) -> Result,
    ) -> Result<(), Failure> {
        // SAFETY: as the caller promises.
        unsafe { Self::each(list.cast_mut(), |name, param| take(name, &*param)) }
    }

    /// `list` is null, or valid and writable up to its end mark.
    #[inline]
    pub unsafe fn answer_each(
        list: *mut Self,
        mut answer: impl FnMut(&[u8], &mut Self) -> Result,
    ) -> Result<(), Failure> {
        // SAFETY: as the caller promises.
        unsafe { Self::each(list, |name, param| answer(name, &mut *param)) }
    }

    #[inline]
    unsafe fn each(
        mut param: *mut Self,
        mut visit: impl FnMut(&[u8], *mut Self) -> Result,
    ) -> Result<(), Failure> {
        // SAFETY: as the callers promise.
        unsafe {
            while !param.is_null() && !(*param).name.is_null() {
                let name = CStr::from_ptr((*param).name).to_bytes();
                visit(name, param).map_err(|reason| Failure::of_parameter(name, reason))?;
                param = param.add(1);
            }
        }
        Ok(())
    }

    /// Where the `len` bytes of a value of this `kind` are.
    fn data(&self, kind: c_uint, len: usize) -> Result<*mut u8> {
        let sound = self.kind == kind && !self.data.is_null() && len <= isize::MAX as usize;
        sound.then_some(self.data).ok_or(Reason::ParameterType)
    }

    pub fn number(&self) -> Result<usize> {
        // SAFETY: each read has the size of the data.
        let number = unsafe {
            match (self.kind, self.size) {
                _ if self.data.is_null() => None,
                (SIGNED, 4) => self.data.cast::<i32>().read_unaligned().try_into().ok(),
                (SIGNED, 8) => self.data.cast::<i64>().read_unaligned().try_into().ok(),
                (UNSIGNED, 4) => self.data.cast::<u32>().read_unaligned().try_into().ok(),
                (UNSIGNED, 8) => self.data.cast::<u64>().read_unaligned().try_into().ok(),
                _ => None,
            }
        };
        number.ok_or(Reason::ParameterType)
    }

    /// For a setting that cannot change: succeeds if the number is the one in force.
    pub fn confirm(&self, current: usize, otherwise: Reason) -> Result {
        (self.number()? == current).then_some(()).ok_or(otherwise)
    }

    pub fn bytes(&self) -> Result<&[u8]> {
        // SAFETY: the data has that size.
        Ok(unsafe { slice::from_raw_parts(self.data(OCTETS, self.size)?, self.size) })
    }

    /// For `tlsivfixed` alone. A size of -1 means that the data is the whole IV, which this returns.
    pub fn whole_iv(&self, iv_len: usize) -> Result<Option<&[u8]>> {
        let data = self.data(OCTETS, iv_len)?;
        // SAFETY: by that convention, the data is as long as the IV.
        Ok((self.size == usize::MAX).then(|| unsafe { slice::from_raw_parts(data, iv_len) }))
    }

    /// For `tlsivgen` alone: gives the end of `iv`, or all of it if the size is 0.
    pub fn set_end_of_iv(&mut self, iv: &[u8]) -> Result {
        let len = match self.size {
            0 => iv.len(),
            size => size.min(iv.len()),
        };
        let (end, data) = (&iv[iv.len() - len..], self.data(OCTETS, len)?);
        // SAFETY: the data has at least that size or, by that convention, the IV's.
        unsafe { ptr::copy(end.as_ptr(), data, len) };
        self.returned = len;
        Ok(())
    }

    /// The size of the caller's buffer, or `None` if the caller only asks for the value's length.
    pub fn room(&self) -> Option<usize> {
        (!self.data.is_null()).then_some(self.size)
    }

    pub fn set_number(&mut self, number: usize) -> Result {
        let number = i32::try_from(number).map_err(|_| Reason::Internal)?;
        match (self.kind, self.size) {
            (SIGNED | UNSIGNED, 4) => self.put(&number.to_ne_bytes()),
            (SIGNED | UNSIGNED, 8) => self.put(&i64::from(number).to_ne_bytes()),
            _ => Err(Reason::ParameterType),
        }
    }

    /// Gives a copy of the bytes.
    pub fn set_bytes(&mut self, bytes: &[u8]) -> Result {
        match self.kind {
            OCTETS => self.put(bytes),
            _ => Err(Reason::ParameterType),
        }
    }

    /// Gives a copy of the bytes or, if that is asked for, their address: they must stay there.
    pub fn lend_bytes(&mut self, bytes: &[u8]) -> Result {
        match self.kind {
            OCTETS_POINTER => self.point(OCTETS_POINTER, bytes),
            _ => self.set_bytes(bytes),
        }
    }

    /// Gives the address of a text that ends in a NUL, and lives as long as the provider.
    pub fn set_text(&mut self, text: &[u8]) -> Result {
        self.point(TEXT_POINTER, &text[..text.len() - 1])
    }

    fn put(&mut self, bytes: &[u8]) -> Result {
        self.returned = bytes.len();
        match self.room() {
            None => {}
            Some(room) if room < bytes.len() => return Err(Reason::OutputLength),
            // SAFETY: there is room for them.
            Some(_) => unsafe { ptr::copy(bytes.as_ptr(), self.data, bytes.len()) },
        }
        Ok(())
    }

    fn point(&mut self, kind: c_uint, bytes: &[u8]) -> Result {
        let place = self.data(kind, 0)?.cast::<*const u8>();
        // SAFETY: the data of these kinds is one pointer, whatever `size` says.
        unsafe { place.write_unaligned(bytes.as_ptr()) };
        self.returned = bytes.len();
        Ok(())
    }
}
