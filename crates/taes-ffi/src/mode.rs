//! The modes that keep the length.

use std::convert::identity;
use std::sync::Arc;

use taes::Direction::{self, Decrypt, Encrypt};
use taes::mode::internals::Whole;
use taes::mode::{Cbc, Cfb, Cfb8, Ctr, Ecb, Ofb, Stealing, Taes, Xts};
use taes::{Aes, Block};
use taes_file::Origin;

use crate::boundary::{Span, create, destroy, exclusive, guard, known_flags, not_forked, shared};
use crate::key::{Key, loan};
use crate::status::Status;
use crate::usual;

/// For taes_mode_taes(): every block takes the same tweak.
pub const TAES_FIXED_TWEAK: u32 = 1;
/// For taes_mode_taes(): the stolen piece goes before the last block, not after it.
pub const TAES_STEALING_CS1: u32 = 2;

/// A mode of operation, and its place in one message. A message goes in one direction.
///
/// CTR, OFB, CFB and CFB8 take any length. ECB and CBC take whole blocks. For T-AES and XTS, a
/// call that ends in a partial block steals and ends the message, and needs 17 bytes or more.
/// A taes_stream lifts these rules.
pub struct Mode {
    pub(crate) handle: Box<dyn Handle>,
    messages: Messages,
    /// If the mode has an IV, the only process that may encrypt under it.
    pub(crate) origin: Option<Origin>,
}

impl Mode {
    fn new(mode: impl Handle + 'static, origin: Option<Origin>) -> Mode {
        Mode {
            messages: mode.messages(),
            handle: Box::new(mode),
            origin,
        }
    }

    fn address(&self) -> *const () {
        (&raw const *self.handle).cast()
    }
}

/// C's calls, compiled once for each mode, so that the checks of the pointers and the mode's own are one function.
pub(crate) trait Handle: taes::mode::Mode + Send {
    /// The contract holds for the pointers.
    unsafe fn call(
        &mut self,
        input: *const u8,
        output: *mut u8,
        len: usize,
        way: Direction,
    ) -> Status {
        // SAFETY: as the caller promises.
        guard(|| unsafe { Ok(self.apply(way, Span::new(input, len)?.onto(output, &[])?)?) })
    }

    /// The calls for whole messages.
    fn messages(&self) -> Messages;

    /// The contract holds for the pointer.
    unsafe fn call_restart(&mut self, iv: *const u8, iv_len: usize) -> Status {
        // SAFETY: as the caller promises.
        guard(|| unsafe { Ok(self.restart(Span::new(iv, iv_len)?.read())?) })
    }
}

impl<M: taes::mode::Mode + Whole + Send> Handle for M {
    fn messages(&self) -> Messages {
        [message::<M, true>, message::<M, false>]
    }
}

/// The functions that encrypt and decrypt a whole message. Each takes the address of its mode in
/// place of the handle, so that the other arguments stay in the registers in which C passed them.
type Messages =
    [unsafe extern "C" fn(*const (), *const u8, usize, *const u8, *mut u8, usize) -> Status; 2];

/// `mode` is a live `M`, and the contract holds for the other pointers.
unsafe extern "C" fn message<M: Whole, const ENCRYPT: bool>(
    mode: *const (),
    iv: *const u8,
    iv_len: usize,
    input: *const u8,
    output: *mut u8,
    len: usize,
) -> Status {
    // SAFETY: as the caller promises. The IV is copied before the output is borrowed.
    unsafe {
        let mode = &*mode.cast::<M>();
        if iv_len == 16
            && usual::are_sound([(iv, 16), (input, len), (output, len)])
            && let copy = iv.cast::<Block>().read()
            && let Some(data) = usual::text(input, output, len)
        {
            let way = if ENCRYPT { Encrypt } else { Decrypt };
            return guard(|| Ok(mode.whole(way, &copy, data)?));
        }
        unusual_message::<ENCRYPT>(mode, iv, iv_len, input, output, len)
    }
}

