//! Values in memory that C owns.

use core::borrow::Borrow;
use core::mem::MaybeUninit;
use core::ptr;

use taes::Aes;

use crate::pointers::{Result, not_null};
use crate::status::Status::{self, TAES_ERROR_NULL};

/// What the header calls a context.
#[repr(C)]
pub struct Context<T> {
    /// [`LIVE`] from a successful start until a wipe.
    mark: u32,
    /// The key that `value` borrows, or null.
    key: *const Context<Aes>,
    value: MaybeUninit<T>,
}

const LIVE: u32 = u32::from_le_bytes(*b"taes");

impl<T> Context<T> {
    /// Fills a context, or leaves it wiped. `this` is null or writable; `key` is null or a context.
    #[inline(always)]
    pub unsafe fn start(
        this: *mut Self,
        key: *const Context<Aes>,
        new: impl FnOnce() -> Result<T>,
    ) -> Status {
        // SAFETY: as the caller promises.
        crate::status(|| unsafe {
            not_null(this)?;
            Self::wipe(this);
            in_own_frame(|| {
                (&raw mut (*this).value).cast::<T>().write(new()?);
                ((*this).mark, (*this).key) = (LIVE, key);
                Ok(())
            })
        })
    }

    /// As [`start`](Self::start), for a value that holds secrets. Moving it leaves copies on the
    /// stack, so this then wipes `STACK` bytes there, which must be more than `new` uses.
    #[inline(always)]
    pub unsafe fn start_secret<const STACK: usize>(
        this: *mut Self,
        key: *const Context<Aes>,
        new: impl FnOnce() -> Result<T>,
    ) -> Status {
        // SAFETY: as the caller promises.
        let status = unsafe { Self::start(this, key, new) };
        in_own_frame(|| zeroize::optimization_barrier(&[core::hint::black_box(0u8); STACK]));
        status
    }

    /// `this` is null or readable, and the key that it was started with has not moved.
    #[inline(always)]
    pub unsafe fn shared<'a>(this: *const Self) -> Result<&'a T> {
        // SAFETY: as the caller promises. The mark shows that the value was written.
        unsafe {
            let this = this.as_ref().filter(|this| this.mark == LIVE);
            let this = this.filter(|this| this.key.as_ref().is_none_or(|key| key.mark == LIVE));
            Ok(this.ok_or(TAES_ERROR_NULL)?.value.assume_init_ref())
        }
    }

    /// As for [`shared`](Self::shared), and `this` is writable and in no other use.
    #[inline(always)]
    pub unsafe fn exclusive<'a>(this: *mut Self) -> Result<&'a mut T> {
        // SAFETY: as the caller promises.
        unsafe {
            Self::shared(this)?;
            Ok((*this).value.assume_init_mut())
        }
    }

    /// Zeroes a context without dropping its value, which owns nothing. `this` is null or writable.
    pub unsafe fn wipe(this: *mut Self) {
        if !this.is_null() {
            // SAFETY: as the caller promises, and zeros are a valid context.
            unsafe {
                ptr::write_bytes(this, 0, 1);
                zeroize::optimization_barrier(&*this);
            }
        }
    }
}

/// Runs `body` in a frame of its own, below its caller's.
#[inline(never)]
fn in_own_frame<T>(body: impl FnOnce() -> T) -> T {
    body()
}

/// A key that C keeps in place. [`Context::shared`] checks before each use that it is still live.
pub struct KeyRef(*const Aes);

impl KeyRef {
    /// As for [`Context::shared`].
    pub unsafe fn of(key: *const Context<Aes>) -> Result<Self> {
        // SAFETY: as the caller promises.
        Ok(Self(unsafe { Context::shared(key) }?))
    }
}

impl Borrow<Aes> for KeyRef {
    #[inline(always)]
    fn borrow(&self) -> &Aes {
        // SAFETY: the contract keeps the key in place, and the call has checked its mark.
        unsafe { &*self.0 }
    }
}

/// The number after `name` in the header.
pub const fn declared(name: &str) -> usize {
    let (mut text, name) = (
        include_bytes!("../include/taes_firmware.h").as_slice(),
        name.as_bytes(),
    );
    let mut matched = 0;
    while matched < name.len() {
        matched = if text[matched] == name[matched] {
            matched + 1
        } else {
            0
        };
        text = text.split_at((matched == 0) as usize).1;
    }
    let mut number = 0;
    while text[matched].is_ascii_digit() {
        number = 10 * number + (text[matched] - b'0') as usize;
        matched += 1;
    }
    number
}

/// Exports the function that wipes a context, and checks that the header leaves room for it.
macro_rules! context {
    ($name:ident = $type:ty, $c_name:literal, $wipe:ident) => {
        type $name = $crate::context::Context<$type>;

        const _: () = {
            let bytes = $crate::context::declared(concat!("TAES_CONTEXT(", $c_name, ", "));
            assert!(size_of::<$name>() <= bytes && align_of::<$name>() <= 8);
        };

        #[unsafe(no_mangle)]
        pub unsafe extern "C" fn $wipe(context: *mut $name) {
            // SAFETY: the contract.
            unsafe { $name::wipe(context) }
        }
    };
}
pub(crate) use context;
