//! The files and links of a target.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, ErrorKind};

use taes_file::atomic::AtomicFile;
use taes_file::folder::{EntryKind, Folder, Stat};

use super::{OutputFolder, Replace, Target, ensure_allowed, in_the_way};
use crate::access::{Access, Gate};
use crate::attributes::Attributes;
use crate::cursor::open_file;
use crate::error::{Error, Obstacle};
use crate::system;

/// What has an output's name already.
pub struct Existing {
    /// Its attributes.
    pub stat: Stat,
    /// Present if it is a regular file that can be read. It is compared and changed only through this, so nothing else
    /// can take its place in between.
    pub file: Option<File>,
}

impl Target<'_> {
    /// What has this name. Fails if that is neither a regular file nor a link, since nothing replaces the other kinds.
    pub fn existing(&self, parent: &OutputFolder, name: &OsStr) -> Result<Option<Existing>, Error> {
        ensure_allowed(name)?;
        if !parent.state.existed {
            return Ok(None);
        }
        let stat = match parent.folder.stat(name) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            stat => stat.map_err(Error::Write)?,
        };
        match stat.kind {
            EntryKind::Link => Ok(Some(Existing { stat, file: None })),
            EntryKind::File => Ok(Some(match open_file(&parent.folder, name) {
                Ok((file, stat)) => Existing {
                    stat,
                    file: Some(file),
                },
                Err(_) => Existing { stat, file: None },
            })),
            _ => Err(in_the_way(&parent.folder, name, Obstacle::NotAFile)),
        }
    }

    /// Fails if an entry is one that nothing replaces.
    pub fn spare_protected(&self, parent: &Folder, name: &OsStr, stat: &Stat) -> Result<(), Error> {
        let protected = &self.policy.protected;
        if protected.iter().any(|file| file.is_same_file(stat)) {
            return Err(in_the_way(parent, name, Obstacle::Protected));
        }
        Ok(())
    }

    /// Whether an entry that differs from its output is to be replaced, or else is newer and stays. Fails if the policy
    /// allows neither.
    pub fn replaces(
        &self,
        parent: &OutputFolder,
        name: &OsStr,
        existing: &Existing,
        original: &Attributes,
    ) -> Result<bool, Error> {
        self.spare_protected(&parent.folder, name, &existing.stat)?;
        match (self.policy.replace, existing.stat.kind) {
            (Replace::Always, _) => Ok(true),
            (Replace::Older, _) => Ok(existing.stat.modified < original.modified),
            (Replace::Never, EntryKind::Link) => {
                Err(in_the_way(&parent.folder, name, Obstacle::Link))
            }
            (Replace::Never, _) => Err(in_the_way(&parent.folder, name, Obstacle::Different)),
        }
    }

    /// Brings the attributes of a file with the right contents up to date, as far as the rules allow. Returns whether
    /// the file can stay. One with another name cannot be changed, since that name may be outside the target.
    pub fn keep(
        &self,
        parent: &OutputFolder,
        existing: &Existing,
        original: &Attributes,
    ) -> Result<bool, Error> {
        let Some(file) = &existing.file else {
            return Ok(false);
        };
        let (stat, gate) = (&existing.stat, parent.state.gate);
        let may_change_access =
            (self.is_forced() || self.policy.is_ciphertext) && gate == Gate::Open;
        let read = if original.extended.is_empty() {
            Attributes::of
        } else {
            Attributes::all_of
        };
        let found = read(file, stat).map_err(Error::Write)?;
        let has_owner =
            stat.user == original.access.user || !self.gives_to(original.access.user, gate);
        // A list is set only under its own owner and group. Elsewhere the access that is left without it decides.
        let is_exact = (stat.user, stat.group) == (original.access.user, original.access.group);
        let has_list = found.list() == original.list().filter(|_| is_exact);
        let has_extended = !is_exact
            || original
                .extended
                .iter()
                .all(|each| found.extended.contains(each));
        let has_access = has_owner
            && has_list
            && has_extended
            && found.access == original.access.owned_by(stat.user, stat.group, false);
        let change = match (has_access, found.modified == original.modified) {
            (true, true) => return Ok(true),
            _ if stat.links > 1 => return Ok(has_access || !may_change_access),
            (true, false) => self
                .writer
                .alter(&mut || self.set_time(file, original.modified)),
            (false, _) if !may_change_access => return Ok(true),
            (false, _) => self.writer.alter(&mut || {
                // Its old permissions must not apply to a new owner or group, not even for a moment.
                self.excuse(system::set_mode(file, 0o600))?;
                self.give(file, original, gate, true)
            }),
        };
        change.map(|()| true).map_err(Error::Write)
    }

    /// Makes a file, whose contents `fill` writes. It gets its name once it has been flushed, and then replaces nothing
    /// but `replaced`. `None` stands for one that needs no more work.
    pub fn create<E: From<Error>>(
        &self,
        parent: &OutputFolder,
        name: &OsStr,
        original: &Attributes,
        replaced: Option<Existing>,
        fill: impl FnOnce(&File) -> Result<(), E>,
    ) -> Result<Option<AtomicFile>, E> {
        let Some(mut output) = self
            .writer
            .create(&parent.folder, name, replaced.is_some())
            .map_err(Error::Write)?
        else {
            return Ok(None);
        };
        fill(output.file())?;
        let (mut gate, mut narrowed) = (parent.state.gate, None);
        if let Some(old) = replaced.filter(|_| !self.is_forced()) {
            output.replace_only_unheld(old.stat);
            if !self.policy.is_ciphertext && old.stat.kind == EntryKind::File {
                let found = old
                    .file
                    .and_then(|file| Attributes::of(&file, &old.stat).ok());
                let found =
                    found.map_or(Gate::SHUT.narrow((&old.stat).into()), |found| found.access);
                let Access { user, group, mode } = original.access;
                // Its new owner could open it to anyone, so that must be the old one, or us.
                gate = if found.user == user { gate } else { Gate::SHUT };
                let access = Access {
                    user,
                    group,
                    mode: mode & found.owned_by(user, group, false).mode,
                };
                narrowed =
                    (access != original.access || !original.extended.is_empty()).then(|| {
                        Attributes {
                            access,
                            modified: original.modified,
                            extended: Vec::new(),
                        }
                    });
            }
        }
        self.give(
            output.file(),
            narrowed.as_ref().unwrap_or(original),
            gate,
            parent.state.passes_list_on,
        )
        .map_err(Error::Write)?;
        Ok(Some(output))
    }

    /// Makes a symbolic link, in the place of what has its name if it `replaces` that.
    pub fn link(
        &self,
        parent: &OutputFolder,
        name: &OsStr,
        to: &OsStr,
        original: &Attributes,
        replaces: bool,
    ) -> Result<(), Error> {
        let mut make = || {
            if replaces {
                parent.folder.remove(name)?;
            }
            parent.folder.make_link(name, to)
        };
        self.writer.alter(&mut make).map_err(Error::Write)?;
        self.keep_link(parent, name, original, true)
    }

    /// Gives a link its time and, if it `is_new` or the policy allows, its owner.
    pub fn keep_link(
        &self,
        parent: &OutputFolder,
        name: &OsStr,
        original: &Attributes,
        is_new: bool,
    ) -> Result<(), Error> {
        let Access { user, group, .. } = original.access;
        let mut give = || -> io::Result<()> {
            if self.gives_to(user, parent.state.gate) && (is_new || self.is_forced()) {
                self.excuse(system::set_link_owner(&parent.folder, name, user, group))?;
            }
            self.excuse(system::set_link_time(
                &parent.folder,
                name,
                original.modified,
            ))
        };
        self.writer.alter(&mut give).map_err(Error::Write)
    }

    /// Gives the file `first`, which stood as `expected` when this run wrote or compared it, a further name. Returns
    /// whether it has. If not, the file must be written on its own: behind a gate it needs narrower permissions than it
    /// may have under its first name, and some file systems have no such names.
    pub fn hard_link(
        &self,
        parent: &OutputFolder,
        name: &OsStr,
        (folder, first): (&Folder, &OsStr),
        expected: &Stat,
    ) -> Result<bool, Error> {
        let is_expected =
            |(_, found): &(File, Stat)| found.id == expected.id && found.looks_like(expected);
        let found = open_file(folder, first).ok().filter(is_expected);
        let Some((file, _)) = found.filter(|_| parent.state.gate == Gate::Open) else {
            return Ok(false);
        };
        let replaces = match self.existing(parent, name)? {
            None => false,
            Some(old) if self.is_forced() && !old.stat.is_same_file(expected) => self
                .spare_protected(&parent.folder, name, &old.stat)
                .map(|()| true)?,
            Some(_) => return Ok(false),
        };
        let mut link = || {
            if replaces {
                parent.folder.remove(name)?;
            }
            folder.link_open(first, &file, &parent.folder, name)
        };
        Ok(self.writer.alter(&mut link).is_ok())
    }
}
