//! The ciphers that take a nonce: our GCM, and RustCrypto's modes over our AES.
//!
//! Those crates have the sizes of key, nonce and tag in their types, so each call picks its type.

use std::hint::black_box;
use std::mem::MaybeUninit;
use std::ops::RangeInclusive;

use aes_gcm_siv::AesGcmSiv;
use aes_gcm_siv::aead::AeadInOut;
use pyo3::prelude::*;
use taes::mode::Gcm;
use taes::traits::cipher::consts::{U4, U6, U7, U8, U9, U10, U11, U12, U13, U14, U15, U16};
use taes::traits::cipher::typenum::Unsigned;
use taes::traits::cipher::{
    Block, BlockCipherDecClosure, BlockCipherDecrypt, BlockCipherEncClosure, BlockCipherEncrypt,
    BlockSizeUser, InOutBuf,
};
use taes::traits::{Aes128, Aes192, Aes256};
use taes::{Aes, Direction, Error, InOut};
use zeroize::Zeroizing;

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

    /// Runs a mode of RustCrypto's whose tag follows the ciphertext.
    fn through(self, mode: &impl AeadInOut, out: &mut [u8]) -> Result<(), Error> {
        let nonce = self.nonce().try_into().expect("its length chose the type");
        let length = self.data.len().min(out.len());
        let ((input, given), (output, made)) =
            (self.data.split_at(length), out.split_at_mut(length));
        let body = InOutBuf::new(input, output).expect("the lengths are equal");
        match self.direction {
            Direction::Encrypt => (mode.encrypt_inout_detached(nonce, self.aad(), body))
                .map(|tag| made.copy_from_slice(&tag))
                .or(Err(Error::TooLong)),
            Direction::Decrypt => {
                let tag = given.try_into().expect("its length chose the type");
                (mode.decrypt_inout_detached(nonce, self.aad(), body, tag)).or(Err(Error::Tag))
            }
        }
    }
}

/// Runs `$work` with the type `$size` set to whichever of `$choices` has the value `$number`.
macro_rules! with_size {
    ($size:ident = $number:expr, among [$($choices:ty),+], $work:expr) => {
        match $number {
            $(<$choices>::USIZE => {
                type $size = $choices;
                $work
            })+
            _ => unreachable!("the size has been checked"),
        }
    };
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
}

// SAFETY: the crate's counter mode writes the whole body, before the hash reads any of it.
unsafe impl Scheme for GcmSiv {
    fn check(&self, call: Call<'_>) -> PyResult<()> {
        call.check_nonce(12..=12, "12 bytes")?;
        call.check_lengths(self.tag_len(), 35, 35)
    }

    fn run(&self, call: Call<'_>, out: &mut [u8]) -> Result<(), Error> {
        match self {
            Self::Bits128(mode) => call.through(mode, out),
            Self::Bits192(mode) => call.through(mode, out),
            Self::Bits256(mode) => call.through(mode, out),
        }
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

// SAFETY: the crate's counter mode writes the whole body, before the MAC reads any of it.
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
        with_size!(Tag = self.tag_len, among [U4, U6, U8, U10, U12, U14, U16], {
            with_size!(Nonce = call.nonce().len(), among [U7, U8, U9, U10, U11, U12, U13], {
                // A copy, as the traits for a reference lack the quick path for one block.
                call.through(&ccm::Ccm::<_, Tag, Nonce>::from(self.aes.clone()), out)
            })
        })
    }
}

pub struct Ocb(pub Aes);

impl Ocb {
    /// A message of up to `2^n` blocks needs `n` masks.
    const MASKS: usize = if usize::BITS < 64 { 27 } else { 32 };
}

// SAFETY: the crate starts on each block by writing it, as its input XORed with a mask.
unsafe impl Scheme for Ocb {
    fn check(&self, call: Call<'_>) -> PyResult<()> {
        call.check_nonce(12..=15, "between 12 and 15 bytes")?;
        call.check_lengths(self.tag_len(), Self::MASKS + 4, Self::MASKS + 4)
    }

    fn run(&self, call: Call<'_>, out: &mut [u8]) -> Result<(), Error> {
        with_size!(Nonce = call.nonce().len(), among [U12, U13, U14, U15], {
            // The crate does not wipe its masks, which are secret, so all its memory is wiped.
            let mut room = Zeroizing::new(MaybeUninit::uninit());
            let mode = ocb3::Ocb3::<_, Nonce, U16, { Ocb::MASKS }>::from(InMemory(&self.0));
            call.through(&*room.write(mode), out)
        })
    }
}

/// The cipher, with each result sent through memory. Otherwise the compiler takes OCB's blocks apart
/// into bytes, and decryption takes twice as long.
struct InMemory<'a>(&'a Aes);

impl BlockSizeUser for InMemory<'_> {
    type BlockSize = U16;
}

impl BlockCipherEncrypt for InMemory<'_> {
    fn encrypt_with_backend(&self, f: impl BlockCipherEncClosure<BlockSize = U16>) {
        self.0.encrypt_with_backend(f);
    }

    #[inline(always)]
    fn encrypt_block(&self, block: &mut Block<Self>) {
        BlockCipherEncrypt::encrypt_block(self.0, block);
        black_box(block);
    }
}

impl BlockCipherDecrypt for InMemory<'_> {
    fn decrypt_with_backend(&self, f: impl BlockCipherDecClosure<BlockSize = U16>) {
        self.0.decrypt_with_backend(f);
    }

    #[inline(always)]
    fn decrypt_block(&self, block: &mut Block<Self>) {
        BlockCipherDecrypt::decrypt_block(self.0, block);
        black_box(block);
    }
}
