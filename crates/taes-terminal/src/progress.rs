//! One line of progress on a terminal, drawn by whichever thread reports work: it needs no thread of its own.

use std::io::{self, IsTerminal};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Once};
use std::time::{Duration, Instant};

use console::Term;
use indicatif::{HumanCount, ProgressBar, ProgressDrawTarget, ProgressStyle};
use taes_file::pipeline::Meter;

/// Work that is over sooner shows nothing.
const DELAY: Duration = Duration::from_millis(500);
const DRAWS_PER_SECOND: u8 = 10;

const FILES_AND_BYTES: &str = "{msg} files, {bytes}, {bytes_per_sec}";
const BYTES: &str = "{bytes}, {bytes_per_sec}";
const BYTES_OF_TOTAL: &str = "[{bar:24}] {percent:>3}% {bytes}, {bytes_per_sec}, {eta} left";
const STEPS: &str = "{prefix} [{bar:24}] {percent:>3}%, {eta} left";

fn style(template: &str) -> ProgressStyle {
    let style = ProgressStyle::with_template(template).expect("the templates are ours");
    style.progress_chars("# ")
}

/// Counts the work done. Its line is erased on drop.
pub struct Progress {
    bar: ProgressBar,
    /// The work of earlier stages.
    earlier: AtomicU64,
    started: Instant,
    /// Absent if the line is never to be shown.
    reveal: Option<Once>,
}

impl Progress {
    /// Whether there is anyone to show it to.
    pub fn is_shown(quiet: bool) -> bool {
        !quiet && io::stderr().is_terminal()
    }

    /// Whether this line will be shown.
    pub fn is_watched(&self) -> bool {
        self.reveal.is_some()
    }

    /// For work that is counted in bytes.
    pub fn bytes(total: Option<u64>, quiet: bool) -> Arc<Progress> {
        Progress::new(total.map_or(BYTES, |_| BYTES_OF_TOTAL), total, quiet)
    }

    /// Starts on a stage of this many bytes. Where that is not known, the files that are done are shown instead.
    pub fn restart(&self, total: Option<u64>) {
        self.earlier.store(self.done(), Relaxed);
        self.bar.reset();
        match total {
            Some(total) => self.bar.set_length(total),
            None => self.bar.unset_length(),
        }
        self.bar
            .set_style(style(total.map_or(FILES_AND_BYTES, |_| BYTES_OF_TOTAL)));
        self.show_files(0);
    }

    /// Sets the bytes of the stage that is under way, once they are known.
    pub fn set_total(&self, total: u64) {
        if self.bar.length().is_none() {
            self.bar.set_style(style(BYTES_OF_TOTAL));
        }
        self.bar.set_length(total);
    }

    /// Shows that this many files are done.
    pub fn show_files(&self, count: u64) {
        self.bar.set_message(HumanCount(count).to_string());
        self.advance(0);
    }

    /// For work that is counted in steps of equal length.
    pub fn steps(name: &str, total: u64, quiet: bool) -> Arc<Progress> {
        let progress = Progress::new(STEPS, Some(total), quiet);
        progress.bar.set_prefix(name.to_owned());
        progress
    }

    fn new(template: &str, total: Option<u64>, quiet: bool) -> Arc<Progress> {
        Arc::new(Progress {
            bar: ProgressBar::with_draw_target(total, ProgressDrawTarget::hidden())
                .with_style(style(template)),
            earlier: AtomicU64::new(0),
            started: Instant::now(),
            reveal: Progress::is_shown(quiet).then(Once::new),
        })
    }

    /// Counts `more` as done.
    pub fn advance(&self, more: u64) {
        if let Some(reveal) = &self.reveal
            && self.started.elapsed() > DELAY
        {
            reveal.call_once(|| {
                // `ProgressDrawTarget::stderr` would show nothing where TERM is not set.
                let terminal = Box::new(Term::buffered_stderr());
                let target = ProgressDrawTarget::term_like_with_hz(terminal, DRAWS_PER_SECOND);
                self.bar.set_draw_target(target);
            });
        }
        self.bar.inc(more);
    }

    /// The work done so far.
    pub fn done(&self) -> u64 {
        self.earlier.load(Relaxed) + self.bar.position()
    }

    /// Takes the line off the screen while `write` uses it.
    pub fn interrupt(&self, write: impl FnOnce()) {
        self.bar.suspend(write);
    }

    /// Erases the line, and returns the work done and the seconds taken.
    pub fn finish(&self) -> (u64, f64) {
        let done = self.done();
        // With a length, finishing would count all of that as done.
        self.bar.unset_length();
        self.bar.finish_and_clear();
        (done, self.started.elapsed().as_secs_f64())
    }
}

impl Meter for Progress {
    fn advance(&self, more: u64) {
        Progress::advance(self, more);
    }
}
