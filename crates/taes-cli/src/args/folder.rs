//! The options for folders and vaults.

use std::path::PathBuf;

use clap::Args;

use super::{ReaderArgs, RunArgs};

/// Those of `encrypt` and `decrypt`.
#[derive(Args, Default)]
#[command(next_help_heading = "Folders")]
pub struct FolderArgs {
    /// Replace the outputs of changed files; unlike --force, never under another secret
    #[arg(long)]
    pub update: bool,
    /// List what would be written or deleted, and change nothing
    #[arg(long)]
    pub dry_run: bool,
    #[command(flatten)]
    pub exclude: ExcludeArgs,
    /// These two belong to one of the commands only, which puts them here.
    #[arg(skip)]
    pub sync: SyncArgs,
    #[arg(skip)]
    pub only: Vec<PathBuf>,
}

#[derive(Args, Default)]
#[command(next_help_heading = "Folders")]
pub struct ExcludeArgs {
    /// Leave out what matches, as in .gitignore; it repeats
    #[arg(long, value_name = "PATTERN")]
    pub exclude: Vec<String>,
    /// A file of such patterns, one to a line; it repeats
    #[arg(long, value_name = "F")]
    pub exclude_from: Vec<PathBuf>,
}

/// Those of `encrypt` alone.
#[derive(Args, Default)]
#[command(next_help_heading = "Folders")]
pub struct SyncArgs {
    /// Make or update a vault: a backup that hides names, keeps links, and notices any change to it
    #[arg(long)]
    pub vault: bool,
    /// Remove from the output what has left the source
    #[arg(long)]
    delete: bool,
    /// The same, and what is excluded too
    #[arg(long)]
    pub delete_excluded: bool,
    /// Compare all of the vault with the source, and store anew what is damaged or differs
    #[arg(long, requires = "vault")]
    pub repair: bool,
    /// Only so that the refusal can say why.
    #[arg(short = 'i', long, hide = true)]
    pub identity: Vec<PathBuf>,
}

impl SyncArgs {
    pub fn deletes(&self) -> bool {
        self.delete || self.delete_excluded
    }
}

impl ExcludeArgs {
    pub fn is_given(&self) -> bool {
        !self.exclude.is_empty() || !self.exclude_from.is_empty()
    }
}

impl FolderArgs {
    /// One of these options that was given, if any was.
    pub fn any_given(&self) -> Option<&'static str> {
        let options = [
            ("--vault", self.sync.vault),
            ("--only", !self.only.is_empty()),
            ("--update", self.update),
            ("--delete", self.sync.deletes()),
            ("--dry-run", self.dry_run),
            ("--exclude", self.exclude.is_given()),
        ];
        options
            .into_iter()
            .find_map(|(name, given)| given.then_some(name))
    }
}

#[derive(Args)]
pub struct ListArgs {
    /// The vault's folder
    pub vault: PathBuf,
    #[command(flatten)]
    pub run: RunArgs,
    #[command(flatten)]
    pub secrets: ReaderArgs,
}
