//! Rekeying every file of a mirrored folder. Each is replaced on its own, so a rerun finishes an interrupted run.

use std::path::Path;

use serde_json::json;
use taes_file::atomic::{open_entry, sweep};
use taes_file::pipeline::{Input, Pipeline};
use taes_terminal::{Error, Result};
use walkdir::{DirEntry, WalkDir};

use super::file::Files;
use crate::commands::format::Keyed;
use crate::failure::Failure;
use crate::files::{InUse, Place};
use crate::formats::Format;
use crate::formats::sealed::{Protection, Sealed};
use crate::job::Common;
use crate::tree::{self, Filter, Observer, Outcome, WorkerPool};
use crate::ui::Tally;

fn open(path: &Path) -> Option<Input> {
    open_entry(path).and_then(Input::file).ok()
}

/// The most that any of its files has. One that cannot be read is reported when its turn comes.
pub fn protection(root: &Path) -> Protection {
    let of_file = |entry: DirEntry| {
        let mut input = open(entry.path())?;
        input.take_off_armor(false).ok()?;
        Some(Protection::of(&input.slots().ok()?))
    };
    let files = WalkDir::new(root)
        .into_iter()
        .flatten()
        .filter(|entry| entry.file_type().is_file());
    files
        .filter_map(of_file)
        .fold(Protection::default(), Protection::max)
}

pub fn run(root: &Path, old: &Keyed, new: &Sealed, in_use: InUse<'_>, common: &Common) -> Result {
    let tally = &Tally::in_bytes(common.report, || tree::total_size(root, &Filter::none()));
    new.prepare()
        .map_err(|failure| failure.about(root.display()))?;
    // What a killed run has left is no file to rekey.
    let folders = tree::entries(root)
        .flatten()
        .filter(|entry| entry.file_type().is_dir());
    for folder in folders.map(DirEntry::into_path).chain([root.to_owned()]) {
        sweep(&folder, usize::MAX);
    }
    // Sorting lists each folder before anything in it is replaced, so no file is met twice.
    let entries = WalkDir::new(root)
        .min_depth(1)
        .sort_by_file_name()
        .into_iter();
    let entries =
        entries.filter(|entry| !entry.as_ref().is_ok_and(|entry| entry.file_type().is_dir()));

    let work = Work {
        old,
        new,
        in_use,
        tally,
    };
    WorkerPool::new(common.threads).share(entries, |entries| {
        let pipeline = &mut Pipeline::new(1);
        for entry in entries {
            match entry.map_err(|error| tree::unlisted(error, root)) {
                Err((path, failure)) => tally.problem(&path, &failure),
                Ok(entry) => match work.rekey(&entry, pipeline) {
                    Ok(outcome) => tally.record(entry.path(), outcome),
                    Err(error) => tally.error(entry.path(), &error),
                },
            }
        }
    });

    let (written, up_to_date, problems) = (
        tally.count(Outcome::Written),
        tally.count(Outcome::UpToDate),
        tally.problems(),
    );
    let mut summary = format!(
        "{written} rekeyed, {up_to_date} under the new secret already, {problems} left as they were"
    );
    if problems > 0 && new.is_blind {
        summary += ". Any that an earlier run has rekeyed are among those; to finish, add -i and the new identity";
    }
    tally.finish(
        summary,
        json!({ "written": written, "up_to_date": up_to_date }),
    )
}

struct Work<'a> {
    old: &'a Keyed,
    new: &'a Sealed,
    in_use: InUse<'a>,
    tally: &'a Tally,
}

impl Work<'_> {
    fn rekey(&self, entry: &DirEntry, pipeline: &mut Pipeline) -> Result<Outcome> {
        let path = entry.path();
        if !entry.file_type().is_file() {
            return Err(Error::about(
                path.display(),
                "skipped: it is not a regular file",
            ));
        }
        match self.reseal(path, self.old.format(), pipeline) {
            Err(_) if self.is_done(path) => match self.new.has_anonymous_readers() {
                // The earlier run may have been for other public keys.
                true => self.reseal(path, self.new, pipeline),
                false => Ok(Outcome::UpToDate),
            },
            outcome => outcome,
        }
    }

    fn reseal(&self, path: &Path, old: &dyn Format, pipeline: &mut Pipeline) -> Result<Outcome> {
        let mut files = Files::open(
            Some(path),
            &Place::of_input(path.into()),
            self.in_use,
            false,
        )?;
        let armored = files.source.input.take_off_armor(true);
        files.armored = armored.map_err(|error| Failure::reading(error).about(path.display()))?;
        files
            .reseal(old, self.new, self.tally.meter(), pipeline)
            .map(|()| Outcome::Written)
    }

    /// Whether a file is sealed for all the new secrets, and for none of the old.
    fn is_done(&self, path: &Path) -> bool {
        let fits = |format: &Sealed| format.resume_from(open(path)?);
        !self.new.is_blind
            && fits(self.new) == Some(true)
            && self.old.sealed().and_then(fits) == Some(false)
    }
}
