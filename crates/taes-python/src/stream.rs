//! A message in pieces of any size.

use std::sync::Arc;

use pyo3::prelude::*;
use pyo3::types::PyBytes;
use taes::mode::{self, Gcm, GcmEncryptor};
use taes_file::Origin;

use crate::buffer::Input;
use crate::error::{self, unshared};
use crate::fork;
use crate::gcm::Message;
use crate::ige::IgeStream;
use crate::memory::{self, Bytes};
use crate::output::{Outcome, to_bytes, transform, transform_apart};

pub type Running = Box<dyn mode::Mode + Send + Sync>;

pub enum State {
    Plain(mode::Stream<Running>),
    Ige(IgeStream),
    /// With the length of its tag.
    GcmEncrypt(GcmEncryptor<Arc<Gcm>>, usize),
    /// No plaintext may leave before the tag is checked, so the ciphertext waits here.
    GcmDecrypt(Arc<Message>, Vec<u8>),
}

/// One message in pieces of any size, from a mode's `encryptor()` or `decryptor()`.
#[pyclass(module = "taes")]
pub struct Stream {
    state: Option<Box<State>>,
    /// If it encrypts under an IV, the only process that may.
    origin: Option<Origin>,
}

impl Stream {
    pub fn new(state: State, origin: Option<Origin>) -> Self {
        let state = Some(Box::new(state));
        Stream { state, origin }
    }

    fn state(&mut self) -> PyResult<&mut Option<Box<State>>> {
        self.origin.as_ref().map_or(Ok(()), fork::check)?;
        Ok(&mut self.state)
    }

    fn feed<'py>(
        &mut self,
        py: Python<'py>,
        data: Input<'py>,
        out: Option<&Bound<'py, PyAny>>,
    ) -> Outcome<'py> {
        let length = data.len();
        match &mut **self.state()?.as_mut().ok_or_else(error::finished)? {
            State::Plain(stream) => {
                let room = stream.update_len(length);
                transform_apart(py, data, out, room, |input, output| {
                    stream.update(input, output)
                })
            }
            State::Ige(stream) => {
                let room = stream.update_len(length);
                transform_apart(py, data, out, room, |input, output| {
                    Ok(stream.update(input, output))
                })
            }
            State::GcmEncrypt(encryptor, _) => transform(py, data, out, length, |mut buffers| {
                encryptor.update(buffers.whole()).map(|()| length)
            }),
            State::GcmDecrypt(_, held) => {
                memory::reserve(held, length)?;
                transform(py, data, out, 0, |buffers| {
                    held.extend_from_slice(buffers.input());
                    Ok(0)
                })
            }
        }
    }
}

#[pymethods]
impl Stream {
    /// Takes the next piece, and returns the output that is ready.
    fn update<'py>(this: &Bound<'py, Self>, data: Input<'py>) -> Outcome<'py> {
        unshared(this)?.feed(this.py(), data, None)
    }

    /// As `update`, but writes to `out` and returns the count. `len(data) + 31` bytes suffice.
    fn update_into<'py>(
        this: &Bound<'py, Self>,
        data: Input<'py>,
        out: &Bound<'py, PyAny>,
    ) -> Outcome<'py> {
        unshared(this)?.feed(out.py(), data, Some(out))
    }

    /// Ends the message, and returns the rest of the output.
    fn finalize<'py>(this: &Bound<'py, Self>) -> Bytes<'py> {
        let (py, state) = (this.py(), unshared(this)?.state()?.take());
        match *state.ok_or_else(error::finished)? {
            State::Plain(stream) => to_bytes(py, &[], 32, |buffers| stream.finish(buffers.output)),
            State::Ige(stream) => to_bytes(py, &[], 0, |_| stream.finish()),
            State::GcmEncrypt(encryptor, tag_len) => {
                Ok(PyBytes::new(py, &encryptor.finish()[..tag_len]))
            }
            State::GcmDecrypt(message, held) => {
                let room = message.plain_len(held.len());
                to_bytes(py, &held, room, |buffers| {
                    message.decrypt_in_private(buffers)
                })
            }
        }
    }
}