/// As [`message`], with every check.
#[cold]
#[inline(never)]
unsafe extern "C" fn unusual_message<const ENCRYPT: bool>(
    mode: &impl Whole,
    iv: *const u8,
    iv_len: usize,
    input: *const u8,
    output: *mut u8,
    len: usize,
) -> Status {
    // SAFETY: as the caller promises. The IV is copied before the output is borrowed.
    guard(|| unsafe {
        let (iv, mut copy) = (Span::new(iv, iv_len)?.read(), [0; 16]);
        let copy = copy.get_mut(..iv_len).ok_or(Status::TAES_ERROR_IV_LENGTH)?;
        copy.copy_from_slice(iv);
        let way = if ENCRYPT { Encrypt } else { Decrypt };
        let data = Span::new(input, len)?.onto(output, &[])?;
        Ok((mode as &dyn Whole).whole(way, copy, data)?)
    })
}

/// Makes the handle of a mode that has an IV. The contract holds for the pointers.
unsafe fn start<M: Handle + 'static>(
    key: *const Key,
    iv: *const u8,
    iv_len: usize,
    mode: *mut *mut Mode,
    new: impl FnOnce(Arc<Aes>, &Block) -> M,
) -> Status {
    // SAFETY: as the caller promises.
    unsafe {
        create(mode, || {
            let mode = new(loan(key)?, &Span::new(iv, iv_len)?.block()?);
            Ok(Mode::new(mode, Some(Origin::here())))
        })
    }
}

/// Starts the T-AES mode under a 16-byte tweak, at block number `first_block`. `flags` is 0, or
/// any of TAES_FIXED_TWEAK and TAES_STEALING_CS1. With a 128-bit key it is broken: the ciphertext
/// of repeated data gives the key away. For disks, use taes_hctr2_new().
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taes_mode_taes(
    key: *const Key,
    tweak: *const u8,
    tweak_len: usize,
    flags: u32,
    first_block: u64,
    mode: *mut *mut Mode,
) -> Status {
    // SAFETY: the contract.
    unsafe {
        create(mode, || {
            let [fixed, cs1] = known_flags(flags, [TAES_FIXED_TWEAK, TAES_STEALING_CS1])?;
            let new = if fixed { Taes::fixed } else { Taes::new };
            let stealing = if cs1 { Stealing::Cs1 } else { Stealing::Cs2 };
            let tweak = Span::new(tweak, tweak_len)?.block()?;
            let mut taes = new(loan(key)?, &tweak).stealing(stealing);
            taes.seek(first_block.into());
            Ok(Mode::new(taes, None))
        })
    }
}

/// Starts ECB, in which equal blocks show.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taes_mode_ecb(key: *const Key, mode: *mut *mut Mode) -> Status {
    // SAFETY: the contract.
    unsafe { create(mode, || Ok(Mode::new(Ecb::new(loan(key)?), None))) }
}

/// Starts CBC, with an unpredictable IV of 16 bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taes_mode_cbc(
    key: *const Key,
    iv: *const u8,
    iv_len: usize,
    mode: *mut *mut Mode,
) -> Status {
    // SAFETY: the contract.
    unsafe { start(key, iv, iv_len, mode, Cbc::new) }
}

/// Starts CFB128, with an unpredictable IV of 16 bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taes_mode_cfb(
    key: *const Key,
    iv: *const u8,
    iv_len: usize,
    mode: *mut *mut Mode,
) -> Status {
    // SAFETY: the contract.
    unsafe { start(key, iv, iv_len, mode, Cfb::new) }
}

/// Starts CFB8, with an unpredictable IV of 16 bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taes_mode_cfb8(
    key: *const Key,
    iv: *const u8,
    iv_len: usize,
    mode: *mut *mut Mode,
) -> Status {
    // SAFETY: the contract.
    unsafe { start(key, iv, iv_len, mode, Cfb8::new) }
}

/// Starts OFB, with an IV of 16 bytes that is never used twice.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taes_mode_ofb(
    key: *const Key,
    iv: *const u8,
    iv_len: usize,
    mode: *mut *mut Mode,
) -> Status {
    // SAFETY: the contract.
    unsafe { start(key, iv, iv_len, mode, Ofb::new) }
}

