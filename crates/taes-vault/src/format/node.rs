//! Listings: the entries of a folder, and the pieces that their contents are in.

use std::io::Read;

use taes_tree::{Attributes, EntryKind, Extended, Time};

use super::codec::{Decoder, Encoder};
use crate::error::{Cause, Result};

/// The most bytes in a chunk, before it is compressed.
pub const MAX_CHUNK: usize = 2 << 20;

/// The most bytes in one entry's extended attributes, so that any entry fits in a chunk.
pub const MAX_ATTRIBUTES: usize = 1 << 20;

/// The keyed hash of a chunk's bytes.
pub type ChunkId = [u8; 32];

/// What a chunk is to the entry that names it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Part {
    /// Bytes of a file.
    Data = 1,
    /// Entries of a folder, as a [`List::Nodes`].
    Nodes = 2,
    /// Further pieces, as a [`List::Pieces`]. So a large file's entry is small, and a change to it costs little.
    More = 3,
}

/// A part of a file or of a folder's listing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Piece {
    /// This many zeros.
    Hole(u64),
    /// The chunk with this id, which has this many bytes.
    Chunk(Part, ChunkId, u32),
}

pub type Pieces = Vec<Piece>;

/// A file, folder or symbolic link in a snapshot.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Node {
    /// Its name in its folder. The top folder has none.
    pub name: Vec<u8>,
    /// Its owner, permissions, time and extended attributes.
    pub attributes: Attributes,
    /// All that depends on its kind.
    pub body: Body,
}

/// The kinds of [`Node`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Body {
    /// A folder.
    Folder(FolderBody),
    /// A regular file.
    File(FileBody),
    /// A symbolic link, with its target.
    Link(Vec<u8>),
}

/// What only a folder has.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct FolderBody {
    /// Whether a disk was mounted on it.
    pub is_mount: bool,
    /// Why its entries may not be those that the folder had at the snapshot's time.
    pub mark: Option<Mark>,
    pub(crate) pieces: Pieces,
}

/// What only a file has.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct FileBody {
    /// In bytes.
    pub size: u64,
    /// Why it may not be what the file held at the snapshot's time.
    pub mark: Option<Mark>,
    /// With the size and the attributes, these two tell that a file need not be read again.
    pub(crate) inode: u64,
    pub(crate) changed: Time,
    /// Its device, if it had several names. With the inode, that tells which names are of one file. The device of the
    /// tree's top counts as 0.
    pub(crate) device: Option<u64>,
    pub(crate) pieces: Pieces,
}

/// Why a stored entry may not be what its original held at the snapshot's time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mark {
    /// It changed while it was being read.
    Torn = 1,
    /// It could not be read, and this is what the snapshot before had.
    Unread = 2,
    /// It could not be read, and there is no earlier state. The entry is empty, and only records that.
    NeverRead = 3,
}

/// The plaintext of a chunk that holds no file's contents. Its first byte is its [`Part`].
#[derive(Debug, PartialEq, Eq)]
pub enum List {
    Nodes(Vec<Node>),
    Pieces(Pieces),
}

const FOLDER: u8 = 0;
const FILE: u8 = 1;
const LINK: u8 = 2;

/// The marks of each kind, by their numbers. That of a folder is doubled, and 1 is added for a mount point.
const FOLDER_MARKS: [Option<Mark>; 3] = [None, Some(Mark::Unread), Some(Mark::NeverRead)];
const FILE_MARKS: [Option<Mark>; 4] = [
    None,
    Some(Mark::Torn),
    Some(Mark::Unread),
    Some(Mark::NeverRead),
];

impl Piece {
    pub fn length(&self) -> u64 {
        match *self {
            Piece::Hole(length) => length,
            Piece::Chunk(_, _, length) => length.into(),
        }
    }

    pub fn encode(out: &mut Encoder<'_>, piece: &Piece) {
        let (part, id) = match piece {
            Piece::Hole(_) => (0, &[][..]),
            Piece::Chunk(part, id, _) => (*part as u8, &id[..]),
        };
        out.number(part);
        out.number(piece.length());
        out.bytes(id);
    }

    fn decode(input: &mut Decoder<impl Read>) -> Result<Piece, Cause> {
        let part = match input.number::<u8>()? {
            0 => return input.number().map(Piece::Hole),
            1 => Part::Data,
            2 => Part::Nodes,
            3 => Part::More,
            _ => return Err(Cause::Malformed),
        };
        let length = input.at_most(MAX_CHUNK as u64)?;
        Ok(Piece::Chunk(part, input.array()?, length))
    }
}

impl Node {
    /// Its kind.
    pub fn kind(&self) -> EntryKind {
        match self.body {
            Body::Folder(_) => EntryKind::Folder,
            Body::File(_) => EntryKind::File,
            Body::Link(_) => EntryKind::Link,
        }
    }

