//! The `write` method of `taes.Writer`.
//!
//! `io.TextIOWrapper` and the codecs forget what they had buffered if the `write` beneath them raises,
//! although their own `write` had returned for it. A method in Python can be interrupted before its
//! first line or after its last, where it cannot take note of that. Here Python code runs only if the
//! file beneath is written in Python, and every failure is noted.

use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;

use crate::buffer::Input;
use crate::gil::call_method;

/// Seals the bytes of a buffer, and returns their count. After a failure the file cannot be kept.
#[pyclass(module = "taes._native", frozen)]
pub struct Write {
    method_type: Py<PyAny>,
}

#[pymethods]
impl Write {
    #[new]
    fn new(py: Python<'_>) -> PyResult<Self> {
        let method_type = py.import("types")?.getattr("MethodType")?.unbind();
        Ok(Write { method_type })
    }

    /// It binds as a function does.
    fn __get__<'py>(
        this: Bound<'py, Self>,
        file: Bound<'py, PyAny>,
        _class: Bound<'py, PyAny>,
    ) -> PyResult<Bound<'py, PyAny>> {
        match file.is_none() {
            true => Ok(this.into_any()),
            false => this.get().method_type.bind(file.py()).call1((&this, file)),
        }
    }

    fn __call__(&self, file: &Bound<'_, PyAny>, data: &Bound<'_, PyAny>) -> PyResult<usize> {
        // An argument of the wrong type loses no buffered data, so it does not count as a failed write.
        data.extract::<Input<'_>>()?;
        locked(file, data).or_else(|error| {
            file.setattr("_has_failed", true)?;
            Err(error)
        })
    }
}

fn locked(file: &Bound<'_, PyAny>, data: &Bound<'_, PyAny>) -> PyResult<usize> {
    let py = file.py();
    let lock = file.getattr("_lock")?;
    if !call_method(&lock, "acquire", &[false.into_bound_py_any(py)?])?.is_truthy()? {
        // After a fork, or at exit, the thread that has the lock will never give it up.
        call_method(file, "_check_open", &[])?;
        call_method(&lock, "acquire", &[])?;
    }
    let result = sealed(file, data);
    call_method(&lock, "release", &[])?;
    result
}

fn sealed(file: &Bound<'_, PyAny>, data: &Bound<'_, PyAny>) -> PyResult<usize> {
    let sealer = file.getattr("_sealer")?;
    if sealer.is_none() {
        call_method(file, "_check_open", &[])?;
    }
    let count = call_method(&sealer, "write", std::slice::from_ref(data))?;
    file.setattr("_position", file.getattr("_position")?.add(&count)?)?;
    count.extract()
}
