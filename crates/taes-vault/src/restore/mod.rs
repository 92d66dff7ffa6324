//! Writing a snapshot, or parts of it, to a folder or a stream.

mod files;
mod folders;
mod select;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use taes_tree::{Filter, Role, Target};

use self::files::Worker;
use self::folders::Plan;
use self::select::Selection;
use crate::error::{Cause, Result};
use crate::format::Snapshot;
use crate::observer::{Notice, Observer};
use crate::tree::Contents;
use crate::view::View;

/// A file of this size may use all the threads, since it could be all that is left to do.
const LARGE: u64 = 16 << 20;

/// What to restore, and where.
pub struct Restore<'a> {
    /// The folder that is to become the snapshot's top.
    pub into: &'a Path,
    /// What may be replaced there, and whether anything is really written.
    pub target: &'a Target<'a>,
    /// The paths below the top that are wanted. If there are none, all are.
    pub only: &'a [PathBuf],
    /// What is left out.
    pub filter: &'a Filter,
    /// Whether a file that has lost chunks is written with zeros for them. It is a problem all the same. Such a file
    /// replaces nothing, and is dated 1970 so that it never passes for a newer one.
    pub salvages: bool,
}

/// What the threads of a restore share.
struct Run<'a> {
    view: &'a View<'a>,
    snapshot: &'a Snapshot,
    job: &'a Restore<'a>,
    selection: &'a Selection<'a>,
    observer: &'a dyn Observer,
    top: taes_tree::Folder,
    links: files::FirstNames,
    /// Held while a file uses all the threads.
    wide: Mutex<()>,
}

impl View<'_> {
    /// Restores a snapshot. Each file appears whole or not at all, and one that fails is a [problem](Observer::problem).
    pub fn restore(
        &self,
        snapshot: &Snapshot,
        job: &Restore<'_>,
        observer: &dyn Observer,
    ) -> Result {
        let selection = Selection::new(self, snapshot, job)?;
        observer.start(Some(selection.bytes));
        let role = selection.role_of_top();
        let top = job
            .target
            .top(job.into, &snapshot.root.attributes, role)
            .map_err(|error| Cause::Tree(error).at(job.into))?;
        let run = Run {
            view: self,
            snapshot,
            job,
            selection: &selection,
            observer,
            top: top.folder.clone(),
            links: Mutex::default(),
            wide: Mutex::default(),
        };
        let mut plan = Plan::new(&run, top, role == Role::Wanted)?;
        self.store.budget.share(&mut plan, |tasks| {
            let mut worker = Worker::new(&run);
            for (place, node) in tasks.flatten() {
                worker.write(&place, &node);
            }
        });
        // Each file's first name is on the disk by now.
        let mut worker = Worker::new(&run);
        for (place, node) in plan.further_names.drain(..) {
            worker.write_further_name(&place, &node);
        }
        drop(worker);
        plan.finish();
        Ok(())
    }

    /// Writes the contents of one file to `output`. If it `salvages`, zeros stand in for lost chunks, which is a problem.
    /// Otherwise the output ends before the first of them.
    pub fn write_out(
        &self,
        snapshot: &Snapshot,
        path: &Path,
        mut output: &mut (dyn Write + Send),
        salvages: bool,
        observer: &dyn Observer,
    ) -> Result {
        let node = self.find(snapshot, path)?;
        if node.is_placeholder() {
            return Err(Cause::NeverRead.at(path));
        }
        let file = node
            .file()
            .ok_or_else(|| Cause::NotAFile(node.kind().name()).at(path))?;
        observer.start(Some(file.size));
        let threads = if file.size < LARGE {
            1
        } else {
            self.store.budget.workers
        };
        let lost = Contents {
            file,
            path,
            salvages,
            observer,
        }
        .write(&mut self.reader(snapshot), &mut output, threads)?;
        if let Some(lost) = lost {
            observer.problem(&lost);
        }
        if let Some(mark) = file.mark {
            observer.notice(path, &Notice::Marked(mark));
        }
        Ok(())
    }
}
