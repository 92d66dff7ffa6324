//! The options for folders and vaults.

use std::path::PathBuf;

use clap::Args;
use taes_tree::Deletion;

use super::common::first_that_applies;
use crate::tree::Patterns;

/// The folder options of `encrypt` and `decrypt`.
#[derive(Args)]
#[command(next_help_heading = "Folders")]
pub struct FolderArgs {
    /// Replace the outputs of changed files; unlike --force, never under another secret, nor a newer plaintext
    #[arg(long)]
    pub update: bool,
    /// List what would be written or deleted, and change nothing
    #[arg(long)]
    pub dry_run: bool,
    #[command(flatten)]
    pub exclude: ExcludeArgs,
}

impl FolderArgs {
    /// One of these options that was given, if any was.
    pub fn any_given(&self) -> Option<&'static str> {
        first_that_applies([
            (self.update, "--update"),
            (self.dry_run, "--dry-run"),
            (self.exclude.is_given(), "--exclude"),
        ])
    }
}

#[derive(Args)]
#[command(next_help_heading = "Folders")]
pub struct ExcludeArgs {
    /// Leave out what matches, as in .gitignore; it repeats
    #[arg(long, value_name = "PATTERN")]
    exclude: Vec<String>,
    /// A file of such patterns, one to a line; it repeats
    #[arg(long, value_name = "F")]
    exclude_from: Vec<PathBuf>,
}

impl ExcludeArgs {
    pub fn is_given(&self) -> bool {
        !self.exclude.is_empty() || !self.exclude_from.is_empty()
    }

    pub fn patterns(self) -> Patterns {
        Patterns {
            files: self.exclude_from,
            given: self.exclude,
        }
    }
}

/// The folder options that only `encrypt` has.
#[derive(Args)]
#[command(next_help_heading = "Folders")]
pub struct SyncArgs {
    /// Add a snapshot to a vault: a backup with history, which hides names and notices any change to it
    #[arg(long)]
    pub vault: bool,
    /// Remove from the output what has left the source; in a vault, earlier snapshots keep it
    #[arg(long)]
    delete: bool,
    /// The same, and what is excluded too
    #[arg(long)]
    delete_excluded: bool,
    /// Compare all of the vault with the source, and store anew what is damaged or differs
    #[arg(long, requires = "vault")]
    pub repair: bool,
    /// Leave out what is mounted below the source
    #[arg(long, requires = "vault")]
    pub one_file_system: bool,
}

impl SyncArgs {
    /// One of these options that was given, if any was.
    pub fn any_given(&self) -> Option<&'static str> {
        first_that_applies([
            (self.vault, "--vault"),
            (self.deletion() != Deletion::Never, "--delete"),
        ])
    }

    pub fn deletion(&self) -> Deletion {
        match (self.delete, self.delete_excluded) {
            (_, true) => Deletion::GoneAndExcluded,
            (true, false) => Deletion::Gone,
            (false, false) => Deletion::Never,
        }
    }
}
