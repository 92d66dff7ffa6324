//! Rekeying every file of a mirrored folder. Each is replaced on its own, so a rerun finishes an interrupted run.

use serde_json::json;
use taes_file::atomic::sweep;
use taes_file::pipeline::{Input, Pipeline};
use taes_terminal::{Error, Result};
use taes_tree::{Entry, EntryKind, Filter, Folder, Order, Outcome, entries, total_size};

use super::file::Files;
use crate::commands::format::Keyed;
use crate::files::InUse;
use crate::formats::Format;
use crate::formats::sealed::{Protection, Sealed};
use crate::job::Common;
use crate::tree::{Observer, WorkerPool};
use crate::ui::Tally;

fn open(entry: &Entry) -> Option<Input> {
    Input::file(entry.open().ok()?.0).ok()
}

/// The greatest protection among the files of a tree. One that cannot be read is reported when its turn comes.
pub fn protection(top: &Folder) -> Protection {
    let of_file = |entry: Entry| {
        let mut input = open(&entry)?;
        input.take_off_armor(false).ok()?;
        Some(Protection::of(&input.slots().ok()?))
    };
    let all = &Filter::default();
    let files = entries(top, Order::Listed, all, |_| true)
        .flatten()
        .filter(|entry| entry.kind == EntryKind::File);
    files
        .filter_map(of_file)
        .fold(Protection::default(), Protection::max)
}

pub fn run(top: &Folder, old: &Keyed, new: &Sealed, in_use: InUse<'_>, common: &Common) -> Result {
    let all = &Filter::default();
    let tally = &Tally::in_bytes(common.report, || total_size(top, all));
    new.prepare()
        .map_err(|failure| failure.about(top.path().display()))?;
    // What a killed run has left is no file to rekey.
    let entering = |folder: &Folder| {
        sweep(folder, usize::MAX);
        true
    };
    // Sorting lists each folder before anything in it is replaced, so no file is met twice.
    let entries = entries(top, Order::Sorted, all, entering);
    let work = Work {
        old,
        new,
        in_use,
        tally,
    };
    WorkerPool::new(common.threads)
        .budget
        .share(entries, |entries| {
            let pipeline = &mut Pipeline::new(1);
            for entry in entries {
                match entry {
                    Err((path, error)) => tally.problem(&path, &error.into()),
                    Ok(entry) => match work.rekey(&entry, pipeline) {
                        Ok(outcome) => tally.record(&entry.path(), outcome),
                        Err(error) => tally.error(&entry.path(), &error),
                    },
                }
            }
        });

    let written = tally.count(Outcome::Written);
    let up_to_date = tally.count(Outcome::UpToDate);
    let problems = tally.problems();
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
    fn rekey(&self, entry: &Entry, pipeline: &mut Pipeline) -> Result<Outcome> {
        if entry.kind != EntryKind::File {
            return Err(Error::about(
                entry.path().display(),
                "skipped: it is not a regular file",
            ));
        }
        match self.reseal(entry, self.old.format(), pipeline) {
            Err(_) if self.is_done(entry) => match self.new.has_anonymous_readers() {
                // The earlier run may have been for other public keys.
                true => self.reseal(entry, self.new, pipeline),
                false => Ok(Outcome::UpToDate),
            },
            outcome => outcome,
        }
    }

    fn reseal(&self, entry: &Entry, old: &dyn Format, pipeline: &mut Pipeline) -> Result<Outcome> {
        Files::in_place(entry, self.in_use)?
            .reseal(old, self.new, self.tally.meter(), pipeline)
            .map(|()| Outcome::Written)
    }

    /// Whether a file is sealed for all the new secrets, and for none of the old.
    fn is_done(&self, entry: &Entry) -> bool {
        let fits = |format: &Sealed| format.resume_from(open(entry)?);
        !self.new.is_blind
            && fits(self.new) == Some(true)
            && self.old.sealed().and_then(fits) == Some(false)
    }
}
