//! Naming the entries that damage costs.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use crate::error::{Cause, Error};
use crate::format::{Piece, Pieces, Snapshot};
use crate::observer::Observer;
use crate::tree::{State, Survey, Unfolding, Walker};

/// What has been told so far.
#[derive(Default)]
pub struct Losses {
    /// The listings of the incomplete folders that have been gone through.
    folders: HashSet<Pieces>,
    told: HashSet<PathBuf>,
}

impl Losses {
    /// Returns how many files and links are sound, if it `counts` them.
    pub fn tell(
        &mut self,
        survey: &mut Survey<'_>,
        snapshot: &Snapshot,
        counts: bool,
        observer: &dyn Observer,
    ) -> u64 {
        let (mut walker, mut sound) = (Walker::new(&snapshot.root), 0);
        while let Some(node) = walker.next(&mut survey.reader) {
            let why = match node {
                Ok(node) if node.is_placeholder() => continue,
                Ok(node) if node.is_folder() => {
                    let is_whole = survey.of(node.pieces()) == State::Whole;
                    let is_new = !is_whole && self.folders.insert(node.pieces().to_vec());
                    if counts || is_new {
                        walker.enter(&node);
                    }
                    continue;
                }
                Ok(node) if survey.of(node.pieces()) == State::Whole => {
                    sound += 1;
                    continue;
                }
                Ok(node) => why_lost(survey, node.pieces()),
                Err(error) => error,
            };
            let path = if walker.path() == Path::new("") {
                Path::new(".")
            } else {
                walker.path()
            };
            if self.told.insert(path.to_owned()) {
                observer.problem(&why.costs(path));
            }
        }
        sound
    }
}

fn why_lost(survey: &mut Survey<'_>, pieces: &[Piece]) -> Error {
    let store = survey.reader.store;
    let index = survey.reader.index;
    let mut pieces = Unfolding::of(pieces);
    loop {
        match pieces.next(&mut survey.reader) {
            Ok(Some(Piece::Chunk(_, id, _)))
                if index.copies(&id).iter().all(|chunk| chunk.is_lost) =>
            {
                return index.why_lost(store, &id);
            }
            Ok(Some(_)) => {}
            Ok(None) => return store.error(Cause::Malformed),
            Err(error) => return error,
        }
    }
}
