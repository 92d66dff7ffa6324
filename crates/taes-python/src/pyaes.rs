//! `taes.pyaes.AES`, and the bulk calls on which the modes of `taes.pyaes` keep their state.

use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict, PyTuple};
use taes::Aes;
use taes::mode::internals::CfbSegments;
use taes::mode::{Cbc, Cfb, Cfb8, Ctr, Ecb, Mode, Ofb};

use crate::block;
use crate::buffer::Input;
use crate::memory::{self, Bytes};
use crate::mode::direction;
use crate::output::to_bytes;

/// The AES block cipher, on sequences of 16 integers.
#[pyclass(module = "taes.pyaes.aes", name = "AES", subclass, dict, weakref)]
pub struct PyaesAes(Option<Box<Aes>>);

impl PyaesAes {
    fn aes(&self) -> PyResult<&Aes> {
        self.0
            .as_deref()
            .ok_or_else(|| PyTypeError::new_err("AES.__init__ has not been called"))
    }
}

fn apply<'py>(
    py: Python<'py>,
    mut mode: impl Mode + Send,
    decrypt: bool,
    data: &[u8],
) -> Bytes<'py> {
    to_bytes(py, data, data.len(), |mut buffers| {
        mode.apply(direction(decrypt), buffers.whole())
            .map(|()| data.len())
    })
}

/// `data` XOR `keystream`, as far as the shorter reaches.
#[pyfunction]
pub fn xor<'py>(py: Python<'py>, data: &[u8], keystream: &[u8]) -> Bytes<'py> {
    let length = data.len().min(keystream.len());
    to_bytes(py, &data[..length], length, |buffers| {
        buffers.xor(keystream);
        Ok(length)
    })
}

#[pymethods]
impl PyaesAes {
    // The key goes to `__init__`, so that a subclass may take other arguments, as with pyaes.
    #[new]
    #[pyo3(signature = (*_args, **_kwargs), text_signature = "(key)")]
    fn new(_args: &Bound<'_, PyTuple>, _kwargs: Option<&Bound<'_, PyDict>>) -> Self {
        PyaesAes(None)
    }

    fn __init__(&mut self, key: &Bound<'_, PyAny>) -> PyResult<()> {
        let invalid = || PyValueError::new_err("Invalid key size");
        if !matches!(key.len()?, 16 | 24 | 32) {
            return Err(invalid());
        }
        let aes = Aes::new(&key.extract::<Input<'_>>()?).map_err(|_| invalid())?;
        self.0 = Some(Box::new(aes));
        Ok(())
    }

    #[classattr]
    fn number_of_rounds() -> std::collections::BTreeMap<u8, u8> {
        [(16, 10), (24, 12), (32, 14)].into()
    }

    /// Encrypts 16 integers into a list of 16.
    fn encrypt<'py>(&self, plaintext: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
        let mut block = block::read(plaintext)?;
        self.aes()?.encrypt_block(&mut block);
        block::to_list(plaintext.py(), block)
    }

    /// Decrypts 16 integers into a list of 16.
    fn decrypt<'py>(&self, ciphertext: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
        let mut block = block::read(ciphertext)?;
        self.aes()?.decrypt_block(&mut block);
        block::to_list(ciphertext.py(), block)
    }

    fn __reduce__<'py>(this: &Bound<'py, Self>) -> PyResult<impl IntoPyObject<'py> + use<'py>> {
        let (py, cipher) = (this.py(), this.try_borrow()?);
        let aes = cipher.aes()?;
        // A schedule starts with its key.
        let key = PyBytes::new(py, &aes.round_keys().as_flattened()[..aes.bits() / 8]);
        let new = py.import("copyreg")?.getattr("__newobj__")?;
        Ok((new, (this.get_type(),), (key, this.getattr("__dict__")?)))
    }

    fn __setstate__(
        this: &Bound<'_, Self>,
        state: (Bound<'_, PyAny>, Bound<'_, PyDict>),
    ) -> PyResult<()> {
        this.try_borrow_mut()?.__init__(&state.0)?;
        this.getattr("__dict__")?
            .call_method1("update", (state.1,))
            .map(drop)
    }

    fn _ecb<'py>(&self, py: Python<'py>, decrypt: bool, data: &[u8]) -> Bytes<'py> {
        apply(py, Ecb::new(self.aes()?), decrypt, data)
    }

    fn _cbc<'py>(&self, iv: &Bound<'py, PyAny>, decrypt: bool, data: &[u8]) -> Bytes<'py> {
        let mode = Cbc::new(self.aes()?, &block::read(iv)?);
        apply(iv.py(), mode, decrypt, data)
    }

    fn _ofb<'py>(&self, iv: &Bound<'py, PyAny>, data: &[u8]) -> Bytes<'py> {
        let mode = Ofb::new(self.aes()?, &block::read(iv)?);
        apply(iv.py(), mode, false, data)
    }

    fn _cfb<'py>(
        &self,
        iv: &Bound<'py, PyAny>,
        size: usize,
        decrypt: bool,
        data: &[u8],
    ) -> Bytes<'py> {
        let (py, aes, iv) = (iv.py(), self.aes()?, block::read(iv)?);
        match size {
            1 => apply(py, Cfb8::new(aes, &iv), decrypt, data),
            16 => apply(py, Cfb::new(aes, &iv), decrypt, data),
            _ => {
                let mut cfb = CfbSegments::new(&iv, size)
                    .ok_or_else(|| PyValueError::new_err("segment_size must be 1 to 16 bytes"))?;
                to_bytes(py, data, data.len(), |mut buffers| {
                    cfb.apply(aes, direction(decrypt), buffers.whole());
                    Ok(data.len())
                })
            }
        }
    }

    /// CTR from `state`: the next counter block, and then any keystream left from the last call.
    /// Returns the output and the new state.
    fn _ctr<'py>(
        &self,
        py: Python<'py>,
        state: &[u8],
        data: &[u8],
    ) -> PyResult<(Bound<'py, PyBytes>, Bound<'py, PyBytes>)> {
        let (start, spare) = state
            .split_first_chunk()
            .ok_or_else(|| PyValueError::new_err("wrong block length"))?;
        let (head, body) = data.split_at(spare.len().min(data.len()));
        let mut ctr = Ctr::new(self.aes()?, start);
        let mut next = [0; 32];
        let (end, unused) = next.split_at_mut(16);
        let unused = &mut unused[..body.len().wrapping_neg() % 16];
        let output = to_bytes(py, data, data.len(), |mut buffers| {
            buffers.part(0..head.len()).xor(spare);
            ctr.encrypt(buffers.part(head.len()..data.len()).whole())?;
            ctr.encrypt(&mut *unused)?;
            Ok(data.len())
        })?;
        if body.is_empty() {
            return Ok((output, memory::bytes(py, &[start, &spare[head.len()..]])?));
        }
        let blocks = body.len().div_ceil(16) as u128;
        let counter = u128::from_be_bytes(*start).wrapping_add(blocks);
        end.copy_from_slice(&counter.to_be_bytes());
        let length = 16 + unused.len();
        Ok((output, PyBytes::new(py, &next[..length])))
    }
}
