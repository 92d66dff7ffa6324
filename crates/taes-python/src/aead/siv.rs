//! RustCrypto's SIV, over our AES and our CMAC, which takes a whole run of blocks at once.

use std::marker::PhantomData;

use digest::{FixedOutput, FixedOutputReset, MacMarker, Output, OutputSizeUser, Reset, Update};
use pyo3::prelude::*;
use taes::traits::cipher::consts::U16;
use taes::traits::cipher::{InOutBuf, Key, KeyInit, KeySizeUser};
use taes::traits::{Aes128, Aes192, Aes256};
use taes::{Aes, Direction, Error};
use zeroize::Zeroizing;

use super::call::{Call, Scheme};
use crate::error::ParameterError;
use crate::gcm::TAG;

pub const MOST_HEADERS: usize = aes_siv::siv::MAX_HEADERS;

/// Its state changes with each message, so the key is expanded for each, and threads share nothing.
pub struct Siv(Zeroizing<Vec<u8>>);

impl Siv {
    pub fn new(key: &[u8]) -> PyResult<Self> {
        match key.len() {
            32 | 48 | 64 => Ok(Siv(key.to_vec().into())),
            length => Err(ParameterError::new_err(format!(
                "the key has {length} bytes; SIV takes two AES keys, so give one of 32, 48 or 64"
            ))),
        }
    }
}

// SAFETY: the crate's counter mode writes the whole body, before the MAC reads any of it.
unsafe impl Scheme for Siv {
    fn check(&self, call: Call<'_>) -> PyResult<()> {
        if call.headers.len() > MOST_HEADERS {
            return Err(ParameterError::new_err(format!(
                "SIV is secure for at most {MOST_HEADERS} items of associated data; join some"
            )));
        }
        Ok(())
    }

    fn run(&self, call: Call<'_>, out: &mut [u8]) -> Result<(), Error> {
        macro_rules! under {
            ($aes:ty) => {{
                let mode = aes_siv::siv::Siv::<$aes, Cmac<$aes>>::new_from_slice(&self.0);
                let mut mode = mode.expect("its length chose the type");
                // The tag comes first.
                if call.direction == Direction::Encrypt {
                    let (made, output) = out.split_at_mut(TAG);
                    (mode.encrypt_inout_detached(call.headers, pair(call.data, output)))
                        .map(|tag| made.copy_from_slice(&tag))
                        .or(Err(Error::TooLong))
                } else {
                    let (given, input) = call.data.split_first_chunk::<TAG>().ok_or(Error::Tag)?;
                    (mode.decrypt_inout_detached(call.headers, pair(input, out), given.into()))
                        .or(Err(Error::Tag))
                }
            }};
        }
        match self.0.len() {
            32 => under!(Aes128),
            48 => under!(Aes192),
            _ => under!(Aes256),
        }
    }
}

fn pair<'i, 'o>(input: &'i [u8], output: &'o mut [u8]) -> InOutBuf<'i, 'o, u8> {
    InOutBuf::new(input, output).expect("the lengths are equal")
}

/// CMAC for the traits of `digest`, with a key of `C`'s size.
struct Cmac<C>(taes::mode::Cmac<Aes>, PhantomData<C>);

impl<C: KeySizeUser> KeySizeUser for Cmac<C> {
    type KeySize = C::KeySize;
}

impl<C: KeyInit + Into<Aes>> KeyInit for Cmac<C> {
    fn new(key: &Key<Self>) -> Self {
        Cmac(taes::mode::Cmac::new(C::new(key).into()), PhantomData)
    }
}

impl<C> MacMarker for Cmac<C> {}

impl<C> OutputSizeUser for Cmac<C> {
    type OutputSize = U16;
}

impl<C> Update for Cmac<C> {
    fn update(&mut self, data: &[u8]) {
        self.0.update(data);
    }
}

impl<C> Reset for Cmac<C> {
    fn reset(&mut self) {
        self.0.finish();
    }
}

impl<C> FixedOutput for Cmac<C> {
    fn finalize_into(mut self, out: &mut Output<Self>) {
        self.finalize_into_reset(out);
    }
}

impl<C> FixedOutputReset for Cmac<C> {
    fn finalize_into_reset(&mut self, out: &mut Output<Self>) {
        *out = self.0.finish().into();
    }
}
