//! The index while files are being stored, as all the threads see it.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

use taes_file::pipeline::lock;
use taes_tree::{Folder, Visited};

use crate::failure::Failure;
use crate::tree::Observer;
use crate::vault::check::unreadable_from;
use crate::vault::index::{Attributes, Body, Contents, Index, Object, Outline};
use crate::vault::object::Objects;

/// Where the bytes come from.
#[derive(Clone, Copy)]
pub enum Origin<'a> {
    /// The tree with this top, in which a scan has been through these folders.
    Source(&'a Folder, &'a Arc<Visited>),
    /// The objects that hold them now.
    Vault(&'a Objects),
}

/// A file to store: its number in the index, and its size as last seen.
pub type Wanted = (u32, u64);

/// A file that is in the object being written.
pub struct Stored {
    pub number: u32,
    pub attributes: Option<Attributes>,
    pub contents: Contents,
}

pub struct SharedIndex<'a> {
    pub origin: Origin<'a>,
    pub observer: &'a dyn Observer,
    outline: Outline,
    index: Mutex<&'a mut Index>,
    unread: Mutex<Vec<u32>>,
    /// The first failure to write, which ends the run.
    pub fatal: OnceLock<Failure>,
}

impl<'a> SharedIndex<'a> {
    pub fn new(
        index: &'a mut Index,
        origin: Origin<'a>,
        observer: &'a dyn Observer,
    ) -> SharedIndex<'a> {
        SharedIndex {
            origin,
            observer,
            outline: Outline::of(&index.entries),
            index: Mutex::new(index),
            unread: Mutex::default(),
            fatal: OnceLock::new(),
        }
    }

    /// The files that could not be read, in order.
    pub fn close(self) -> Result<Vec<u32>, Failure> {
        let mut unread = std::mem::take(&mut *lock(&self.unread));
        unread.sort_unstable();
        self.fatal.into_inner().map_or(Ok(unread), Err)
    }

    pub fn path(&self, root: &Path, number: u32) -> PathBuf {
        self.outline.path(&lock(&self.index).entries, root, number)
    }

    /// Notes a file that could not be read. Only a failure to write ends the run.
    pub fn excuse<T>(&self, number: u32, result: Result<T, Failure>) -> Result<Option<T>, Failure> {
        let observer = self.observer;
        match (result, self.origin) {
            (Ok(value), _) => return Ok(Some(value)),
            (Err(fatal @ Failure::Write(_)), _) => return Err(fatal),
            (Err(Failure::Read(error)), Origin::Source(top, _))
                if error.kind() == ErrorKind::NotFound =>
            {
                observer.warn(
                    &self.path(top.path(), number),
                    "it vanished before it could be read",
                );
            }
            (Err(failure), Origin::Source(top, _)) => {
                observer.problem(&self.path(top.path(), number), &failure)
            }
            (Err(failure), Origin::Vault(objects)) => {
                let (path, id) = (self.path(Path::new(""), number), self.place(number).0.id);
                observer.problem(&path, &unreadable_from(&objects.path(&id), &failure));
            }
        }
        lock(&self.unread).push(number);
        Ok(None)
    }

    pub fn place(&self, number: u32) -> (Object, Contents) {
        let index = lock(&self.index);
        (
            index.objects[index.file(number).object as usize],
            index.file(number),
        )
    }

    /// Enters a finished object and its files in the index. Returns whether any of them has a byte in it.
    pub fn enter(&self, object: Object, files: &[Stored]) -> bool {
        let mut index = lock(&self.index);
        let (is_needed, object_number) = (
            files.iter().any(|file| file.contents.size > 0),
            index.objects.len() as u32,
        );
        index.objects.extend(is_needed.then_some(object));
        for &Stored {
            number,
            attributes,
            contents,
        } in files
        {
            let entry = &mut index.entries[number as usize];
            entry.attributes = attributes.unwrap_or(entry.attributes);
            entry.body = Body::File(match contents.size {
                0 => Contents {
                    offset: 0,
                    ..contents
                },
                _ => Contents {
                    object: object_number,
                    ..contents
                },
            });
        }
        is_needed
    }
}
