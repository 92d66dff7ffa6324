//! The plaintext of the index of version 1.

use std::io::Read;

use taes_tree::{Attributes, MAX_DEPTH, Time};

use crate::error::{Cause, Result};
use crate::format::{Body, Decoder, Encoder, FileBody, FolderBody, Node};
use crate::id::Id;

/// What a sealed file can hold.
const MAX_OBJECT: u64 = (1 << 52) - 1;

pub struct Head {
    /// Counts the indexes that the vault has had, so that the later of two copies is known.
    pub generation: u64,
    pub written: Time,
}

impl Head {
    pub fn decode(input: &mut Decoder<impl Read>) -> Result<Head, Cause> {
        match input.number::<u64>()? {
            0 => Err(Cause::Malformed),
            1 => Ok(Head {
                generation: input.number()?,
                written: input.time()?,
            }),
            _ => Err(Cause::Newer),
        }
    }

    /// The id of the snapshot which this state becomes, in whichever copy of the vault.
    pub fn id(&self) -> Id {
        let mut bytes = self.generation.to_le_bytes().to_vec();
        Encoder(&mut bytes).time(self.written);
        Id::derived("taes vault 2 snapshot of version 1", &bytes)
    }
}

pub struct Object {
    pub salt: [u8; 24],
    /// The length of its plaintext.
    pub length: u64,
}

pub struct Entry {
    /// How many folders lie above it.
    pub depth: usize,
    /// It has no pieces. Nor has it an inode or a time of change, so that the next backup reads the file again: version 1
    /// did not store all of a file's attributes.
    pub node: Node,
    /// For a file that is not empty, the number of its object and where it starts there.
    pub place: (u32, u64),
}

pub fn decode_objects(input: &mut Decoder<impl Read>) -> Result<Vec<Object>, Cause> {
    input.list(|input| {
        Ok(Object {
            salt: input.array()?,
            length: input.at_most(MAX_OBJECT)?,
        })
    })
}

/// Gives `visit` each entry, once it is known to continue one tree and to lie within the `objects`.
pub fn decode_entries(
    input: &mut Decoder<impl Read>,
    objects: &[Object],
    mut visit: impl FnMut(Entry) -> Result<(), Cause>,
) -> Result<(), Cause> {
    // From the top down to the last entry: each one's name, and whether it is a folder.
    let mut line: Vec<(Vec<u8>, bool)> = Vec::new();
    for _ in 0..input.number::<u32>()? {
        let entry = decode_entry(input)?;
        let Entry {
            depth,
            node,
            place: (object, offset),
        } = &entry;
        let has_place = match depth.checked_sub(1) {
            None => line.is_empty() && node.name.is_empty() && node.is_folder(),
            Some(above) => {
                line.get(above).is_some_and(|parent| parent.1)
                    && node.may_follow(line.get(*depth).map_or(b"", |elder| &elder.0))
            }
        };
        let end = objects
            .get(*object as usize)
            .zip(offset.checked_add(node.size()));
        if !has_place || node.size() > 0 && end.is_none_or(|(object, end)| end > object.length) {
            return Err(Cause::Malformed);
        }
        line.truncate(*depth);
        line.push((node.name.clone(), node.is_folder()));
        visit(entry)?;
    }
    match input.0.read(&mut [0]).map_err(Cause::reading)? {
        0 => Ok(()),
        _ => Err(Cause::Malformed),
    }
}

fn decode_entry(input: &mut Decoder<impl Read>) -> Result<Entry, Cause> {
    let (depth, name, mut place) = (input.at_most(MAX_DEPTH as u64 + 1)?, input.text()?, (0, 0));
    let attributes = Attributes {
        access: input.access()?,
        modified: input.time()?,
        extended: Vec::new(),
    };
    let body = match input.number::<u8>()? {
        0 => Body::Folder(FolderBody::default()),
        1 => {
            let size = input.number()?;
            place = (input.number()?, input.number()?);
            let (_inode, _changed): (u64, _) = (input.number()?, input.time()?);
            Body::File(FileBody {
                size,
                ..FileBody::default()
            })
        }
        2 => Body::Link(input.text()?),
        _ => return Err(Cause::Malformed),
    };
    Ok(Entry {
        depth,
        node: Node {
            name,
            attributes,
            body,
        },
        place,
    })
}
