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
    Attributes, Deletion, Disk, DryRun, Filter, Folder, Outcome, Policy, Replace, Target, Time,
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
