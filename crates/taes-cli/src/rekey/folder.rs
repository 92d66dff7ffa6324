//! Rekeying every file of a mirrored folder. Each is replaced on its own, so a rerun finishes an interrupted run.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use serde_json::json;
use taes_file::atomic::open_entry;
use taes_terminal::{Error, Kind, Progress, Result, print_json, say};
use walkdir::{DirEntry, WalkDir};

use super::file::{Files, Rekey};
use crate::args::{OutputArgs, RunArgs};
use crate::format::{Format, armor};
use crate::input::Input;
use crate::mirror::{MAX_WORKERS, total_size};
use crate::pipeline::Pipeline;
use crate::threads::{lock, run_on_threads};

enum Outcome {
    /// With warnings.
    Rekeyed(Vec<String>),
    DoneBefore,
}

pub fn run(root: &Path, rekey: &Rekey<'_>, secret_files: &[PathBuf], args: &RunArgs) -> Result {
    let report = &args.report;
    let progress = Progress::bytes(
        Progress::is_shown(report.quiet).then(|| total_size(root)),
        report.quiet,
    );
    rekey
        .new
        .prepare()
        .map_err(|failure| Error::about(root.display(), failure))?;
    // Sorting lists each folder before anything in it is replaced, so no file is met twice.
    let entries = WalkDir::new(root)
        .min_depth(1)
        .sort_by_file_name()
        .into_iter();
    let entries = Mutex::new(
        entries.filter(|entry| !entry.as_ref().is_ok_and(|entry| entry.file_type().is_dir())),
    );
    let counts: [AtomicU64; 3] = Default::default();
    run_on_threads(args.threads().min(MAX_WORKERS), || {
        let ([rekeyed, done_before, problems], pipeline) = (&counts, &mut Pipeline::new(1));
        for entry in std::iter::from_fn(|| lock(&entries).next()) {
            let outcome = entry
                .map_err(Error::failed)
                .and_then(|entry| one(&entry, rekey, secret_files, &progress, pipeline));
            let count = match outcome {
                Ok(Outcome::Rekeyed(warnings)) => {
                    warnings
                        .iter()
                        .for_each(|warning| progress.interrupt(|| report.warn(warning)));
                    rekeyed
                }
                Ok(Outcome::DoneBefore) => done_before,
                Err(error) => {
                    progress.interrupt(|| _ = error.report("taes"));
                    problems
                }
            };
            count.fetch_add(1, Relaxed);
        }
    });

    let (bytes, seconds) = progress.finish();
    let [written, up_to_date, problems] = counts.map(AtomicU64::into_inner);
    let totals = json!({
        "written": written, "up_to_date": up_to_date, "problems": problems, "input_bytes": bytes, "seconds": seconds,
    });
    let summary = format!(
        "{written} rekeyed, {up_to_date} under the new secret already, {problems} left as they were"
    );
    if problems > 0 {
        let advice = match rekey.new.is_blind() {
            true => {
                ". Any that an earlier run has rekeyed are among those; to finish, add -i and the new identity"
            }
            false => "",
        };
        return Err(Error::failed(summary + advice)
            .of_kind(Kind::Partial)
            .with_report(totals));
    }
    if !report.quiet {
        say(summary);
    }
    if report.json {
        print_json(totals)?;
    }
    Ok(())
}

fn one(
    entry: &DirEntry,
    rekey: &Rekey<'_>,
    secret_files: &[PathBuf],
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
        let mut files = Files::open(Some(path), &output, secret_files, true, false)?;
        let armored = armor::take_off(&mut files.source.input, true);
        files.armored = armored.map_err(|failure| failure.about(path.display()))?;
        rekey.run(files, progress, pipeline).map(Outcome::Rekeyed)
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
