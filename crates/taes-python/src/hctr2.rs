//! HCTR2, whose tweak comes with each message.

use pyo3::prelude::*;
use taes::Direction::{self, Decrypt, Encrypt};

use crate::aes::Key;
use crate::buffer::Input;
use crate::memory;
use crate::output::{Buffers, Outcome, transform};

/// HCTR2: each bit of a message or its tweak changes all of the ciphertext. Unauthenticated.
///
/// A message has 16 bytes or more, keeps its length, and comes whole: there are no streams. Each
/// call takes a tweak of any length; by Linux's source, dm-crypt's is
/// `number.to_bytes(32, "little")`. Give the key to no other mode.
#[pyclass(module = "taes", name = "HCTR2", frozen)]
pub struct Hctr2(Box<taes::mode::Hctr2>);

impl Hctr2 {
    fn apply<'py>(
        &self,
        py: Python<'py>,
        direction: Direction,
        data: Input<'py>,
        tweak: &[u8],
        out: Option<&Bound<'py, PyAny>>,
    ) -> Outcome<'py> {
        // The tweak may lie within `out`.
        let (tweak, length) = (memory::copy(tweak)?, data.len());
        transform(py, data, out, length, |mut buffers: Buffers<'_>| {
            match direction {
                Encrypt => self.0.encrypt(&tweak, buffers.whole())?,
                Decrypt => self.0.decrypt(&tweak, buffers.whole())?,
            }
            Ok(length)
        })
    }
}

#[pymethods]
impl Hctr2 {
    #[new]
    fn new(key: Key) -> Self {
        Hctr2(Box::new(taes::mode::Hctr2::new((*key.0).clone())))
    }

    /// Encrypts a whole message.
    fn encrypt<'py>(&self, py: Python<'py>, data: Input<'py>, tweak: Input<'_>) -> Outcome<'py> {
        self.apply(py, Encrypt, data, &tweak, None)
    }

    /// Decrypts a whole message.
    fn decrypt<'py>(&self, py: Python<'py>, data: Input<'py>, tweak: Input<'_>) -> Outcome<'py> {
        self.apply(py, Decrypt, data, &tweak, None)
    }

    /// Encrypts a whole message into `out`, which may be `data`, and returns the byte count.
    fn encrypt_into<'py>(
        &self,
        py: Python<'py>,
        data: Input<'py>,
        tweak: Input<'_>,
        out: &Bound<'py, PyAny>,
    ) -> Outcome<'py> {
        self.apply(py, Encrypt, data, &tweak, Some(out))
    }

    /// Decrypts a whole message into `out`, which may be `data`, and returns the byte count.
    fn decrypt_into<'py>(
        &self,
        py: Python<'py>,
        data: Input<'py>,
        tweak: Input<'_>,
        out: &Bound<'py, PyAny>,
    ) -> Outcome<'py> {
        self.apply(py, Decrypt, data, &tweak, Some(out))
    }
}
