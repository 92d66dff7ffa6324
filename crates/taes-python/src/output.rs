//! Where a call's result goes: into the caller's buffer, or into new `bytes`.

use std::ops::Range;

use pyo3::prelude::*;
use taes::InOut;
use taes::traits::cipher::InOutBuf;
use zeroize::Zeroizing;

use crate::buffer::{Input, View};
use crate::error::{self, LengthError};
use crate::gil::run;
use crate::memory::{self, Bytes, new_bytes};

/// The count of the bytes that went into the caller's buffer or, if there is none, new `bytes`.
pub type Outcome<'py> = PyResult<Bound<'py, PyAny>>;

/// An input and an output that are either apart or start at the same byte.
pub struct Buffers<'a> {
    /// `None` if the input is the first `length` bytes of `output`.
    apart: Option<&'a [u8]>,
    length: usize,
    pub output: &'a mut [u8],
}

impl<'a> Buffers<'a> {
    fn apart(input: &'a [u8], output: &'a mut [u8]) -> Self {
        Buffers {
            apart: Some(input),
            length: input.len(),
            output,
        }
    }

    pub fn input(&self) -> &[u8] {
        self.apart.unwrap_or_else(|| &self.output[..self.length])
    }

    /// All of the input, and as much of the output.
    pub fn whole(&mut self) -> InOut<'_> {
        self.first(self.length)
    }

    /// The first `count` bytes of both.
    pub fn first(&mut self, count: usize) -> InOut<'_> {
        let output = &mut self.output[..count];
        match self.apart {
            Some(input) => InOut::new(&input[..count], output).expect("the lengths are equal"),
            None => output.into(),
        }
    }

    /// These bytes of both.
    pub fn part(&mut self, range: Range<usize>) -> Buffers<'_> {
        Buffers {
            apart: self.apart.map(|input| &input[range.clone()]),
            length: range.len(),
            output: &mut self.output[range],
        }
    }

    /// Writes the input, XORed with a `keystream` that is at least as long.
    pub fn xor(self, keystream: &[u8]) {
        let pairs = self.output.iter_mut().zip(&keystream[..self.length]);
        match self.apart {
            Some(input) => (pairs.zip(input)).for_each(|((out, key), byte)| *out = byte ^ key),
            None => pairs.for_each(|(byte, key)| *byte ^= key),
        }
    }

    /// As [`whole`](Self::whole), in the type that RustCrypto's modes take.
    pub fn for_rust_crypto(self) -> InOutBuf<'a, 'a, u8> {
        let output = &mut self.output[..self.length];
        match self.apart {
            Some(input) => InOutBuf::new(input, output).expect("the lengths are equal"),
            None => output.into(),
        }
    }
}

/// A cipher's work on a pair of buffers. It writes no more than the room it asked for, and returns the count.
pub trait Work: Send + FnOnce(Buffers<'_>) -> Result<usize, taes::Error> {}
impl<F: Send + FnOnce(Buffers<'_>) -> Result<usize, taes::Error>> Work for F {}

/// Runs `work` into `out` and returns the count, or, without `out`, returns new `bytes`.
pub fn transform<'py>(
    py: Python<'py>,
    input: Input<'py>,
    out: Option<&Bound<'py, PyAny>>,
    room: usize,
    work: impl Work,
) -> Outcome<'py> {
    arrange(py, input, out, room, true, work)
}

/// As [`transform`], for a result as long as the input. An `out` must have that length, and gives `None`.
///
/// # Safety
/// `work` may get an uninitialised output. It may read no byte of that before it has written it, and
/// must have written all when it returns `Ok`.
pub unsafe fn transform_exactly<'py>(
    py: Python<'py>,
    input: Input<'py>,
    out: Option<&Bound<'py, PyAny>>,
    work: impl Send + FnOnce(Buffers<'_>) -> Result<(), taes::Error>,
) -> Outcome<'py> {
    let length = input.len();
    let Some(out) = out else {
        let input = &*input;
        let fill = |output: &mut [u8]| work(Buffers::apart(input, output));
        // SAFETY: the caller promises of `work` what `new_bytes` asks of `fill`.
        let bytes = unsafe { new_bytes(py, length, length, fill) }?;
        return bytes.map(Bound::into_any).map_err(error::cipher);
    };
    let given = View::writable(out)?.len();
    if given != length {
        return Err(error::cipher(taes::Error::OutputLength {
            needed: length,
            given,
        }));
    }
    transform(py, input, Some(out), length, |it| work(it).map(|()| length))?;
    Ok(py.None().into_bound(py))
}

/// As [`transform`], for work that cannot be done in place.
pub fn transform_apart<'py>(
    py: Python<'py>,
    input: Input<'py>,
    out: Option<&Bound<'py, PyAny>>,
    room: usize,
    work: impl Send + FnOnce(&[u8], &mut [u8]) -> Result<usize, taes::Error>,
) -> Outcome<'py> {
    arrange(py, input, out, room, false, |buffers| {
        work(buffers.apart.expect("it was copied"), buffers.output)
    })
}

fn arrange<'py>(
    py: Python<'py>,
    input: Input<'py>,
    out: Option<&Bound<'py, PyAny>>,
    room: usize,
    can_work_in_place: bool,
    work: impl Work,
) -> Outcome<'py> {
    let Some(out) = out else {
        return Ok(to_bytes(py, &input, room, work)?.into_any());
    };
    let mut out = View::writable(out)?;
    let (length, capacity) = (input.len(), out.len());
    if capacity < room {
        let message = format!("the output holds {capacity} bytes, and this call needs {room}");
        return Err(LengthError::new_err(message));
    }
    let copy;
    let apart = if !out.overlaps(&input) {
        Some(&*input)
    } else if can_work_in_place && out.starts_at(&input) && length <= capacity {
        None
    } else {
        copy = Zeroizing::new(memory::copy(&input)?);
        Some(&copy[..])
    };
    let buffers = Buffers {
        apart,
        length,
        // SAFETY: `apart` does not overlap it, and `work` is a cipher, which runs no Python code.
        output: unsafe { out.bytes_mut() },
    };
    let count = run(py, length, || work(buffers)).map_err(error::cipher)?;
    Ok(count.into_pyobject(py)?.into_any())
}

/// Runs `work` into new `bytes`, which no other thread can see yet.
pub fn to_bytes<'py>(py: Python<'py>, input: &[u8], room: usize, work: impl Work) -> Bytes<'py> {
    let (length, mut count) = (input.len(), 0);
    // `PyBytes::new_with` would clear the memory, and so fault in every page, under the GIL.
    let fill = |output: &mut [u8]| {
        output.fill(0);
        work(Buffers::apart(input, output)).map(|written| count = written)
    };
    // SAFETY: `fill` starts by writing every byte.
    let bytes = unsafe { new_bytes(py, room, length, fill) }?.map_err(error::cipher)?;
    if count == room {
        Ok(bytes)
    } else {
        memory::bytes(py, &[&bytes.as_bytes()[..count]])
    }
}
