//! RustCrypto's IGE over our AES, for `taes.IGE` and for Telethon.

use std::sync::Arc;

use pyo3::prelude::*;
use taes::traits::cipher::{BlockModeDecrypt, BlockModeEncrypt, InOutBuf, InnerIvInit, IvState};
use taes::{Aes, Block, Direction, Error};
use zeroize::Zeroizing;

use crate::aes::{Key, expand};
use crate::buffer::Input;
use crate::error::ParameterError;
use crate::output::{Buffers, Outcome, transform_exactly};

/// The last block of ciphertext, and then the last of plaintext.
type Previous = [u8; 32];

fn read_iv(iv: &[u8]) -> PyResult<Previous> {
    iv.try_into().map_err(|_| {
        ParameterError::new_err(format!("IGE's IV must be 32 bytes, not {}", iv.len()))
    })
}

/// Takes the whole blocks of `data`, and returns the IV that continues them.
fn blocks(aes: &Aes, iv: &Previous, direction: Direction, data: InOutBuf<'_, '_, u8>) -> Previous {
    let (blocks, _) = data.into_chunks();
    if direction == Direction::Encrypt {
        let mut mode = ige::Encryptor::inner_iv_init(aes, iv.into());
        mode.encrypt_blocks_inout(blocks);
        mode.iv_state().0
    } else {
        let mut mode = ige::Decryptor::inner_iv_init(aes, iv.into());
        mode.decrypt_blocks_inout(blocks);
        mode.iv_state().0
    }
}

/// One whole message.
fn whole(
    aes: &Aes,
    iv: &Previous,
    direction: Direction,
    data: Buffers<'_>,
) -> Result<usize, Error> {
    let length = data.input().len();
    if !length.is_multiple_of(16) {
        return Err(Error::PartialBlock);
    }
    blocks(aes, iv, direction, data.for_rust_crypto());
    Ok(length)
}

/// The key, and the IV at some point of a message.
#[derive(Clone)]
pub struct Ige {
    aes: Arc<Aes>,
    previous: Zeroizing<Previous>,
}

impl Ige {
    pub fn new(key: Key, iv: &[u8]) -> PyResult<Self> {
        let (aes, previous) = (key.0, read_iv(iv)?.into());
        Ok(Ige { aes, previous })
    }

    /// One whole message.
    pub fn apply(&self, direction: Direction, buffers: Buffers<'_>) -> Result<usize, Error> {
        whole(&self.aes, &self.previous, direction, buffers)
    }
}

/// A message in pieces of any size.
pub struct IgeStream {
    ige: Ige,
    direction: Direction,
    /// The start of a block, of which `held` bytes have come.
    block: Zeroizing<Block>,
    held: usize,
}

impl IgeStream {
    pub fn new(ige: Ige, direction: Direction) -> Self {
        IgeStream {
            ige,
            direction,
            block: Zeroizing::default(),
            held: 0,
        }
    }

    /// The bytes that an [`update`](Self::update) of `length` writes.
    pub fn update_len(&self, length: usize) -> usize {
        (self.held + length) & !15
    }

    pub fn update(&mut self, mut input: &[u8], output: &mut [u8]) -> usize {
        let ready = self.update_len(input.len());
        if ready > 0 {
            let (front, back) = output[..ready].split_at_mut(self.held);
            front.copy_from_slice(&self.block[..self.held]);
            back.copy_from_slice(&input[..back.len()]);
            (input, self.held) = (&input[back.len()..], 0);
            let Ige { aes, previous } = &mut self.ige;
            **previous = blocks(aes, previous, self.direction, (&mut output[..ready]).into());
        }
        self.block[self.held..][..input.len()].copy_from_slice(input);
        self.held += input.len();
        ready
    }

    pub fn finish(&self) -> Result<usize, Error> {
        (self.held == 0).then_some(0).ok_or(Error::PartialBlock)
    }
}

fn once<'py>(
    py: Python<'py>,
    way: Direction,
    data: Input<'py>,
    key: &[u8],
    iv: &[u8],
) -> Outcome<'py> {
    let (aes, iv) = (expand(key)?, read_iv(iv)?);
    // SAFETY: `whole` writes every block, and IGE reads no output.
    unsafe { transform_exactly(py, data, None, |it| whole(&aes, &iv, way, it).map(drop)) }
}

/// Encrypts whole blocks in IGE mode, called as in cryptg.
#[pyfunction]
pub fn encrypt_ige<'py>(
    py: Python<'py>,
    plain: Input<'py>,
    key: Input<'_>,
    iv: Input<'_>,
) -> Outcome<'py> {
    once(py, Direction::Encrypt, plain, &key, &iv)
}

/// Decrypts whole blocks in IGE mode, called as in cryptg.
#[pyfunction]
pub fn decrypt_ige<'py>(
    py: Python<'py>,
    cipher: Input<'py>,
    key: Input<'_>,
    iv: Input<'_>,
) -> Outcome<'py> {
    once(py, Direction::Decrypt, cipher, &key, &iv)
}
