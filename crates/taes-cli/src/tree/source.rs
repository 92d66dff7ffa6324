//! The tree that a run reads.

use std::path::Path;

use taes_tree::{Backup, Deletion, Filter, Folder, Pruning};

use super::observer::Observer;

/// It is held from the start of the run, so that a disk which goes missing later does not look like an empty one.
pub struct SourceTree {
    pub top: Folder,
    pub filter: Filter,
    pub deletion: Deletion,
    /// Whether a folder that is empty is meant to be.
    pub allows_emptying: bool,
}

impl SourceTree {
    pub fn path(&self) -> &Path {
        self.top.path()
    }

    /// Ends a run: removes from its `backup` what has left this tree, unless anything has failed. What failed may be
    /// the new name of just that.
    pub fn prune<B: Backup>(&self, backup: &B, top: &B::Folder, observer: &dyn Observer) {
        let SourceTree {
            top: source,
            filter,
            deletion,
            allows_emptying,
        } = self;
        if observer.problems() == 0 {
            Pruning {
                backup,
                source,
                filter,
                deletion: *deletion,
                allows_emptying: *allows_emptying,
            }
            .run(top);
        } else if *deletion != Deletion::Never {
            observer.warn(
                self.path(),
                "nothing is deleted from its backup until a run has no failure",
            );
        }
    }
}
