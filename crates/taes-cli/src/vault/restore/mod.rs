//! `taes decrypt VAULT -o DIR`.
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

use taes_terminal::{Progress, Result};

use super::access;
use super::index::{Attributes, Entry, Outline};
use super::open::Vault;
use crate::args::ConvertArgs;
use crate::failure::Failure;
use crate::os;
use crate::secrets::Given;
use crate::tree::folders::{Made, make_root};
use crate::tree::{Filter, Guard, Outcome, Tally, native};

const SET_ID: u32 = 0o6000;

pub fn run(args: &ConvertArgs, root: &Path, target: &Path, filter: &Filter) -> Result {
    let given = Given::of(args);
    let vault = &access::open(root, &given, &args.run, "Restoring")?;
    let outline = Outline::of(&vault.index.entries);
    let wanted = select::select(vault, &outline, &args.folder.only, filter)?;
    let tally = &Tally::new(
        &args.run.report,
        args.folder.dry_run,
        Progress::entries(args.run.report.quiet),
    );
    let mut restore = Restore {
        vault,
        outline,
        wanted,
        target,
        guard: Guard::new(args.output.force || args.folder.update, &given.files()),
        folders: Vec::new(),
        sets_owners: native::may_give_away(),
        tally,
    };
    let top = make_root(target, restore.entry(0).attributes.mode, tally.dry_run);
    top.and_then(|top| restore.take_up(0, top))
        .map_err(|failure| failure.about(target.display()))?;
    restore.make_folders();
    restore.write_files(args.run.threads());
    restore.make_links();
    restore.finish_folders();
    tally.conclude("restored", &[])
}

struct Restore<'a> {
    vault: &'a Vault,
    outline: Outline,
    /// For each entry, whether it is to be restored and still can be.
    wanted: Vec<bool>,
    target: &'a Path,
    guard: Guard,
    /// In the order of their numbers.
    folders: Vec<(u32, Made)>,
    sets_owners: bool,
    tally: &'a Tally<'a>,
}

impl Restore<'_> {
    fn entry(&self, number: u32) -> &Entry {
        &self.vault.index.entries[number as usize]
    }

    fn parent(&self, number: u32) -> &Made {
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

    fn report(&self, number: u32, result: std::result::Result<Outcome, Failure>) {
        match result {
            Ok(outcome) if self.tally.dry_run => self.tally.record(&self.shown(number), outcome),
            Ok(outcome) => self.tally.record(self.target, outcome),
            Err(failure) => self.tally.problem(&self.shown(number), &failure),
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
        let excuse = |result| self.tally.excuse_attribute(self.target, result);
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
fn existing(folder: &Made, path: &Path) -> std::result::Result<Option<fs::Metadata>, Failure> {
    match folder
        .existed
        .then(|| fs::symlink_metadata(path))
        .transpose()
    {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        found => found.map_err(Failure::Write),
    }
}
