//! Keys, passwords and public keys; `taes._secret` wraps them.

use std::fs::File;
use std::path::PathBuf;

use pyo3::IntoPyObjectExt;
use pyo3::exceptions::PyOSError;
use pyo3::prelude::*;
use pyo3::types::PyBytes;
use taes_file::sealed::{self, Cost, KEY_HEADER, PASSWORD_HEADER, PREAMBLE, Prompt};
use taes_file::text::{
    has_lone_digit, has_lost_characters, hex_file, read_secret_file, stray_ends,
};

use crate::buffer::Input;
use crate::gil::{self, call_method};
use crate::{error, memory};

/// Memory for each byte of a password. The worst is a run of combining marks, which NFC holds and sorts.
const NORMALISING: usize = 40;

#[pyclass(module = "taes._native", frozen)]
pub struct Secret {
    pub sealed: sealed::Secret,
    #[pyo3(get)]
    pub bare: bool,
    /// The bytes before chunk 0 in the files that it seals, where the format fixes that.
    #[pyo3(get)]
    front: Option<usize>,
    /// Why it may not be the secret that its owner meant.
    doubt: Option<String>,
}

impl Secret {
    /// A secret that is in doubt only opens what it has sealed already.
    pub fn for_sealing(&self) -> PyResult<&sealed::Secret> {
        match &self.doubt {
            None => Ok(&self.sealed),
            Some(doubt) => Err(error::parameter(doubt)),
        }
    }
}

/// What the command would refuse to seal with. A key `is_ambiguous` if a hex digit stands alone in its file.
fn doubt_about(password: &str, is_ambiguous: bool) -> Option<String> {
    let (what, remedy) = if is_ambiguous {
        (
            "key file has a hex digit that stands alone".into(),
            "give each byte two digits; to keep the same key, remove what stands between the digits",
        )
    } else if has_lost_characters(password.as_bytes()) {
        (
            "password has U+FFFD for characters that were lost".into(),
            "read it again in its own encoding",
        )
    } else {
        (
            format!("password {}", stray_ends(password.as_bytes())?),
            "remove that, or choose another password",
        )
    };
    Some(format!(
        "the {what}, so it only opens files. To seal, {remedy}"
    ))
}

#[pymethods]
impl Secret {
    #[staticmethod]
    #[pyo3(signature = (key, bare, is_ambiguous = false))]
    fn key(key: Input<'_>, bare: bool, is_ambiguous: bool) -> PyResult<Self> {
        let (sealed, header) = match bare {
            true => (sealed::Secret::bare_key(&key), 0),
            false => (sealed::Secret::key(&key), KEY_HEADER),
        };
        Ok(Secret {
            sealed: sealed.map_err(error::sealed)?,
            bare,
            front: Some(header + PREAMBLE),
            doubt: doubt_about("", is_ambiguous),
        })
    }

    /// Any of these, and at least one. `user` has the methods of a [`Prompt`].
    #[staticmethod]
    fn several(
        password: Option<&str>,
        key: Option<Input<'_>>,
        recipients: Vec<String>,
        identities: Vec<(Input<'_>, Option<String>)>,
        cost: (Option<u32>, Option<u32>, Option<u32>),
        user: Py<PyAny>,
        is_ambiguous: bool,
    ) -> PyResult<Self> {
        let front = match (password, &key, recipients.len() + identities.len()) {
            (Some(_), None, 0) => Some(PASSWORD_HEADER + PREAMBLE),
            _ => None,
        };
        let memory = cost.0.unwrap_or(Cost::DEFAULT.memory_kib());
        let passes = cost.1.unwrap_or(Cost::DEFAULT.passes());
        let lanes = cost.2.unwrap_or(Cost::DEFAULT.lanes());
        let cost = Cost::new(memory, passes, lanes).map_err(error::parameter)?;
        let mut parts = Vec::new();
        if let Some(key) = key {
            parts.push(sealed::Secret::key(&key).map_err(error::sealed)?);
        }
        parts.extend(password.map(from_password).transpose()?);
        for text in recipients {
            parts.push(sealed::Secret::recipients(&text).map_err(error::key)?);
        }
        for (file, name) in identities {
            let identities = match name {
                Some(name) => sealed::Secret::identities_named(&file, &name),
                None => sealed::Secret::identities(&file),
            };
            parts.push(identities.map_err(error::key)?);
        }
        let all = parts.into_iter().reduce(sealed::Secret::or);
        let all = all.ok_or_else(|| error::parameter("there is no secret; give at least one"))?;
        Ok(Secret {
            sealed: all.with_cost(cost).with_prompt(User(user)),
            bare: false,
            front,
            doubt: doubt_about(password.unwrap_or_default(), is_ambiguous),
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

/// The text of a file of recipients.
#[pyfunction]
pub fn decode_text(file: Input<'_>) -> PyResult<String> {
    let text = taes_file::text::decode(&file).map_err(error::parameter)?;
    Ok(String::from_utf8_lossy(&text).into_owned())
}

fn from_password(password: &str) -> PyResult<sealed::Secret> {
    // Normalising would abort if memory ran out, so ask first for as much as it can need.
    memory::reserve(&mut Vec::new(), password.len().saturating_mul(NORMALISING))?;
    Ok(sealed::Secret::password(password))
}

struct User(Py<PyAny>);

impl User {
    /// A [`Prompt`] cannot fail, so an exception is printed, and counts as no answer.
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

impl Prompt for User {
    fn tell(&self, message: &str) {
        self.call("tell", message);
    }

    fn ask(&self, question: &str) -> Option<String> {
        self.call("ask", question)
    }
}
