//! The atomically written file of `taes-file`, for `taes._targets`.

use std::io::{self, Write};
use std::mem;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use pyo3::prelude::*;
use taes_file::{Origin, atomic};

use crate::{error, fork, gil};

// These two are locked only by a thread that is attached to Python, so never during a fork.
/// The last folder from which killed runs' temporary files were removed. Many files in a row need that only once.
static SWEPT: Mutex<Option<PathBuf>> = Mutex::new(None);
/// Every file that may be open, for [`discard_at_exit`].
static FILES: Mutex<Vec<Weak<Shared>>> = Mutex::new(Vec::new());

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Discards at exit the files of daemon threads, for which no finaliser runs.
pub fn discard_at_exit() {
    extern "C" fn discard_all() {
        for file in lock(&FILES).iter().filter_map(Weak::upgrade) {
            file.discard();
        }
    }
    // SAFETY: it does not use Python. If there is no room for it, such files stay as after a kill.
    unsafe { pyo3::ffi::Py_AtExit(Some(discard_all)) };
}

struct Shared {
    /// Whoever holds this lock does not wait for the GIL.
    file: Mutex<Option<atomic::AtomicFile>>,
    /// A forked child shares the file, and must neither write, name nor remove it.
    origin: Origin,
}

impl Shared {
    fn discard(&self) {
        if self.origin.is_here() {
            *lock(&self.file) = None;
        }
    }
}

impl Drop for Shared {
    fn drop(&mut self) {
        self.discard();
        // In a forked child the file is still there, and dropping it would remove the parent's.
        mem::forget(mem::take(&mut self.file));
    }
}

/// A file that becomes `path` on `commit`, and otherwise leaves no trace.
#[pyclass(module = "taes._native", frozen)]
pub struct AtomicFile {
    shared: Arc<Shared>,
    path: PathBuf,
}

impl AtomicFile {
    fn with<T: Send>(
        &self,
        py: Python<'_>,
        work: impl Send + FnOnce(&mut Option<atomic::AtomicFile>) -> Option<io::Result<T>>,
    ) -> PyResult<T> {
        fork::check(&self.shared.origin)?;
        gil::detach(py, || work(&mut lock(&self.shared.file)))
            .ok_or_else(error::finished)?
            .map_err(|error| error::os(error, &self.path))
    }
}

#[pymethods]
impl AtomicFile {
    /// A `private` file is for its owner alone. For any other the umask decides.
    /// Without `replace`, the commit fails if `path` exists by then.
    #[new]
    fn new(py: Python<'_>, path: PathBuf, private: bool, replace: bool) -> PyResult<Self> {
        let folder = path.parent().map(Path::to_owned);
        let is_swept = mem::replace(&mut *lock(&SWEPT), folder.clone()) == folder;
        let file = gil::detach(py, || {
            let (folder, name) = taes_file::folder::Folder::containing(&path);
            if !is_swept {
                atomic::sweep(&folder, atomic::SWEPT);
            }
            atomic::AtomicFile::create_in(
                &folder,
                name,
                if private { 0o600 } else { 0o666 },
                replace,
            )
        })
        .map_err(|error| error::os(error, &path))?;
        let (file, origin) = (Mutex::new(Some(file)), Origin::here());
        let shared = Arc::new(Shared { file, origin });
        let mut files = lock(&FILES);
        if files.len() == files.capacity() {
            files.retain(|file| file.strong_count() > 0);
        }
        files.push(Arc::downgrade(&shared));
        Ok(AtomicFile { shared, path })
    }

    /// Takes the owner, permissions and attributes of the file at `path`, and tells whether it could.
    fn inherit(&self, py: Python<'_>) -> PyResult<bool> {
        self.with(py, |file| Some(Ok(file.as_ref()?.inherit())))
    }

    pub fn write(&self, py: Python<'_>, data: &[u8]) -> PyResult<usize> {
        self.with(py, |file| Some(file.as_ref()?.file().write_all(data)))?;
        Ok(data.len())
    }

    fn commit(&self, py: Python<'_>) -> PyResult<()> {
        self.with(py, |file| Some(file.take()?.commit()))
    }

    fn discard(&self, py: Python<'_>) {
        gil::detach(py, || self.shared.discard());
    }
}
