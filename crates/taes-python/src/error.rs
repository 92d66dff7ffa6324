//! Rust's errors as the exceptions of `taes._errors`.

use std::io;
use std::path::Path;

use pyo3::exceptions::{PyImportError, PyMemoryError, PyOSError, PyRuntimeError};
use pyo3::import_exception;
use pyo3::panic::PanicException;
use pyo3::prelude::*;
use pyo3::pyclass::{PyClass, boolean_struct::False};
use taes_file::{Kind, sealed};

macro_rules! exceptions {
    ($($name:ident),*) => {
        $(import_exception!(taes._errors, $name);)*

        /// Imports the classes now, and not at the first error. They are kept for the whole process, so
        /// another interpreter, or a second import, would have classes that catch nothing we raise.
        pub fn import_all(py: Python<'_>) -> PyResult<()> {
            let current = py.import("taes._errors")?.getattr("Error")?;
            if !current.is(py.get_type::<Error>()) {
                return Err(PyImportError::new_err(
                    "taes can be imported only once in a process, and so by only one interpreter; \
                     give each its own process, or in mod_wsgi set WSGIApplicationGroup %{GLOBAL}",
                ));
            }
            py.get_type::<PanicException>();
            $(py.get_type::<$name>();)*
            Ok(())
        }
    };
}

exceptions!(
    Error,
    ParameterError,
    LengthError,
    PaddingError,
    FormatError,
    LimitError,
    AuthenticationError,
    InvalidTag,
    InvalidUnwrap,
    WrongSecretError,
    DamagedError
);

pub fn cipher(error: taes::Error) -> PyErr {
    use taes::Error::*;
    let raise = match error {
        TooShort | PartialBlock | TooLong => LengthError::new_err,
        Padding => PaddingError::new_err,
        Tag | TagLength(_) => AuthenticationError::new_err,
        _ => ParameterError::new_err,
    };
    raise(error.to_string())
}

pub fn aead(error: taes::Error) -> PyErr {
    match error {
        taes::Error::Tag => InvalidTag::new_err(error.to_string()),
        error => cipher(error),
    }
}

pub fn sealed(error: sealed::Error) -> PyErr {
    match error {
        // Python has exceptions of its own for these failures of the system.
        sealed::Error::OutOfMemory => PyMemoryError::new_err(error.to_string()),
        sealed::Error::Random => PyOSError::new_err(error.to_string()),
        _ => of_kind(error.kind(), error.to_string()),
    }
}

pub fn key(error: sealed::KeyError) -> PyErr {
    of_kind(error.kind(), error.to_string())
}

fn of_kind(kind: Kind, message: String) -> PyErr {
    match kind {
        Kind::Usage => ParameterError::new_err(message),
        Kind::WrongFormat => FormatError::new_err(message),
        Kind::WrongSecret => WrongSecretError::new_err(message),
        Kind::Damaged => DamagedError::new_err(message),
        Kind::Limit => LimitError::new_err(message),
        _ => Error::new_err(message),
    }
}

pub fn parameter(error: impl std::fmt::Display) -> PyErr {
    ParameterError::new_err(error.to_string())
}

/// An exception that a Python file object raised is passed on unchanged.
pub fn io(error: io::Error) -> PyErr {
    match error.downcast::<sealed::KeyError>() {
        Ok(error) => key(error),
        Err(error) => sealed::Error::find(&error).map_or_else(|| error.into(), sealed),
    }
}

/// An `OSError` with its `errno` and `filename`, which `PyErr::from` would leave out.
pub fn os(error: io::Error, path: &Path) -> PyErr {
    let Some(code) = error.raw_os_error() else {
        return error.into();
    };
    let text = error
        .to_string()
        .replace(&format!(" (os error {code})"), "");
    // Windows reads the fourth argument in place of the first.
    PyOSError::new_err((code, text, path.as_os_str().to_owned(), code))
}

/// Borrows an object that holds one message's state. This fails while another thread's long call has it.
pub fn unshared<'py, T>(object: &Bound<'py, T>) -> PyResult<PyRefMut<'py, T>>
where
    T: PyClass<Frozen = False>,
{
    object.try_borrow_mut().map_err(|_| {
        PyRuntimeError::new_err(
            "another thread is using this object, and a message's pieces need an order; \
             give each thread its own, or hold a lock around the calls",
        )
    })
}

pub fn finished() -> PyErr {
    Error::new_err("this stream has ended; start another")
}
