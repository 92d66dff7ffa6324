//! The ciphers that take a nonce: our GCM, CCM and OCB, and RustCrypto's GCM-SIV over our AES.

use std::ops::RangeInclusive;

use aes_gcm_siv::AesGcmSiv;
use aes_gcm_siv::aead::AeadInOut;
use pyo3::prelude::*;
use taes::mode::Gcm;
use taes::mode::internals::{CcmOnePass, Ocb, OcbOnePass};
use taes::traits::cipher::InOutBuf;
use taes::traits::{Aes128, Aes192, Aes256};
use taes::{Aes, Block, Direction, Error, InOut};

use super::call::{Call, Scheme};
use crate::error::{LengthError, ParameterError};

impl<'a> Call<'a> {
    fn nonce(self) -> &'a [u8] {
        self.headers[0]
    }

    fn aad(self) -> &'a [u8] {
        self.headers[1]
    }

    #[inline]
    fn check_nonce(self, lengths: RangeInclusive<usize>, rule: &str) -> PyResult<()> {
        match self.nonce().len() {
            length if lengths.contains(&length) => Ok(()),
            length => Err(ParameterError::new_err(format!(
                "the nonce must be {rule}, not {length}"
            ))),
        }
    }

    /// Refuses a plaintext, or associated data, of `1 << bits` bytes or more.
    fn check_lengths(self, tag_len: usize, bits: usize, aad_bits: usize) -> PyResult<()> {
        let plain = match self.direction {
            Direction::Encrypt => self.data.len(),
            Direction::Decrypt => self.data.len().saturating_sub(tag_len),
        };
        let lengths = [
            (plain, bits, "data"),
            (self.aad().len(), aad_bits, "associated data"),
        ];
        match lengths.iter().find(|it| it.0 as u128 >> it.1 != 0) {
            None => Ok(()),
            Some((length, bits, what)) => Err(LengthError::new_err(format!(
                "the {what} is too long for this cipher and a nonce of {} bytes: it has {length} bytes, \
                 and must have fewer than 2**{bits}; split it, or use a sealed file",
                self.nonce().len()
            ))),
        }
    }

    /// The text's input and output, and its tag.
    #[inline]
    fn split(self, out: &'a mut [u8]) -> (&'a [u8], &'a mut [u8], Tag<'a>) {
        let length = self.data.len().min(out.len());
        let ((input, given), (output, room)) =
            (self.data.split_at(length), out.split_at_mut(length));
        let tag = match self.direction {
            Direction::Encrypt => Tag::Room(room),
            Direction::Decrypt => Tag::Given(given),
        };
        (input, output, tag)
    }
}

