//! Where C's pointers become Rust's references, and where panics stop.

use std::mem::MaybeUninit;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::{ptr, slice};

use taes::{Block, InOut};

use crate::status::Status;

pub type Result<T = ()> = std::result::Result<T, Status>;

/// Runs the body of an exported function.
#[inline(always)]
pub fn guard(body: impl FnOnce() -> Result) -> Status {
    match catch_unwind(AssertUnwindSafe(body)) {
        Ok(Ok(())) => Status::TAES_OK,
        Ok(Err(status)) => status,
        Err(_) => Status::TAES_ERROR_INTERNAL,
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

/// A share in a handle that others hold on to, such as a key. C's pointer is itself such a share.
pub struct Share<T>(pub Arc<T>);

impl<T> Share<T> {
    /// C's share. `Arc::new` would first copy the value once more on the stack.
    #[inline(always)]
    pub fn handle(value: impl FnOnce() -> T) -> *mut T {
        let handle = Arc::into_raw(Arc::<T>::new_uninit()).cast::<T>().cast_mut();
        // SAFETY: the memory is new, so it has no other share.
        unsafe { handle.write(value()) };
        handle
    }

    /// `handle` is null, or came from [`handle`](Self::handle) and is live.
    pub unsafe fn of(handle: *const T) -> Result<Self> {
        not_null(handle)?;
        // SAFETY: it came from `Arc::into_raw`, and C keeps the count that it had.
        unsafe {
            Arc::increment_strong_count(handle);
            Ok(Self(Arc::from_raw(handle)))
        }
    }

    /// Gives up C's share. As for [`of`](Self::of), and `handle` is not used again.
    pub unsafe fn release(handle: *mut T) {
        if !handle.is_null() {
            // SAFETY: as the caller promises.
            drop(unsafe { Arc::from_raw(handle) });
        }
    }
}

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

/// Being cold, it keeps each check to one branch that is not taken.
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
            // Their ends are both past the other's start just if this distance is that small.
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

    #[test]
    fn a_panic_becomes_a_status() {
        let mut handle = ptr::dangling_mut::<u8>();
        // SAFETY: `handle` is writable.
        let status = unsafe { create(&mut handle, || panic!("a bug")) };
        assert!(matches!(status, Status::TAES_ERROR_INTERNAL));
        assert!(handle.is_null());
    }
}
