//! `taes decrypt VAULT -o DIR`.
//!
//! Folders come first, each checked to be one, then files, and links last. So nothing is ever written through a link,
//! even where the file system takes two of the index's names for one.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use taes_file::atomic::{AtomicFile, open_entry, sweep};
use taes_terminal::{Progress, Result};

use super::check::{Produce, casualty};
use super::index::{Attributes, Body, Entry, Outline};
use super::object::{Buffers, Reader};
use super::open::Vault;
use super::sparse::Sparse;
use super::{access, select};
use crate::args::ConvertArgs;
use crate::failure::Failure;
use crate::os::{self, Identity};
use crate::secret::Given;
use crate::tree::folders::{self, Made};
use crate::tree::{self, Crew, Filter, Guard, Outcome, Pipelines, Tally, Unflushed, clash, native};

const SET_ID: u32 = 0o6000;

/// How many empty files one task makes.
const EMPTY_FILES: usize = 512;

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
    let top = folders::make_root(target, restore.entry(0).attributes.mode, tally.dry_run);
    top.and_then(|top| restore.take_up(0, top))
        .map_err(|failure| failure.between(target.display(), target.display()))?;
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

    fn give_up(&mut self, number: u32, failure: Failure) {
        self.report(number, Err(failure));
        self.wanted[self.outline.subtree(number)].fill(false);
    }

    fn make_folders(&mut self) {
        let vault = Identity::at(&self.vault.root);
        for number in 1..self.wanted.len() as u32 {
            if !self.wanted[number as usize] || !self.entry(number).is_folder() {
                continue;
            }
            let (path, mode) = (self.path(number), self.entry(number).attributes.mode);
            let made = match self.parent(number).existed && vault.is(&Identity::at(&path)) {
                true => Err(Failure::Invalid(
                    "skipped: the vault itself has this name; choose another output".into(),
                )),
                false => folders::make(path, mode, self.tally.dry_run),
            };
            if let Err(failure) = made.and_then(|made| self.take_up(number, made)) {
                self.give_up(number, failure);
            }
            self.tally.progress.advance(1);
        }
    }

    /// Readies a folder for its entries, and gives up those whose names it cannot hold.
    fn take_up(&mut self, folder: u32, made: Made) -> std::result::Result<(), Failure> {
        let children = || {
            self.outline
                .children(folder)
                .filter(|&child| self.wanted[child as usize])
        };
        let name = |child| native::name_from(&self.entry(child).name);
        let mut clashing = BTreeSet::new();
        if !self.tally.dry_run {
            sweep(&made.path, if made.existed { usize::MAX } else { 0 });
            let list = || Ok(children().map(|child| Ok(name(child).into_owned())));
            clashing = clash::find(&made.path, "", list, |name| {
                native::is_plain_name(name).then(|| name.to_owned())
            })?;
        }
        let refusal = |child| match name(child) {
            name if !native::is_plain_name(&name) => Some((
                child,
                Failure::Invalid(
                    "skipped: this system has no such names; restore it on one like its source"
                        .into(),
                ),
            )),
            name => clashing.contains(&*name).then(|| (child, clash::failure())),
        };
        for (child, failure) in Vec::from_iter(children().filter_map(refusal)) {
            self.give_up(child, failure);
        }
        self.folders.push((folder, made));
        Ok(())
    }

    fn wanted(&self, is_kind: impl Fn(&Entry) -> bool) -> impl Iterator<Item = u32> {
        (0..self.wanted.len() as u32)
            .filter(move |&number| self.wanted[number as usize] && is_kind(self.entry(number)))
    }

    fn write_files(&self, threads: usize) {
        let (index, objects, progress) =
            (&self.vault.index, &self.vault.objects, &self.tally.progress);
        let stored = index.in_stored_order(|number, _| self.wanted[number as usize]);
        let empty = Vec::from_iter(
            self.wanted(|entry| matches!(entry.body, Body::File(_)) && entry.size() == 0),
        );
        progress.restart_in_bytes(index.total(&stored));
        let tasks = index
            .by_object(&stored)
            .map(|(object, files)| (Some(object), files));
        let crew = Crew::new(threads);
        crew.share(
            tasks.chain(empty.chunks(EMPTY_FILES).map(|files| (None, files))),
            |tasks| {
                let settle = |number, result: io::Result<()>| {
                    self.report(
                        number,
                        result.map(|()| Outcome::Written).map_err(Failure::Write),
                    )
                };
                let mut unflushed = Unflushed::new(crew.backlog, settle);
                let (mut pipelines, mut buffers) = (crew.pipelines(), Buffers::new());
                for (object, files) in tasks {
                    let mut source = object.map(|object| {
                        (
                            objects.path(&object.id),
                            Reader::open(objects, object, &mut buffers),
                        )
                    });
                    for &number in files {
                        let file = index.file(number);
                        if Pipelines::is_large(file.size) {
                            unflushed.flush();
                        }
                        let result =
                            self.write_file(
                                number,
                                &mut unflushed,
                                &mut |output| match &mut source {
                                    None => Ok(()),
                                    Some((path, Err(failure))) => Err(casualty(path, failure)),
                                    Some((path, Ok(reader))) => match reader.copy(
                                        (file.offset, file.size),
                                        output,
                                        &mut pipelines,
                                        progress,
                                    ) {
                                        Err(failure) if !matches!(failure, Failure::Write(_)) => {
                                            Err(casualty(path, &failure))
                                        }
                                        result => result,
                                    },
                                },
                            );
                        result
                            .transpose()
                            .into_iter()
                            .for_each(|result| self.report(number, result));
                    }
                }
            },
        );
    }

    /// Returns the outcome, unless the file now waits to be flushed.
    fn write_file(
        &self,
        number: u32,
        unflushed: &mut Unflushed<'_, u32>,
        produce: Produce<'_>,
    ) -> std::result::Result<Option<Outcome>, Failure> {
        let (entry, folder, path) = (self.entry(number), self.parent(number), self.path(number));
        let existing = existing(folder, &path)?;
        if let Some(existing) = &existing {
            if self.guard.is_comparable(&path, existing)?
                && existing.len() == entry.size()
                && tree::has_contents(&path, &mut *produce)?
            {
                if Attributes::of(existing) != entry.attributes && !self.tally.dry_run {
                    let set =
                        |file| self.set_attributes(&file, &entry.attributes, entry.attributes.mode);
                    open_entry(&path).and_then(set).map_err(Failure::Write)?;
                }
                return Ok(Some(Outcome::UpToDate));
            }
            self.guard.allow_replacing(&path)?;
        }
        if self.tally.dry_run {
            return Ok(Some(Outcome::Written));
        }
        let output = AtomicFile::create_in_swept(&path, 0o600, existing.is_some())
            .map_err(Failure::Write)?;
        let mut sparse = Sparse::new(output.file());
        produce(&mut sparse)?;
        let attributes = &entry.attributes;
        sparse
            .finish()
            .and_then(|()| self.set_attributes(output.file(), attributes, attributes.mode))
            .map_err(Failure::Write)?;
        unflushed.push(output, folder.device, number);
        Ok(None)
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

    fn make_links(&self) {
        for number in self.wanted(|entry| matches!(entry.body, Body::Link(_))) {
            self.report(number, self.make_link(number));
        }
    }

    fn make_link(&self, number: u32) -> std::result::Result<Outcome, Failure> {
        let (
            path,
            Entry {
                attributes,
                body: Body::Link(target),
                ..
            },
        ) = (self.path(number), self.entry(number))
        else {
            unreachable!("only links are passed");
        };
        let (target, existing) = (
            native::name_from(target),
            existing(self.parent(number), &path)?,
        );
        let outcome = match &existing {
            Some(_) if fs::read_link(&path).is_ok_and(|old| old.as_os_str() == target) => {
                Outcome::UpToDate
            }
            Some(old) => self
                .guard
                .is_comparable(&path, old)
                .and_then(|_| self.guard.allow_replacing(&path))
                .map(|()| Outcome::Written)?,
            None => Outcome::Written,
        };
        let make = || {
            let excuse = |result| self.tally.excuse_attribute(self.target, result);
            if let Outcome::Written = outcome {
                existing
                    .as_ref()
                    .map_or(Ok(()), |_| fs::remove_file(&path))?;
                native::symlink(Path::new(&target), &path)?;
            }
            if self.sets_owners {
                excuse(native::set_link_owner(
                    &path,
                    (attributes.user, attributes.group),
                ))?;
            }
            excuse(native::set_link_time(
                &path,
                attributes.modified.seconds,
                attributes.modified.nanoseconds,
            ))
        };
        if !self.tally.dry_run {
            make().map_err(Failure::Write)?;
        }
        Ok(outcome)
    }

    /// Innermost first, since writing in a folder changes its time and needs permission.
    fn finish_folders(&self) {
        for (number, made) in self.folders.iter().rev().filter(|_| !self.tally.dry_run) {
            let set = |folder: &File, mode| {
                self.set_attributes(folder, &self.entry(*number).attributes, mode)
            };
            let above = (*number > 0).then(|| self.parent(*number).device);
            if let Err(failure) = made.finish(above, set) {
                self.report(*number, Err(failure));
            }
        }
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
