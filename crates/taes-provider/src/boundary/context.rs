//! The functions of provider-cipher(7), written once for every [`Cipher`].

use std::ffi::{CStr, c_int};
use std::mem::MaybeUninit;
use std::{ptr, slice};

use taes::Direction::{Decrypt, Encrypt};

use super::Provider;
use super::queue::Queue;
use crate::buffers::Buffers;
use crate::cipher::{Cipher, MAX_IV, Spec};
use crate::error::{Reason, Result};
use crate::param::Param;
use crate::stack::wiping_stack;

/// What OpenSSL keeps in an `EVP_CIPHER_CTX`.
pub struct Context<C> {
    queue: Queue,
    cipher: C,
}

fn boxed<C>(queue: Queue, function: &CStr, cipher: impl FnOnce() -> C) -> *mut Context<C> {
    let mut context = ptr::null_mut();
    queue.guard(function, || {
        let cipher = cipher();
        context = Box::into_raw(Box::new(Context { queue, cipher }));
        Ok(())
    });
    context
}

pub fn new<C: Cipher>(provider: &Provider, spec: Spec) -> *mut Context<C> {
    boxed(provider.queue, c"newctx", || C::new(spec))
}

pub extern "C" fn duplicate<C: Cipher>(context: &Context<C>) -> *mut Context<C> {
    wiping_stack::<{ 16 << 10 }, _>(|| boxed(context.queue, c"dupctx", || context.cipher.clone()))
}

/// Drops a context, then wipes its memory, which holds keystream and plaintext.
pub unsafe extern "C" fn free<C: Cipher>(context: *mut Context<C>) {
    if !context.is_null() {
        // SAFETY: the contract, so it is our box. `MaybeUninit` keeps that from dropping it again.
        let mut memory = unsafe { Box::from_raw(context.cast::<MaybeUninit<Context<C>>>()) };
        // SAFETY: the value is live until here.
        unsafe { memory.assume_init_drop() };
        *memory = MaybeUninit::zeroed();
        zeroize::optimization_barrier(&*memory);
    }
}

pub unsafe extern "C" fn init<C: Cipher, const ENCRYPT: bool>(
    Context { queue, cipher }: &mut Context<C>,
    key: *const u8,
    key_len: usize,
    iv: *const u8,
    iv_len: usize,
    params: *const Param,
) -> c_int {
    let direction = if ENCRYPT { Encrypt } else { Decrypt };
    // SAFETY: the contract. A negative length, as from a failed `EVP_CIPHER_CTX_get_iv_length`,
    // becomes an empty one, which is refused.
    let given = |bytes: *const u8, len: usize| unsafe {
        let len = if len > isize::MAX as usize { 0 } else { len };
        (!bytes.is_null()).then(|| slice::from_raw_parts(bytes, len))
    };
    queue.guard(c"init", || {
        // `iv` may point into this context, from an earlier `get`, so copy it before that changes.
        let mut copy = [0; MAX_IV];
        let iv = given(iv, iv_len).map(|iv| {
            let copy = copy.get_mut(..iv.len()).ok_or(Reason::IvLength)?;
            copy.copy_from_slice(iv);
            Ok::<_, Reason>(&*copy)
        });
        let iv = iv.transpose()?;
        if let Some(key) = given(key, key_len) {
            cipher.set_key(direction, key)?;
        }
        cipher.start(direction, iv)?;
        // SAFETY: the contract.
        unsafe { Param::take_each(params, |name, param| cipher.set(name, param)) }
    })
}

/// Runs `call` on the buffers, and stores the length of its output. The contract holds for the
/// pointers.
#[inline(always)]
unsafe fn step<C>(
    Context { queue, cipher }: &mut Context<C>,
    function: &CStr,
    buffers: Result<Buffers>,
    written: *mut usize,
    call: impl FnOnce(&mut C, Buffers) -> Result<usize>,
) -> c_int {
    // SAFETY: as the caller promises.
    queue.guard(function, || unsafe {
        written.write(0);
        written.write(call(cipher, buffers?)?);
        Ok(())
    })
}

pub unsafe extern "C" fn update<C: Cipher>(
    context: &mut Context<C>,
    output: *mut u8,
    written: *mut usize,
    room: usize,
    input: *const u8,
    len: usize,
) -> c_int {
    // SAFETY: the contract.
    unsafe {
        let buffers = Buffers::new(input, len, output, room);
        step(context, c"update", buffers, written, C::update)
    }
}

pub unsafe extern "C" fn finish<C: Cipher>(
    context: &mut Context<C>,
    output: *mut u8,
    written: *mut usize,
    room: usize,
) -> c_int {
    // SAFETY: the contract.
    unsafe {
        let buffers = Buffers::new(ptr::null(), 0, output, room);
        step(context, c"final", buffers, written, C::finish)
    }
}

pub unsafe extern "C" fn raw<C: Cipher>(
    context: &mut Context<C>,
    output: *mut u8,
    written: *mut usize,
    room: usize,
    input: *const u8,
    len: usize,
) -> c_int {
    // SAFETY: the contract.
    unsafe {
        let buffers = Buffers::new(input, len, output, room);
        step(context, c"cipher", buffers, written, C::raw)
    }
}

/// `context` is null if the set-up of an `EVP_CIPHER_CTX` failed after its cipher was chosen.
pub unsafe extern "C" fn get<C: Cipher>(
    context: Option<&mut Context<C>>,
    params: *mut Param,
) -> c_int {
    let Some(Context { queue, cipher }) = context else {
        return 0;
    };
    // SAFETY: the contract.
    queue.guard(c"get_ctx_params", || unsafe {
        Param::answer_each(params, |name, param| cipher.get(name, param))
    })
}

pub unsafe extern "C" fn set<C: Cipher>(
    context: Option<&mut Context<C>>,
    params: *const Param,
) -> c_int {
    let Some(Context { queue, cipher }) = context else {
        return 0;
    };
    // SAFETY: the contract.
    queue.guard(c"set_ctx_params", || unsafe {
        Param::take_each(params, |name, param| cipher.set(name, param))
    })
}

pub extern "C" fn gettable<C: Cipher>(_: *const Context<C>, _: *const Provider) -> *const Param {
    C::GETTABLE.as_ptr()
}

pub extern "C" fn settable<C: Cipher>(_: *const Context<C>, _: *const Provider) -> *const Param {
    C::SETTABLE.as_ptr()
}
