//! A folder that is held open, so that every step within it goes by one name and follows no link.
//!
//! Whoever renames the folder or those above it, or puts a link in their place, cannot lead such a step elsewhere. Nor
//! is any path ever longer than one name. Windows has no such calls in the standard library, so there a folder is a
//! path.

mod stat;
#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

use std::ffi::OsStr;
use std::fs::File;
#[cfg(not(target_os = "linux"))]
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use self::stat::{EntryKind, Stat, Time};
#[cfg(unix)]
pub use self::unix::Names;
#[cfg(windows)]
pub use self::windows::Names;

/// A folder. Its clones share one descriptor.
#[derive(Clone, Debug)]
pub struct Folder(Arc<Inner>);

#[derive(Debug)]
struct Inner {
    path: PathBuf,
    handle: Handle,
}

#[derive(Debug)]
enum Handle {
    /// The path is looked up anew at each step.
    None,
    #[cfg(unix)]
    Readable(File),
    /// It may be entered, but not listed.
    #[cfg(unix)]
    #[cfg_attr(not(target_os = "linux"), allow(dead_code))]
    Unreadable(File),
    /// The whole path, in the form that Windows does not rewrite.
    #[cfg(windows)]
    Verbatim(PathBuf),
}

impl Folder {
    fn new(path: PathBuf, handle: Handle) -> Folder {
        Folder(Arc::new(Inner { path, handle }))
    }

    /// A folder that is not held, and need not exist. It is for a single file that the user has named.
    pub fn named(path: &Path) -> Folder {
        Folder::new(path.to_owned(), Handle::None)
    }

    /// The folder in which `path` lies, not held, and the name there.
    pub fn containing(path: &Path) -> (Folder, &OsStr) {
        match path.parent().zip(path.file_name()) {
            Some((folder, name)) => (Folder::named(folder), name),
            None => (Folder::named(Path::new("")), path.as_os_str()),
        }
    }

    /// The path by which it was reached. It is for messages, since it may no longer lead here.
    pub fn path(&self) -> &Path {
        &self.0.path
    }

    /// Whether that path still leads here. It does not once the folder has been moved, or its disk unmounted.
    pub fn is_in_place(&self) -> bool {
        match (self.own_stat(), Stat::at(self.path())) {
            (Ok(held), Ok(named)) => held.id == named.id,
            _ => false,
        }
    }
}

/// What only Linux can do.
#[cfg(not(target_os = "linux"))]
impl Folder {
    pub(crate) fn create_nameless(&self, _: u32) -> Option<File> {
        None
    }

    pub(crate) fn give_name(&self, _: &File, _: &OsStr) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }

    pub(crate) fn exchange(&self, _: &OsStr, _: &OsStr) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }

    #[cfg(unix)]
    pub(crate) fn rename_without_replacing(&self, _: &OsStr, _: &OsStr) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }
}
