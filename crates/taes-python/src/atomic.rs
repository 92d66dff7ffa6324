//! The command's whole-or-absent file, for `taes._targets`.

use std::io::{self, Write};
use std::mem;
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use pyo3::prelude::*;
use taes_file::atomic;

use crate::error;
use crate::fork::{Origin, postponed};

/// Removes at exit the temporary files of daemon threads, for which no finaliser runs.
pub fn tidy_at_exit() {
    extern "C" fn tidy() {
        // A child's list has its parent's files in it.
        if Origin::FIRST.is_here() {
            atomic::abandon_all(|| ());
        }
    }
    // SAFETY: `tidy` does not use Python. If there is no room for it, such files stay as after a kill.
    unsafe { pyo3::ffi::Py_AtExit(Some(tidy)) };
}

/// A file that replaces `path` on `commit`, and otherwise leaves no trace.
#[pyclass(module = "taes._native", frozen)]
pub struct AtomicFile {
    file: Mutex<Option<atomic::AtomicFile>>,
    path: PathBuf,
    /// A forked child shares the file, and must neither write, name nor remove it.
    origin: Origin,
}

impl Drop for AtomicFile {
    fn drop(&mut self) {
        let file = mem::take(&mut self.file);
        if self.origin.is_here() {
            postponed(|| drop(file));
        } else {
            mem::forget(file);
        }
    }
}

impl AtomicFile {
    /// The lock is only ever held without the GIL, so neither waits for the other.
    fn with(
        &self,
        py: Python<'_>,
        work: impl Send + FnOnce(&mut Option<atomic::AtomicFile>) -> Option<io::Result<()>>,
    ) -> PyResult<()> {
        self.origin.check()?;
        py.detach(|| work(&mut self.file.lock().unwrap_or_else(PoisonError::into_inner)))
            .ok_or_else(error::finished)?
            .map_err(|error| error::os(error, &self.path))
    }
}

#[pymethods]
impl AtomicFile {
    /// Without `permissions`, the umask decides them.
    #[new]
    fn new(py: Python<'_>, path: PathBuf, permissions: Option<u32>) -> PyResult<Self> {
        let file = py
            .detach(|| {
                postponed(|| atomic::AtomicFile::create(&path, permissions.unwrap_or(0o666), true))
            })
            .map_err(|error| error::os(error, &path))?;
        #[cfg(unix)]
        if let Some(bits) = permissions.map(std::os::unix::fs::PermissionsExt::from_mode) {
            // This undoes the umask. Some file systems have no permissions to set.
            let _ = file.file().set_permissions(bits);
        }
        let file = Mutex::new(Some(file));
        Ok(AtomicFile {
            file,
            path,
            origin: Origin::here(),
        })
    }

    pub fn write(&self, py: Python<'_>, data: &[u8]) -> PyResult<usize> {
        py.check_signals()?;
        self.with(py, |file| Some(file.as_ref()?.file().write_all(data)))?;
        Ok(data.len())
    }

    fn commit(&self, py: Python<'_>) -> PyResult<()> {
        self.with(py, |file| postponed(|| Some(file.take()?.commit())))
    }

    fn discard(&self, py: Python<'_>) -> PyResult<()> {
        if !self.origin.is_here() {
            return Ok(());
        }
        self.with(py, |file| {
            postponed(|| *file = None);
            Some(Ok(()))
        })
    }
}
