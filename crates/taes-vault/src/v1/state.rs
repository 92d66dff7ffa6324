//! The state of a version 1 vault, in the terms of version 2.

use std::io::Read;

use super::index::{Head, decode_entries, decode_objects};
use crate::error::{Cause, Result};
use crate::format::{
    Body, ChunkId, Class, Decoder, Name, PackName, Part, Piece, RecordName, Role, Snapshot,
};
use crate::id::Id;
use crate::store::{Chunk, Files, Index, Pack, Store, file_size};
use crate::tree::Builder;

/// How much of a file counts as one chunk.
const STEP: u64 = 256 << 10;

/// Reads the rest of an index. It has no entries if the vault's first run never finished.
pub fn read(
    store: &Store<'_>,
    files: &Files,
    head: Head,
    mut input: Decoder<impl Read>,
) -> Result<Option<(Snapshot, Index)>, Cause> {
    let objects = decode_objects(&mut input)?;
    let packs = Vec::from_iter(objects.iter().map(|object| {
        let name = PackName {
            salt: object.salt,
            key: Id::VERSION_1,
            class: Class::Version1,
        };
        let (length, sizes) = (object.length, files.sizes(Name::Pack(name)));
        Pack {
            name,
            length,
            sizes,
            is_indexed: true,
            is_settled: true,
            is_known_damaged: false,
            unreadable: None,
        }
    }));
    let mut index = Index::default();
    let Index { chunks, lists, .. } = &mut index;
    let put = &mut |bytes: &[u8]| {
        let id = store.keys.chunker.name(Class::Lists, bytes);
        lists.insert(id, bytes.to_vec());
        Ok(id)
    };
    let mut builder = Builder::default();
    decode_entries(&mut input, &objects, |mut entry| {
        if let Body::File(file) = &mut entry.node.body {
            let (pack, start) = entry.place;
            for offset in (start..start + file.size).step_by(STEP as usize) {
                let size = (start + file.size - offset).min(STEP) as u32;
                let object = &packs[pack as usize];
                let id = id_of_range(object, offset, size);
                let is_lost = object.sizes[0] != Some(file_size(object.length));
                chunks.push(Chunk {
                    id,
                    offset,
                    pack,
                    stored: size,
                    size,
                    is_lost,
                });
                file.pieces.push(Piece::Chunk(Part::Data, id, size));
            }
        }
        let added = builder.add_at(entry.depth, entry.node, put);
        added.map_err(|error| error.cause)
    })?;
    builder.leave_to(0, put).map_err(|error| error.cause)?;
    index.packs = packs;
    index.sort();
    let name = RecordName {
        role: Role::Snapshot,
        order: RecordName::order_at(head.written),
        id: head.id(),
        key: Id::VERSION_1,
    };
    let added = index
        .packs
        .iter()
        .map(|pack| file_size(pack.length))
        .fold(0, u64::saturating_add);
    let snapshot = builder.root.map(|root| Snapshot {
        name,
        time: head.written,
        source: None,
        totals: builder.totals,
        added,
        root,
    });
    Ok(snapshot.map(|snapshot| (snapshot, index)))
}

/// Version 1 has no hashes of contents, so a chunk is named by where it lies.
fn id_of_range(object: &Pack, offset: u64, size: u32) -> ChunkId {
    let place = [
        &object.name.salt[..],
        &offset.to_le_bytes(),
        &size.to_le_bytes(),
    ];
    blake3::hash(&place.concat()).into()
}