    /// Whether it is a folder.
    pub fn is_folder(&self) -> bool {
        self.kind() == EntryKind::Folder
    }

    /// The bytes in it, if it is a file, and otherwise 0.
    pub fn size(&self) -> u64 {
        self.file().map_or(0, |file| file.size)
    }

    /// Its body, if it is a file.
    pub fn file(&self) -> Option<&FileBody> {
        match &self.body {
            Body::File(file) => Some(file),
            _ => None,
        }
    }

    /// Why it may not be what its original was.
    pub fn mark(&self) -> Option<Mark> {
        match self.body {
            Body::Folder(FolderBody { mark, .. }) | Body::File(FileBody { mark, .. }) => mark,
            Body::Link(_) => None,
        }
    }

    /// Whether it only records an entry that could not be read.
    pub fn is_placeholder(&self) -> bool {
        self.mark() == Some(Mark::NeverRead)
    }

    pub(crate) fn is_mount(&self) -> bool {
        matches!(&self.body, Body::Folder(folder) if folder.is_mount)
    }

    pub(crate) fn pieces(&self) -> &[Piece] {
        match &self.body {
            Body::Folder(FolderBody { pieces, .. }) | Body::File(FileBody { pieces, .. }) => pieces,
            Body::Link(_) => &[],
        }
    }

    pub(crate) fn encode(&self, out: &mut Encoder<'_>) {
        let Attributes {
            access,
            modified,
            extended,
        } = &self.attributes;
        out.text(&self.name);
        out.number(access.mode);
        out.number(access.user);
        out.number(access.group);
        out.time(*modified);
        out.list(extended, |out, each| {
            out.text(&each.name);
            out.text(&each.value);
        });
        match &self.body {
            Body::Folder(folder) => {
                out.number(FOLDER);
                let mark = FOLDER_MARKS.iter().position(|&mark| mark == folder.mark);
                out.number(2 * mark.unwrap_or(0) as u8 + u8::from(folder.is_mount));
                out.list(&folder.pieces, Piece::encode);
            }
            Body::File(file) => {
                out.number(FILE);
                out.number(file.size);
                out.number(file.mark.map_or(0, |mark| mark as u8));
                out.number(file.inode);
                out.time(file.changed);
                out.list(file.device, |out, device| out.number(device));
                out.list(&file.pieces, Piece::encode);
            }
            Body::Link(target) => {
                out.number(LINK);
                out.text(target);
            }
        }
    }

    pub(crate) fn decode<R: Read>(input: &mut Decoder<R>) -> Result<Node, Cause> {
        let name = input.text()?;
        let attributes = Attributes {
            access: input.access()?,
            modified: input.time()?,
            extended: input.list(|input| {
                Ok(Extended {
                    name: input.text()?,
                    value: input.text()?,
                })
            })?,
        };
        let body = match input.number()? {
            FOLDER => {
                let flags = input.at_most::<usize>(5)?;
                Body::Folder(FolderBody {
                    is_mount: flags % 2 == 1,
                    mark: FOLDER_MARKS[flags / 2],
                    pieces: input.list(Piece::decode)?,
                })
            }
            FILE => Body::File(FileBody {
                size: input.at_most(i64::MAX as u64)?,
                mark: FILE_MARKS[input.at_most::<usize>(3)?],
                inode: input.number()?,
                changed: input.time()?,
                device: input.option(Decoder::number)?,
                pieces: input.list(Piece::decode)?,
            }),
            LINK => Body::Link(input.text()?),
            _ => return Err(Cause::Malformed),
        };
        Ok(Node {
            name,
            attributes,
            body,
        })
    }

    /// Whether it may come after the entry called `before` in a folder, or first if that is empty.
    ///
    /// No path of such a tree leads outside it: a name is one step down, and none comes twice, so none is both a link
    /// and a folder.
    pub(crate) fn may_follow(&self, before: &[u8]) -> bool {
        let name = &self.name[..];
        before < name
            && !matches!(name, b"." | b"..")
            && !name.iter().any(|byte| matches!(byte, b'/' | 0))
    }
}

impl List {
    pub fn decode(bytes: &[u8]) -> Result<List, Cause> {
        fn all<'a, T>(
            rest: &'a [u8],
            item: fn(&mut Decoder<&'a [u8]>) -> Result<T, Cause>,
        ) -> Result<Vec<T>, Cause> {
            let mut input = Decoder(rest);
            std::iter::from_fn(|| (!input.0.is_empty()).then(|| item(&mut input))).collect()
        }
        match bytes.split_first() {
            Some((&part, rest)) if part == Part::Nodes as u8 => {
                all(rest, Node::decode).map(List::Nodes)
            }
            Some((&part, rest)) if part == Part::More as u8 => {
                all(rest, Piece::decode).map(List::Pieces)
            }
            _ => Err(Cause::Malformed),
        }
    }
}
