//! Which chunks snapshots need, and whether the vault has them.
//!
//! Each list is read once, however many snapshots share it. So the time grows with what the vault holds, and not with
//! the number of its snapshots.

use taes_tree::MAX_DEPTH;

use crate::format::{ChunkId, List, Part, Piece};
use crate::store::{Index, Reader, Store};

/// How deep lists may lie within each other: each folder may take some levels of further pieces.
const MAX_NESTING: usize = 4 * (MAX_DEPTH + 2);

/// From the best to the worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum State {
    Whole,
    /// Some contents are lost.
    Incomplete,
    /// Some list is lost, so it is not even known what else is needed.
    Blind,
}

pub struct Survey<'a> {
    pub reader: Reader<'a>,
    /// For each place in the index, the state of its chunk with all below that, if it has been met.
    states: Vec<Option<State>>,
    skips_contents: bool,
}

impl<'a> Survey<'a> {
    pub fn new(store: &'a Store<'a>, index: &'a Index) -> Survey<'a> {
        Survey {
            reader: Reader::new(store, index),
            states: vec![None; index.chunks.len()],
            skips_contents: false,
        }
    }

    /// Makes it take all contents for whole, which is quicker.
    pub fn of_lists_alone(self) -> Survey<'a> {
        Survey {
            skips_contents: true,
            ..self
        }
    }

    /// The state of these pieces, with all below them.
    pub fn of(&mut self, pieces: &[Piece]) -> State {
        self.pieces(pieces, 0)
    }

    /// The same for a list of either kind.
    pub fn of_list(&mut self, id: &ChunkId) -> State {
        self.chunk(id, None, 0)
    }

    /// For each place in the index, whether its chunk has been met.
    pub fn into_met(self) -> Vec<bool> {
        self.states.iter().map(Option::is_some).collect()
    }

    fn pieces(&mut self, pieces: &[Piece], nesting: usize) -> State {
        pieces
            .iter()
            .fold(State::Whole, |worst, piece| match piece {
                Piece::Hole(_) => worst,
                Piece::Chunk(Part::Data, ..) if self.skips_contents => worst,
                Piece::Chunk(part, id, _) => worst.max(self.chunk(id, Some(*part), nesting)),
            })
    }

    fn chunk(&mut self, id: &ChunkId, part: Option<Part>, nesting: usize) -> State {
        let (index, places) = (self.reader.index, self.reader.index.find(id));
        if let Some(&Some(state)) = self.states[places.clone()].first() {
            return state;
        }
        let state = match part {
            Some(Part::Data)
                if index.chunks[places.clone()]
                    .iter()
                    .any(|chunk| !chunk.is_lost) =>
            {
                State::Whole
            }
            Some(Part::Data) => State::Incomplete,
            _ if nesting > MAX_NESTING => State::Blind,
            _ => match self.reader.list(id, part) {
                Ok(List::Nodes(nodes)) => nodes.iter().fold(State::Whole, |worst, node| {
                    worst.max(self.pieces(node.pieces(), nesting + 1))
                }),
                Ok(List::Pieces(pieces)) => self.pieces(&pieces, nesting + 1),
                Err(_) => State::Blind,
            },
        };
        self.states[places].fill(Some(state));
        state
    }
}
