//! What an update is to change: the new index, and the files that must be read for it.

use std::path::Path;
use std::sync::Arc;

use taes_tree::{Deletion, Gate, Visited};

use super::change::Change;
use super::health::Health;
use super::index::{Attributes, Body, Contents, Entry, Index};
use super::prune::{Kept, Missing, changed_kind, prune};
use super::scan::{Absence, Pair, Scan};
use super::store::{Origin, Store, Wanted};
use crate::failure::Failure;
use crate::tree::{Observer, Outcome, SourceTree};

pub struct Plan<'a> {
    source: &'a SourceTree,
    /// Whether no file will be read, so that each is to be told of at once.
    is_preview: bool,
    observer: &'a dyn Observer,
    entries: Vec<Entry>,
    /// Until one of these has been read its old entry stands, so a file that cannot be read keeps its last good state.
    wanted: Vec<Wanted>,
    /// Those of them that have no old entry.
    placeholders: Vec<u32>,
    /// The entries that the source no longer gives. They stand until the rest has been stored.
    missing: Vec<Missing>,
    visited: Arc<Visited>,
    differs: bool,
    /// For each depth down to the present entry, what the folders above it let through now and did not before.
    gates: Vec<Gate>,
    /// The depth of a folder that was not let in, while the scan is still within it.
    refused_folder: Option<u16>,
    pub kept: Kept,
}

