//! `OSSL_PARAM`: a named value that a caller gives, or asks for.

mod bytes;
mod list;
mod number;

use std::ffi::{CStr, c_char, c_uint};
use std::ptr;

const SIGNED: c_uint = 1;
const UNSIGNED: c_uint = 2;
const REAL: c_uint = 3;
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

    pub const fn address(name: &'static CStr) -> Self {
        Self::described(name, OCTETS_POINTER, 0)
    }

    pub const fn text(name: &'static CStr) -> Self {
        Self::described(name, TEXT_POINTER, 0)
    }

    /// `list` without the entry before its end mark.
    pub const fn all_but_last<const N: usize>(list: &[Self]) -> [Self; N] {
        assert!(N + 1 == list.len());
        let (mut shorter, mut i) = ([Self::END; N], 0);
        while i + 1 < N {
            shorter[i] = Self { ..list[i] };
            i += 1;
        }
        shorter
    }

    /// The entry with `data` as its value or its buffer, which must outlive it and suit its kind.
    pub unsafe fn with<T: ?Sized>(self, data: *mut T, size: usize) -> Self {
        let data = data.cast();
        Self { data, size, ..self }
    }
}
