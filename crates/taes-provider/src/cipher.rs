//! What OpenSSL asks of a cipher.

use taes::Direction;

use crate::buffers::Buffers;
use crate::error::{Reason, Result};
use crate::param::Param;

/// The longest IV, as in the default provider's GCM.
pub const MAX_IV: usize = 128;

/// The state behind one `EVP_CIPHER_CTX`. The calls that take buffers return the bytes written.
pub trait Cipher: Clone {
    /// The parameters of [`get`](Self::get) and [`set`](Self::set), with an end mark.
    const GETTABLE: &[Param];
    const SETTABLE: &[Param];

    fn new(spec: Spec) -> Self;

    /// Called first by `EVP_CipherInit`, if that has a key. It leaves no copy on the stack.
    fn set_key(&mut self, direction: Direction, key: &[u8]) -> Result;

    /// Called next, with or without a key. The key and the IV may come in separate calls of
    /// `EVP_CipherInit`, in either order.
    fn start(&mut self, direction: Direction, iv: Option<&[u8]>) -> Result;

    fn update(&mut self, buffers: Buffers) -> Result<usize>;

    fn finish(&mut self, buffers: Buffers) -> Result<usize>;

    /// `EVP_Cipher`, which neither holds bytes back nor pads.
    fn raw(&mut self, buffers: Buffers) -> Result<usize>;

    fn get(&mut self, name: &[u8], param: &mut Param) -> Result;

    fn set(&mut self, name: &[u8], param: &Param) -> Result;
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Taes,
    Ecb,
    Cbc,
    Cfb,
    Cfb8,
    Ofb,
    Ctr,
    Xts,
    Gcm,
}

/// What a cipher's name fixes.
#[derive(Clone, Copy)]
pub struct Spec {
    pub kind: Kind,
    pub bits: usize,
}

impl Spec {
    pub const GETTABLE: &[Param] = &[
        Param::uint(c"mode"),
        Param::size(c"keylen"),
        Param::size(c"ivlen"),
        Param::size(c"blocksize"),
        Param::int(c"aead"),
        Param::int(c"custom-iv"),
        Param::END,
    ];

    /// Newer versions of OpenSSL ask about more features, and take an unanswered one as absent.
    pub fn get(self, name: &[u8], param: &mut Param) -> Result {
        param.set_number(match name {
            b"mode" => self.evp_mode(),
            b"keylen" => self.key_len(),
            b"ivlen" => self.iv_len(),
            b"blocksize" => self.block_size(),
            b"aead" => (self.kind == Kind::Gcm).into(),
            b"custom-iv" => matches!(self.kind, Kind::Gcm | Kind::Xts).into(),
            _ => return Ok(()),
        })
    }

    pub fn key_len(self) -> usize {
        self.bits / 8 * if self.kind == Kind::Xts { 2 } else { 1 }
    }

    pub fn check_key(self, key: &[u8]) -> Result {
        (key.len() == self.key_len())
            .then_some(())
            .ok_or(Reason::KeyLength)
    }

    pub fn iv_len(self) -> usize {
        match self.kind {
            Kind::Ecb => 0,
            Kind::Gcm => 12,
            _ => 16,
        }
    }

    /// Callers give `EVP_CipherFinal` one block of room, and ciphertext stealing writes up to 31
    /// bytes there. So T-AES claims 32, which is `EVP_MAX_BLOCK_LENGTH`.
    fn block_size(self) -> usize {
        match self.kind {
            Kind::Taes => 32,
            Kind::Ecb | Kind::Cbc => 16,
            _ => 1,
        }
    }

    /// `EVP_CIPH_ECB_MODE` and its like. T-AES is none of them.
    fn evp_mode(self) -> usize {
        match self.kind {
            Kind::Taes => 0,
            Kind::Ecb => 1,
            Kind::Cbc => 2,
            Kind::Cfb | Kind::Cfb8 => 3,
            Kind::Ofb => 4,
            Kind::Ctr => 5,
            Kind::Gcm => 6,
            Kind::Xts => 0x10001,
        }
    }
}
