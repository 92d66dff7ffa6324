//! `--delete`: removes the outputs whose sources are gone, and nothing that `taes` would not have written.
//!
//! A folder is pruned before anything is written in it. Afterwards, on a disk that ignores case, the output of a file
//! that was renamed from `README` to `readme` would look like a leftover.

use std::ffi::OsStr;
use std::fs::{self, FileType};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use taes::Direction;
use taes_file::atomic::open_entry;
use taes_file::pipeline::Input;

use super::job::Mirror;
use super::names;
use crate::failure::Failure;
use crate::files::HEAD;
use crate::formats::openssl;
use crate::os::{self, Identity};
use crate::tree::{MAX_DEPTH, Outcome, SYSTEM_FOLDER, folders};

/// A folder of the target, and the path that its source has or had.
pub(super) struct Place<'a> {
    pub mirror: &'a Mirror<'a>,
    pub source: &'a Path,
    pub target: &'a Path,
    /// Whether `source` is no longer a folder. It may be a link now, which must not be followed.
    pub is_gone: bool,
}

impl Place<'_> {
    pub fn prune(&self) {
        self.prune_within(0, &mut Vec::new());
    }

    /// Returns whether no file remains. The folders below that are then empty are added to `emptied`, innermost first.
    fn prune_within(&self, depth: usize, emptied: &mut Vec<PathBuf>) -> bool {
        let observer = self.mirror.observer;
        let (mut is_empty, mut folders) = (true, Vec::new());
        let listed = fs::read_dir(self.target).and_then(|entries| {
            for entry in entries {
                let (kind, name) =
                    entry.and_then(|entry| Ok((entry.file_type()?, entry.file_name())))?;
                match kind.is_dir() {
                    true if self.is_stale_folder(&name) && depth < MAX_DEPTH => folders.push(name),
                    _ => {
                        is_empty &=
                            kind.is_file() && self.is_stale_file(&name) && self.remove(&name)
                    }
                }
            }
            Ok(())
        });
        if let Err(error) = listed {
            observer.problem(self.target, &Failure::Read(error));
            return false;
        }
        for name in folders {
            let (source, target) = (&self.source.join(&name), &self.target.join(&name));
            let inner = Place {
                source,
                target,
                is_gone: true,
                ..*self
            };
            let is_emptied = inner.unlocked(|| inner.prune_within(depth + 1, emptied));
            is_empty &= is_emptied;
            if is_emptied {
                emptied.push(target.clone());
            }
            // A tree with a stranger's file in it, such as .git, may need its empty folders.
            if !self.is_gone {
                let folders = emptied.drain(..).filter(|_| is_emptied);
                folders.for_each(|folder| _ = self.remove_entry(&folder, true));
            }
        }
        is_empty
    }

    /// Runs `work` with the right to write in the folder, which is taken back unless `work` has emptied it.
    fn unlocked(&self, work: impl FnOnce() -> bool) -> bool {
        let mode =
            fs::symlink_metadata(self.target).map_or(folders::WORKABLE, |found| os::mode(&found));
        let is_locked = mode & folders::WORKABLE != folders::WORKABLE;
        let writer = self.mirror.writer;
        let unlocked = is_locked && writer.alter(&|| folders::unlock(self.target, mode)).is_ok();
        let emptied = work();
        if unlocked && !emptied {
            let _ = writer.alter(&|| os::set_path_mode(self.target, mode));
        }
        emptied
    }

    /// Whether the source is known to have no entry of this name and kind. One that cannot be looked at may be there.
    fn source_lacks(&self, name: &OsStr, is_kind: fn(&FileType) -> bool) -> bool {
        self.is_gone
            || match fs::symlink_metadata(self.source.join(name)) {
                Ok(found) => !is_kind(&found.file_type()),
                Err(error) => error.kind() == ErrorKind::NotFound,
            }
    }

    /// Whether an output goes because its source is excluded, or `None` if it is not excluded.
    fn goes_as_excluded(&self, name: &OsStr, is_folder: bool) -> Option<bool> {
        let excluded = self.mirror.excludes(&self.source.join(name), is_folder);
        excluded.then_some(self.mirror.deletion.deletes_excluded())
    }

    fn is_stale_folder(&self, name: &OsStr) -> bool {
        let is_gone = || self.source_lacks(name, FileType::is_dir);
        self.goes_as_excluded(name, true).unwrap_or_else(is_gone)
            && name != SYSTEM_FOLDER
            // The source may lie inside the target.
            && !Identity::at(self.target.join(name)).is(&Identity::at(self.mirror.source))
    }

    /// Whether a regular file of the target is an output of ours that no source has now.
    pub fn is_stale_file(&self, name: &OsStr) -> bool {
        let (mirror, path) = (self.mirror, self.target.join(name));
        let output_for = |path: &Path| names::counterpart(path, Direction::Encrypt, mirror.suffix);
        let plain = match names::without_suffix(name, mirror.suffix) {
            Some(stem) => stem,
            None if output_for(&path).is_ok_and(|output| output == name) => name,
            None => return false,
        };
        let is_gone = || {
            self.source_lacks(plain, FileType::is_file)
                || output_for(&self.source.join(plain)).is_ok_and(|output| output != name)
        };
        self.goes_as_excluded(plain, false).unwrap_or_else(is_gone) && self.is_ours(&path)
    }

    fn is_ours(&self, path: &Path) -> bool {
        let mirror = self.mirror;
        let Ok(mut input) = open_entry(path).and_then(Input::file) else {
            return false;
        };
        let is_ours = match mirror.sealed {
            Some(sealed) => sealed.resume_from(input) == Some(true),
            None => {
                !mirror.is_authenticated
                    && input
                        .peek(HEAD)
                        .is_ok_and(|head| openssl::Header::find(&head).is_some())
            }
        };
        if !is_ours {
            mirror.observer.warn(
                path,
                "it has no source, but is not deleted: these options and secrets did not write it",
            );
        }
        is_ours && mirror.overwrite.spare_secrets(path).is_ok()
    }

    /// Returns whether the file is gone.
    pub fn remove(&self, name: &OsStr) -> bool {
        self.remove_entry(&self.target.join(name), false)
    }

    fn remove_entry(&self, path: &Path, is_folder: bool) -> bool {
        let Mirror {
            writer, observer, ..
        } = self.mirror;
        let outcome = if is_folder {
            Outcome::FolderDeleted
        } else {
            Outcome::Deleted
        };
        let removed = writer
            .remove(path, is_folder)
            .map(|()| observer.record(path, outcome));
        removed
            .map_err(|error| observer.problem(path, &Failure::Write(error)))
            .is_ok()
    }
}
