//! Keys, passwords and public keys; `taes._secret` is their front.

use std::fs::File;
use std::path::PathBuf;

use pyo3::IntoPyObjectExt;
use pyo3::exceptions::PyOSError;
use pyo3::prelude::*;
use pyo3::types::PyBytes;
use taes_file::sealed::{self, Cost, PREAMBLE, Prompt};
use taes_file::text::{has_lone_digit, hex_file, read_secret_file};

use crate::buffer::Input;
use crate::gil::{self, call_method};
use crate::sealed::{KEY_FRONT, PASSWORD_FRONT};
use crate::{error, memory};

/// Memory for each byte of a password. The worst is a run of combining marks, which NFC holds and sorts.
const NORMALISING: usize = 40;

#[pyclass(module = "taes._native", frozen)]
pub struct Secret {
    pub sealed: sealed::Secret,
    pub bare: bool,
    /// The bytes before chunk 0 in the files that it seals, where the format fixes that.
    #[pyo3(get)]
    front: Option<usize>,
}

#[pymethods]
impl Secret {
    #[staticmethod]
    fn key(key: Input<'_>, bare: bool) -> PyResult<Self> {
        let new = if bare {
            sealed::Secret::bare_key
        } else {
            sealed::Secret::key
        };
        let sealed = new(&key).map_err(error::sealed)?;
        let front = Some(if bare { PREAMBLE } else { KEY_FRONT });
        Ok(Secret {
            sealed,
            bare,
            front,
        })
    }

    /// Any of these, and at least one. `person` has the methods of a [`Prompt`].
    #[staticmethod]
    fn several(
        password: Option<&str>,
        key: Option<Input<'_>>,
        recipients: Vec<String>,
        identities: Vec<Input<'_>>,
        cost: (Option<u32>, Option<u32>, Option<u32>),
        person: Py<PyAny>,
    ) -> PyResult<Self> {
        let front = match (password, &key, recipients.len() + identities.len()) {
            (Some(_), None, 0) => Some(PASSWORD_FRONT),
            _ => None,
        };
        let default = Cost::DEFAULT;
        let (memory, passes) = (
            cost.0.unwrap_or(default.memory_kib()),
            cost.1.unwrap_or(default.passes()),
        );
        let cost = Cost::new(memory, passes, cost.2.unwrap_or(default.lanes()))
            .map_err(error::parameter)?;
        let parts = (key
            .iter()
            .map(|key| sealed::Secret::key(key).map_err(error::sealed)))
        .chain(password.map(from_password))
        .chain(
            recipients
                .iter()
                .map(|text| sealed::Secret::recipients(text).map_err(error::parameter)),
        )
        .chain(
            identities
                .iter()
                .map(|file| sealed::Secret::identities(file).map_err(error::parameter)),
        );
        let all = parts.reduce(|a, b| Ok(a?.or(b?)));
        let all =
            all.ok_or_else(|| error::parameter("there is no secret; give at least one"))??;
        let sealed = all.with_cost(cost).with_prompt(Person(person));
        Ok(Secret {
            sealed,
            bare: false,
            front,
        })
    }
}

/// The key in a file of the command's `--key-file`, and whether a hex digit in it stands alone.
#[pyfunction]
pub fn read_key_file(py: Python<'_>, path: PathBuf) -> PyResult<(Bound<'_, PyBytes>, bool)> {
    // A name that opens no file is not quoted: it may be the key itself.
    let file = gil::detach(py, || File::open(&path)).map_err(|error| {
        let message = format!(
            "cannot open the key file: {}; key_file= takes its path",
            error.kind()
        );
        PyOSError::new_err((error.raw_os_error(), message))
    })?;
    let about = |problem| error::parameter(format_args!("{path:?}: {problem}"));
    let text =
        gil::detach(py, || read_secret_file(file)).map_err(|error| match error.raw_os_error() {
            Some(_) => error::os(error, &path),
            None => about(error.to_string()),
        })?;
    let key = hex_file(&text).map_err(|problem| {
        about(format!(
            "a key file holds hex, and {problem}; if it holds the 32 bytes themselves, pass them as key="
        ))
    })?;
    Ok((PyBytes::new(py, &key), has_lone_digit(&text)))
}

fn from_password(password: &str) -> PyResult<sealed::Secret> {
    // Normalising would abort if memory ran out, so ask first for as much as it can need.
    memory::reserve(&mut Vec::new(), password.len().saturating_mul(NORMALISING))?;
    Ok(sealed::Secret::password(password))
}

struct Person(Py<PyAny>);

impl Person {
    /// An exception cannot pass through age, so it is shown, and counts as no answer.
    fn call(&self, method: &str, text: &str) -> Option<String> {
        gil::attach(|py| {
            let call =
                || call_method(self.0.bind(py), method, &[text.into_bound_py_any(py)?])?.extract();
            call().unwrap_or_else(|error: PyErr| {
                error.write_unraisable(py, None);
                None
            })
        })
    }
}

impl Prompt for Person {
    fn tell(&self, message: &str) {
        self.call("tell", message);
    }

    fn ask(&self, question: &str) -> Option<String> {
        self.call("ask", question)
    }
}
