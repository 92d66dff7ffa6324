//! Looking into the tree of a snapshot.

use std::path::{Component, Path, PathBuf};

use taes_tree::step_from;

use super::View;
use crate::error::{Cause, Result};
use crate::format::{Node, Snapshot};
use crate::store::{Index, Reader};
use crate::tree::{Listing, State, Survey, Walker};

impl<'a> View<'a> {
    /// The index that has a snapshot's chunks.
    pub(crate) fn index_of(&self, snapshot: &Snapshot) -> &Index {
        self.legacy
            .index()
            .filter(|_| snapshot.is_version_1())
            .unwrap_or(&self.index)
    }

    pub(crate) fn reader(&self, snapshot: &Snapshot) -> Reader<'_> {
        Reader::new(self.store, self.index_of(snapshot))
    }

    /// The state of each of the snapshots. `survey` is one of the vault's own index.
    pub(crate) fn states(&self, survey: &mut Survey<'_>) -> Vec<State> {
        let state = |each: &Snapshot| match each.is_version_1() {
            true => Survey::new(self.store, self.index_of(each)).of(each.root.pieces()),
            false => survey.of(each.root.pieces()),
        };
        self.snapshots.iter().map(state).collect()
    }

    /// For each of the [snapshots](Self::snapshots), whether all its data is there. This reads only listings.
    pub fn are_complete(&self) -> Vec<bool> {
        let states = self.states(&mut Survey::new(self.store, &self.index));
        states
            .into_iter()
            .map(|state| state == State::Whole)
            .collect()
    }

    /// The entries of a snapshot with their paths, each folder before all that is in it. After an error for a folder
    /// whose listing is lost, the others follow.
    pub fn entries(
        &self,
        snapshot: &Snapshot,
    ) -> impl Iterator<Item = Result<(PathBuf, Node)>> + use<'_, 'a> {
        let (mut reader, mut walker) = (self.reader(snapshot), Walker::new(&snapshot.root));
        std::iter::from_fn(move || {
            let node = walker
                .next(&mut reader)?
                .map_err(|error| error.costs(Path::new(".").join(walker.path())));
            Some(node.map(|node| {
                walker.enter(&node);
                (walker.path().to_owned(), node)
            }))
        })
    }

    /// The entry of a snapshot at this path below its top.
    pub fn find(&self, snapshot: &Snapshot, path: &Path) -> Result<Node> {
        let (mut reader, mut node) = (self.reader(snapshot), snapshot.root.clone());
        for step in below_top(path).iter() {
            if node.is_placeholder() {
                return Err(Cause::NeverRead.at(path));
            }
            let name = step.as_encoded_bytes();
            let (mut listing, mut lost) = (Listing::of(Some(&node)), None);
            node = loop {
                match listing.next(&mut reader) {
                    Ok(Some(next)) if next.name == name || step_from(&next.name) == step => {
                        break next;
                    }
                    Ok(Some(next)) if *next.name < *name => lost = None,
                    // On Windows a name may be given with escapes, and so stand later than it would sort.
                    Ok(Some(_)) if cfg!(windows) => {}
                    Ok(_) => {
                        return Err(lost
                            .unwrap_or_else(|| self.store.error(Cause::NoSuchPath(path.into()))));
                    }
                    Err(error) => lost = Some(error.costs(path)),
                }
            };
        }
        Ok(node)
    }
}

/// A path within a snapshot, however it was typed.
pub fn below_top(path: &Path) -> PathBuf {
    path.components()
        .filter(|step| !matches!(step, Component::CurDir | Component::RootDir))
        .collect()
}
