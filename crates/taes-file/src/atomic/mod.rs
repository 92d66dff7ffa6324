//! Files that appear whole or not at all.
//!
//! On Linux the data goes to a file without a name, so not even `kill -9` leaves anything behind. Elsewhere, and on
//! file systems that lack such files, it goes to a hidden name beside the target.

mod attributes;
pub mod disk;
mod hidden;
mod names;

use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind, Seek};
use std::path::{Path, PathBuf};

pub use self::attributes::{changed, ensure_unchanged, is_unchanged, last_change, links};
use self::hidden::Hidden;
pub use self::hidden::{NameTrial, abandon_all, sweep, watch_hidden_names};
pub use self::names::open_entry;

/// How many entries of its folder one file looks through for what killed runs left. All of them would make filling a
/// folder take quadratic time.
const SWEPT: usize = 10_000;

/// A file being written. Dropping it leaves no trace.
pub struct AtomicFile {
    hidden: Option<Hidden>,
    file: File,
    target: PathBuf,
    replace: bool,
    /// The only file that may be replaced. It is held open, since FAT and FUSE renumber a file that nobody holds.
    expected: Option<(Metadata, Option<File>)>,
    forbids_other_names: bool,
}

/// The file that was to be replaced has another hard link.
#[derive(Debug)]
pub struct HardLinked;

impl std::fmt::Display for HardLinked {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("it has another hard link, so it is not replaced")
    }
}

impl std::error::Error for HardLinked {}

impl AtomicFile {
    /// Starts a file that will be called `target`, with permission bits `mode` less the umask.
    pub fn create(target: &Path, mode: u32, replace: bool) -> io::Result<AtomicFile> {
        sweep(folder_of(target), SWEPT);
        AtomicFile::create_in_swept(target, mode, replace)
    }

    /// The same, in a folder that the caller has given to [`sweep`].
    pub fn create_in_swept(target: &Path, mode: u32, replace: bool) -> io::Result<AtomicFile> {
        let folder = folder_of(target);
        let (hidden, file) = match names::create_nameless(folder, mode) {
            Some(file) => (None, file),
            None => Hidden::create(folder, mode).map(|(hidden, file)| (Some(hidden), file))?,
        };
        Ok(AtomicFile {
            hidden,
            file,
            target: target.to_owned(),
            replace,
            expected: None,
            forbids_other_names: false,
        })
    }

    /// The file to write to.
    pub fn file(&self) -> &File {
        &self.file
    }

    /// The name that it is to get.
    pub fn target(&self) -> &Path {
        &self.target
    }

    /// Makes [`commit`](Self::commit) fail unless the target is still the file that `expected` describes, unchanged.
    pub fn replace_only(&mut self, expected: Metadata) {
        self.expected = Some((expected, File::open(&self.target).ok()));
    }

    /// Refuses to replace a file whose contents would live on under another name.
    ///
    /// On an overlay, the links of a lower file belong to a read-only layer, which keeps the file in any case. Only the
    /// rename tells such a file from an upper one, so there the refusal comes from [`commit`](Self::commit).
    pub fn forbid_other_names(&mut self) -> Result<(), HardLinked> {
        self.forbids_other_names = true;
        match disk::is_overlay(&self.file) {
            true => Ok(()),
            false => self.ensure_only_name(&fs::symlink_metadata(&self.target)),
        }
    }

    fn ensure_only_name(&self, old: &io::Result<Metadata>) -> Result<(), HardLinked> {
        match old {
            Ok(old) if self.forbids_other_names && attributes::links(old) > 1 => Err(HardLinked),
            _ => Ok(()),
        }
    }

    /// Takes the owner, group and extended attributes of the file that is to be replaced, and its permissions too
    /// unless this one is `private`. Returns whether the system allowed all of that.
    pub fn inherit(&self, private: bool) -> bool {
        attributes::inherit(&self.file, &self.target, private)
    }

    /// Flushes the file, gives it its name, and flushes the name. After an error the target is as it was, unless the
    /// error says otherwise.
    pub fn commit(mut self) -> io::Result<()> {
        disk::flush(&self.file)?;
        let (target, folder) = (self.target.clone(), folder_of(&self.target).to_owned());
        if !self.link_if_free()? {
            let hidden = self.hide()?;
            let old = fs::symlink_metadata(&target);
            self.ensure_expected(&old, is_unchanged)?;
            // Some mounts do not replace a file that is open.
            self.expected.as_mut().map(|(_, held)| held.take());
            if self.replace && !old.as_ref().is_err_and(|e| e.kind() == ErrorKind::NotFound) {
                return self.supplant(hidden, old?.is_file());
            }
            self.rename(hidden)?;
        }
        disk::flush_folder(&folder).inspect_err(|_| drop(fs::remove_file(&target)))
    }

    /// Gives the file its name. The caller has flushed the file, and will flush the folder.
    pub fn publish(mut self) -> io::Result<()> {
        if self.link_if_free()? {
            return Ok(());
        }
        let hidden = self.hide()?;
        self.rename(hidden)
    }

