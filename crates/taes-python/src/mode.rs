//! A mode with its key and parameters, and whole messages through it.

use std::sync::Arc;

use pyo3::prelude::*;
use taes::mode::{self, Cbc, Cfb, Cfb8, Ctr, Ecb, Ofb, Stealing, Taes, Xts};
use taes::mode::{Gcm, GcmEncryptor, GcmVerifier};
use taes::{Aes, Block, Direction, Error};
use taes_file::Origin;

use crate::aes::Key;
use crate::buffer::Input;
use crate::error::{self, ParameterError};
use crate::fork;
use crate::gcm::Message;
use crate::ige::{Ige, IgeStream};
use crate::memory;
use crate::output::{Outcome, transform};
use crate::stream::{Running, State, Stream};

/// Puts a mode at the start of a message.
type Start = Box<dyn Fn() -> Result<Running, Error> + Send + Sync>;

enum Kind {
    Plain { start: Start, padded: bool },
    Gcm(Arc<Message>),
    Ige(Ige),
}

/// What `taes.Mode` wraps.
#[pyclass(module = "taes._native", frozen)]
pub struct Mode {
    kind: Kind,
    /// If the mode has an IV, the only process that may encrypt under it.
    encrypts_in: Option<Origin>,
}

impl Mode {
    fn plain<M: mode::Mode + Send + Sync + 'static>(
        padded: bool,
        start: impl Fn() -> Result<M, Error> + Send + Sync + 'static,
    ) -> Self {
        let start: Start = Box::new(move || Ok(Box::new(start()?)));
        Mode {
            kind: Kind::Plain { start, padded },
            encrypts_in: None,
        }
    }

    fn with_iv<M: mode::Mode + Send + Sync + 'static>(
        Key(aes): Key,
        iv: Input<'_>,
        padded: bool,
        new: impl Fn(Arc<Aes>, &Block) -> M + Send + Sync + 'static,
    ) -> PyResult<Self> {
        let iv = iv.block("IV")?;
        Ok(Mode {
            encrypts_in: Some(Origin::here()),
            ..Self::plain(padded, move || Ok(new(aes.clone(), &iv)))
        })
    }

    /// The process that a message in this direction is bound to, if any. It must be this one.
    fn origin(&self, decrypt: bool) -> PyResult<Option<Origin>> {
        let origin = self.encrypts_in.as_ref().filter(|_| !decrypt);
        origin.map_or(Ok(()), fork::check)?;
        Ok(origin.cloned())
    }
}

pub fn direction(decrypt: bool) -> Direction {
    if decrypt {
        Direction::Decrypt
    } else {
        Direction::Encrypt
    }
}

#[pymethods]
impl Mode {
    #[staticmethod]
    fn taes(key: Key, tweak: Input<'_>, stealing: &str, fixed: bool) -> PyResult<Self> {
        let tweak = tweak.block("tweak")?;
        let stealing = match stealing {
            "cs1" => Stealing::Cs1,
            "cs2" => Stealing::Cs2,
            _ => return Err(ParameterError::new_err("stealing must be 'cs1' or 'cs2'")),
        };
        let new = if fixed { Taes::fixed } else { Taes::new };
        Ok(Self::plain(false, move || {
            Ok(new(key.0.clone(), &tweak).stealing(stealing))
        }))
    }

    #[staticmethod]
    fn ecb(key: Key, padded: bool) -> Self {
        Self::plain(padded, move || Ok(Ecb::new(key.0.clone())))
    }

    #[staticmethod]
    fn cbc(key: Key, iv: Input<'_>, padded: bool) -> PyResult<Self> {
        Self::with_iv(key, iv, padded, Cbc::new)
    }

    #[staticmethod]
    fn cfb(key: Key, iv: Input<'_>) -> PyResult<Self> {
        Self::with_iv(key, iv, false, Cfb::new)
    }

    #[staticmethod]
    fn cfb8(key: Key, iv: Input<'_>) -> PyResult<Self> {
        Self::with_iv(key, iv, false, Cfb8::new)
    }

    #[staticmethod]
    fn ofb(key: Key, iv: Input<'_>) -> PyResult<Self> {
        Self::with_iv(key, iv, false, Ofb::new)
    }

    #[staticmethod]
    fn ctr(key: Key, iv: Input<'_>, offset: u128) -> PyResult<Self> {
        Self::with_iv(key, iv, false, move |aes, iv| {
            let mut ctr = Ctr::new(aes, iv);
            ctr.seek(offset);
            ctr
        })
    }

