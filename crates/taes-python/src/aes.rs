//! The expanded key, and CMAC.

use std::sync::Arc;

use pyo3::prelude::*;
use pyo3::types::PyBytes;
use taes::Backend;

use crate::buffer::Input;
use crate::error::{self, unshared};
use crate::gil::run;
use crate::memory::Bytes;

/// The names of the backends that this CPU runs, the automatic choice first.
#[pyfunction]
pub fn backends() -> Vec<&'static str> {
    Backend::available().map(Backend::name).collect()
}

/// An expanded key of 16, 24 or 32 bytes, which encrypts single blocks.
///
/// Every mode takes one in place of the key's bytes, and the key is then expanded only once.
/// With a 16-byte `tweak` it is the T-AES block cipher. `backend` is one of `backends()`.
#[pyclass(module = "taes", name = "AES", frozen)]
pub struct Aes(Arc<taes::Aes>);

#[pymethods]
impl Aes {
    #[new]
    #[pyo3(signature = (key, *, tweak = None, backend = "auto"))]
    fn new(key: Input<'_>, tweak: Option<Input<'_>>, backend: &str) -> PyResult<Self> {
        let backend = Backend::by_name(backend).map_err(error::cipher)?;
        let aes = taes::Aes::with_backend(&key, backend).map_err(error::cipher)?;
        Ok(Aes(Arc::new(match tweak {
            Some(tweak) => aes.tweaked(&tweak.block("tweak")?),
            None => aes,
        })))
    }

    /// The key's size: 128, 192 or 256.
    #[getter]
    fn bits(&self) -> usize {
        self.0.bits()
    }

    /// The name of the backend in use.
    #[getter]
    fn backend(&self) -> &'static str {
        self.0.backend().name()
    }

    /// Encrypts one block of 16 bytes.
    fn encrypt_block<'py>(&self, py: Python<'py>, block: Input<'_>) -> Bytes<'py> {
        let mut block = block.block("block")?;
        self.0.encrypt_block(&mut block);
        Ok(PyBytes::new(py, &block))
    }

    /// Decrypts one block of 16 bytes.
    fn decrypt_block<'py>(&self, py: Python<'py>, block: Input<'_>) -> Bytes<'py> {
        let mut block = block.block("block")?;
        self.0.decrypt_block(&mut block);
        Ok(PyBytes::new(py, &block))
    }

    /// The 11, 13 or 15 round keys in FIPS 197's order. They are as secret as the key.
    fn round_keys<'py>(&self, py: Python<'py>) -> Vec<Bound<'py, PyBytes>> {
        let keys = self.0.round_keys();
        keys.iter().map(|key| PyBytes::new(py, key)).collect()
    }

    fn __repr__(&self) -> String {
        format!("<taes.AES, {} bits, on {}>", self.bits(), self.backend())
    }
}

/// An argument that is an `AES` or the bytes of a key.
pub struct Key(pub Arc<taes::Aes>);

impl FromPyObject<'_, '_> for Key {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        if let Ok(aes) = object.cast::<Aes>() {
            return Ok(Key(aes.get().0.clone()));
        }
        Ok(Key(Arc::new(expand(&object.extract::<Input<'_>>()?)?)))
    }
}

#[inline]
pub fn expand(key: &[u8]) -> PyResult<taes::Aes> {
    taes::Aes::new(key).map_err(error::cipher)
}

/// The AES-CMAC of `data` and of all that `update` adds.
#[pyclass(module = "taes", name = "CMAC")]
pub struct Cmac(taes::mode::Cmac<Arc<taes::Aes>>);

impl Cmac {
    fn add(&mut self, py: Python<'_>, data: &[u8]) {
        run(py, data.len(), || self.0.update(data));
    }
}

#[pymethods]
impl Cmac {
    #[new]
    #[pyo3(signature = (key, data = None))]
    fn new(py: Python<'_>, key: Key, data: Option<Input<'_>>) -> Self {
        let mut cmac = Cmac(taes::mode::Cmac::new(key.0));
        if let Some(data) = data {
            cmac.add(py, &data);
        }
        cmac
    }

    /// Adds `data` to the message.
    fn update(this: &Bound<'_, Self>, data: Input<'_>) -> PyResult<()> {
        unshared(this).map(|mut cmac| cmac.add(this.py(), &data))
    }

    /// The 16-byte tag of the message so far.
    fn digest<'py>(this: &Bound<'py, Self>) -> Bytes<'py> {
        Ok(PyBytes::new(this.py(), &unshared(this)?.0.clone().finish()))
    }

    /// Raises `AuthenticationError` unless `tag` is that tag, all 16 bytes of it.
    fn verify(this: &Bound<'_, Self>, tag: Input<'_>) -> PyResult<()> {
        let mut cmac = unshared(this)?.0.clone();
        cmac.verify(&tag).map_err(error::cipher)
    }
}
