//! A message that goes on from call to call, for `taes.cryptodome`, which checks the calls' order.

mod counter;
mod detached;

use std::sync::Arc;

use pyo3::prelude::*;
use pyo3::types::PyBytes;
use taes::mode::internals::{CcmOnePass, CfbSegments, GcmOnePass, Ocb, OcbOnePass};
use taes::mode::{Cbc, Cfb, Cfb8, Ecb, Gcm, Mode, Ofb, Xts};
use taes::{Aes, Block, Error};

use self::counter::Counter;
pub use self::detached::gcm_siv;
use crate::aes::{Key, expand};
use crate::buffer::Input;
use crate::error::{self, ParameterError, unshared};
use crate::gil::run;
use crate::memory::Bytes;
use crate::mode::direction;
use crate::output::{Buffers, Outcome, transform_exactly};
use crate::stream::Running;

/// IEEE 1619's longest data unit.
const LONGEST_SECTOR: usize = 16 << 20;

enum State {
    /// Only the key is kept, since PyCryptodome lets one ECB object work in both directions.
    Ecb(Arc<Aes>),
    Chained(Running),
    Segments(Arc<Aes>, CfbSegments),
    Counter(Arc<Aes>, Counter),
    Gcm(Box<(Gcm, GcmOnePass)>),
    Ccm(Arc<Aes>, CcmOnePass),
    Ocb(Box<(Ocb, OcbOnePass)>),
}

impl State {
    fn apply(&mut self, decrypt: bool, mut buffers: Buffers<'_>) -> Result<(), Error> {
        let way = direction(decrypt);
        match self {
            State::Ecb(aes) => Ecb::new(&**aes).apply(way, buffers.whole()),
            State::Chained(mode) => mode.apply(way, buffers.whole()),
            State::Segments(aes, cfb) => {
                cfb.apply(aes, way, buffers.whole());
                Ok(())
            }
            State::Counter(aes, counter) => counter.apply(aes, buffers),
            State::Gcm(gcm) => gcm.1.apply(&gcm.0, way, buffers.whole()),
            State::Ccm(aes, ccm) => ccm.apply(aes, way, buffers.whole()),
            State::Ocb(ocb) => ocb.1.apply(&ocb.0, way, buffers.whole()),
        }
    }

    fn associate(&mut self, aad: &[u8]) -> Result<(), Error> {
        match self {
            State::Gcm(gcm) => gcm.1.associate(&gcm.0, aad),
            State::Ocb(ocb) => ocb.1.associate(&ocb.0, aad),
            _ => Err(Error::Finished),
        }
    }

    fn tag(&self) -> Result<Block, Error> {
        match self {
            State::Gcm(gcm) => Ok(gcm.1.clone().tag(&gcm.0)),
            State::Ccm(aes, ccm) => ccm.tag(aes),
            State::Ocb(ocb) => Ok(ocb.1.tag(&ocb.0)),
            _ => Err(Error::TagLength(0)),
        }
    }
}

/// The state of one message. An authenticated one gives out plaintext before its tag is checked.
#[pyclass(module = "taes._native")]
pub struct Message(Box<State>);

impl Message {
    fn new(state: State) -> Self {
        Self(Box::new(state))
    }

    fn chained(mode: impl Mode + Send + Sync + 'static) -> Self {
        Self::new(State::Chained(Box::new(mode)))
    }
}

#[pymethods]
impl Message {
    #[staticmethod]
    fn ecb(key: Key) -> Self {
        Self::new(State::Ecb(key.0))
    }

    #[staticmethod]
    fn cbc(key: Key, iv: Input<'_>) -> PyResult<Self> {
        Ok(Self::chained(Cbc::new(key.0, &iv.block("IV")?)))
    }

