//! Mirrors a tree file by file, encrypting or decrypting each.

mod compare;
mod contents;
mod earlier;
mod job;
mod leftovers;
mod names;
mod outputs;
mod pruning;
mod walk;
mod worker;

use taes_file::pipeline::SMALL;
use taes_terminal::{Kind, Result};

pub use self::job::Mirror;
use self::leftovers::Leftovers;
use self::walk::Walk;
use self::worker::Worker;
use crate::failure::{Failure, Risk};
use crate::tree::{self, WorkerPool};

/// What opening and naming a file costs, in bytes' worth of work.
const FILE_COST: u64 = 64 << 10;

impl Mirror<'_> {
    /// Does the work. Fails only if it cannot start; what goes wrong later is reported, and the rest goes on.
    pub fn run(&self) -> Result {
        let failed =
            |failure: Failure| failure.between(self.source.path().display(), self.root.display());
        let lock = || {
            self.encrypts()
                .then(|| tree::lock(self.root, self.target.writer().writes()))
                .transpose()
        };
        let early_lock = lock()?.filter(|lock| lock.is_held());
        let may_change = self.check_secret().map_err(failed)?;
        let mut walk = Walk::start(self, Leftovers::new(self, may_change)).map_err(failed)?;
        // A target that has only now been made could not be locked before.
        let _lock = early_lock.map_or_else(lock, |lock| Ok(Some(lock)))?;
        self.convert_all(&mut walk, may_change);
        walk.leftovers.remove_all(&walk.top);
        if self.target.has_shielded() && !self.encrypts() {
            self.observer.shielded(self.root);
        }
        Ok(())
    }

    /// Whether outputs may be added and removed: not if those that exist are for another secret.
    fn check_secret(&self) -> Result<bool, Failure> {
        let Some(sealed) = self.sealed.filter(|_| self.encrypts()) else {
            return Ok(true);
        };
        let fits = earlier::secret_fits(self, sealed);
        sealed.prepare()?;
        match (fits, self.is_forced()) {
            (Some(false), true) => {
                let why = "it holds files that are sealed under another secret; any that are not replaced will still need that one";
                self.observer.warn(self.root, why);
                Ok(true)
            }
            (Some(true), false) if sealed.has_anonymous_readers() && !self.trusts_keys => {
                let (root, allow) = (self.root.display(), Risk::UnprovenKeys);
                let why = format!(
                    "the files in {root} do not show which age keys they are for, so these may not open them. Pass --force to \
                     write them all anew, or {allow} if the keys are the same"
                );
                Err(Failure::Explained(Kind::Exists, why))
            }
            _ => Ok(fits != Some(false)),
        }
    }

    fn convert_all<'a>(&'a self, walk: &mut Walk<'a>, may_add: bool) {
        let pool = WorkerPool::new(self.threads);
        // The calling thread works alone until the tree has shown that it is not small.
        let (mut alone, mut cost) = (Worker::new(self, &pool, may_add), 0);
        let first_shared = loop {
            let Some(task) = walk.next() else {
                return;
            };
            cost += FILE_COST + task.source.stat().map_or(0, |stat| stat.size);
            if cost > SMALL as u64 {
                break task;
            }
            alone.handle(task);
        };
        drop(alone);
        pool.budget
            .share([first_shared].into_iter().chain(walk), |tasks| {
                let mut worker = Worker::new(self, &pool, may_add);
                tasks.for_each(|task| worker.handle(task));
            });
    }
}
