//! The plaintext of a snapshot: when and where a tree was read, and its top folder.

use std::fmt;
use std::io::Read;

use taes_tree::Time;

use super::codec::{Decoder, Encoder};
use super::name::RecordName;
use super::node::{Body, Node};
use crate::error::{Cause, Result};
use crate::id::Id;

/// One state of a tree.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Snapshot {
    pub(crate) name: RecordName,
    /// When its backup began, by that machine's clock.
    pub time: Time,
    /// Where the tree was. A version 1 vault did not record that.
    pub source: Option<Source>,
    /// What is in the tree.
    pub totals: Totals,
    /// The bytes of the packs that its backup wrote.
    pub added: u64,
    /// The top folder.
    pub root: Node,
}

/// Where a tree was.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Source {
    /// The name of its machine.
    pub host: Vec<u8>,
    /// Its absolute path there.
    pub path: Vec<u8>,
}

/// What is in a tree, besides its folders.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Totals {
    /// How many regular files.
    pub files: u64,
    /// How many symbolic links.
    pub links: u64,
    /// The bytes in the files.
    pub bytes: u64,
}

impl Totals {
    pub(crate) fn add(&mut self, node: &Node) {
        self.files += u64::from(node.file().is_some() && !node.is_placeholder());
        self.links += u64::from(matches!(node.body, Body::Link(_)));
        self.bytes = self.bytes.saturating_add(node.size());
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [host, path] = [&self.host, &self.path].map(|text| String::from_utf8_lossy(text));
        write!(f, "{host}:{path}")
    }
}

impl Snapshot {
    /// A key that sorts snapshots in the order in which they were made, whatever their dates.
    pub fn order(&self) -> (u64, Id) {
        (self.name.order, self.id())
    }

    /// Its name, which is the same in every copy of the vault and after any rekey.
    pub fn id(&self) -> Id {
        self.name.id
    }

    /// Whether it only stands for the state of a version 1 vault, and has no file of its own.
    pub(crate) fn is_version_1(&self) -> bool {
        self.name.key == Id::VERSION_1
    }

    pub(crate) fn encode(&self, out: &mut Encoder<'_>) {
        out.version();
        out.time(self.time);
        out.list(&self.source, |out, source| {
            out.text(&source.host);
            out.text(&source.path);
        });
        out.number(self.totals.files);
        out.number(self.totals.links);
        out.number(self.totals.bytes);
        out.number(self.added);
        self.root.encode(out);
    }

    pub(crate) fn decode(
        input: &mut Decoder<impl Read>,
        name: RecordName,
    ) -> Result<Snapshot, Cause> {
        input.version()?;
        let snapshot = Snapshot {
            name,
            time: input.time()?,
            source: input.option(|input| {
                Ok(Source {
                    host: input.text()?,
                    path: input.text()?,
                })
            })?,
            totals: Totals {
                files: input.number()?,
                links: input.number()?,
                bytes: input.number()?,
            },
            added: input.number()?,
            root: Node::decode(input)?,
        };
        match snapshot.root.is_folder() && snapshot.root.name.is_empty() {
            true => Ok(snapshot),
            false => Err(Cause::Malformed),
        }
    }
}