    #[staticmethod]
    fn ige(key: Key, iv: Input<'_>) -> PyResult<Self> {
        Ok(Mode {
            kind: Kind::Ige(Ige::new(key, &iv)?),
            encrypts_in: Some(Origin::here()),
        })
    }

    #[staticmethod]
    fn xts(
        data_key: Key,
        tweak_key: Key,
        sector_size: usize,
        first_sector: u128,
    ) -> PyResult<Self> {
        let start = move || {
            let mut xts = Xts::new(data_key.0.clone(), tweak_key.0.clone(), sector_size)?;
            xts.seek(first_sector);
            Ok(xts)
        };
        start().map_err(error::cipher)?;
        Ok(Self::plain(false, start))
    }

    #[staticmethod]
    fn gcm(key: Key, iv: Input<'_>, aad: Input<'_>, tag_len: usize) -> PyResult<Self> {
        let gcm = Gcm::new(Arc::unwrap_or_clone(key.0)).tag_len(tag_len);
        let gcm = Arc::new(gcm.map_err(|_| {
            ParameterError::new_err(format!(
                "tag_length must be 4, 8, or 12 to 16, not {tag_len}"
            ))
        })?);
        // A bad IV is refused here, as in the other modes.
        GcmVerifier::new(&*gcm, &iv, &[]).map_err(error::cipher)?;
        let (iv, aad) = (memory::copy(&iv)?, memory::copy(&aad)?);
        Ok(Mode {
            kind: Kind::Gcm(Arc::new(Message {
                gcm,
                iv,
                aad,
                tag_len,
            })),
            encrypts_in: Some(Origin::here()),
        })
    }

    /// One whole message.
    fn apply<'py>(
        &self,
        py: Python<'py>,
        decrypt: bool,
        data: Input<'py>,
        out: Option<&Bound<'py, PyAny>>,
    ) -> Outcome<'py> {
        self.origin(decrypt)?;
        let length = data.len();
        match &self.kind {
            Kind::Gcm(message) if !decrypt => {
                let room = length + message.tag_len;
                transform(py, data, out, room, |buffers| message.encrypt(buffers))
            }
            Kind::Gcm(message) => {
                let open = match out {
                    Some(_) => Message::decrypt_in_view,
                    None => Message::decrypt_in_private,
                };
                let room = message.plain_len(length);
                transform(py, data, out, room, |buffers| open(message, buffers))
            }
            Kind::Ige(ige) => transform(py, data, out, length, |buffers| {
                ige.apply(direction(decrypt), buffers)
            }),
            Kind::Plain { start, padded } if *padded && !decrypt => {
                let whole = length - length % 16;
                transform(py, data, out, whole + 16, |mut buffers| {
                    let mut mode = start()?;
                    let mut last = mode::pad(&buffers.input()[whole..]);
                    mode.apply(Direction::Encrypt, buffers.first(whole))?;
                    mode.apply(Direction::Encrypt, (&mut last).into())?;
                    buffers.output[whole..][..16].copy_from_slice(&last);
                    Ok(whole + 16)
                })
            }
            Kind::Plain { start, padded } => transform(py, data, out, length, |mut buffers| {
                start()?.apply(direction(decrypt), buffers.whole())?;
                if !padded {
                    return Ok(length);
                }
                let last = buffers.output[..length].last_chunk();
                let kept = mode::unpad(last.ok_or(Error::Padding)?)?;
                Ok(length - 16 + kept)
            }),
        }
    }

    /// One message in pieces.
    fn stream(&self, decrypt: bool) -> PyResult<Stream> {
        let (origin, direction) = (self.origin(decrypt)?, direction(decrypt));
        let state = match &self.kind {
            Kind::Gcm(message) if decrypt => Ok(State::GcmDecrypt(message.clone(), Vec::new())),
            Kind::Gcm(message) => GcmEncryptor::new(message.gcm.clone(), &message.iv, &message.aad)
                .map(|encryptor| State::GcmEncrypt(encryptor, message.tag_len)),
            Kind::Ige(ige) => Ok(State::Ige(IgeStream::new(ige.clone(), direction))),
            Kind::Plain { start, padded } => start().map(|mode| match padded {
                true => State::Plain(mode::Stream::padded(mode, direction)),
                false => State::Plain(mode::Stream::new(mode, direction)),
            }),
        };
        Ok(Stream::new(state.map_err(error::cipher)?, origin))
    }
}
