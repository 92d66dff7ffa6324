//! `taes.aead`: keys that take a nonce with each message, as `cryptography`'s classes do.

mod call;
mod schemes;
mod siv;

use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::PyList;
use taes::Direction::{Decrypt, Encrypt};
use taes::mode::Gcm;
use taes::mode::internals::Ocb;

use self::call::Call;
pub use self::schemes::GcmSiv;
use crate::aes::expand;
use crate::buffer::Input;
use crate::error::{self, ParameterError};
use crate::gil::call_method;
use crate::memory::Bytes;

const AES_BITS: [usize; 3] = [128, 192, 256];

fn random_key(py: Python<'_>, bits: usize, sizes: [usize; 3]) -> PyResult<Bound<'_, PyAny>> {
    if !sizes.contains(&bits) {
        let [a, b, c] = sizes;
        let message = format!("bit_length must be {a}, {b}, or {c}, not {bits}");
        return Err(ParameterError::new_err(message));
    }
    let (os, length) = (py.import("os")?, (bits / 8).into_bound_py_any(py)?);
    call_method(&os, "urandom", &[length])
}

/// The methods of a class that holds a `Scheme`. They take `$nonce`, if there is one, the data, and
/// `$aad`; from those `$headers` makes a `Call`'s headers.
macro_rules! methods {
    (
        $class:ident, $sizes:expr, |$($nonce:ident)?; $aad:ident: $type:ty| $headers:expr;
        $($constructor:tt)*
    ) => {
        #[pymethods]
        impl $class {
            #[new]
            $($constructor)*

            /// A random key of `bit_length` bits.
            #[staticmethod]
            fn generate_key(py: Python<'_>, bit_length: usize) -> PyResult<Bound<'_, PyAny>> {
                random_key(py, bit_length, $sizes)
            }

            /// The ciphertext of `data`, with a tag over it and `associated_data`.
            #[pyo3(signature = ($($nonce,)? data, $aad))]
            fn encrypt<'py>(
                &self, py: Python<'py>, $($nonce: Input<'_>,)? data: Input<'_>, $aad: $type,
            ) -> Bytes<'py> {
                Call { direction: Encrypt, headers: $headers, data: &data }.answer(py, &*self.0)
            }

            /// The plaintext of what `encrypt` returned. Raises `InvalidTag` if anything differs.
            #[pyo3(signature = ($($nonce,)? data, $aad))]
            fn decrypt<'py>(
                &self, py: Python<'py>, $($nonce: Input<'_>,)? data: Input<'_>, $aad: $type,
            ) -> Bytes<'py> {
                Call { direction: Decrypt, headers: $headers, data: &data }.answer(py, &*self.0)
            }

            /// As `encrypt`, but fills `buf`, which must be just long enough, and returns its length.
            #[pyo3(signature = ($($nonce,)? data, $aad, buf))]
            fn encrypt_into(
                &self, $($nonce: Input<'_>,)? data: Input<'_>, $aad: $type, buf: &Bound<'_, PyAny>,
            ) -> PyResult<usize> {
                Call { direction: Encrypt, headers: $headers, data: &data }.answer_into(&*self.0, buf)
            }

            /// As `decrypt`, but fills `buf`, which must be just long enough, and returns its length.
            ///
            /// Nothing else may read `buf` during the call. If the tag is wrong, it is left as zeros.
            #[pyo3(signature = ($($nonce,)? data, $aad, buf))]
            fn decrypt_into(
                &self, $($nonce: Input<'_>,)? data: Input<'_>, $aad: $type, buf: &Bound<'_, PyAny>,
            ) -> PyResult<usize> {
                Call { direction: Decrypt, headers: $headers, data: &data }.answer_into(&*self.0, buf)
            }
        }
    };
    ($class:ident with a nonce; $($constructor:tt)*) => {
        methods! {
            $class, AES_BITS,
            |nonce; associated_data: Option<Input<'_>>|
                &[&nonce, associated_data.as_deref().unwrap_or_default()];
            $($constructor)*
        }
    };
}

/// AES-GCM under a key of 16, 24 or 32 bytes. A nonce must never be used twice with one key.
#[pyclass(module = "taes.aead", name = "AESGCM", frozen)]
pub struct AesGcm(Box<Gcm>);

methods! {
    AesGcm with a nonce;
    fn new(key: Input<'_>) -> PyResult<Self> {
        Ok(Self(Box::new(Gcm::new(expand(&key)?))))
    }
}

/// AES-GCM-SIV (RFC 8452). A repeated nonce shows only whether the messages were equal.
#[pyclass(module = "taes.aead", name = "AESGCMSIV", frozen)]
pub struct AesGcmSiv(Box<GcmSiv>);

methods! {
    AesGcmSiv with a nonce;
    fn new(key: Input<'_>) -> PyResult<Self> {
        let scheme = GcmSiv::new(expand(&key)?);
        Ok(Self(Box::new(scheme.map_err(error::cipher)?)))
    }
}

/// AES-CCM (SP 800-38C). A nonce must never be used twice with one key.
#[pyclass(module = "taes.aead", name = "AESCCM", frozen)]
pub struct AesCcm(Box<schemes::Ccm>);

methods! {
    AesCcm with a nonce;
    #[pyo3(signature = (key, tag_length = None))]
    fn new(key: Input<'_>, tag_length: Option<usize>) -> PyResult<Self> {
        let scheme = schemes::Ccm::new(expand(&key)?, tag_length.unwrap_or(16))?;
        Ok(Self(Box::new(scheme)))
    }
}

/// AES-OCB3 (RFC 7253). A nonce must never be used twice with one key.
#[pyclass(module = "taes.aead", name = "AESOCB3", frozen)]
pub struct AesOcb3(Box<Ocb>);

methods! {
    AesOcb3 with a nonce;
    fn new(key: Input<'_>) -> PyResult<Self> {
        Ok(Self(Box::new(Ocb::new(expand(&key)?))))
    }
}

/// AES-SIV (RFC 5297) under a key of 32, 48 or 64 bytes. Equal inputs give equal outputs, unless a
/// nonce is the last item of `associated_data`, which is a list.
#[pyclass(module = "taes.aead", name = "AESSIV", frozen)]
pub struct AesSiv(Box<siv::Siv>);

methods! {
    AesSiv, [256, 384, 512],
    |; associated_data: Option<Bound<'_, PyList>>|
        &items(associated_data)?.iter().map(|item| &**item).collect::<Vec<_>>();
    fn new(key: Input<'_>) -> PyResult<Self> {
        siv::Siv::new(&key).map(|scheme| Self(Box::new(scheme)))
    }
}

fn items(list: Option<Bound<'_, PyList>>) -> PyResult<Vec<Input<'_>>> {
    // One item past the limit is enough to have the call refused.
    let items = list.into_iter().flatten().take(siv::MOST_HEADERS + 1);
    items.map(|item| item.extract()).collect()
}
