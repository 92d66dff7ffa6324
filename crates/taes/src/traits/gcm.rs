//! GCM behind the traits of `aead`.

use core::marker::PhantomData;

pub use aead::Key;
use aead::array::{Array, ArraySize};
use aead::consts::{U12, U16};
use aead::inout::InOutBuf;
use aead::{AeadCore, AeadInOut, KeyInit, KeySizeUser, TagPosition};
use zeroize::ZeroizeOnDrop;

use super::{Aes128, Aes192, Aes256};
use crate::Aes;
use crate::mode::Gcm;

/// A nonce of `N` bytes. It must never be used twice with one key.
pub type Nonce<N> = Array<u8, N>;
/// A full tag.
pub type Tag = Array<u8, U16>;

/// AES-128-GCM with a 96-bit nonce.
pub type Aes128Gcm = AesGcm<Aes128, U12>;
/// AES-192-GCM with a 96-bit nonce.
pub type Aes192Gcm = AesGcm<Aes192, U12>;
/// AES-256-GCM with a 96-bit nonce.
pub type Aes256Gcm = AesGcm<Aes256, U12>;

/// [`Gcm`] for the traits of `aead`, with the key size of `C` and a nonce of `N` bytes.
///
/// ```
/// use taes::traits::aead::{Aead, KeyInit};
/// use taes::traits::Aes256Gcm;
///
/// let cipher = Aes256Gcm::new(&[7; 32].into());
/// let nonce = [1; 12].into();
/// let sealed = cipher.encrypt(&nonce, &b"attack at dawn"[..])?;
/// assert_eq!(cipher.decrypt(&nonce, &sealed[..])?, b"attack at dawn");
/// # Ok::<(), taes::traits::aead::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct AesGcm<C, N>(Gcm, PhantomData<(C, N)>);

impl<C: Into<Aes>, N> From<C> for AesGcm<C, N> {
    fn from(cipher: C) -> Self {
        Self(Gcm::new(cipher.into()), PhantomData)
    }
}

impl<C: KeySizeUser, N> KeySizeUser for AesGcm<C, N> {
    type KeySize = C::KeySize;
}

impl<C: KeyInit + Into<Aes>, N> KeyInit for AesGcm<C, N> {
    fn new(key: &Key<Self>) -> Self {
        Self::from(C::new(key))
    }
}

impl<C, N: ArraySize> AeadCore for AesGcm<C, N> {
    type NonceSize = N;
    type TagSize = U16;
    const TAG_POSITION: TagPosition = TagPosition::Postfix;
}

impl<C, N: ArraySize> AeadInOut for AesGcm<C, N> {
    fn encrypt_inout_detached(
        &self,
        nonce: &Nonce<N>,
        associated_data: &[u8],
        buffer: InOutBuf<'_, '_, u8>,
    ) -> aead::Result<Tag> {
        let data = buffer.into_out_with_copied_in();
        let tag = self.0.encrypt(nonce, associated_data, data);
        tag.map(Array).map_err(|_| aead::Error)
    }

    fn decrypt_inout_detached(
        &self,
        nonce: &Nonce<N>,
        associated_data: &[u8],
        buffer: InOutBuf<'_, '_, u8>,
        tag: &Tag,
    ) -> aead::Result<()> {
        let data = buffer.into_out_with_copied_in();
        let verdict = self.0.decrypt(nonce, associated_data, data, tag);
        verdict.map_err(|_| aead::Error)
    }
}

impl<C, N> ZeroizeOnDrop for AesGcm<C, N> {}
