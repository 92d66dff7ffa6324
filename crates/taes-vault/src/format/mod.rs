//! The names and the plaintexts of a vault's files. `docs/vault-format.md` describes them. Nothing here does I/O.

mod codec;
mod keys;
mod name;
mod node;
mod snapshot;
mod table;

pub(crate) use self::codec::{Decoder, Encoder, encoded};
pub(crate) use self::keys::{Key, Ring, RingKey};
pub(crate) use self::name::{
    Class, DATA, INDEX, KEY_LABEL, KEYS, Name, PackName, RecordName, Role, SNAPSHOTS,
};
pub use self::node::{Body, FileBody, FolderBody, Mark, Node};
pub(crate) use self::node::{ChunkId, List, MAX_ATTRIBUTES, MAX_CHUNK, Part, Piece, Pieces};
pub use self::snapshot::{Snapshot, Source, Totals};
pub(crate) use self::table::{Damage, History, MAX_PACK, PackEntry, Row, TRAILER, padded};