/// Starts CTR, `offset` bytes into the message whose first 16-byte counter block is `counter`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taes_mode_ctr(
    key: *const Key,
    counter: *const u8,
    counter_len: usize,
    offset: u64,
    mode: *mut *mut Mode,
) -> Status {
    let new = |aes, counter: &Block| {
        let mut ctr = Ctr::new(aes, counter);
        ctr.seek(offset.into());
        ctr
    };
    // SAFETY: the contract.
    unsafe { start(key, counter, counter_len, mode, new) }
}

/// Starts XTS at sector number `first_sector`, with two different keys of 16 or 32 bytes each.
/// Give each call whole sectors, or use a stream; only the last sector may be shorter. The numbers
/// are those of dm-crypt's plain64 for sectors of 512 bytes, or with iv_large_sectors.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taes_mode_xts(
    data_key: *const Key,
    tweak_key: *const Key,
    sector_size: usize,
    first_sector: u64,
    mode: *mut *mut Mode,
) -> Status {
    // SAFETY: the contract.
    unsafe {
        create(mode, || {
            let mut xts = Xts::new(loan(data_key)?, loan(tweak_key)?, sector_size)?;
            xts.seek(first_sector.into());
            Ok(Mode::new(xts, None))
        })
    }
}

/// Starts a new message, in either direction, with the same keys and flags. It allocates nothing.
/// `iv` has 16 bytes, under the same rules as for a new mode: the IV, the first counter or the
/// tweak; for XTS, the first sector's number, little-endian. For ECB, `iv_len` is 0.
/// CTR's offset and T-AES's block number go back to 0. On failure the mode is as it was.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taes_mode_restart(
    mode: *mut Mode,
    iv: *const u8,
    iv_len: usize,
) -> Status {
    // SAFETY: the contract.
    unsafe {
        exclusive(mode).map_or_else(identity, |mode| {
            let status = Handle::call_restart(&mut *mode.handle, iv, iv_len);
            if let (Status::TAES_OK, Some(origin)) = (status, &mut mode.origin) {
                *origin = Origin::here();
            }
            status
        })
    }
}

/// Encrypts `len` bytes, going on where the last call stopped.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taes_mode_encrypt(
    mode: *mut Mode,
    input: *const u8,
    output: *mut u8,
    len: usize,
) -> Status {
    // SAFETY: the contract.
    unsafe {
        exclusive(mode).map_or_else(identity, |mode| match not_forked(mode.origin.as_ref()) {
            Ok(()) => Handle::call(&mut *mode.handle, input, output, len, Encrypt),
            Err(status) => status,
        })
    }
}

/// Decrypts `len` bytes, going on where the last call stopped.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taes_mode_decrypt(
    mode: *mut Mode,
    input: *const u8,
    output: *mut u8,
    len: usize,
) -> Status {
    // SAFETY: the contract.
    unsafe {
        exclusive(mode).map_or_else(identity, |mode| {
            Handle::call(&mut *mode.handle, input, output, len, Decrypt)
        })
    }
}

/// Encrypts a whole message, as taes_mode_restart() and taes_mode_encrypt() would, but faster. Only
/// the mode's keys and flags are used, and it does not change, so threads may share it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taes_mode_encrypt_message(
    mode: *const Mode,
    iv: *const u8,
    iv_len: usize,
    input: *const u8,
    output: *mut u8,
    len: usize,
) -> Status {
    // SAFETY: the contract.
    unsafe {
        shared(mode).map_or_else(identity, |mode| {
            mode.messages[0](mode.address(), iv, iv_len, input, output, len)
        })
    }
}

/// Decrypts a whole message. It is the reverse of taes_mode_encrypt_message().
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taes_mode_decrypt_message(
    mode: *const Mode,
    iv: *const u8,
    iv_len: usize,
    input: *const u8,
    output: *mut u8,
    len: usize,
) -> Status {
    // SAFETY: the contract.
    unsafe {
        shared(mode).map_or_else(identity, |mode| {
            mode.messages[1](mode.address(), iv, iv_len, input, output, len)
        })
    }
}

/// Wipes and frees a mode. NULL is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn taes_mode_free(mode: *mut Mode) {
    // SAFETY: the contract.
    unsafe { destroy(mode) }
}
