//! The functions of provider-cipher(7), written once for every [`Cipher`].

use std::ffi::{CStr, c_int};
use std::mem::MaybeUninit;
use std::{ptr, slice};

use taes::Direction::{Decrypt, Encrypt};

use super::Provider;
use super::queue::Queue;
use crate::buffers::Buffers;
use crate::cipher::{Cipher, MAX_IV, Spec};
use crate::error::Result;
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

pub fn new<C: Cipher>(&Provider { queue, .. }: &Provider, spec: Spec) -> *mut Context<C> {
    boxed(queue, c"newctx", || C::new(spec, queue.release))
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
    context: &mut Context<C>,
    key: *const u8,
    key_len: usize,
    iv: *const u8,
    iv_len: usize,
    params: *const Param,
) -> c_int {
    let direction = if ENCRYPT { Encrypt } else { Decrypt };
    // SAFETY: the contract. A length that no cipher takes, as from a failed
    // `EVP_CIPHER_CTX_get_iv_length`, becomes zero, which only ECB takes.
    let given = |bytes: *const u8, len: usize| unsafe {
        let len = if len > MAX_IV { 0 } else { len };
        (!bytes.is_null()).then(|| slice::from_raw_parts(bytes, len))
    };
    let started = context.queue.guard(c"init", || {
        // `iv` may point into this context, from an earlier `get`, so copy it before that changes.
        let mut copy = [MaybeUninit::uninit(); MAX_IV];
        let offset = iv
            .addr()
            .wrapping_sub(ptr::from_ref(&context.cipher).addr());
        let iv = given(iv, iv_len).map(|iv| match offset < size_of::<C>() {
            true => &*copy[..iv.len()].write_copy_of_slice(iv),
            false => iv,
        });
        context.cipher.init(direction, given(key, key_len), iv)
    });
    if started == 0 || params.is_null() {
        return started;
    }
    // SAFETY: the contract.
    unsafe { set(Some(context), params) }
}

/// Runs `call` on the buffers, and stores the length of its output. The contract holds for the
/// pointers.
#[inline(always)]
unsafe fn step<C>(
    Context { queue, cipher }: &mut Context<C>,
    function: &CStr,
    (input, len): (*const u8, usize),
    (output, room, written): (*mut u8, usize, *mut usize),
    call: impl FnOnce(&mut C, Buffers) -> Result<usize>,
) -> c_int {
    // SAFETY: as the caller promises.
    queue.guard(function, || unsafe {
        written.write(call(cipher, Buffers::new(input, len, output, room)?)?);
        Ok(())
    })
}

/// A short update costs mostly instructions that are not AES, so the usual one has a path of its own.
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
        if context.cipher.is_direct(len)
            && let Some(data) = Buffers::usual(input, len, output, room)
        {
            written.write(len);
            return context
                .queue
                .guard(c"update", || context.cipher.direct(data, len));
        }
        any_update(context, output, written, room, input, len)
    }
}

#[inline(never)]
unsafe extern "C" fn any_update<C: Cipher>(
    context: &mut Context<C>,
    output: *mut u8,
    written: *mut usize,
    room: usize,
    input: *const u8,
    len: usize,
) -> c_int {
    // SAFETY: the contract.
    unsafe {
        step(
            context,
            c"update",
            (input, len),
            (output, room, written),
            C::update,
        )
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
        step(
            context,
            c"final",
            (ptr::null(), 0),
            (output, room, written),
            C::finish,
        )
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
        step(
            context,
            c"cipher",
            (input, len),
            (output, room, written),
            C::raw,
        )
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
    let (served, walk) = (C::GETTABLE.served, (C::GETTABLE.walk)(queue.release));
    // SAFETY: the contract.
    queue.guard(c"get_ctx_params", || unsafe {
        Param::answer_each(params, served, walk, |name, param| cipher.get(name, param))
    })
}

pub unsafe extern "C" fn set<C: Cipher>(
    context: Option<&mut Context<C>>,
    params: *const Param,
) -> c_int {
    let Some(Context { queue, cipher }) = context else {
        return 0;
    };
    let (served, walk) = (C::SETTABLE.served, (C::SETTABLE.walk)(queue.release));
    // SAFETY: the contract.
    queue.guard(c"set_ctx_params", || unsafe {
        Param::take_each(params, served, walk, |name, param| cipher.set(name, param))
    })
}

pub extern "C" fn gettable<C: Cipher>(_: *const Context<C>, provider: &Provider) -> *const Param {
    (C::GETTABLE.shown)(provider.queue.release).as_ptr()
}

pub extern "C" fn settable<C: Cipher>(_: *const Context<C>, provider: &Provider) -> *const Param {
    (C::SETTABLE.shown)(provider.queue.release).as_ptr()
}
