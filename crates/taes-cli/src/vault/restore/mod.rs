//! Restoring a tree from a vault: folders first, then files, and links last.

mod files;
mod folders;
mod links;
mod select;

use std::borrow::Cow;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use taes_terminal::Result;
use taes_tree::{Cursor, Filter, Folder, FolderState, OutputFolder, Role, Target, name_from};

use super::index::{Entry, Outline};
use super::open::Vault;
use crate::failure::Failure;
use crate::tree::{Observer, Outcome};

pub struct Restore<'a> {
    pub vault: &'a Vault,
    /// The path of the target.
    pub root: &'a Path,
    pub target: Target<'a>,
    pub threads: usize,
    pub observer: &'a dyn Observer,
}

impl Restore<'_> {
    /// Restores `only` these paths, or all if there are none, less what `filter` excludes.
    pub fn run(self, only: &[PathBuf], filter: &Filter) -> Result {
        let Restore {
            vault,
            root,
            target,
            threads,
            observer,
        } = self;
        let failed = |error| Failure::from(error).about(root.display());
        let outline = Outline::of(&vault.index.entries);
        let roles = select::select(vault, &outline, only, filter)?;
        let top = target
            .top(
                root,
                &vault.index.entries[0].attributes.original(),
                roles[0].unwrap_or(Role::OnTheWay),
            )
            .map_err(failed)?;
        let mut run = Run {
            vault,
            outline,
            roles,
            target,
            top: top.folder.clone(),
            folders: Vec::new(),
            observer,
        };
        run.prepare(0, &top).map_err(failed)?;
        run.make_folders();
        run.write_files(threads);
        run.make_links();
        run.finish_folders();
        if run.target.has_shielded() {
            observer.shielded(root);
        }
        Ok(())
    }
}

/// A restore that is under way.
struct Run<'a> {
    vault: &'a Vault,
    outline: Outline,
    /// For each entry, why it is to be restored, if it is and still can be.
    roles: Vec<Option<Role>>,
    target: Target<'a>,
    top: Folder,
    /// In the order of their numbers.
    folders: Vec<(u32, FolderState)>,
    observer: &'a dyn Observer,
}

/// Where one thread is in the target. There can be more folders than descriptors, so it holds one at a time.
struct Position {
    cursor: Cursor,
    held: Option<(u32, OutputFolder)>,
}

impl Run<'_> {
    fn entry(&self, number: u32) -> &Entry {
        &self.vault.index.entries[number as usize]
    }

    fn name(&self, number: u32) -> Cow<'_, OsStr> {
        name_from(&self.entry(number).name)
    }

    fn position(&self) -> Position {
        Position {
            cursor: Cursor::new(&self.top),
            held: None,
        }
    }

    fn state(&self, folder: u32) -> FolderState {
        let place = self
            .folders
            .binary_search_by_key(&folder, |&(number, _)| number);
        self.folders[place.expect("an entry is wanted only if its folder was made")].1
    }

    /// Moves to a folder that has been made.
    fn hold<'p>(
        &self,
        position: &'p mut Position,
        folder: u32,
    ) -> Result<&'p OutputFolder, taes_tree::Error> {
        let held = match position.held.take() {
            Some((number, held)) if number == folder => held,
            _ => {
                let path = self
                    .outline
                    .path(&self.vault.index.entries, Path::new(""), folder);
                self.target
                    .reopen(&mut position.cursor, &path, self.state(folder))?
            }
        };
        Ok(&position.held.insert((folder, held)).1)
    }

    fn report(&self, number: u32, result: Result<Outcome, Failure>) {
        let path = self
            .outline
            .path(&self.vault.index.entries, self.top.path(), number);
        match result {
            Ok(outcome) => self.observer.record(&path, outcome),
            Err(failure) => self.observer.problem(&path, &failure),
        }
    }

    fn wanted(&self, is_kind: impl Fn(&Entry) -> bool) -> impl Iterator<Item = u32> {
        (0..self.roles.len() as u32).filter(move |&number| {
            self.roles[number as usize].is_some() && is_kind(self.entry(number))
        })
    }
}
