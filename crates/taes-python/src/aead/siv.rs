//! SIV (RFC 5297), from our CMAC and CTR.

use pyo3::prelude::*;
use taes::mode::{Cmac, Ctr, Mode};
use taes::{Aes, Block, Direction, Error, InOut};
use zeroize::Zeroizing;

use super::call::{Call, Scheme};
use crate::aes::expand;
use crate::error::ParameterError;
use crate::gcm::TAG;

/// S2V takes 127 strings, of which the plaintext is one.
pub const MOST_HEADERS: usize = 126;

pub struct Siv {
    mac_key: Aes,
    counter_key: Aes,
}

impl Siv {
    pub fn new(key: &[u8]) -> PyResult<Self> {
        if !matches!(key.len(), 32 | 48 | 64) {
            return Err(ParameterError::new_err(format!(
                "the key has {} bytes; SIV takes two AES keys, so give one of 32, 48 or 64",
                key.len()
            )));
        }
        let (first, second) = key.split_at(key.len() / 2);
        Ok(Siv {
            mac_key: expand(first)?,
            counter_key: expand(second)?,
        })
    }

    /// S2V, but for its last step: the tag of the CMAC that this returns is the synthetic IV.
    fn s2v(&self, headers: &[&[u8]], plain: &[u8]) -> Cmac<&Aes> {
        let mut cmac = Cmac::new(&self.mac_key);
        let mut tag_of = |bytes: &[u8]| {
            cmac.update(bytes);
            u128::from_be_bytes(cmac.finish())
        };
        let mut sum = Zeroizing::new(tag_of(&[0; 16]));
        for header in headers {
            *sum = double(*sum) ^ tag_of(header);
        }
        let mut last = Zeroizing::new([0; 16]);
        if let Some((body, end)) = plain.split_last_chunk() {
            cmac.update(body);
            *last = *end;
        } else {
            last[..plain.len()].copy_from_slice(plain);
            last[plain.len()] = 0x80;
            *sum = double(*sum);
        }
        *last = (u128::from_be_bytes(*last) ^ *sum).to_be_bytes();
        cmac.update(&*last);
        cmac
    }

    fn ctr(&self, iv: &Block, input: &[u8], output: &mut [u8]) -> Result<(), Error> {
        let counter = u128::from_be_bytes(*iv) & !(1 << 63 | 1 << 31);
        Ctr::new(&self.counter_key, &counter.to_be_bytes()).encrypt(InOut::new(input, output)?)
    }
}

/// Multiplies by x, as CMAC does for its subkeys.
fn double(value: u128) -> u128 {
    let carry = (value.cast_signed() >> 127).cast_unsigned();
    (value << 1) ^ (carry & 0x87)
}

// SAFETY: CTR writes the whole body, before the MAC reads any of it.
unsafe impl Scheme for Siv {
    fn check(&self, call: Call<'_>) -> PyResult<()> {
        if call.headers.len() > MOST_HEADERS {
            return Err(ParameterError::new_err(format!(
                "SIV is secure for at most {MOST_HEADERS} items of associated data; join some"
            )));
        }
        Ok(())
    }

    /// The IV serves as the tag, and comes first.
    fn run(&self, call: Call<'_>, out: &mut [u8]) -> Result<(), Error> {
        if call.direction == Direction::Encrypt {
            let iv = self.s2v(call.headers, call.data).finish();
            out[..TAG].copy_from_slice(&iv);
            return self.ctr(&iv, call.data, &mut out[TAG..]);
        }
        let (iv, ciphertext) = call.data.split_first_chunk().ok_or(Error::Tag)?;
        self.ctr(iv, ciphertext, out)?;
        self.s2v(call.headers, out).verify(iv)
    }
}
