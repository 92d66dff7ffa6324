//! The one way in which `taes` reads and writes a tree of folders.
//!
//! Every step goes by one name within a [`Folder`] that is held open, and follows no link. So a run stays inside its
//! trees, even while others rename what is in them, and no path is too long.
//!
//! | To | Use |
//! |---|---|
//! | Read a tree | [`Walk`], [`Cursor`], [`Filter`], [`Attributes`] |
//! | Write one, giving nobody access that they did not have | [`Target`] |
//! | Remove from a backup what has left its source | [`Pruning`] |
//!
//! It prints nothing. It may change in any release, so the toolkit's crates pin its exact version.

mod access;
mod attributes;
mod cursor;
mod error;
mod filter;
mod flush;
mod foreign;
mod holes;
mod limits;
mod lock;
mod names;
mod outcome;
mod prune;
mod system;
mod walk;
mod write;

pub use taes_file::folder::{EntryKind, Folder, Stat, Time};

pub use self::access::{Access, Gate};
pub use self::attributes::{Attributes, Extended};
pub use self::cursor::{Cursor, kind_of, open_file};
pub use self::error::{Error, Obstacle};
pub use self::filter::{Filter, SYSTEM_FOLDER};
pub use self::flush::{Unflushed, flush_folders};
pub use self::foreign::{name_from, possible_name, step_from};
pub use self::holes::{Sparse, data_within, start_of_data};
pub use self::limits::{Budget, MAX_DEPTH};
pub use self::lock::Lock;
pub use self::names::{Aliases, clashes};
pub use self::outcome::Outcome;
pub use self::prune::{Backup, Deletion, Item, Pruning};
pub use self::system::{HAS_PERMISSIONS, is_mount_point, this_user};
pub use self::walk::{Entry, Order, Walk, entries, relative, total_size};
pub use self::write::{
    Disk, DryRun, Existing, FolderState, OutputFolder, Policy, Replace, Role, Target, Writer,
};
