//! What became of each entry of a tree, for the user and for `--json`.

use std::fmt::Display;
use std::io;
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, Once};

use serde_json::{Value, json};
use taes_file::atomic::disk;
use taes_terminal::{
    Error, HumanBytes, Kind, Progress, Result, escape, note, print, print_json, say,
};

use crate::args::ReportArgs;
use crate::failure::Failure;
use taes_file::pipeline::lock;

/// How many problems a report lists. Standard error has them all.
const LISTED: usize = 10_000;

#[derive(Clone, Copy)]
pub enum Outcome {
    /// Its output is on disk under its final name.
    Written,
    /// Its output was there already, and matches it.
    UpToDate,
    /// It has left the source, and now the output.
    Deleted,
    /// It was skipped or failed.
    Problem,
    /// The storage had damaged it, and the run has made that good.
    Mended,
}

pub struct Tally<'a> {
    report: &'a ReportArgs,
    /// Whether changes are only to be listed.
    pub dry_run: bool,
    pub progress: Arc<Progress>,
    counts: [AtomicU64; 5],
    errors: Mutex<Vec<Value>>,
    unprinted: Mutex<Option<Error>>,
    attributes_refused: Once,
}

impl<'a> Tally<'a> {
    pub fn new(report: &'a ReportArgs, dry_run: bool, progress: Arc<Progress>) -> Tally<'a> {
        Tally {
            report,
            dry_run,
            progress,
            counts: Default::default(),
            errors: Mutex::default(),
            unprinted: Mutex::default(),
            attributes_refused: Once::new(),
        }
    }

    pub fn record(&self, path: &Path, outcome: Outcome) {
        self.counts[outcome as usize].fetch_add(1, Relaxed);
        let action = match outcome {
            Outcome::Written if self.dry_run => "write ",
            Outcome::Deleted if self.dry_run => "delete",
            _ => return,
        };
        self.print(format_args!("{action} {}", path.display()));
    }

    /// Folders are not counted, but a dry run lists their removal.
    pub fn record_folder_deleted(&self, path: &Path) {
        if self.dry_run {
            self.print(format_args!("delete {}/", path.display()));
        }
    }

    /// Writes a line to standard output, unless that is kept for a report.
    fn print(&self, line: impl Display) {
        self.progress.interrupt(|| match self.report.json {
            true => note(escape(line)),
            false => drop(
                print(escape(line) + "\n").map_err(|error| lock(&self.unprinted).replace(error)),
            ),
        });
    }

    pub fn problem(&self, path: &Path, failure: &Failure) {
        let message = format_args!("{}: {failure}", path.display());
        self.error(path, &Error::failed(message).of_kind(failure.kind()));
    }

    /// A problem whose message has the name in it.
    pub fn error(&self, path: &Path, error: &Error) {
        self.progress.interrupt(|| say(error));
        let earlier = self.counts[Outcome::Problem as usize].fetch_add(1, Relaxed);
        if self.report.json && earlier < LISTED as u64 {
            let (path, kind) = (path.to_string_lossy(), error.kind().name());
            lock(&self.errors)
                .push(json!({ "path": path, "kind": kind, "message": error.to_string() }));
        }
    }

    /// This shows even with `--quiet`: a disk that damages files needs its owner's attention.
    pub fn mended(&self, path: &Path, what: impl Display) {
        self.record(path, Outcome::Mended);
        self.progress
            .interrupt(|| say(format_args!("{}: {what}", path.display())));
    }

    pub fn warn(&self, path: &Path, message: impl Display) {
        self.warning(format_args!("{}: {message}", path.display()));
    }

    /// A warning whose message has the name in it.
    pub fn warning(&self, message: impl Display) {
        self.progress.interrupt(|| self.report.warn(message));
    }

    /// Passes over the refusal of a time, an owner or permissions in the tree at `root`. FAT and many cloud mounts have no
    /// such things, and the contents matter more. They refuse them for every file, so that is said once.
    pub fn excuse_attribute(&self, root: &Path, result: io::Result<()>) -> io::Result<()> {
        match result {
            Err(error) if disk::is_refusal(&error) => self.attributes_refused.call_once(|| {
                let why = format_args!("times, owners or permissions cannot be set here ({error})");
                self.warn(
                    root,
                    format_args!("{why}; the contents are written all the same"),
                );
            }),
            result => result?,
        }
        Ok(())
    }

    pub fn count(&self, outcome: Outcome) -> u64 {
        self.counts[outcome as usize].load(Relaxed)
    }

    /// Ends a run that has written files, which are now `done`: "encrypted", say. `more` has counts of the caller's own,
    /// with their names in a report and their words in the summary.
    pub fn conclude(&self, done: &str, more: &[(&str, u64, &str)]) -> Result {
        use Outcome::*;
        let [written, up_to_date, deleted, problems] =
            [Written, UpToDate, Deleted, Problem].map(|outcome| self.count(outcome));
        let files = if written == 1 { "file" } else { "files" };
        let mut summary = format!("{written} {files} {done}, {up_to_date} already up to date, ");
        let mut totals =
            json!({ "written": written, "up_to_date": up_to_date, "dry_run": self.dry_run });
        for &(name, count, words) in [("deleted", deleted, "deleted")].iter().chain(more) {
            totals[name] = count.into();
            if count > 0 {
                summary += &format!("{count} {words}, ");
            }
        }
        summary += &format!("{problems} skipped or failed");
        let (bytes, seconds) = self.progress.finish();
        let summary = match self.dry_run {
            true => format!("nothing was changed; without --dry-run: {summary}"),
            false => format!("{summary}; {} in {seconds:.1} s", HumanBytes(bytes)),
        };
        self.finish(summary, totals)
    }

    /// Gives the `summary`, and the report with these `totals`. Fails if there was any problem.
    pub fn finish(&self, summary: impl Display, totals: Value) -> Result {
        self.end(summary, totals, |summary| {
            say(summary);
            Ok(())
        })
    }

    /// The same for a check, whose result is the summary itself.
    pub fn give_verdict(&self, summary: impl Display, totals: Value) -> Result {
        self.end(summary, totals, |summary| match self.report.json {
            true => Ok(()),
            false => print(escape(summary) + "\n"),
        })
    }

    fn end<S: Display>(
        &self,
        summary: S,
        mut totals: Value,
        tell: impl FnOnce(S) -> Result,
    ) -> Result {
        let ((bytes, seconds), problems) = (self.progress.finish(), self.count(Outcome::Problem));
        totals["problems"] = problems.into();
        totals["errors"] = std::mem::take(&mut *lock(&self.errors)).into();
        totals["input_bytes"] = bytes.into();
        totals["seconds"] = seconds.into();
        if problems > 0 {
            return Err(Error::failed(summary)
                .of_kind(Kind::Partial)
                .with_report(totals));
        } else if let Some(error) = lock(&self.unprinted).take() {
            return Err(error);
        } else if !self.report.quiet {
            tell(summary)?;
        }
        if self.report.json {
            print_json(totals)?;
        }
        Ok(())
    }
}
