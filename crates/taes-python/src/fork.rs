//! What a forked child may not do with its parent's objects.

use pyo3::prelude::*;
use taes_file::Origin;

use crate::error::Error;

pub fn check(origin: &Origin) -> PyResult<()> {
    if origin.is_here() {
        return Ok(());
    }
    Err(Error::new_err(
        "this object was made before a fork, and using it in the child would repeat the parent's \
         nonce; open a new file, or make a new object with a new IV, in the child",
    ))
}

/// Keeps `object` for good, so that no finaliser of it runs, not even at exit.
#[pyfunction]
pub fn leak(object: Py<PyAny>) {
    std::mem::forget(object);
}
