//! One line of progress on a terminal, drawn by whichever thread reports work: it needs no thread of its own.

use std::io::{self, IsTerminal, Write};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use taes_file::input::Observer;

/// Work that is over sooner shows nothing.
const DELAY: Duration = Duration::from_millis(500);
const INTERVAL: Duration = Duration::from_millis(100);
const BAR: usize = 24;

pub fn is_shown(quiet: bool) -> bool {
    !quiet && io::stderr().is_terminal()
}

/// Counts the bytes done. Its line is erased on drop.
pub struct Progress(Arc<Shared>);

struct Shared {
    total: Option<u64>,
    done: AtomicU64,
    started: Instant,
    line: Option<Mutex<Line>>,
}

struct Line {
    due: Duration,
    width: usize,
}

impl Progress {
    pub fn start(total: Option<u64>, quiet: bool) -> Progress {
        let line = is_shown(quiet).then(|| {
            Mutex::new(Line {
                due: DELAY,
                width: 0,
            })
        });
        Progress(Arc::new(Shared {
            total,
            done: AtomicU64::new(0),
            started: Instant::now(),
            line,
        }))
    }

    pub fn observer(&self) -> Observer {
        let shared = self.0.clone();
        Arc::new(move |bytes| shared.advance(bytes))
    }

    /// Takes the line off the screen while `write` uses it.
    pub fn interrupt(&self, write: impl FnOnce()) {
        let mut line = self
            .0
            .line
            .as_ref()
            .map(|line| line.lock().unwrap_or_else(PoisonError::into_inner));
        if let Some(line) = line.as_mut().filter(|line| line.width > 0) {
            line.draw("");
        }
        write();
    }

    /// Erases the line, and returns the bytes done and the seconds taken.
    pub fn finish(&self) -> (u64, f64) {
        self.interrupt(|| ());
        (
            self.0.done.load(Ordering::Relaxed),
            self.0.started.elapsed().as_secs_f64(),
        )
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.finish();
    }
}

impl Shared {
    fn advance(&self, bytes: u64) {
        let done = (self.done.fetch_add(bytes, Ordering::Relaxed) + bytes) as f64;
        let Some(Ok(mut line)) = self.line.as_ref().map(Mutex::try_lock) else {
            return;
        };
        let elapsed = self.started.elapsed();
        if elapsed < line.due {
            return;
        }
        line.due = elapsed + INTERVAL;
        let rate = done / elapsed.as_secs_f64();
        let mut text = format!("{}, {}/s", amount(done), amount(rate));
        if let Some(total) = self
            .total
            .map(|total| total as f64)
            .filter(|&total| 0.0 < done && done <= total)
        {
            let bar = "#".repeat((BAR as f64 * done / total) as usize);
            text = format!(
                "[{bar:BAR$}] {:3.0}% {text}, {:.0} s left",
                100.0 * done / total,
                (total - done) / rate
            );
        }
        line.draw(&text);
    }
}

impl Line {
    /// Overwrites with spaces, which every terminal understands.
    fn draw(&mut self, text: &str) {
        let width = std::mem::replace(&mut self.width, text.len());
        let _ = io::stderr().write_all(format!("\r{text:width$}\r").as_bytes());
    }
}

/// A number of bytes, for people.
pub fn amount(bytes: f64) -> String {
    let units = [("TiB", 40), ("GiB", 30), ("MiB", 20), ("KiB", 10)]
        .map(|(unit, shift)| (unit, bytes / (1u64 << shift) as f64));
    match units.into_iter().find(|&(_, count)| count >= 1.0) {
        Some((unit, count)) => format!("{count:.1} {unit}"),
        None => format!("{bytes:.0} bytes"),
    }
}