/// What follows the text.
enum Tag<'a> {
    Room(&'a mut [u8]),
    Given(&'a [u8]),
}

// SAFETY: GCM writes the whole body, and reads no output before writing it.
unsafe impl Scheme for Gcm {
    #[inline]
    fn check(&self, call: Call<'_>) -> PyResult<()> {
        call.check_nonce(8..=128, "between 8 and 128 bytes, best 12")
    }

    #[inline]
    fn run(&self, call: Call<'_>, out: &mut [u8]) -> Result<(), Error> {
        if call.direction == Direction::Decrypt {
            let (body, tag) = call.data.split_at(out.len());
            return self.decrypt(call.nonce(), call.aad(), InOut::new(body, out)?, tag);
        }
        let (body, tag) = out.split_at_mut(call.data.len());
        let data = InOut::new(call.data, body)?;
        tag.copy_from_slice(&self.encrypt(call.nonce(), call.aad(), data)?);
        Ok(())
    }
}

/// GCM-SIV derives a key for each message, as long as the main key.
pub enum GcmSiv {
    Bits128(AesGcmSiv<Aes128>),
    Bits192(AesGcmSiv<Aes192>),
    Bits256(AesGcmSiv<Aes256>),
}

impl GcmSiv {
    pub fn new(aes: Aes) -> Result<Self, Error> {
        Ok(match aes.bits() {
            128 => Self::Bits128(Aes128::try_from(aes)?.into()),
            192 => Self::Bits192(Aes192::try_from(aes)?.into()),
            _ => Self::Bits256(Aes256::try_from(aes)?.into()),
        })
    }

    /// Encrypting sets `tag`, and decrypting checks it.
    pub fn detached(
        &self,
        way: Direction,
        nonce: &[u8; 12],
        aad: &[u8],
        body: InOutBuf<'_, '_, u8>,
        tag: &mut Block,
    ) -> Result<(), Error> {
        macro_rules! under {
            ($mode:expr) => {
                match way {
                    Direction::Encrypt => ($mode.encrypt_inout_detached(nonce.into(), aad, body))
                        .map(|made| *tag = made.into())
                        .or(Err(Error::TooLong)),
                    Direction::Decrypt => $mode
                        .decrypt_inout_detached(nonce.into(), aad, body, (&*tag).into())
                        .or(Err(Error::Tag)),
                }
            };
        }
        match self {
            Self::Bits128(mode) => under!(mode),
            Self::Bits192(mode) => under!(mode),
            Self::Bits256(mode) => under!(mode),
        }
    }
}

// SAFETY: the crate's counter mode writes the whole body, before the hash reads any of it.
unsafe impl Scheme for GcmSiv {
    fn check(&self, call: Call<'_>) -> PyResult<()> {
        call.check_nonce(12..=12, "12 bytes")?;
        call.check_lengths(self.tag_len(), 35, 35)
    }

    fn run(&self, call: Call<'_>, out: &mut [u8]) -> Result<(), Error> {
        let checked = "its length has been checked";
        let (nonce, (input, output, tag)) =
            (call.nonce().try_into().expect(checked), call.split(out));
        let body = InOutBuf::new(input, output).expect("the lengths are equal");
        let tag = match tag {
            Tag::Room(room) => room.try_into().expect(checked),
            Tag::Given(tag) => &mut tag.try_into().expect(checked),
        };
        self.detached(call.direction, nonce, call.aad(), body, tag)
    }
}

pub struct Ccm {
    aes: Aes,
    tag_len: usize,
}

impl Ccm {
    pub fn new(aes: Aes, tag_len: usize) -> PyResult<Self> {
        match tag_len {
            4 | 6 | 8 | 10 | 12 | 14 | 16 => Ok(Ccm { aes, tag_len }),
            _ => Err(ParameterError::new_err(format!(
                "tag_length must be 4, 6, 8, 10, 12, 14 or 16, not {tag_len}"
            ))),
        }
    }
}

// SAFETY: CCM writes the whole body, and reads no output before writing it.
unsafe impl Scheme for Ccm {
    fn tag_len(&self) -> usize {
        self.tag_len
    }

    fn check(&self, call: Call<'_>) -> PyResult<()> {
        call.check_nonce(7..=13, "between 7 and 13 bytes")?;
        // The nonce shares a block with a byte of flags and the data's length.
        call.check_lengths(self.tag_len, 8 * (15 - call.nonce().len()), 64)
    }

    fn run(&self, call: Call<'_>, out: &mut [u8]) -> Result<(), Error> {
        let (aes, (input, output, tag)) = (&self.aes, call.split(out));
        let length = input.len() as u64;
        let mut message = CcmOnePass::new(aes, call.nonce(), self.tag_len, call.aad(), length)?;
        message.apply(aes, call.direction, InOut::new(input, output)?)?;
        match tag {
            Tag::Room(room) => room.copy_from_slice(&message.tag(aes)?[..self.tag_len]),
            Tag::Given(tag) => message.verify(aes, tag)?,
        }
        Ok(())
    }
}

// SAFETY: OCB writes the whole body, and reads no output before writing it.
unsafe impl Scheme for Ocb {
    fn check(&self, call: Call<'_>) -> PyResult<()> {
        call.check_nonce(12..=15, "between 12 and 15 bytes")
    }

    fn run(&self, call: Call<'_>, out: &mut [u8]) -> Result<(), Error> {
        let (input, output, tag) = call.split(out);
        let mut message = OcbOnePass::new(self, call.nonce(), self.tag_len())?;
        message.associate(self, call.aad())?;
        message.apply(self, call.direction, InOut::new(input, output)?)?;
        match tag {
            Tag::Room(room) => room.copy_from_slice(&message.tag(self)),
            Tag::Given(tag) => message.verify(self, tag)?,
        }
        Ok(())
    }
}
