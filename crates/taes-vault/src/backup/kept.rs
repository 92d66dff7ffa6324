//! What a snapshot holds for an entry without its original: one from the snapshot before, or a placeholder.

use taes_tree::{Attributes, Entry, EntryKind, Gate};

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
