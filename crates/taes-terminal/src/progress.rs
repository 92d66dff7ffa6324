//! One line of progress on a terminal, drawn by whichever thread reports work: it needs no thread of its own.

use std::io::{self, IsTerminal};
use std::sync::{Arc, Once};
use std::time::{Duration, Instant};

use console::Term;
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

/// Work that is over sooner shows nothing.
const DELAY: Duration = Duration::from_millis(500);
const DRAWS_PER_SECOND: u8 = 10;

/// Counts the work done. Its line is erased on drop.
pub struct Progress {
    bar: ProgressBar,
    started: Instant,
    /// Absent if the line is never to be shown.
    reveal: Option<Once>,
}

impl Progress {
    /// Whether there is anyone to show it to.
    pub fn is_shown(quiet: bool) -> bool {
        !quiet && io::stderr().is_terminal()
    }

    /// For work that is counted in bytes.
    pub fn bytes(total: Option<u64>, quiet: bool) -> Arc<Progress> {
        let template = match total {
            Some(_) => "[{bar:24}] {percent:>3}% {bytes}, {bytes_per_sec}, {eta} left",
            None => "{bytes}, {bytes_per_sec}",
        };
        Progress::new(template, total, quiet)
    }

    /// For work that is counted in steps of equal length.
    pub fn steps(total: u64, quiet: bool) -> Arc<Progress> {
        Progress::new("[{bar:24}] {percent:>3}%, {eta} left", Some(total), quiet)
    }

    fn new(template: &str, total: Option<u64>, quiet: bool) -> Arc<Progress> {
        let style = ProgressStyle::with_template(template).expect("the templates are ours");
        Arc::new(Progress {
            bar: ProgressBar::with_draw_target(total, ProgressDrawTarget::hidden())
                .with_style(style.progress_chars("# ")),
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
        self.bar.position()
    }

    /// Takes the line off the screen while `write` uses it.
    pub fn interrupt(&self, write: impl FnOnce()) {
        self.bar.suspend(write);
    }

    /// Erases the line, and returns the work done and the seconds taken.
    pub fn finish(&self) -> (u64, f64) {
        let done = self.done();
        self.bar.finish_and_clear();
        (done, self.started.elapsed().as_secs_f64())
    }
}
