//! What a scan knows of each folder that it is in.

use std::path::PathBuf;

use taes_tree::Gate;

use crate::format::Node;

/// Why the source has nothing for an entry.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Absence {
    Gone,
    /// Whether or not it is still there.
    Excluded,
    /// It could not be looked at, which has been told.
    Unknown,
}

/// A folder that the scan is in.
pub struct Frame {
    /// Below the top.
    pub path: PathBuf,
    pub node: Node,
    /// Why those of its old entries that the source does not give are absent.
    pub absence: Absence,
    /// Whether it stays even if nothing in it does.
    pub stays: bool,
    /// Whether it was a mount point, and is none now.
    pub is_unmounted: bool,
    /// Whether it is empty, and the snapshot before did not record mount points.
    pub may_be_unmounted: bool,
    /// Whether it lies on such a disk, so that nothing in it counts as deleted.
    pub is_protected: bool,
    /// Whether anything in it has been kept for that reason.
    pub has_protected: bool,
    /// Whom the folders down to it kept out before, and let through now.
    pub gate: Gate,
}

impl Frame {
    pub fn new(path: PathBuf, node: Node, absence: Absence) -> Frame {
        Frame {
            path,
            node,
            absence,
            stays: true,
            is_unmounted: false,
            may_be_unmounted: false,
            is_protected: false,
            has_protected: false,
            gate: Gate::Open,
        }
    }
}
