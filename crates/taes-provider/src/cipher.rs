//! What OpenSSL asks of a cipher.

use taes::{Direction, InOut};

use crate::buffers::Buffers;
use crate::error::{Cause, Result, ensure};
use crate::param::Param;
use crate::release::{Release, Walk};

/// The longest IV, as in the default provider's GCM.
pub const MAX_IV: usize = 128;

/// The state behind one `EVP_CIPHER_CTX`. The calls that take buffers return the bytes written.
pub trait Cipher: Clone {
    /// The parameters of [`get`](Self::get) and [`set`](Self::set), in the order in which they are
    /// served. Any other is ignored, as OSSL_PARAM(3) asks.
    const GETTABLE: Listed;
    const SETTABLE: Listed;

    fn new(spec: Spec, release: Release) -> Self;

    /// `EVP_CipherInit`. The key and the IV may come in separate calls, in either order. It leaves
    /// nothing of the key on the stack.
    fn init(&mut self, direction: Direction, key: Option<&[u8]>, iv: Option<&[u8]>) -> Result;

    /// Whether an update of `len` bytes is just a call of [`direct`](Self::direct), as most are.
    fn is_direct(&self, len: usize) -> bool;

    /// Takes `len` bytes, and writes as many.
    fn direct(&mut self, data: InOut<'_>, len: usize) -> Result;

    fn update(&mut self, buffers: Buffers) -> Result<usize>;

    fn finish(&mut self, buffers: Buffers) -> Result<usize>;

    /// `EVP_Cipher`, which neither holds bytes back nor pads.
    fn raw(&mut self, buffers: Buffers) -> Result<usize>;

    fn get(&mut self, name: &[u8], param: &mut Param) -> Result;

    fn set(&mut self, name: &[u8], param: &Param) -> Result;
}

/// The parameters of a context. Each list has an end mark.
pub struct Listed {
    /// Those that are answered or taken.
    pub served: &'static [Param],
    /// Those that a caller is told of, which differ between releases.
    pub shown: fn(Release) -> &'static [Param],
    pub walk: fn(Release) -> Walk,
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
    pub const SERVED: &[Param] = &[
        Param::uint(c"mode"),
        Param::size(c"keylen"),
        Param::size(c"ivlen"),
        Param::size(c"blocksize"),
        Param::int(c"aead"),
        Param::int(c"custom-iv"),
        Param::int(c"cts"),
        Param::int(c"tls-multi"),
        Param::int(c"has-randkey"),
        Param::int(c"encrypt-then-mac"),
        Param::END,
    ];

    /// Those of [`SERVED`](Self::SERVED) that the default provider of `release` lists.
    pub fn shown(release: Release) -> &'static [Param] {
        match release.has_new_lists() {
            true => Self::SERVED,
            false => const { &Param::all_but_last::<10>(Self::SERVED) },
        }
    }

    pub fn get(self, name: &[u8], param: &mut Param) -> Result {
        match name {
            b"mode" => param.set_int(self.evp_mode()),
            b"keylen" => param.set_size(self.key_len()),
            b"ivlen" => param.set_size(self.iv_len()),
            b"blocksize" => param.set_size(self.block_size()),
            b"aead" => param.set_int((self.kind == Kind::Gcm).into()),
            b"custom-iv" => param.set_int(matches!(self.kind, Kind::Gcm | Kind::Xts).into()),
            b"cts" | b"tls-multi" | b"has-randkey" | b"encrypt-then-mac" => param.set_int(0),
            _ => Ok(()),
        }
    }

    pub fn key_len(self) -> usize {
        self.bits / 8 * if self.kind == Kind::Xts { 2 } else { 1 }
    }

    pub fn check_key(self, key: &[u8]) -> Result {
        ensure(key.len() == self.key_len(), Cause::KeyLength)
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
    pub fn block_size(self) -> usize {
        match self.kind {
            Kind::Taes => 32,
            Kind::Ecb | Kind::Cbc => 16,
            _ => 1,
        }
    }

    /// `EVP_CIPH_ECB_MODE` and its like. T-AES is none of them.
    fn evp_mode(self) -> u32 {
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
