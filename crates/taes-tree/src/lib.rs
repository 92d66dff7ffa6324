//! The one way in which `taes` reads and writes a tree of folders: mirrors, vaults, `rekey` and `verify` all use it.
//!
//! Every step goes by one name within a [`Folder`] that is held open, and follows no link. A path serves only for
//! messages. So a run stays inside its trees, even while others rename what is in them, and no path is too long.
//!
//! | Part | Holds |
//! |---|---|
//! | [`Walk`], [`Cursor`] | Listing a tree, and coming back to an entry by its names. |
//! | [`Filter`] | Patterns. |
//! | [`Attributes`], [`Access`] | What an entry has, and the narrower permissions that stand in for an owner, group or access list that is lost. |
//! | [`Target`] | Every change to an output tree, under the rule that nobody gets new access. A dry run gives it a [`Writer`] that changes nothing. |
//!
//! A file is protected by the folders above it too. So `Target` carries a [`Gate`] down the tree, which says whether the
//! output's folders keep out everyone whom the originals did. Where they do not, it makes each entry private.
//!
//! It prints nothing. It may change in any release, so the toolkit's crates pin its exact version.

mod access;
mod attributes;
mod cursor;
mod deletion;
mod error;
mod filter;
mod flush;
mod foreign;
mod holes;
mod journal;
mod limits;
mod lock;
mod names;
mod outcome;
mod system;
mod walk;
mod write;

pub use taes_file::folder::{EntryKind, Folder, Stat, Time};

pub use self::access::{Access, Gate};
pub use self::attributes::{Attributes, Extended};
pub use self::cursor::{Cursor, kind_of, open_file};
pub use self::deletion::Deletion;
pub use self::error::{Error, Obstacle};
pub use self::filter::{Filter, SYSTEM_FOLDER};
pub use self::flush::Unflushed;
pub use self::foreign::{name_from, possible_name, step_from};
pub use self::holes::{Sparse, data_within, start_of_data};
pub use self::journal::is_journal;
pub use self::limits::{Budget, MAX_DEPTH};
pub use self::lock::Lock;
pub use self::names::{Aliases, clashes};
pub use self::outcome::Outcome;
pub use self::system::{HAS_PERMISSIONS, ensure_writable, hand_over, is_mount_point, this_user};
pub use self::walk::{Entry, Order, Walk, entries, relative, size_of_files, total_size};
pub use self::write::{
    Disk, DryRun, Existing, FolderState, OutputFolder, Owners, Policy, Replace, Role, Target,
    Writer, ensure_no_neighbour,
};
