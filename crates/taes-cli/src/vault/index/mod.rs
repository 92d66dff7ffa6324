//! The index: a tree, and the objects that hold its files' contents.

mod codec;
mod entry;
mod outline;

use std::ffi::OsStr;
use std::path::Path;

use taes_tree::MAX_DEPTH;
pub use taes_tree::Time;

pub use self::entry::{Attributes, Body, Contents, Entry};
pub use self::outline::Outline;

/// The salt of an object's stream.
pub type ObjectId = [u8; 24];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Object {
    pub id: ObjectId,
    /// Of its plaintext.
    pub length: u64,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Index {
    /// Counts the indexes that the vault has had, so that the later of two copies is known.
    pub generation: u64,
    pub written: Time,
    pub objects: Vec<Object>,
    /// Each folder comes just before all that is in it, and its entries are in the order of their names' bytes. There
    /// are none until a first run has finished.
    pub entries: Vec<Entry>,
}

impl Index {
    /// Whether the entries are one tree, and the files lie within the objects.
    ///
    /// No path of such a tree leads outside it: a name is one step down, only a folder has entries, and no name in it
    /// comes twice, so none is both a link and a folder.
    pub fn is_sound(&self) -> bool {
        // From the root down to the last entry.
        let mut line: Vec<&Entry> = Vec::new();
        for entry in &self.entries {
            let (depth, name) = (usize::from(entry.depth), &entry.name);
            let has_place = match depth.checked_sub(1) {
                None => line.is_empty() && name.is_empty() && entry.is_folder(),
                Some(above) => {
                    above <= MAX_DEPTH
                        && line.get(above).is_some_and(|parent| parent.is_folder())
                        && line.get(depth).is_none_or(|elder| elder.name < *name)
                        && is_one_step(name)
                }
            };
            if !has_place || entry.stored().is_some_and(|file| !self.holds(&file)) {
                return false;
            }
            line.truncate(depth);
            line.push(entry);
        }
        u32::try_from(self.entries.len()).is_ok()
    }

    fn holds(&self, file: &Contents) -> bool {
        let (object, end) = (
            self.objects.get(file.object as usize),
            file.offset.checked_add(file.size),
        );
        object
            .zip(end)
            .is_some_and(|(object, end)| end <= object.length)
    }

    /// Whether it has an entry at this path below the top.
    pub fn has(&self, path: &Path) -> bool {
        let (names, mut matched) = (Vec::from_iter(path.iter().map(OsStr::as_encoded_bytes)), 0);
        self.entries.iter().skip(1).any(|entry| {
            let above = usize::from(entry.depth) - 1;
            matched = matched.min(above);
            matched += usize::from(matched == above && names.get(above) == Some(&&*entry.name));
            matched == names.len()
        })
    }

    /// How many bytes of each object belong to a file.
    pub fn bytes_in_use(&self) -> Vec<u64> {
        let mut in_use = vec![0u64; self.objects.len()];
        for file in self.entries.iter().filter_map(Entry::stored) {
            let sum = &mut in_use[file.object as usize];
            *sum = sum.saturating_add(file.size);
        }
        in_use
    }

    /// Forgets the objects that hold no file, and returns them.
    pub fn drop_unused(&mut self) -> Vec<Object> {
        let (in_use, mut numbers, mut unused) = (self.bytes_in_use(), Vec::new(), Vec::new());
        for (object, bytes) in std::mem::take(&mut self.objects).into_iter().zip(in_use) {
            numbers.push(self.objects.len() as u32);
            if bytes > 0 {
                &mut self.objects
            } else {
                &mut unused
            }
            .push(object);
        }
        for entry in &mut self.entries {
            if let Body::File(file @ Contents { size: 1.., .. }) = &mut entry.body {
                file.object = numbers[file.object as usize];
            }
        }
        unused
    }

    /// The numbers of the `wanted` files that have bytes, in the order in which those lie in the objects.
    pub fn in_stored_order(&self, wanted: impl Fn(u32, &Contents) -> bool) -> Vec<u32> {
        let files = (0..).zip(&self.entries);
        let files = files
            .filter(|(number, entry)| entry.stored().is_some_and(|file| wanted(*number, &file)));
        let mut numbers = Vec::from_iter(files.map(|(number, _)| number));
        numbers
            .sort_unstable_by_key(|&number| (self.file(number).object, self.file(number).offset));
        numbers
    }

    /// Splits such a list where the object changes.
    pub fn by_object<'a>(
        &'a self,
        files: &'a [u32],
    ) -> impl Iterator<Item = (Object, &'a [u32])> + Send {
        let groups = files.chunk_by(|&a, &b| self.file(a).object == self.file(b).object);
        groups.map(|group| (self.objects[self.file(group[0]).object as usize], group))
    }

    /// The contents of an entry, which are empty unless it is a file.
    pub fn file(&self, number: u32) -> Contents {
        self.entries[number as usize].stored().unwrap_or_default()
    }

    /// The bytes in these entries.
    pub fn total(&self, numbers: &[u32]) -> u64 {
        numbers
            .iter()
            .map(|&number| self.file(number).size)
            .fold(0, u64::saturating_add)
    }

    /// How many files there are, and the bytes in them.
    pub fn files_and_bytes(&self) -> (usize, u64) {
        let files = self.entries.iter().filter(|entry| !entry.is_folder());
        (
            files.clone().count(),
            files.map(Entry::size).fold(0, u64::saturating_add),
        )
    }
}

fn is_one_step(name: &[u8]) -> bool {
    !matches!(name, b"" | b"." | b"..") && !name.iter().any(|byte| matches!(byte, b'/' | 0))
}

#[cfg(test)]
mod tests;
