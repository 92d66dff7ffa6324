//! Shows and counts what the work on a vault tells of.

use std::path::Path;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::thread;

use taes_vault::{Backup, Cause, Error, Notice, Observer, Outcome};

use super::tally::Tally;
use crate::failure::{Risk, describe_vault_error, is_loss, removal};
use crate::tree::Observer as _;

/// The count on the line of progress moves in steps of this many files.
const STEP: u64 = 64;

pub struct VaultTally {
    pub tally: Tally,
    entries: AtomicU64,
    mended: AtomicU64,
    has_damage: AtomicBool,
    has_loss: AtomicBool,
    /// Whether a backup is reading its source.
    is_scanning: AtomicBool,
    /// The bytes in that source, once they are known.
    source: OnceLock<u64>,
    /// Those of them that the backup did not have to read.
    skipped: AtomicU64,
}

impl VaultTally {
    pub fn new(tally: Tally) -> VaultTally {
        let (entries, mended, has_damage, has_loss, is_scanning, source, skipped) =
            Default::default();
        VaultTally {
            tally,
            entries,
            mended,
            has_damage,
            has_loss,
            is_scanning,
            source,
            skipped,
        }
    }

    /// Runs a `backup`. If anyone watches, another thread meanwhile finds the size of the source, for the bar.
    pub fn beside_estimate<T>(&self, job: &Backup, backup: impl FnOnce() -> T) -> T {
        let is_wanted = AtomicBool::new(self.tally.progress.is_watched());
        thread::scope(|scope| {
            let estimate = || self.source.set(job.size(|| is_wanted.load(Relaxed)));
            if is_wanted.load(Relaxed) {
                let _ = thread::Builder::new().spawn_scoped(scope, estimate);
            }
            let done = backup();
            is_wanted.store(false, Relaxed);
            done
        })
    }

    /// Whether some entry's contents could not be read, through damage.
    pub fn has_loss(&self) -> bool {
        self.has_loss.load(Relaxed)
    }

    fn show_estimate(&self) {
        if let Some(source) = self.source.get().filter(|_| self.is_scanning.load(Relaxed)) {
            self.tally
                .progress
                .set_total(source.saturating_sub(self.skipped.load(Relaxed)));
        }
    }

    /// Whether any problem was that one of the vault's own files is not as it was written.
    pub fn has_damage(&self) -> bool {
        self.has_damage.load(Relaxed)
    }

    /// How many of the vault's own files a backup has found damaged.
    pub fn mended(&self) -> u64 {
        self.mended.load(Relaxed)
    }
}

/// Whether one of the vault's files is gone or is not as it was written.
fn is_damage(cause: &Cause) -> bool {
    matches!(cause, Cause::Missing | Cause::Damaged | Cause::WrongSize)
}

impl Observer for VaultTally {
    fn problem(&self, error: &Error) {
        if is_damage(&error.cause) {
            self.has_damage.store(true, Relaxed);
        }
        self.has_loss.fetch_or(is_loss(error), Relaxed);
        self.tally.error(&error.path, &describe_vault_error(error));
    }

    fn record(&self, path: &Path, outcome: Outcome) {
        let count = self.entries.fetch_add(1, Relaxed) + 1;
        if count < STEP || count.is_multiple_of(STEP) {
            self.show_estimate();
            self.tally.progress.show_files(count);
        }
        self.tally.record(path, outcome);
    }

    fn notice(&self, path: &Path, notice: &Notice<'_>) {
        if matches!(notice, Notice::Mended(_) | Notice::StoredAnew(_)) {
            self.mended.fetch_add(1, Relaxed);
        }
        match notice {
            Notice::SnapshotGone(_) => self.tally.alert(
                path,
                format_args!("{notice}. {} accepts the loss", Risk::LostHistory),
            ),
            Notice::Unavailable(id, cause) if is_damage(cause) => {
                let remedy =
                    format!("Take it from another copy of the vault, or prune with --remove {id}");
                self.tally.alert(path, format_args!("{notice}. {remedy}"));
            }
            Notice::ClockBehind(id) => {
                let remedy = format!(
                    "if it is right, {} removes that snapshot",
                    removal(path, id)
                );
                self.tally
                    .alert(path, format_args!("{notice}. Set the clock; or {remedy}"));
            }
            _ if notice.is_urgent() => self.tally.alert(path, notice),
            _ => self.tally.warn(path, &notice.to_string()),
        }
    }

    fn start(&self, total: Option<u64>) {
        self.is_scanning.store(total.is_none(), Relaxed);
        self.tally.progress.restart(total);
    }

    fn advance(&self, bytes: u64) {
        self.show_estimate();
        self.tally.advance(bytes);
    }

    fn skip(&self, bytes: u64) {
        self.skipped.fetch_add(bytes, Relaxed);
    }
}