impl<'a> Plan<'a> {
    pub fn new(source: &'a SourceTree, is_preview: bool, observer: &'a dyn Observer) -> Plan<'a> {
        let (entries, wanted, placeholders, missing, visited) = Default::default();
        Plan {
            source,
            is_preview,
            observer,
            missing,
            visited,
            entries,
            wanted,
            placeholders,
            differs: false,
            gates: vec![Gate::Open],
            refused_folder: None,
            kept: Kept::default(),
        }
    }

    /// The index that follows `old`, but for the files to be read.
    pub fn draw_up(
        &mut self,
        scan: &Scan<'_>,
        mut old: Index,
        health: &Health,
    ) -> Result<Index, Failure> {
        let mut number = 0;
        let visited = scan.run(draining(std::mem::take(&mut old.entries)), |path, pair| {
            let has_old = !matches!(pair, Pair::New(_));
            let is_stale = has_old && health.stale.contains(&number);
            number += u32::from(has_old);
            let (Pair::New(entry) | Pair::Both(entry, _) | Pair::Old(entry, _)) = &pair;
            let is_lost = has_old
                && entry
                    .stored()
                    .is_some_and(|file| health.has_lost(&old, &file));
            self.refused_folder.take_if(|depth| entry.depth <= *depth);
            if self.refused_folder.is_some() {
                return;
            }

            self.note_folder(&pair);
            match pair {
                Pair::New(new) => self.add(path, None, new),
                Pair::Both(old, new) if old.body.kind() != new.body.kind() => {
                    self.displace(path, old, new, is_lost)
                }
                Pair::Both(old, new) if is_lost || is_stale || !old.describes(&new) => {
                    self.add(path, Some(old), new)
                }
                Pair::Both(old, _) => self.keep(path, old, Some(Outcome::UpToDate)),
                Pair::Old(old, absence) => self.miss(old, absence, is_lost, None),
            }
        })?;

        self.visited = visited.into();
        Ok(Index {
            entries: std::mem::take(&mut self.entries),
            ..old
        })
    }

    fn keep(&mut self, path: &Path, entry: Entry, outcome: Option<Outcome>) {
        if let Some(outcome) = outcome.filter(|_| !entry.is_folder()) {
            self.observer.record(path, outcome);
        }
        self.entries.push(entry);
    }

    /// Keeps `gates` in step with the scan.
    fn note_folder(&mut self, pair: &Pair<Entry>) {
        let (Pair::New(entry) | Pair::Both(entry, _) | Pair::Old(entry, _)) = pair;
        self.gates.truncate(usize::from(entry.depth) + 1);
        let within = match (pair, self.gates.last()) {
            (Pair::Both(old, new), Some(gate)) if old.is_folder() && new.is_folder() => {
                gate.within(old.attributes.access(), Some(new.attributes.access()), 0)
            }
            // A folder that is missing is confined itself, and a new one holds nothing old.
            _ => Gate::Open,
        };
        self.gates.push(within);
    }

    /// An entry has changed its kind. Both stand side by side until it is known whether the old one may go.
    fn displace(&mut self, path: &Path, old: Entry, new: Entry, is_lost: bool) {
        if self.source.deletion == Deletion::Never {
            self.observer
                .problem(path, &changed_kind(&old, &new, "--delete replaces it"));
            self.refused_folder = new.is_folder().then_some(new.depth);
            return self.miss(old, Absence::Displaced, is_lost, None);
        }
        // A folder comes second, since what is in it follows.
        let first = self.entries.len() as u32;
        if old.is_folder() {
            self.add(path, None, new);
            self.miss(old, Absence::Displaced, is_lost, Some(first));
        } else {
            self.miss(old, Absence::Displaced, is_lost, Some(first + 1));
            self.add(path, None, new);
        }
    }

    fn add(&mut self, path: &Path, old: Option<Entry>, mut new: Entry) {
        if new.stored().is_none() || self.is_preview {
            self.differs = true;
            return self.keep(path, new, Some(Outcome::Written));
        }
        let number = self.entries.len() as u32;
        self.wanted.push((number, new.size()));
        match old {
            Some(old) => self.entries.push(old),
            None => {
                new.body = Body::File(Contents::default());
                self.placeholders.push(number);
                self.entries.push(new);
            }
        }
    }

    fn miss(&mut self, mut old: Entry, absence: Absence, is_lost: bool, successor: Option<u32>) {
        // Its folder may be more open now, as a mount point is without its disk.
        let access =
            self.gates[usize::from(old.depth)].confine(old.attributes.access(), old.is_folder());
        old.attributes = Attributes::new(access, old.attributes.modified);
        self.missing.push(Missing {
            number: self.entries.len() as u32,
            absence,
            is_lost,
            successor,
        });
        self.entries.push(old);
    }

    /// Reads the files, and then drops what has left the source. Returns whether the index differs from the vault's.
    pub fn carry_out(
        &mut self,
        change: &Change<'_>,
        index: &mut Index,
        threads: usize,
    ) -> Result<bool, Failure> {
        let store = Store {
            origin: Origin::Source(&self.source.top, &self.visited),
            change,
            threads,
            observer: self.observer,
        };
        let mut unread = store.run(index, &self.wanted)?;
        let has_stored = unread.len() < self.wanted.len();
        let mut dropped = self.prune(index);
        let differs = self.differs || has_stored || !dropped.is_empty();
        unread.retain(|number| self.placeholders.binary_search(number).is_ok());
        dropped.extend(unread);
        dropped.sort_unstable();
        let mut numbers = 0..;
        index.entries.retain(|_| {
            numbers
                .next()
                .is_none_or(|number| dropped.binary_search(&number).is_err())
        });
        Ok(differs)
    }

    /// The numbers of the entries that are to leave the index.
    pub fn prune(&mut self, index: &Index) -> Vec<u32> {
        let dropped;
        (dropped, self.kept) = prune(self.source, &index.entries, &self.missing, self.observer);
        dropped
    }
}

/// The entries in order. Their memory goes back as they are taken, since the new index grows meanwhile.
fn draining(mut entries: Vec<Entry>) -> impl Iterator<Item = Entry> {
    entries.reverse();
    std::iter::from_fn(move || {
        if entries.len() + (1 << 16) < entries.capacity() / 8 * 7 {
            entries.shrink_to_fit();
        }
        entries.pop()
    })
}
