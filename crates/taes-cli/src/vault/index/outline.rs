//! Who is whose parent among an index's entries, which know only their depths.

use std::path::{Path, PathBuf};

use taes_tree::name_from;

use super::entry::Entry;

pub struct Outline {
    /// The root is its own.
    parents: Vec<u32>,
    /// For each entry, the first that follows all within it.
    ends: Vec<u32>,
}

impl Outline {
    pub fn of(entries: &[Entry]) -> Outline {
        let mut parents = Vec::with_capacity(entries.len());
        let (mut ends, mut line) = (vec![entries.len() as u32; entries.len()], Vec::new());
        for (number, entry) in (0..).zip(entries) {
            for closed in line.drain(line.len().min(entry.depth.into())..) {
                ends[closed as usize] = number;
            }
            parents.push(line.last().copied().unwrap_or(0));
            line.push(number);
        }
        Outline { parents, ends }
    }

    pub fn parent(&self, number: u32) -> u32 {
        self.parents[number as usize]
    }

    /// An entry and all within it.
    pub fn subtree(&self, number: u32) -> std::ops::Range<usize> {
        number as usize..self.ends[number as usize] as usize
    }

    pub fn children(&self, folder: u32) -> impl Iterator<Item = u32> {
        let within = move |&child: &u32| child < self.ends[folder as usize];
        let next = move |&child: &u32| Some(self.ends[child as usize]).filter(within);
        std::iter::successors(Some(folder + 1).filter(within), next)
    }

    /// The path of an entry, were the tree at `root`.
    pub fn path(&self, entries: &[Entry], root: &Path, number: u32) -> PathBuf {
        if number == 0 {
            return root.to_owned();
        }
        let mut path = self.path(entries, root, self.parent(number));
        path.push(name_from(&entries[number as usize].name));
        path
    }
}
