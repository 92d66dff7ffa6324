//! OpenSSL's error queue.

use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::{mem, ptr};

use super::Dispatch;
use crate::error::{Failure, Reason};

type Handle = *const c_void;
type NewError = unsafe extern "C" fn(Handle);
type SetPlace = unsafe extern "C" fn(Handle, *const c_char, c_int, *const c_char);
/// The last argument is a `va_list`, which the C ABIs all pass as one pointer.
type SetReason = unsafe extern "C" fn(Handle, u32, *const c_char, *mut [usize; 8]);

#[derive(Clone, Copy)]
pub struct Queue {
    handle: Handle,
    new_error: NewError,
    set_place: SetPlace,
    set_reason: SetReason,
}

impl Queue {
    /// The arguments are those of `OSSL_provider_init`.
    pub(super) unsafe fn new(handle: Handle, offered: *const Dispatch) -> Option<Self> {
        // SAFETY: the table goes on up to its end mark, and these numbers have these types.
        unsafe {
            let find = |number| {
                let entries = (0..).map(|index| &*offered.add(index));
                let mut entries = entries.take_while(|entry| entry.0 != 0);
                Some(entries.find(|entry| entry.0 == number)?.1)
            };
            Some(Self {
                handle,
                new_error: mem::transmute::<*const (), NewError>(find(5)?),
                set_place: mem::transmute::<*const (), SetPlace>(find(6)?),
                set_reason: mem::transmute::<*const (), SetReason>(find(7)?),
            })
        }
    }

    /// Runs the body of `function`. Returns 1, or 0 with the reason on the queue.
    #[inline(always)]
    pub fn guard(&self, function: &CStr, body: impl FnOnce() -> Result<(), Failure>) -> c_int {
        let result = catch_unwind(AssertUnwindSafe(body));
        let result = result.unwrap_or_else(|_| Err(Reason::Internal.into()));
        result.map_or_else(|failure| self.raise(function, failure), |()| 1)
    }

    #[cold]
    fn raise(&self, function: &CStr, failure: Failure) -> c_int {
        // OpenSSL takes the detail as a format string, so `%` must be escaped.
        let detail = failure.parameter.map(|name| name.replace('%', "%%"));
        let detail = detail.and_then(|name| CString::new(format!("parameter {name}")).ok());
        let detail = detail.as_deref().map_or(ptr::null(), CStr::as_ptr);
        // SAFETY: the functions came with this handle, and they copy their strings.
        unsafe {
            (self.new_error)(self.handle);
            (self.set_place)(self.handle, c"taes-provider".as_ptr(), 0, function.as_ptr());
            (self.set_reason)(self.handle, failure.reason as u32, detail, &mut [0; 8]);
        }
        0
    }
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;

    extern "C" fn new_error(_: Handle) {}
    extern "C" fn set_place(_: Handle, _: *const c_char, _: c_int, _: *const c_char) {}
    extern "C" fn set_reason(last: &Cell<u32>, reason: u32, _: *const c_char, _: *mut ()) {
        last.set(reason);
    }

    #[test]
    fn a_panic_becomes_an_error() {
        let last = Cell::new(0);
        let offered = [
            Dispatch(7, set_reason as _),
            Dispatch(6, set_place as _),
            Dispatch(5, new_error as _),
            Dispatch::END,
        ];
        // SAFETY: the functions take this handle.
        let queue = unsafe { Queue::new(ptr::from_ref(&last).cast(), offered.as_ptr()) };
        assert_eq!(queue.unwrap().guard(c"test", || panic!("a bug")), 0);
        assert_eq!(last.get(), Reason::Internal as u32);
    }
}
