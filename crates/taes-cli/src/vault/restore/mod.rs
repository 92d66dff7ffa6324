//! Restoring a tree from a vault.
//!
//! Folders come first, each checked to be one, then files, and links last. So nothing is ever written through a link,
//! even where the file system takes two of the index's names for one.

mod files;
mod folders;
mod links;
mod select;
mod sparse;

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use taes_terminal::Result;

use super::index::{Attributes, Entry, Outline};
use super::open::Vault;
use crate::failure::Failure;
use crate::os;
use crate::tree::folders::{OutputFolder, make_root};
use crate::tree::{Filter, Observer, Outcome, Overwrite, Writer, native};

const SET_ID: u32 = 0o6000;

pub struct Restore<'a> {
    pub vault: &'a Vault,
    pub target: &'a Path,
    pub overwrite: Overwrite,
    pub threads: usize,
    pub writer: &'a dyn Writer,
    pub observer: &'a dyn Observer,
}

impl Restore<'_> {
    /// Restores `only` these paths, or all if there are none, less what `filter` excludes.
    pub fn run(self, only: &[PathBuf], filter: &Filter) -> Result {
        let Restore {
            vault,
            target,
            overwrite,
            threads,
            writer,
            observer,
        } = self;
        let outline = Outline::of(&vault.index.entries);
        let wanted = select::select(vault, &outline, only, filter)?;
        let sets_owners = native::may_give_away();
        let mut run = Run {
            vault,
            outline,
            wanted,
            target,
            overwrite,
            folders: Vec::new(),
            sets_owners,
            writer,
            observer,
        };
        let top = make_root(target, run.entry(0).attributes.mode, writer);
        top.and_then(|top| run.prepare(0, top))
            .map_err(|failure| failure.about(target.display()))?;
        run.make_folders();
        run.write_files(threads);
        run.make_links();
        run.finish_folders();
        Ok(())
    }
}

/// A restore that is under way.
struct Run<'a> {
    vault: &'a Vault,
    outline: Outline,
    /// For each entry, whether it is to be restored and still can be.
    wanted: Vec<bool>,
    target: &'a Path,
    overwrite: Overwrite,
    /// In the order of their numbers.
    folders: Vec<(u32, OutputFolder)>,
    sets_owners: bool,
    writer: &'a dyn Writer,
    observer: &'a dyn Observer,
}

impl Run<'_> {
    fn entry(&self, number: u32) -> &Entry {
        &self.vault.index.entries[number as usize]
    }

    fn parent(&self, number: u32) -> &OutputFolder {
        let place = self
            .folders
            .binary_search_by_key(&self.outline.parent(number), |&(number, _)| number);
        &self.folders[place.expect("an entry is wanted only if its folder was made")].1
    }

    fn path(&self, number: u32) -> PathBuf {
        self.parent(number)
            .path
            .join(native::name_from(&self.entry(number).name))
    }

    /// The path as the user would write it.
    fn shown(&self, number: u32) -> PathBuf {
        self.outline
            .path(&self.vault.index.entries, self.target, number)
    }

    fn report(&self, number: u32, result: Result<Outcome, Failure>) {
        match result {
            Ok(outcome) => self.observer.record(&self.shown(number), outcome),
            Err(failure) => self.observer.problem(&self.shown(number), &failure),
        }
    }

    fn wanted(&self, is_kind: impl Fn(&Entry) -> bool) -> impl Iterator<Item = u32> {
        (0..self.wanted.len() as u32)
            .filter(move |&number| self.wanted[number as usize] && is_kind(self.entry(number)))
    }

    /// Gives a file or folder its time, `mode` and, as root, its owner.
    fn set_attributes(
        &self,
        file: &File,
        attributes: &Attributes,
        mut mode: u32,
    ) -> io::Result<()> {
        let excuse = |result| self.observer.excuse_attribute(self.target, result);
        let owner = (attributes.user, attributes.group);
        let is_anothers = || file.metadata().map(|now| native::owner(&now) != owner);
        if self.sets_owners && is_anothers()? {
            excuse(native::set_owner(file, owner))?;
        }
        // A program must not come to run as someone else than it did.
        if mode & SET_ID != 0 && !file.metadata()?.is_dir() && is_anothers()? {
            mode &= !SET_ID;
        }
        excuse(
            attributes
                .modified
                .to_system()
                .ok_or(ErrorKind::InvalidInput.into())
                .and_then(|time| file.set_modified(time)),
        )?;
        excuse(os::set_mode(file, mode))
    }
}

/// What has this name already.
fn existing(folder: &OutputFolder, path: &Path) -> Result<Option<fs::Metadata>, Failure> {
    match folder
        .existed
        .then(|| fs::symlink_metadata(path))
        .transpose()
    {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        found => found.map_err(Failure::Write),
    }
}
