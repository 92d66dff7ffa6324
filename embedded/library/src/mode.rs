//! CTR, CBC and T-AES. Each has functions of its own, so that the linker can drop the others.

use taes::Aes;
use taes::Direction::{Decrypt, Encrypt};
use taes::mode::{self, Mode, Stealing};

use crate::context::{Context, KeyRef, context, declared};
use crate::pointers::{Span, known_flags};
use crate::status;
use crate::status::Status;

const FIXED_TWEAK: u32 = declared("#define TAES_FIXED_TWEAK ") as u32;
const STEALING_CS1: u32 = declared("#define TAES_STEALING_CS1 ") as u32;

context!(Ctr = mode::Ctr<KeyRef>, "taes_ctr", taes_ctr_wipe);
context!(Cbc = mode::Cbc<KeyRef>, "taes_cbc", taes_cbc_wipe);
context!(Taes = mode::Taes<KeyRef>, "taes_taes", taes_taes_wipe);

#[unsafe(no_mangle)]
pub unsafe extern "C" fn taes_ctr_init(
    key: *const Context<Aes>,
    counter: *const u8,
    counter_len: usize,
    offset: u64,
    ctr: *mut Ctr,
) -> Status {
    // SAFETY: the contract.
    unsafe {
        Ctr::start(ctr, key, || {
            let mut ctr =
                mode::Ctr::new(KeyRef::of(key)?, &Span::new(counter, counter_len)?.block()?);
            ctr.seek(offset.into());
            Ok(ctr)
        })
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn taes_cbc_init(
    key: *const Context<Aes>,
    iv: *const u8,
    iv_len: usize,
    cbc: *mut Cbc,
) -> Status {
    // SAFETY: the contract.
    unsafe {
        Cbc::start(cbc, key, || {
            Ok(mode::Cbc::new(
                KeyRef::of(key)?,
                &Span::new(iv, iv_len)?.block()?,
            ))
        })
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn taes_taes_init(
    key: *const Context<Aes>,
    tweak: *const u8,
    tweak_len: usize,
    flags: u32,
    first_block: u64,
    taes: *mut Taes,
) -> Status {
    // SAFETY: the contract.
    unsafe {
        Taes::start_secret::<256>(taes, key, || {
            let [fixed, cs1] = known_flags(flags, [FIXED_TWEAK, STEALING_CS1])?;
            let new = if fixed {
                mode::Taes::fixed
            } else {
                mode::Taes::new
            };
            let mut taes = new(KeyRef::of(key)?, &Span::new(tweak, tweak_len)?.block()?);
            taes.seek(first_block.into());
            Ok(taes.stealing(if cs1 { Stealing::Cs1 } else { Stealing::Cs2 }))
        })
    }
}

macro_rules! apply {
    ($($name:ident: $context:ident, $direction:ident;)*) => {$(
        #[unsafe(no_mangle)]
        pub unsafe extern "C" fn $name(
            context: *mut $context,
            input: *const u8,
            output: *mut u8,
            len: usize,
        ) -> Status {
            // SAFETY: the contract.
            status(|| unsafe {
                let data = Span::new(input, len)?.onto(output, &[])?;
                Ok($context::exclusive(context)?.apply($direction, data)?)
            })
        }
    )*};
}

apply! {
    taes_ctr_encrypt: Ctr, Encrypt;
    taes_ctr_decrypt: Ctr, Decrypt;
    taes_cbc_encrypt: Cbc, Encrypt;
    taes_cbc_decrypt: Cbc, Decrypt;
    taes_taes_encrypt: Taes, Encrypt;
    taes_taes_decrypt: Taes, Decrypt;
}
