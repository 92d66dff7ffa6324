//! OpenSSL's error queue.

use std::ffi::{CStr, c_char, c_int, c_void};
use std::panic::{AssertUnwindSafe, catch_unwind};

use super::Dispatch;
use crate::error::{Cause, Failure, Result};
use crate::release::Release;

pub type Handle = *const c_void;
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
    pub release: Release,
}

impl Queue {
    /// The first two arguments are those of `OSSL_provider_init`.
    pub(super) unsafe fn new(
        handle: Handle,
        offered: *const Dispatch,
        release: Release,
    ) -> Option<Self> {
        // SAFETY: as the caller promises, and these numbers have these types.
        unsafe {
            Some(Self {
                handle,
                new_error: Dispatch::find(offered, 5)?,
                set_place: Dispatch::find(offered, 6)?,
                set_reason: Dispatch::find(offered, 7)?,
                release,
            })
        }
    }

    /// Runs the body of `function`. Returns 1, or 0 with any reasons on the queue.
    #[inline(always)]
    pub fn guard(&self, function: &CStr, body: impl FnOnce() -> Result) -> c_int {
        let result = catch_unwind(AssertUnwindSafe(body));
        let result = result.unwrap_or_else(|_| Err(Cause::Internal.into()));
        result.map_or_else(|failure| self.raise(function, failure), |()| 1)
    }

    #[cold]
    fn raise(&self, function: &CStr, failure: Failure) -> c_int {
        let advice = failure.advice().as_ptr();
        for reason in failure.reasons(self.release) {
            // SAFETY: the functions came with this handle, and they copy their strings. The advice is
            // a format that takes no arguments.
            unsafe {
                (self.new_error)(self.handle);
                (self.set_place)(self.handle, c"taes-provider".as_ptr(), 0, function.as_ptr());
                (self.set_reason)(self.handle, reason as u32, advice, &mut [0; 8]);
            }
        }
        0
    }
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;
    use std::ptr;

    use super::*;
    use crate::error::Reason;

    extern "C" fn new_error(_: Handle) {}
    extern "C" fn set_place(_: Handle, _: *const c_char, _: c_int, _: *const c_char) {}
    extern "C" fn set_reason(last: &Cell<u32>, reason: u32, _: *const c_char, _: *mut ()) {
        last.set(reason);
    }

    #[test]
    fn a_panic_becomes_an_error() {
        let (last, release) = (Cell::new(0), Release::parse("3.0.0").unwrap());
        let offered = [
            Dispatch(7, set_reason as _),
            Dispatch(6, set_place as _),
            Dispatch(5, new_error as _),
            Dispatch::END,
        ];
        // SAFETY: the functions take this handle.
        let queue = unsafe { Queue::new(ptr::from_ref(&last).cast(), offered.as_ptr(), release) };
        assert_eq!(queue.unwrap().guard(c"test", || panic!("a bug")), 0);
        assert_eq!(last.get(), Reason::InternalError as u32);
    }
}
