//! One call that runs any mode, for `check.mjs`.

#![no_std]

use taes::Direction::{Decrypt, Encrypt};
use taes::mode::{Cbc, Cfb, Cfb8, Cmac, Ctr, Ecb, Gcm, Hctr2, Mode, Ofb, Taes, Xts};
use taes::{Aes, Block, Error};

const _: () = assert!(
    cfg!(target_feature = "simd128"),
    "this is to check the SIMD code"
);

/// Converts a message `times` times in place, and returns whether it was accepted. The request has
/// six fields: the mode's name, the key, the IV, the associated data, the tag and the message.
///
/// # Safety
/// `request` points to `len` bytes that the module does not otherwise use.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn convert(request: *mut u8, len: usize, decrypt: bool, times: u32) -> bool {
    // SAFETY: the caller's promise.
    let request = unsafe { core::slice::from_raw_parts_mut(request, len) };
    run(request, decrypt, times).is_ok()
}

/// Splits off a field, which starts with its length in four bytes.
fn field<'a>(request: &mut &'a mut [u8]) -> &'a mut [u8] {
    let prefix = request.split_off_mut(..4).unwrap();
    let len = usize::from_le_bytes(prefix.try_into().unwrap());
    request.split_off_mut(..len).unwrap()
}

fn run(mut request: &mut [u8], decrypt: bool, times: u32) -> Result<(), Error> {
    let [name, key, iv, aad, tag, data] = core::array::from_fn(|_| field(&mut request));
    let direction = if decrypt { Decrypt } else { Encrypt };
    let block = || Block::try_from(&*iv).unwrap();
    let (key, tweak_key) = key.split_at(key.len() / if name == b"xts" { 2 } else { 1 });
    let aes = Aes::new(key)?;
    for _ in 0..times {
        let mut apply = |mode: &mut dyn Mode| mode.apply(direction, data.into());
        match &*name {
            b"ecb" => apply(&mut Ecb::new(&aes))?,
            b"cbc" => apply(&mut Cbc::new(&aes, &block()))?,
            b"cfb" => apply(&mut Cfb::new(&aes, &block()))?,
            b"cfb8" => apply(&mut Cfb8::new(&aes, &block()))?,
            b"ofb" => apply(&mut Ofb::new(&aes, &block()))?,
            b"ctr" => apply(&mut Ctr::new(&aes, &block()))?,
            b"taes" => apply(&mut Taes::new(&aes, &block()))?,
            b"xts" => {
                let tweak_key = Aes::new(tweak_key)?;
                let mut xts = Xts::new(&aes, &tweak_key, data.len())?;
                xts.seek(u128::from_le_bytes(block()));
                xts.apply(direction, data.into())?;
            }
            b"hctr2" if decrypt => Hctr2::new(aes.clone()).decrypt(iv, &mut *data)?,
            b"hctr2" => Hctr2::new(aes.clone()).encrypt(iv, &mut *data)?,
            b"gcm" => {
                let gcm = Gcm::new(aes.clone()).tag_len(tag.len())?;
                match direction {
                    Encrypt => tag.copy_from_slice(&gcm.encrypt(iv, aad, &mut *data)?[..tag.len()]),
                    Decrypt => gcm.decrypt(iv, aad, &mut *data, tag)?,
                }
            }
            b"cmac" => {
                let mut cmac = Cmac::new(&aes);
                cmac.update(data);
                tag.copy_from_slice(&cmac.finish()[..tag.len()]);
            }
            _ => panic!("no such mode"),
        }
    }
    Ok(())
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo<'_>) -> ! {
    core::arch::wasm32::unreachable()
}
