//! Keys, passwords and public keys; `taes._secret` is their front.

use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use taes_file::sealed::{self, Cost, Prompt};

use crate::buffer::Input;
use crate::gil::{self, call_method};
use crate::{error, memory};

/// Memory for each byte of a password. The worst is a run of combining marks, which NFC holds and sorts.
const NORMALISING: usize = 40;

#[pyclass(module = "taes._native", frozen)]
pub struct Secret {
    pub sealed: sealed::Secret,
    pub bare: bool,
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
        Ok(Secret { sealed, bare })
    }

    #[staticmethod]
    fn password(password: &str) -> PyResult<Self> {
        let sealed = from_password(password)?;
        Ok(Secret {
            sealed,
            bare: false,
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
        })
    }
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
