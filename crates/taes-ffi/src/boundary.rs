//! Where handles are made and freed, and where panics stop.

use std::any::Any;
use std::mem::MaybeUninit;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr;

use taes_file::Origin;

pub use crate::pointers::*;
use crate::status::Status;

/// Runs the body of an exported function.
#[inline(always)]
pub fn guard(body: impl FnOnce() -> Result) -> Status {
    match catch_unwind(AssertUnwindSafe(body)) {
        Ok(Ok(())) => Status::TAES_OK,
        Ok(Err(status)) => status,
        Err(panic) => stopped(panic),
    }
}

/// Not inlined, since dropping the payload would make every caller save registers.
#[cold]
#[inline(never)]
fn stopped(_panic: Box<dyn Any + Send>) -> Status {
    Status::TAES_ERROR_INTERNAL
}

/// Refuses to encrypt in a forked child with a handle whose IV belongs to the process `origin`.
#[inline(always)]
pub fn not_forked(origin: Option<&Origin>) -> Result {
    match origin.is_none_or(Origin::is_here) {
        true => Ok(()),
        false => Err(Status::TAES_ERROR_FORKED),
    }
}

/// Runs the body of a function that makes a handle. `handle` is null or writable.
#[inline(always)]
pub unsafe fn create<T>(handle: *mut *mut T, body: impl FnOnce() -> Result<T>) -> Status {
    // SAFETY: as the caller promises.
    unsafe { create_by(handle, || Ok(Box::into_raw(Box::new(body()?)))) }
}

/// As [`create`], for a body that allocates the handle too.
#[inline(always)]
pub unsafe fn create_by<T>(handle: *mut *mut T, body: impl FnOnce() -> Result<*mut T>) -> Status {
    // SAFETY: as the caller promises.
    guard(|| unsafe {
        store(handle, ptr::null_mut())?;
        store(handle, body()?)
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
        *memory = MaybeUninit::zeroed();
        zeroize::optimization_barrier(&*memory);
    }
}

/// Allocates a key's handle. `Box::new` would first copy the key once more on the stack.
#[inline(always)]
pub fn boxed<T>(value: impl FnOnce() -> T) -> Box<T> {
    Box::write(Box::new_uninit(), value())
}

/// Allocates a key's handle, and lets `fill` write the key over a `blank`. That saves a copy, which
/// would stay on the stack and could not start before the key expansion had ended.
#[inline(always)]
pub fn filled<T>(blank: impl FnOnce() -> T, fill: impl FnOnce(&mut T) -> Result) -> Result<*mut T> {
    let mut handle = boxed(blank);
    fill(&mut handle)?;
    Ok(Box::into_raw(handle))
}

/// As [`destroy`], for a key. Nothing is ever moved out of one, so its own `Drop` wipes all of it.
pub unsafe fn release<T>(handle: *mut T) {
    if !handle.is_null() {
        // SAFETY: it is a boxed `T`, as the caller promises.
        drop(unsafe { Box::from_raw(handle) });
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
