//! The folders of a target: making or taking over each, and finishing it.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, ErrorKind};
use std::path::Path;

use taes_file::atomic::{disk, sweep};
use taes_file::folder::{EntryKind, Folder};

use super::claim::{Claim, WORKABLE};
use super::{Ending, FolderState, OutputFolder, Role, Target, ensure_allowed, in_the_way};
use crate::access::Gate;
use crate::attributes::Attributes;
use crate::cursor::Cursor;
use crate::error::{Error, Obstacle};
use crate::filter::SYSTEM_FOLDER;
use crate::system;

impl Target<'_> {
    /// Makes or takes over the top folder. The user has named it, so it may be a link.
    pub fn top(
        &self,
        path: &Path,
        original: &Attributes,
        role: Role,
    ) -> Result<OutputFolder, Error> {
        let (parent, name) = Folder::containing(path);
        let folder = match Folder::open(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => {
                parent.own_stat().map_err(Error::Write)?;
                let state = FolderState {
                    gate: Gate::Open,
                    passes_list_on: true,
                    ..FolderState::unseen(true)
                };
                let outside = OutputFolder {
                    folder: parent,
                    state,
                };
                return self.folder(&outside, name, original, role);
            }
            Err(error) if error.kind() == ErrorKind::NotADirectory && path.exists() => {
                return Err(Error::InTheWay(path.into(), Obstacle::NotAFolder));
            }
            opened => opened.map_err(Error::Write)?,
        };
        self.sweep(&folder);
        let is_unused = folder.names().is_ok_and(|mut names| {
            names.all(|entry| entry.is_ok_and(|(name, _)| name == SYSTEM_FOLDER))
        });
        let found = folder.own_stat().map_err(Error::Write)?;
        let claim = match is_unused {
            true if self.is_forced() => Claim::Everything,
            true => Claim::Adoption,
            // An interrupted run leaves the bits that it made the folder with.
            false
                if role == Role::Wanted
                    && found.mode | WORKABLE == original.access.mode | WORKABLE =>
            {
                Claim::Narrowing
            }
            // It is in use for other things, as /tmp is.
            false => Claim::Nothing,
        };
        self.prepare(folder, original, Gate::Open, Some(claim), true)
    }

    /// Makes or takes over one of the folders of `parent`.
    pub fn folder(
        &self,
        parent: &OutputFolder,
        name: &OsStr,
        original: &Attributes,
        role: Role,
    ) -> Result<OutputFolder, Error> {
        ensure_allowed(name)?;
        let FolderState {
            gate,
            passes_list_on,
            ..
        } = parent.state;
        let claim = match role {
            Role::OnTheWay => Claim::Passage,
            // Behind a gate, the original's permissions would be too wide, and narrowed ones would shut out a live
            // folder's users.
            Role::Wanted if self.is_forced() && gate == Gate::Open => Claim::Everything,
            Role::Wanted => Claim::Narrowing,
        };
        let obstacle = match self.writer.make_folder(&parent.folder, name) {
            Ok(folder) => return self.prepare(folder, original, gate, None, passes_list_on),
            Err(error) if error.kind() != ErrorKind::AlreadyExists => {
                return Err(Error::Write(error));
            }
            Err(_) => match parent.folder.stat(name).map_err(Error::Write)?.kind {
                EntryKind::Folder => {
                    let folder = parent.folder.folder(name).map_err(Error::Write)?;
                    self.sweep(&folder);
                    return self.prepare(folder, original, gate, Some(claim), true);
                }
                EntryKind::Link => Obstacle::LinkForFolder,
                _ => Obstacle::NotAFolder,
            },
        };
        Err(in_the_way(&parent.folder, name, obstacle))
    }

    /// Removes the temporary files that killed runs have left.
    fn sweep(&self, folder: &Folder) {
        let _ = self.writer.alter(&mut || {
            sweep(folder, usize::MAX);
            Ok(())
        });
    }

    /// Holds a folder again that was prepared earlier, at this path below the cursor's top.
    pub fn reopen(
        &self,
        cursor: &mut Cursor,
        relative: &Path,
        state: FolderState,
    ) -> Result<OutputFolder, Error> {
        let folder = match cursor.folder(relative).cloned() {
            // A dry run has made none.
            Err(_) if matches!(state.ending, Ending::LeftAlone) && !state.existed => {
                Folder::named(&cursor.top().path().join(relative))
            }
            opened => opened.map_err(Error::Write)?,
        };
        if let Some(inode) = state.inode
            && folder.own_stat().map_err(Error::Write)?.id != (state.device, inode)
        {
            let why = "its folder was replaced during the run; try again when it is not in use";
            return Err(Error::Write(io::Error::other(why)));
        }
        Ok(OutputFolder { folder, state })
    }

    /// Gives a folder its time and its last permissions, and has the names in it stored. This comes after all that is
    /// written in it. `is_flushed_later` is whether a folder above it on the same file system is yet to be finished.
    pub fn finish(
        &self,
        output: &OutputFolder,
        original: &Attributes,
        is_flushed_later: bool,
    ) -> Result<(), Error> {
        let OutputFolder { folder, state } = output;
        let finish = |file: &File| {
            // The folder's own name must be stored too, and its mode may forbid the way up.
            let above = (!is_flushed_later).then(|| folder.folder("..".as_ref()));
            match state.ending {
                Ending::LeftAlone => {}
                Ending::Relocked(mode) => self.excuse(system::set_mode(file, mode))?,
                Ending::Original(gate) => self.give(file, original, gate, false)?,
                Ending::Mode(mode) => {
                    self.set_time(file, original.modified)?;
                    self.excuse(system::set_mode(file, mode))?;
                }
            }
            match (disk::flush_all_is_proof(file), above) {
                (true, None) => Ok(()),
                (true, Some(_)) => disk::flush_all(file),
                (false, above) => {
                    disk::flush_folder(folder)?;
                    above
                        .into_iter()
                        .flatten()
                        .try_for_each(|above| disk::flush_folder(&above))
                }
            }
        };
        match self.writer.alter(&mut || folder.with_file(finish)) {
            // A drop box cannot be read, nor therefore flushed.
            Err(error) if matches!(state.ending, Ending::LeftAlone) && disk::is_refusal(&error) => {
                Ok(())
            }
            finished => finished.map_err(Error::Unfinished),
        }
    }

    /// Removes a file or an empty folder from a folder that has been finished, and leaves that as it was.
    pub fn remove(&self, folder: &Folder, name: &OsStr, is_folder: bool) -> Result<(), Error> {
        let mut remove = || {
            let before = folder.own_stat()?;
            let is_locked = before.mode & WORKABLE != WORKABLE
                && folder.set_mode(before.mode | WORKABLE).is_ok();
            let removed = if is_folder {
                folder.remove_folder(name)
            } else {
                folder.remove(name)
            };
            let _ = folder.with_file(|file| self.set_time(file, before.modified));
            if is_locked {
                folder.set_mode(before.mode)?;
            }
            removed
        };
        self.writer.alter(&mut remove).map_err(Error::Write)
    }
}
