//! Building listings from the entries of a tree, given in order.
//!
//! A long list is cut where its items say, and not after so many of them. So an entry that comes or goes changes one
//! chunk of its folder, and a chunk can be decoded on its own.

use crate::error::Result;
use crate::format::{Body, ChunkId, Encoder, Node, Part, Piece, Pieces, Totals};

/// A chunk of entries is cut after one name in 256, if it has the first of these lengths, and in any case at the second.
const NODES: [usize; 2] = [16 << 10, 256 << 10];

/// The same for a chunk of pieces, by their ids and counted in pieces.
const PIECES: [usize; 2] = [16, 4096];

/// The most pieces that an entry holds itself.
const INLINE: usize = 32;

/// Stores a list, and gives its id.
type Put<'a> = &'a mut dyn FnMut(&[u8]) -> Result<ChunkId>;

fn put_list(bytes: &[u8], part: Part, put: Put<'_>) -> Result<Piece> {
    Ok(Piece::Chunk(part, put(bytes)?, bytes.len() as u32))
}

/// Joins neighbouring holes, and moves the pieces into chunks of their own until few are left.
fn fold(mut pieces: Pieces, put: Put<'_>) -> Result<Pieces> {
    pieces.dedup_by(|next, last| match (last, next) {
        (Piece::Hole(last), Piece::Hole(next)) => {
            *last += *next;
            true
        }
        _ => false,
    });
    while pieces.len() > INLINE {
        let mut count = 0;
        let is_last = |piece: &Piece| {
            count += 1;
            let is_last = count >= PIECES[0] && matches!(piece, Piece::Chunk(_, [0, ..], _))
                || count == PIECES[1];
            if is_last {
                count = 0;
            }
            is_last
        };
        let group = |group: &[Piece]| {
            let mut bytes = vec![Part::More as u8];
            group
                .iter()
                .for_each(|piece| Piece::encode(&mut Encoder(&mut bytes), piece));
            put_list(&bytes, Part::More, put)
        };
        pieces = pieces
            .split_inclusive(is_last)
            .map(group)
            .collect::<Result<_>>()?;
    }
    Ok(pieces)
}

/// The listing of a folder that is not finished.
#[derive(Default)]
struct Open {
    pieces: Pieces,
    /// The chunk that is being filled.
    bytes: Vec<u8>,
}

impl Open {
    fn cut(&mut self, put: Put<'_>) -> Result {
        if !self.bytes.is_empty() {
            self.pieces.push(put_list(&self.bytes, Part::Nodes, put)?);
            self.bytes.clear();
        }
        Ok(())
    }
}

#[derive(Default)]
pub struct Builder {
    open: Vec<Open>,
    /// The folders that [`add_at`](Self::add_at) has entered.
    entered: Vec<Node>,
    /// The top folder, once it has been left.
    pub root: Option<Node>,
    pub totals: Totals,
}

impl Builder {
    /// Starts on a folder.
    pub fn enter(&mut self) {
        self.open.push(Open::default());
    }

    /// Adds an entry whose pieces are all there to the folder that was last entered.
    pub fn add(&mut self, mut node: Node, put: Put<'_>) -> Result {
        if let Body::File(file) = &mut node.body {
            file.pieces = fold(std::mem::take(&mut file.pieces), put)?;
        }
        self.totals.add(&node);
        let Some(open) = self.open.last_mut() else {
            self.root = Some(node);
            return Ok(());
        };
        if open.bytes.is_empty() {
            open.bytes.push(Part::Nodes as u8);
        }
        node.encode(&mut Encoder(&mut open.bytes));
        let length = open.bytes.len();
        match length >= NODES[0] && blake3::hash(&node.name).as_bytes()[0] == 0
            || length >= NODES[1]
        {
            true => open.cut(put),
            false => Ok(()),
        }
    }

    /// Adds the next entry of a tree that is given with depths, each folder before all that is in it.
    pub fn add_at(&mut self, depth: usize, node: Node, put: Put<'_>) -> Result {
        self.leave_to(depth, put)?;
        if !node.is_folder() {
            return self.add(node, put);
        }
        self.enter();
        self.entered.push(node);
        Ok(())
    }

    /// Ends the folders of such a tree from this depth on.
    pub fn leave_to(&mut self, depth: usize, put: Put<'_>) -> Result {
        while self.entered.len() > depth {
            let folder = self.entered.pop();
            self.leave(folder, put)?;
        }
        Ok(())
    }

    /// Ends the folder that was last entered, and adds it to the one above as `node`. Without that, it is left out.
    pub fn leave(&mut self, node: Option<Node>, put: Put<'_>) -> Result {
        let (Some(mut open), Some(mut node)) = (self.open.pop(), node) else {
            return Ok(());
        };
        open.cut(put)?;
        if let Body::Folder(folder) = &mut node.body {
            folder.pieces = fold(open.pieces, put)?;
        }
        self.add(node, put)
    }
}
