//! Files that appear whole or not at all.
//!
//! On Linux the data goes to a file without a name, so not even `kill -9` leaves anything behind. Elsewhere, and on
//! file systems that lack such files, it goes to a hidden name beside the target.

mod attributes;
pub mod disk;
mod hidden;

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::{self, ErrorKind, Seek};
use std::path::Path;

use self::attributes::Old;
use self::hidden::Hidden;
pub use self::hidden::{NameTrial, abandon_all, sweep, watch_hidden_names};
use crate::folder::{EntryKind, Folder, Stat};

/// How many entries of its folder one file looks through for what killed runs left. All of them would make filling a
/// folder take quadratic time.
pub const SWEPT: usize = 10_000;

/// A file being written. Dropping it leaves no trace.
pub struct AtomicFile {
    hidden: Option<Hidden>,
    file: File,
    folder: Folder,
    name: OsString,
    replace: bool,
    /// The only file that may be replaced. It is held open, since FAT and FUSE renumber a file that nobody holds.
    expected: Option<(Stat, Option<File>)>,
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
        let (folder, name) = Folder::containing(target);
        sweep(&folder, SWEPT);
        AtomicFile::create_in(&folder, name, mode, replace)
    }

    /// The same, in a folder that the caller has given to [`sweep`].
    pub fn create_in(
        folder: &Folder,
        name: &OsStr,
        mode: u32,
        replace: bool,
    ) -> io::Result<AtomicFile> {
        let (hidden, file) = match folder.create_nameless(mode) {
            Some(file) => (None, file),
            None => Hidden::create(folder, mode).map(|(hidden, file)| (Some(hidden), file))?,
        };
        let (folder, name) = (folder.clone(), name.to_owned());
        Ok(AtomicFile {
            hidden,
            file,
            folder,
            name,
            replace,
            expected: None,
            forbids_other_names: false,
        })
    }

    /// The file to write to.
    pub fn file(&self) -> &File {
        &self.file
    }

    /// The folder in which it is to get its name.
    pub fn folder(&self) -> &Folder {
        &self.folder
    }

    /// Makes the naming fail unless the target is still the file that `expected` describes, unchanged.
    pub fn replace_only(&mut self, expected: Stat) {
        self.expected = Some((expected, self.folder.file(&self.name).ok()));
    }

    /// The same as [`replace_only`](Self::replace_only), for a caller that cannot spare a descriptor for each file.
    pub fn replace_only_unheld(&mut self, expected: Stat) {
        // Where files are renumbered, the comparison would fail for no reason.
        self.expected = disk::is_local(&self.file).then_some((expected, None));
    }

    /// Refuses to replace a file whose contents would live on under another name.
    ///
    /// On an overlay, the links of a lower file belong to a read-only layer, which keeps the file in any case. Only the
    /// rename tells such a file from an upper one, so there the refusal comes from [`commit`](Self::commit).
    pub fn forbid_other_names(&mut self) -> Result<(), HardLinked> {
        self.forbids_other_names = true;
        match disk::is_overlay(&self.file) {
            true => Ok(()),
            false => self.ensure_only_name(&self.folder.stat(&self.name)),
        }
    }

    fn ensure_only_name(&self, old: &io::Result<Stat>) -> Result<(), HardLinked> {
        match old {
            Ok(old) if self.forbids_other_names && old.links > 1 => Err(HardLinked),
            _ => Ok(()),
        }
    }

    /// Takes the owner, group, permissions and extended attributes of the file that is to be replaced. Returns whether
    /// the system allowed all of that.
    pub fn inherit(&self) -> bool {
        let target = self.folder.path().join(&self.name);
        attributes::inherit(&self.file, Old::At(&target), false)
    }

    /// The same where the caller has that file open. A `private` file keeps its own permissions.
    pub fn inherit_from(&self, old: &File, private: bool) -> bool {
        attributes::inherit(&self.file, Old::Open(old), private)
    }

    /// Flushes the file, gives it its name, and flushes the name. After an error the target is as it was, unless the
    /// error says otherwise.
    pub fn commit(mut self) -> io::Result<()> {
        disk::flush(&self.file)?;
        if !self.link_if_free()? {
            let hidden = self.hide()?;
            let old = self.folder.stat(&self.name);
            self.ensure_expected(&old, Stat::is_unchanged)?;
            // Some mounts do not replace a file that is open.
            self.expected.as_mut().map(|(_, held)| held.take());
            if self.replace && !is_absent(&old) {
                return self.supplant(hidden, old?.kind == EntryKind::File);
            }
            self.rename(hidden)?;
        }
        disk::flush_folder(&self.folder).inspect_err(|_| drop(self.folder.remove(&self.name)))
    }

    /// Gives the file its name. The caller has flushed the file, and will flush the folder.
    pub fn publish(mut self) -> io::Result<()> {
        if self.link_if_free()? {
            return Ok(());
        }
        let hidden = self.hide()?;
        if self.expected.is_some() {
            self.ensure_expected(&self.folder.stat(&self.name), Stat::is_unchanged)?;
        }
        self.expected = None;
        self.rename(hidden)
    }

    /// Names a nameless file in one step, if nothing is in the way. Linking never replaces.
    fn link_if_free(&self) -> io::Result<bool> {
        if self.hidden.is_some() || self.expected.is_some() {
            return Ok(false);
        }
        match self.folder.give_name(&self.file, &self.name) {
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
            None => match Hidden::link(&self.folder, &self.file) {
                Err(error) if disk::is_refusal(&error) => self.copy_to_hidden()?,
                linked => linked?,
            },
        };
        hidden::call_watcher();
        Ok(hidden)
    }

    /// The way out where a file can be made without a name but not linked, as under Android's security policy.
    fn copy_to_hidden(&mut self) -> io::Result<Hidden> {
        let (hidden, mut copy) = Hidden::create(&self.folder, 0o600)?;
        self.file.rewind()?;
        io::copy(&mut self.file, &mut copy)?;
        copy.set_modified(self.file.metadata()?.modified()?)?;
        attributes::inherit(&copy, Old::Open(&self.file), false);
        disk::flush(&copy)?;
        self.file = copy;
        Ok(hidden)
    }

    fn rename(&self, hidden: Hidden) -> io::Result<()> {
        match self.replace {
            true => self.folder.rename(hidden.name(), &self.name)?,
            false => rename_if_free(&self.folder, hidden.name(), &self.name)?,
        }
        hidden.release();
        Ok(())
    }

    /// Replaces the target. Where two names can be exchanged, the old file stays within reach until the new one is
    /// known to be right and on disk, and so not even a save in the last instant is lost.
    fn supplant(&self, hidden: Hidden, old_is_file: bool) -> io::Result<()> {
        let (folder, name) = (&self.folder, &*self.name);
        // A FUSE server that ignores flags would take an exchange for a plain rename.
        if old_is_file && disk::is_local(&self.file) {
            let old = folder.file(name);
            let _not_swept = old.as_ref().map(File::try_lock);
            let not_abandoned = hidden::hold();
            // An overlay copies a lower file up in order to rename it, which can give it a new number. An open
            // descriptor shows the number before and after.
            let id = || Some(Stat::of(old.as_ref().ok()?).ok()?.id);
            let id_before = id();
            if folder.exchange(hidden.name(), name).is_ok() {
                let is_same = |was: &Stat, is: &Stat| {
                    (was.id == is.id || (Some(was.id), Some(is.id)) == (id_before, id()))
                        && was.looks_like(is)
                };
                let displaced = folder.stat(hidden.name());
                let settled = self
                    .ensure_expected(&displaced, is_same)
                    .and_then(|()| self.ensure_only_name(&displaced).map_err(io::Error::other))
                    .and_then(|()| disk::flush_folder(folder))
                    .and_then(|()| hidden.remove());
                if settled.is_err() && folder.exchange(hidden.name(), name).is_err() {
                    let kept = hidden.keep(not_abandoned);
                    return settled.map_err(|error| {
                        noting(error, format!("the old file is now {}", kept.display()))
                    });
                }
                return settled;
            }
        }
        if let Err(error) = folder.rename(hidden.name(), name) {
            // Some mounts remove the old file and then fail to move the new one, which is now the only copy.
            if is_absent(&folder.stat(name)) && hidden.exists().unwrap_or(false) {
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
        found: &io::Result<Stat>,
        same: impl Fn(&Stat, &Stat) -> bool,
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

/// Renames `from`, unless `to` is taken. Cloud mounts have neither atomic way to do that, so there a file that appears
/// between a last look and the rename is replaced.
fn rename_if_free(folder: &Folder, from: &OsStr, to: &OsStr) -> io::Result<()> {
    let by_link = || {
        folder.hard_link(from, folder, to)?;
        folder.remove(from).inspect_err(|_| drop(folder.remove(to)))
    };
    let after_a_look = || match folder.stat(to) {
        Ok(_) => Err(ErrorKind::AlreadyExists.into()),
        Err(error) if error.kind() == ErrorKind::NotFound => folder.rename(from, to),
        Err(error) => Err(error),
    };
    match folder.rename_without_replacing(from, to) {
        // Mounts say in many ways that they have no links. Whatever else is wrong will stop the rename too.
        Err(error) if disk::is_refusal(&error) => by_link().or_else(|_| after_a_look()),
        result => result,
    }
}

fn is_absent(found: &io::Result<Stat>) -> bool {
    matches!(found, Err(error) if error.kind() == ErrorKind::NotFound)
}

fn noting(error: io::Error, consequence: String) -> io::Error {
    io::Error::new(error.kind(), format!("{error}; {consequence}"))
}
