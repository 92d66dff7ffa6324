//! Going through a folder on a disk and a stored tree side by side.

use std::cmp::Ordering;
use std::path::PathBuf;

use taes_tree::{Entry, Folder, Order, Walk};

use super::walk::Listing;
use crate::error::Error;
use crate::format::Node;
use crate::store::Reader;

/// What comes next in the folder that was last entered.
pub enum Pair {
    /// An entry on the disk, and the stored one of its name.
    Found(Entry, Option<Node>),
    /// An entry that is only stored.
    Missing(Node),
    /// The rest of the folder at this path cannot be listed.
    Unlisted(PathBuf, taes_tree::Error),
    /// Some of its stored entries cannot be read.
    Unread(Error),
    End,
}

struct Level {
    stored: Listing,
    /// The entry on the disk that has been listed, and not yet given out.
    ahead: Option<Entry>,
    /// Whether the walk is still in this folder.
    is_listing: bool,
}

impl Level {
    fn new(stored: Option<&Node>, is_listing: bool) -> Level {
        Level {
            stored: Listing::of(stored),
            ahead: None,
            is_listing,
        }
    }
}

/// A walk of both trees, which enters only the folders that it is told to.
pub struct Merge<'a> {
    pub reader: Reader<'a>,
    pub walk: Walk,
    levels: Vec<Level>,
}

impl<'a> Merge<'a> {
    pub fn new(
        top: &Folder,
        root: Option<&Node>,
        reader: Reader<'a>,
    ) -> Result<Merge<'a>, taes_tree::Error> {
        Ok(Merge {
            reader,
            walk: Walk::new(top, Order::Sorted)?,
            levels: vec![Level::new(root, true)],
        })
    }

    /// Goes on with what is in a folder on the disk, which `walk` has opened, and in the `stored` one.
    pub fn enter(
        &mut self,
        entry: &Entry,
        folder: &Folder,
        stored: Option<&Node>,
    ) -> Result<(), taes_tree::Error> {
        self.walk.enter(entry, folder)?;
        self.levels.push(Level::new(stored, true));
        Ok(())
    }

    /// The same for a folder that is only stored.
    pub fn enter_stored(&mut self, stored: Option<&Node>) {
        self.levels.push(Level::new(stored, false));
    }
}

impl Iterator for Merge<'_> {
    type Item = Pair;

    fn next(&mut self) -> Option<Pair> {
        let level = self.levels.last_mut()?;
        if level.ahead.is_none() && level.is_listing {
            match self.walk.next_in_folder() {
                Some(Ok(entry)) => level.ahead = Some(entry),
                Some(Err((path, error))) => return Some(Pair::Unlisted(path, error)),
                None => level.is_listing = false,
            }
        }
        let order = match (level.stored.peek(&mut self.reader), &level.ahead) {
            (Err(error), _) => return Some(Pair::Unread(error)),
            (Ok(Some(stored)), Some(found)) => stored.name[..].cmp(found.name.as_encoded_bytes()),
            (Ok(Some(_)), None) => Ordering::Less,
            (Ok(None), _) => Ordering::Greater,
        };
        let stored = order
            .is_le()
            .then(|| level.stored.next(&mut self.reader).ok()?)
            .flatten();
        Some(match (level.ahead.take_if(|_| order.is_ge()), stored) {
            (Some(found), stored) => Pair::Found(found, stored),
            (None, Some(stored)) => Pair::Missing(stored),
            (None, None) => {
                self.levels.pop();
                Pair::End
            }
        })
    }
}
