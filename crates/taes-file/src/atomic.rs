//! Files that appear whole or not at all.
//!
//! On Linux the data goes to a file without a name, so not even `kill -9` leaves anything behind. Elsewhere, and on
//! file systems that lack such files, it goes to a hidden name beside the target.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use tempfile::{Builder, TempPath};

static NAMED: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());
static BEFORE_NAMED: OnceLock<fn()> = OnceLock::new();

fn named() -> MutexGuard<'static, BTreeSet<PathBuf>> {
    NAMED.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Has `hook` called before each temporary file that has a name is made: the time to start catching Ctrl-C.
pub fn before_named_temporary(hook: fn()) {
    let _ = BEFORE_NAMED.set(hook);
}

/// Removes every named temporary file, and calls `end` before any thread can make another.
pub fn abandon_all(end: impl FnOnce()) {
    let named = named();
    for path in named.iter() {
        let _ = fs::remove_file(path);
    }
    end();
}

/// A file being written. Dropping it leaves no trace.
pub struct AtomicFile {
    file: File,
    temporary: Option<(TempPath, Registered)>,
    target: PathBuf,
    replace: bool,
}

struct Registered(PathBuf);

impl Drop for Registered {
    fn drop(&mut self) {
        named().remove(&self.0);
    }
}

impl AtomicFile {
    /// Starts a file that will be called `target`, with permission bits `mode` less the umask.
    pub fn create(target: &Path, mode: u32, replace: bool) -> io::Result<AtomicFile> {
        let folder = folder_of(target);
        let (file, temporary) = match nameless::create(folder, mode) {
            Some(file) => (file, None),
            None => {
                BEFORE_NAMED.get().inspect(|hook| hook());
                let mut named = named();
                let (file, path) = hidden_name()
                    .make_in(folder, |path| create_new(path, mode))?
                    .into_parts();
                named.insert(path.to_path_buf());
                let registered = Registered(path.to_path_buf());
                (file, Some((path, registered)))
            }
        };
        Ok(AtomicFile {
            file,
            temporary,
            target: target.to_owned(),
            replace,
        })
    }

    /// The file to write to.
    pub fn file(&self) -> &File {
        &self.file
    }

    /// Flushes the file to disk and gives it its name.
    pub fn commit(self) -> io::Result<()> {
        self.file.sync_all()?;
        let folder = folder_of(&self.target).to_owned();
        self.publish()?;
        // This makes the name durable too. The file is whole either way, and not every system can do it.
        let _ = File::open(folder).and_then(|folder| folder.sync_all());
        Ok(())
    }

    /// Gives the file its name. The caller has flushed it.
    pub fn publish(self) -> io::Result<()> {
        let AtomicFile {
            file,
            temporary,
            target,
            replace,
        } = self;
        match temporary {
            Some((path, _registered)) if replace => Ok(path.persist(target)?),
            Some((path, _registered)) => Ok(path.persist_noclobber(target)?),
            None => match nameless::link(&file, &target) {
                // Linking never replaces, so go by way of a hidden name.
                Err(error) if replace && error.kind() == io::ErrorKind::AlreadyExists => {
                    let linked = hidden_name()
                        .make_in(folder_of(&target), |path| nameless::link(&file, path))?;
                    Ok(linked.into_temp_path().persist(target)?)
                }
                result => result,
            },
        }
    }
}

fn hidden_name() -> Builder<'static, 'static> {
    let mut builder = Builder::new();
    builder.prefix(".taes-").suffix(".tmp");
    builder
}

fn folder_of(path: &Path) -> &Path {
    path.parent()
        .filter(|folder| !folder.as_os_str().is_empty())
        .unwrap_or(Path::new("."))
}

#[cfg_attr(not(unix), allow(unused_variables))]
fn create_new(path: &Path, mode: u32) -> io::Result<File> {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, mode);
    options.write(true).create_new(true).open(path)
}

#[cfg(target_os = "linux")]
mod nameless {
    use std::os::fd::AsRawFd;
    use std::sync::LazyLock;

    use rustix::fs::{AtFlags, CWD, Mode, OFlags};

    use super::*;

    /// A file in `folder` that has no name, and so vanishes however the process ends. Not every file system has them.
    pub fn create(folder: &Path, mode: u32) -> Option<File> {
        static CAN_LINK: LazyLock<bool> = LazyLock::new(|| Path::new("/proc/self/fd").is_dir());
        let flags = OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC;
        CAN_LINK
            .then(|| rustix::fs::open(folder, flags, Mode::from_raw_mode(mode)).ok())?
            .map(File::from)
    }

    /// Names a nameless file. Fails if the name is taken.
    pub fn link(file: &File, name: &Path) -> io::Result<()> {
        let descriptor = format!("/proc/self/fd/{}", file.as_raw_fd());
        Ok(rustix::fs::linkat(
            CWD,
            descriptor,
            CWD,
            name,
            AtFlags::SYMLINK_FOLLOW,
        )?)
    }
}

#[cfg(not(target_os = "linux"))]
mod nameless {
    use super::*;

    pub fn create(_: &Path, _: u32) -> Option<File> {
        None
    }

    pub fn link(_: &File, _: &Path) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }
}
