//! Vaults: encrypted backups with history, on storage that is not trusted.
//!
//! A backup adds a [`Snapshot`] of a tree. Contents are cut into chunks, each of which is stored once. Files are only
//! ever added, and only [`Vault::prune`] and [`Vault::rekey`] remove any, so copies of a vault merge by copying.
//!
//! ```
//! use std::path::Path;
//! use taes_file::sealed::Secret;
//! use taes_vault::{At, Backup, Directory, Error, Observer, Options, Vault};
//!
//! struct Strict;
//!
//! impl Observer for Strict {
//!     fn problem(&self, error: &Error) {
//!         panic!("{error}");
//!     }
//! }
//!
//! # let scratch = tempfile::tempdir()?;
//! # let (docs, backup) = (scratch.path().join("docs"), scratch.path().join("backup"));
//! # std::fs::create_dir(&docs)?;
//! std::fs::write(docs.join("plan"), "attack at dawn")?;
//! let (storage, secret) = (Directory::new(backup), Secret::key(&[7; 32])?);
//! let mut vault = Vault::create(&storage, &secret, Options::default())?;
//! vault.back_up(&Backup::of(&docs)?, &Strict)?;
//!
//! let (view, mut plan) = (vault.view()?, Vec::new());
//! let newest = view.choose(&At::Newest, &Strict)?;
//! view.write_out(newest, Path::new("plan"), &mut plan, false, &Strict)?;
//! assert_eq!(plan, b"attack at dawn");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! It prints nothing, and tells an [`Observer`] of its progress and of each entry that fails.
//!
//! # Modules
//!
//! They stand in layers, from the bottom:
//!
//! | Module | Holds |
//! |---|---|
//! | `format` | The names and plaintexts that `docs/vault-format.md` describes, with no I/O. |
//! | `storage` | The [`Storage`] trait, and [`Directory`] for a disk. The tests have one in memory that can fail at any call. |
//! | `store` | Keys, sealed files and their spares, the index of chunks, and writing and reading packs. |
//! | `tree` | Listings: building them, walking them alone or beside a folder, and finding the chunks that snapshots need. |
//! | `v1` | Version 1, shown as a snapshot whose chunks are ranges of its objects. So it has no restore or check of its own. |
//! | `view`, `lock`, `memory` | What a vault holds at one moment, what keeps runs apart, and what a machine has seen before. |
//! | `backup`, `restore`, `verify`, `prune`, `rekey` | The jobs. The last two share `repack`. |
//!
//! No job holds a whole tree in memory: each walks the listings in order, a chunk at a time.

mod backup;
mod error;
mod format;
mod id;
mod lock;
mod memory;
mod observer;
mod options;
mod prune;
mod rekey;
mod repack;
mod restore;
mod storage;
mod store;
mod tree;
mod v1;
mod vault;
mod verify;
mod view;

pub use jiff::tz::TimeZone;
pub use taes_tree::{
    Attributes, Deletion, Disk, DryRun, Filter, Folder, Outcome, Owners, Policy, Replace, Target,
    Time,
};

pub use self::backup::{BackedUp, Backup};
pub use self::error::{Cause, Error, Result};
pub use self::format::{Body, FileBody, FolderBody, Mark, Node, Snapshot, Source, Totals};
pub use self::id::Id;
pub use self::memory::Memory;
pub use self::observer::{Notice, Observer};
pub use self::options::Options;
pub use self::prune::{Keep, Prune, Pruned};
pub use self::restore::Restore;
pub use self::storage::{Directory, Listed, NewFile, Purpose, Storage, StoredFile};
pub use self::vault::{Inventory, Vault};
pub use self::verify::{Verified, Verify};
pub use self::view::{At, View};

#[cfg(feature = "internals")]
#[doc(hidden)]
pub mod internals;