    /// Names a nameless file in one step, if nothing is in the way. Linking never replaces.
    fn link_if_free(&self) -> io::Result<bool> {
        if self.hidden.is_some() || self.expected.is_some() {
            return Ok(false);
        }
        match names::link(&self.file, &self.target) {
            Ok(()) => Ok(true),
            Err(error) if self.replace && error.kind() == ErrorKind::AlreadyExists => Ok(false),
            Err(error) if disk::is_refusal(&error) => Ok(false),
            Err(error) => Err(error),
        }
    }

    /// The file's hidden name, which a nameless file gets now.
    fn hide(&mut self) -> io::Result<Hidden> {
        let hidden = match self.hidden.take() {
            Some(hidden) => hidden,
            None => match Hidden::link(folder_of(&self.target), &self.file) {
                Err(error) if disk::is_refusal(&error) => self.copy_to_hidden()?,
                linked => linked?,
            },
        };
        hidden::call_watcher();
        Ok(hidden)
    }

    /// The way out where a file can be made without a name but not linked, as under Android's security policy.
    fn copy_to_hidden(&mut self) -> io::Result<Hidden> {
        let (hidden, mut copy) = Hidden::create(folder_of(&self.target), 0o600)?;
        self.file.rewind()?;
        io::copy(&mut self.file, &mut copy)?;
        copy.set_modified(self.file.metadata()?.modified()?)?;
        attributes::inherit(&copy, &names::alias(&self.file), false);
        disk::flush(&copy)?;
        self.file = copy;
        Ok(hidden)
    }

    fn rename(&self, hidden: Hidden) -> io::Result<()> {
        match self.replace {
            true => fs::rename(hidden.path(), &self.target)?,
            false => names::rename_if_free(hidden.path(), &self.target)?,
        }
        hidden.release();
        Ok(())
    }

    /// Replaces the target. Where two names can be exchanged, the old file stays within reach until the new one is
    /// known to be right and on disk, and so not even a save in the last instant is lost.
    fn supplant(&self, hidden: Hidden, old_is_file: bool) -> io::Result<()> {
        let folder = folder_of(&self.target);
        // A FUSE server that ignores flags would take an exchange for a plain rename.
        if old_is_file && disk::is_local(&self.file) {
            let old = File::open(&self.target);
            let _not_swept = old.as_ref().map(File::try_lock);
            let not_abandoned = hidden::hold();
            // An overlay copies a lower file up in order to rename it, which can give it a new number. An open
            // descriptor shows the number before and after.
            let number = || Some(attributes::number(&old.as_ref().ok()?.metadata().ok()?));
            let number_before = number();
            if names::exchange(hidden.path(), &self.target).is_ok() {
                let is_same = |expected: &Metadata, found: &Metadata| {
                    let (was, is) = (attributes::number(expected), attributes::number(found));
                    (was == is || (Some(was), Some(is)) == (number_before, number()))
                        && attributes::look_alike(expected, found)
                };
                let displaced = fs::symlink_metadata(hidden.path());
                let settled = self
                    .ensure_expected(&displaced, is_same)
                    .and_then(|()| self.ensure_only_name(&displaced).map_err(io::Error::other))
                    .and_then(|()| disk::flush_folder(folder))
                    .and_then(|()| hidden.remove());
                if settled.is_err() && names::exchange(hidden.path(), &self.target).is_err() {
                    let kept = hidden.keep(not_abandoned);
                    return settled.map_err(|error| {
                        noting(error, format!("the old file is now {}", kept.display()))
                    });
                }
                return settled;
            }
        }
        if let Err(error) = fs::rename(hidden.path(), &self.target) {
            // Some mounts remove the old file and then fail to move the new one, which is now the only copy.
            let is_gone = |error: io::Error| error.kind() == ErrorKind::NotFound;
            if fs::symlink_metadata(&self.target).is_err_and(is_gone) && hidden.path().exists() {
                let kept = hidden.keep(hidden::hold());
                return Err(noting(
                    error,
                    format!(
                        "the old file is gone, and the new one is {}",
                        kept.display()
                    ),
                ));
            }
            return Err(error);
        }
        hidden.release();
        disk::flush_folder(folder).map_err(|error| {
            noting(
                error,
                "the new file is in place, but a crash could undo that".into(),
            )
        })
    }

    fn ensure_expected(
        &self,
        found: &io::Result<Metadata>,
        same: impl Fn(&Metadata, &Metadata) -> bool,
    ) -> io::Result<()> {
        match (&self.expected, found) {
            (None, _) => Ok(()),
            (Some((expected, _)), Ok(found)) if same(expected, found) => Ok(()),
            (_, Err(error)) if error.kind() != ErrorKind::NotFound => {
                Err(io::Error::new(error.kind(), error.to_string()))
            }
            _ => Err(io::Error::other(
                "it changed during the work, so it is not replaced; try again when it is not in use",
            )),
        }
    }
}

fn noting(error: io::Error, consequence: String) -> io::Error {
    io::Error::new(error.kind(), format!("{error}; {consequence}"))
}

fn folder_of(path: &Path) -> &Path {
    path.parent()
        .filter(|folder| !folder.as_os_str().is_empty())
        .unwrap_or(Path::new("."))
}
