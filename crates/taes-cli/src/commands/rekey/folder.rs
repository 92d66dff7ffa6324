//! Rekeying every file of a mirrored folder. Each is replaced on its own, so a rerun finishes an interrupted run.

use std::path::Path;
use std::sync::Arc;

use serde_json::json;
use taes_file::atomic::{open_entry, sweep};
use taes_terminal::{Error, Progress, Result};
use walkdir::{DirEntry, WalkDir};

use super::file::{Files, Rekey};
use crate::args::{OutputArgs, RunArgs};
use crate::failure::Failure;
use crate::files::InUse;
use crate::formats::Format;
use crate::formats::sealed::Protection;
use crate::tree::{self, Crew, Filter, Tally};
use taes_file::pipeline::Input;
use taes_file::pipeline::Pipeline;
use taes_file::sealed::Slots;

enum Outcome {
    Rekeyed,
    DoneBefore,
}

/// The most that any of its files has. One that cannot be read is reported when its turn comes.
pub fn protection(root: &Path) -> Protection {
    let of_file = |entry: DirEntry| {
        let mut input = open_entry(entry.path()).and_then(Input::file).ok()?;
        input.take_off_armor(false).ok()?;
        Some(Protection::of(&Slots::read(&mut input).ok()?))
    };
    let files = WalkDir::new(root)
        .into_iter()
        .flatten()
        .filter(|entry| entry.file_type().is_file());
    files
        .filter_map(of_file)
        .fold(Protection::default(), Protection::max)
}

pub fn run(root: &Path, rekey: &Rekey<'_>, in_use: &InUse<'_>, args: &RunArgs) -> Result {
    let report = &args.report;
    let progress = Progress::bytes(
        Progress::is_shown(report.quiet).then(|| tree::total_size(root, &Filter::none())),
        report.quiet,
    );
    rekey
        .new
        .prepare()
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
    let tally = Tally::new(report, false, progress);
    Crew::new(args.threads()).share(entries, |entries| {
        let pipeline = &mut Pipeline::new(1);
        for entry in entries {
            let entry = match entry.map_err(|error| tree::unlisted(error, root)) {
                Ok(entry) => entry,
                Err((path, failure)) => {
                    tally.problem(&path, &failure);
                    continue;
                }
            };
            match one(&entry, rekey, in_use, &tally.progress, pipeline) {
                Ok(Outcome::Rekeyed) => {
                    tally.record(entry.path(), tree::Outcome::Written);
                }
                Ok(Outcome::DoneBefore) => tally.record(entry.path(), tree::Outcome::UpToDate),
                Err(error) => tally.error(entry.path(), &error),
            }
        }
    });

    use tree::Outcome::*;
    let [written, up_to_date, problems] =
        [Written, UpToDate, Problem].map(|outcome| tally.count(outcome));
    let mut summary = format!(
        "{written} rekeyed, {up_to_date} under the new secret already, {problems} left as they were"
    );
    if problems > 0 && rekey.new.is_blind() {
        summary += ". Any that an earlier run has rekeyed are among those; to finish, add -i and the new identity";
    }
    tally.finish(
        summary,
        json!({ "written": written, "up_to_date": up_to_date }),
    )
}

fn one(
    entry: &DirEntry,
    rekey: &Rekey<'_>,
    in_use: &InUse<'_>,
    progress: &Arc<Progress>,
    pipeline: &mut Pipeline,
) -> Result<Outcome> {
    let path = entry.path();
    if !entry.file_type().is_file() {
        return Err(Error::about(
            path.display(),
            "skipped: it is not a regular file",
        ));
    }
    let output = OutputArgs {
        path: Some(path.into()),
        force: true,
    };
    let mut run = |rekey: &Rekey<'_>| {
        let mut files = Files::open(
            Some(path),
            &output,
            InUse {
                input_is_replaceable: true,
                ..*in_use
            },
            false,
        )?;
        let armored = files
            .source
            .input
            .take_off_armor(true)
            .map_err(Failure::reading);
        files.armored = armored.map_err(|failure| failure.about(path.display()))?;
        rekey
            .run(files, progress, pipeline)
            .map(|()| Outcome::Rekeyed)
    };
    match run(rekey) {
        Err(_) if rekey.is_done(|| open_entry(path).and_then(Input::file).ok()) => {
            match rekey.new.has_anonymous_readers() {
                // The earlier run may have been for other public keys.
                true => run(&Rekey::new(rekey.new, rekey.new)),
                false => Ok(Outcome::DoneBefore),
            }
        }
        outcome => outcome,
    }
}
