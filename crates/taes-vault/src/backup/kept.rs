//! What a snapshot holds for an entry without its original: one from the snapshot before, or a placeholder.

use std::ffi::OsStr;
use std::io::Read;

use taes_tree::{Attributes, Entry, EntryKind, Folder, Gate, name_from, open_file};

use crate::format::{Body, FileBody, FolderBody, Mark, Node};

/// The record of an entry that cannot be read, and has no earlier state.
pub fn placeholder(entry: &Entry) -> Node {
    let mark = Some(Mark::NeverRead);
    Node {
        name: entry.name.as_encoded_bytes().into(),
        attributes: entry
            .stat()
            .map(|stat| Attributes::of_link(&stat))
            .unwrap_or_default(),
        body: match entry.kind {
            EntryKind::Folder => Body::Folder(FolderBody {
                mark,
                ..FolderBody::default()
            }),
            _ => Body::File(FileBody {
                mark,
                ..FileBody::default()
            }),
        },
    }
}

/// Keeps an entry from sharing in the opening of a folder that it has left.
pub fn confine(old: &mut Node, gate: Gate) {
    if gate != Gate::Open {
        old.attributes.access = gate.confine(old.attributes.access, old.is_folder());
        old.attributes
            .extended
            .retain(|each| each.name.starts_with(b"user."));
    }
}

/// If this is what SQLite would call a journal, the name of its database.
///
/// SQLite applies a journal to whatever database lies beside it. So the journal of an earlier night must not be kept
/// beside the database of this one.
pub fn database_of(name: &[u8]) -> Option<&[u8]> {
    ["-wal", "-shm", "-journal"]
        .iter()
        .find_map(|ending| name.strip_suffix(ending.as_bytes()))
}

pub fn is_database(folder: &Folder, name: &[u8]) -> bool {
    let (name, mut start): (&OsStr, _) = (&name_from(name), [0; 16]);
    open_file(folder, name).is_ok_and(|(mut file, _)| {
        file.read_exact(&mut start).is_ok() && start == *b"SQLite format 3\0"
    })
}
