//! Going through pieces, listings and whole trees. Memory grows only with the depth.

use std::iter::Peekable;
use std::path::{Path, PathBuf};

use taes_tree::{MAX_DEPTH, step_from};

use crate::error::{Cause, Result};
use crate::format::{List, Node, Part, Piece};
use crate::store::Reader;

/// An entry's pieces, with those that lie in further lists in their places.
pub struct Unfolding {
    /// The next one comes last.
    rest: Vec<Piece>,
}

impl Unfolding {
    pub fn of(pieces: &[Piece]) -> Unfolding {
        Unfolding {
            rest: pieces.iter().rev().copied().collect(),
        }
    }

    /// After an error, it goes on with what follows the list that is lost.
    pub fn next(&mut self, reader: &mut Reader<'_>) -> Result<Option<Piece>> {
        while let Some(&Piece::Chunk(Part::More, id, _)) = self.rest.last() {
            self.rest.pop();
            if let List::Pieces(pieces) = reader.list(&id, Some(Part::More))? {
                self.rest.extend(pieces.into_iter().rev());
            }
        }
        Ok(self.rest.pop())
    }
}

/// The entries of one folder, in the order of their names' bytes.
pub struct Listing {
    pieces: Unfolding,
    nodes: Peekable<std::vec::IntoIter<Node>>,
    /// The name of the last entry that has been decoded.
    last: Vec<u8>,
}

impl Listing {
    /// The listing of anything but a folder is empty.
    pub fn of(folder: Option<&Node>) -> Listing {
        let pieces = folder
            .filter(|node| node.is_folder())
            .map_or(&[][..], Node::pieces);
        Listing {
            pieces: Unfolding::of(pieces),
            nodes: Vec::new().into_iter().peekable(),
            last: Vec::new(),
        }
    }

    /// After an error, it goes on with the entries that follow the chunk that is lost.
    pub fn peek(&mut self, reader: &mut Reader<'_>) -> Result<Option<&Node>> {
        while self.nodes.peek().is_none() {
            let list = match self.pieces.next(reader)? {
                None => return Ok(None),
                Some(Piece::Chunk(Part::Nodes, id, _)) => {
                    Some(reader.list(&id, Some(Part::Nodes))?)
                }
                Some(_) => None,
            };
            let is_in_order = |nodes: &[Node]| {
                let names = std::iter::once(&self.last).chain(nodes.iter().map(|node| &node.name));
                nodes
                    .iter()
                    .zip(names)
                    .all(|(node, before)| node.may_follow(before))
            };
            match list {
                Some(List::Nodes(nodes)) if is_in_order(&nodes) => {
                    if let Some(node) = nodes.last() {
                        self.last.clone_from(&node.name);
                    }
                    self.nodes = nodes.into_iter().peekable();
                }
                _ => return Err(reader.store.error(Cause::Malformed)),
            }
        }
        Ok(self.nodes.peek())
    }

    pub fn next(&mut self, reader: &mut Reader<'_>) -> Result<Option<Node>> {
        self.peek(reader)?;
        Ok(self.nodes.next())
    }
}

/// A walk through a stored tree, which enters only the folders that it is told to.
pub struct Walker {
    levels: Vec<Listing>,
    /// Below the top.
    path: PathBuf,
    /// How many names the path has.
    depth: usize,
}

impl Walker {
    pub fn new(root: &Node) -> Walker {
        Walker {
            levels: vec![Listing::of(Some(root))],
            path: PathBuf::new(),
            depth: 0,
        }
    }

    /// The path of the entry that was last given out, or after an error that of the folder that has lost entries.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// How many folders lie above that entry, the top included.
    pub fn depth(&self) -> usize {
        self.levels.len()
    }

    /// Goes on with what is in the entry that was last given out, if that is a folder.
    pub fn enter(&mut self, node: &Node) {
        self.levels
            .extend(node.is_folder().then(|| Listing::of(Some(node))));
    }

    pub fn next(&mut self, reader: &mut Reader<'_>) -> Option<Result<Node>> {
        loop {
            let above = self.levels.len().checked_sub(1)?;
            (above..self.depth).for_each(|_| _ = self.path.pop());
            self.depth = above;
            match self.levels[above].next(reader) {
                Ok(None) => drop(self.levels.pop()),
                Ok(Some(_)) if above > MAX_DEPTH => {
                    self.levels.pop();
                    return Some(Err(reader.store.error(Cause::Malformed)));
                }
                Ok(Some(node)) => {
                    self.path.push(step_from(&node.name));
                    self.depth += 1;
                    return Some(Ok(node));
                }
                Err(error) => return Some(Err(error)),
            }
        }
    }
}
