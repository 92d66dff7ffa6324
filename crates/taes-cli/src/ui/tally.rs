//! Shows and counts what becomes of each entry of a tree.

use std::fmt::Display;
use std::io;
use std::path::Path;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, Once};

use serde_json::{Value, json};
use taes_file::pipeline::{Meter, lock};
use taes_terminal::{Error, HumanBytes, Kind, Progress, Result, counted, escape, note, print, say};
use taes_tree::Outcome;

use super::report::Report;
use crate::failure::Failure;
use crate::tree::Observer;

/// How many problems a report lists. Standard error has them all.
const LISTED: usize = 10_000;

pub struct Tally {
    report: Report,
    /// Whether it lists each change, and says at the end that none was made.
    is_preview: bool,
    /// Whether standard output has data on it, so that a report must go to standard error.
    is_beside_data: bool,
    pub(super) progress: Arc<Progress>,
    counts: [AtomicU64; Outcome::COUNT],
    problems: AtomicU64,
    errors: Mutex<Vec<Value>>,
    /// Why standard output did not take a line of the list.
    unprinted: Mutex<Option<Error>>,
    attributes_refused: Once,
}

impl Observer for Tally {
    fn record(&self, path: &Path, outcome: Outcome) {
        self.counts[outcome as usize].fetch_add(1, Relaxed);
        let (action, slash) = match outcome {
            // This shows even with `--quiet`: the user may have wanted just that file back.
            Outcome::Newer => {
                return self.alert(
                    path,
                    "it differs from its backup and is no older, so it stays; --force replaces it",
                );
            }
            _ if !self.is_preview => return,
            Outcome::Written | Outcome::Linked => ("write ", ""),
            Outcome::Deleted => ("delete", ""),
            Outcome::FolderDeleted => ("delete", "/"),
            Outcome::UpToDate | Outcome::Kept | Outcome::KeptExcluded => return,
        };
        let line = escape(format_args!("{action} {}{slash}", path.display()));
        // With a report, standard output is kept for that.
        self.progress.interrupt(|| match self.report.json {
            true => note(line),
            false => drop(print(line + "\n").map_err(|error| lock(&self.unprinted).replace(error))),
        });
    }

    fn problem(&self, path: &Path, failure: &Failure) {
        self.error(path, &failure.about(path.display()));
    }

    fn problems(&self) -> u64 {
        self.problems.load(Relaxed)
    }

    fn warn(&self, path: &Path, message: &str) {
        self.progress.interrupt(|| {
            self.report
                .warn(format_args!("{}: {message}", path.display()))
        });
    }

    fn shielded(&self, root: &Path) {
        let why = "some entries are more private than in the backup, since a folder above them is more open than its original, \
or a mirror does not prove otherwise. Restore into a new folder to avoid that";
        self.warn(root, why);
    }

    fn advance(&self, more: u64) {
        self.progress.advance(more);
    }

    fn meter(&self) -> Arc<dyn Meter> {
        self.progress.clone()
    }
}

impl Tally {
    /// For work whose `total` of bytes can be found beforehand. That is done only if someone will see it.
    pub fn in_bytes(report: Report, total: impl FnOnce() -> u64) -> Tally {
        Tally::new(
            report,
            Progress::bytes(Progress::is_shown(report.quiet).then(total), report.quiet),
        )
    }

    /// For work that tells of each of its stages.
    pub fn in_stages(report: Report) -> Tally {
        Tally::new(report, Progress::bytes(None, report.quiet))
    }

    fn new(report: Report, progress: Arc<Progress>) -> Tally {
        let (counts, problems, errors, unprinted) = Default::default();
        Tally {
            report,
            is_preview: false,
            is_beside_data: false,
            progress,
            counts,
            problems,
            errors,
            unprinted,
            attributes_refused: Once::new(),
        }
    }

    /// In a dry run, lists each change instead of only counting it.
    pub fn previewing(self, is_preview: bool) -> Tally {
        Tally { is_preview, ..self }
    }

    /// Keeps the report off standard output, which has the data.
    pub fn beside_data(self) -> Tally {
        Tally {
            is_beside_data: true,
            ..self
        }
    }

    /// Warns, once, that the file system at `root` refuses times, owners or permissions.
    pub fn attributes_refused(&self, root: &Path, error: &io::Error) {
        self.attributes_refused.call_once(|| {
            let message = format!("times, owners or permissions cannot be set here ({error}); the contents are written all the same");
            self.warn(root, &message);
        });
    }

    /// Says something that is no failure, even with `--quiet`.
    pub fn alert(&self, path: &Path, message: impl Display) {
        self.progress
            .interrupt(|| say(format_args!("{}: {message}", path.display())));
    }

    /// A problem whose message has the name in it.
    pub fn error(&self, path: &Path, error: &Error) {
        self.progress.interrupt(|| say(error));
        let earlier = self.problems.fetch_add(1, Relaxed);
        if self.report.json && earlier < LISTED as u64 {
            let (path, kind) = (path.to_string_lossy(), error.kind().name());
            lock(&self.errors)
                .push(json!({ "path": path, "kind": kind, "message": error.to_string() }));
        }
    }

    pub fn count(&self, outcome: Outcome) -> u64 {
        self.counts[outcome as usize].load(Relaxed)
    }

    /// The summary and the totals of a run that has written files, which are now `done`: "encrypted", say. `more` has
    /// counts of the caller's own, with their names in a report and their words in the summary.
    pub fn sum_up(&self, done: &str, more: &[(&str, u64, &str)]) -> (String, Value) {
        use Outcome::*;
        let [files, links, up_to_date, deleted] =
            [Written, Linked, UpToDate, Deleted].map(|outcome| self.count(outcome));
        let problems = self.problems();
        let mut summary = format!(
            "{} {done}, {up_to_date} already up to date, ",
            files_and_links(files, links)
        );
        let mut totals = json!({ "written": files + links, "links": links, "up_to_date": up_to_date, "dry_run": self.is_preview });
        let usual = [
            ("deleted", deleted, "deleted"),
            ("newer", self.count(Newer), "left as newer"),
        ];
        for &(name, count, words) in usual.iter().chain(more) {
            totals[name] = count.into();
            if count > 0 {
                summary += &format!("{count} {words}, ");
            }
        }
        summary += &format!("{problems} skipped or failed");
        let (bytes, seconds) = self.progress.finish();
        let summary = match self.is_preview {
            true => format!("nothing was changed; without --dry-run: {summary}"),
            false => format!("{summary}; {} in {seconds:.1} s", HumanBytes(bytes)),
        };
        (summary, totals)
    }

    /// Gives the `summary`, and the report with these `totals`. Fails if there was any problem.
    pub fn finish(&self, summary: impl Display, totals: Value) -> Result {
        self.end(summary, totals, |summary| {
            say(summary);
            Ok(())
        })
    }

    /// The same where a run that has had no problem has nothing to say.
    pub fn finish_silently(&self, summary: impl Display, totals: Value) -> Result {
        self.end(summary, totals, |_| Ok(()))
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
        let ((bytes, seconds), problems) = (self.progress.finish(), self.problems());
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
        self.report.print(totals, self.is_beside_data)
    }
}

/// Links are counted apart, since a backup of one holds nothing of what it leads to.
pub fn files_and_links(files: u64, links: u64) -> String {
    match links {
        0 => counted(files, "file"),
        _ => format!("{} and {}", counted(files, "file"), counted(links, "link")),
    }
}