    /// `size` is that of a segment, in bytes.
    #[staticmethod]
    fn cfb(key: Key, iv: Input<'_>, size: usize) -> PyResult<Self> {
        let iv = iv.block("IV")?;
        Ok(match size {
            1 => Self::chained(Cfb8::new(key.0, &iv)),
            16 => Self::chained(Cfb::new(key.0, &iv)),
            _ => {
                let cfb = CfbSegments::new(&iv, size)
                    .ok_or_else(|| ParameterError::new_err("a segment has 1 to 16 bytes"))?;
                Self::new(State::Segments(key.0, cfb))
            }
        })
    }

    #[staticmethod]
    fn ofb(key: Key, iv: Input<'_>) -> PyResult<Self> {
        Ok(Self::chained(Ofb::new(key.0, &iv.block("IV")?)))
    }

    /// The `width` bytes from `start` on in the `first` block are the counter.
    #[staticmethod]
    fn ctr(key: Key, first: Input<'_>, start: u8, width: u8, little: bool) -> PyResult<Self> {
        let counter = Counter::new(&first.block("counter block")?, start, width, little)
            .ok_or_else(|| ParameterError::new_err("a counter has 1 to 16 bytes of its block"))?;
        Ok(Self::new(State::Counter(key.0, counter)))
    }

    /// One data unit, which the caller keeps within its limit.
    #[staticmethod]
    fn xts(data_key: Key, tweak_key: Key, tweak: Input<'_>) -> PyResult<Self> {
        let mut xts = Xts::new(data_key.0, tweak_key.0, LONGEST_SECTOR).map_err(error::cipher)?;
        xts.seek(u128::from_le_bytes(tweak.block("tweak")?));
        Ok(Self::chained(xts))
    }

    #[staticmethod]
    fn gcm(key: Input<'_>, nonce: Input<'_>) -> PyResult<Self> {
        let gcm = Gcm::new(expand(&key)?);
        let message = GcmOnePass::new(&gcm, &nonce).map_err(error::cipher)?;
        Ok(Self::new(State::Gcm(Box::new((gcm, message)))))
    }

    #[staticmethod]
    fn ccm(key: Key, nonce: Input<'_>, tag_len: usize, aad: Input<'_>, len: u64) -> PyResult<Self> {
        let message = CcmOnePass::new(&key.0, &nonce, tag_len, &aad, len).map_err(error::cipher)?;
        Ok(Self::new(State::Ccm(key.0, message)))
    }

    #[staticmethod]
    fn ocb(key: Input<'_>, nonce: Input<'_>, tag_len: usize) -> PyResult<Self> {
        let ocb = Ocb::new(expand(&key)?);
        let message = OcbOnePass::new(&ocb, &nonce, tag_len).map_err(error::cipher)?;
        Ok(Self::new(State::Ocb(Box::new((ocb, message)))))
    }

    /// Returns the next piece; or writes it to `out`, which must have its length, and returns `None`.
    #[allow(unsafe_code)]
    fn apply<'py>(
        this: &Bound<'py, Self>,
        decrypt: bool,
        data: Input<'py>,
        out: Option<&Bound<'py, PyAny>>,
    ) -> Outcome<'py> {
        let state = &mut *unshared(this)?.0;
        // SAFETY: every mode writes its whole output, and reads none of it before writing it.
        unsafe { transform_exactly(this.py(), data, out, |it| state.apply(decrypt, it)) }
    }

    /// Takes a piece of associated data, in GCM or OCB.
    fn associate(this: &Bound<'_, Self>, aad: Input<'_>) -> PyResult<()> {
        let (state, aad) = (&mut *unshared(this)?.0, &*aad);
        run(this.py(), aad.len(), || state.associate(aad)).map_err(error::cipher)
    }

    /// A block that starts with the tag.
    fn tag<'py>(this: &Bound<'py, Self>) -> Bytes<'py> {
        let tag = unshared(this)?.0.tag().map_err(error::cipher)?;
        Ok(PyBytes::new(this.py(), &tag))
    }
}
