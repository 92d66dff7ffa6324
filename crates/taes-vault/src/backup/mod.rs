//! Adding a snapshot.

mod absent;
mod frame;
mod kept;
mod mend;
mod pipeline;
mod read;
mod scan;
mod source;

use taes_file::sealed::Sealer;
use taes_tree::Outcome;

use self::mend::Findings;
use self::scan::{Scan, Step};
pub use self::source::Backup;
use self::source::parent_of;
use crate::error::{Cause, Result};
use crate::format::{DATA, History, Name, PackEntry, Role, Snapshot, Source};
use crate::id::Id;
use crate::lock::{ensure_undisturbed, hold};
use crate::observer::{Notice, Observer};
use crate::options::Options;
use crate::storage::{Purpose, Storage};
use crate::store::{Added, Files, Keyring, Store};
use crate::tree::{State, Survey};
use crate::v1;
use crate::vault::Vault;
use crate::view::View;

/// What a backup has done.
#[derive(Clone, Copy, Debug)]
pub struct BackedUp {
    /// The snapshot that holds the source as it was found.
    pub snapshot: Id,
    /// Whether that is a new one. If nothing has changed, it is the one before.
    pub is_new: bool,
    /// The bytes of the packs that were written.
    pub added: u64,
}

impl Vault<'_> {
    /// Adds a snapshot, if anything has changed or the last is dated later. No file of the vault is removed, and none
    /// replaced unless it is damaged.
    ///
    /// An entry that fails is a [problem](Observer::problem), and keeps the state that the snapshot before had for it.
    /// After an error, what has been stored is used by the next backup.
    pub fn back_up(&mut self, job: &Backup, observer: &dyn Observer) -> Result<BackedUp> {
        let _held = hold(self.store.storage, Purpose::Add)?;
        ensure_undisturbed(&self.store)?;
        self.ensure_writable()?;
        self.leave_version_1()?;
        let (store, mut view) = (&self.store, View::load(&self.store, &self.options)?);
        let source = job.source_in(&view)?;
        let converted = view.convert_for_backup(&source, job.repairs, observer)?;
        if converted.is_some() {
            drop(view);
            view = View::load(store, &self.options)?;
        }
        view.tell_of_losses(observer);
        view.tell_of_clock(&source, job.time, observer);
        let findings = mend::mend(&mut view, job.repairs, observer)?;

        let (parent, added) = (parent_of(&source, &view), Added::default());
        let parent = converted
            .as_ref()
            .filter(|converted| parent.is_some_and(|parent| parent.id() == converted.id()))
            .or(parent);
        observer.start(None);
        let scan = Scan::new(job, &view, parent, observer)?;
        let (root, totals) = pipeline::run(scan, &view, &added, observer)?;
        job.ensure_in_place()?;

        let is_unchanged = |parent: &&Snapshot| {
            let newest = view
                .trusted()
                .rfind(|each| each.source.as_ref() == Some(&source));
            // A wrong date must not stay on the newest snapshot, which no prune removes.
            parent.time <= job.time
                && parent.root == root
                && newest.map(Snapshot::id) == Some(parent.id())
        };
        let unchanged = parent.filter(is_unchanged);
        let order = view.next_order(job.time);
        let bytes = added.bytes();
        let snapshot = Snapshot {
            name: store.new_name(Role::Snapshot, order)?,
            time: job.time,
            source: Some(source),
            totals,
            added: bytes,
            root,
        };
        let (packs, id) = (added.into_packs(), unchanged.unwrap_or(&snapshot).id());
        if unchanged.is_none() {
            // The first check spares the vault an incomplete snapshot. Only the second proves this one whole, since a prune
            // that starts after it sees the snapshot.
            self.ensure_whole(&view, &snapshot, &packs)?;
            store.write_snapshot(&snapshot)?;
            self.ensure_whole(&view, &snapshot, &packs)?;
        }
        let mut seen = view.to_remember();
        seen.snapshots = view.gone().chain([id]).collect();
        if view.index_what_is_new(order.saturating_add(1), id, packs, &findings)? {
            seen.order = order.saturating_add(1);
        }
        self.options.remember(&store.keys, seen);
        Ok(BackedUp {
            snapshot: id,
            is_new: unchanged.is_none(),
            added: bytes,
        })
    }

    /// Tells the observer what [`back_up`](Self::back_up) would store and drop. It reads no file's contents.
    pub fn preview(&self, job: &Backup, observer: &dyn Observer) -> Result {
        self.ensure_writable()?;
        preview(&self.view()?, job, observer)
    }

    /// The same for a vault that is yet to be made.
    pub fn preview_first(storage: &dyn Storage, job: &Backup, observer: &dyn Observer) -> Result {
        let options = Options::default();
        let keys = Keyring::fresh(storage, options.backend)?;
        preview(
            &View::load(&Store::new(storage, keys, 1), &options)?,
            job,
            observer,
        )
    }

    /// Gives a vault of version 1 a key of version 2, for the same readers. It is a new one, since those whom a rekey
    /// of version 1 has removed may know the old.
    fn leave_version_1(&mut self) -> Result {
        if self.store.keys.newest().is_some() {
            return Ok(());
        }
        // This fails for a vault that has lost its index, which must be left as it is.
        View::load(&self.store, &self.options)?;
        let (file, secret) = (self.store.keys.tips[0].bytes.clone(), self.secret);
        self.store.keys.add(
            self.store.storage,
            0,
            |label| Sealer::for_readers_of(&file, secret, label),
            |_| false,
        )
    }

    /// Fails if a prune or a rekey on another machine may have removed, or may yet remove, what a snapshot needs.
    fn ensure_whole(&self, view: &View<'_>, snapshot: &Snapshot, written: &[PackEntry]) -> Result {
        ensure_undisturbed(&self.store)?;
        let now = Files::list(self.store.storage, &[DATA])?;
        let mut packs = view
            .files
            .packs()
            .chain(written.iter().map(|pack| pack.name));
        if packs.all(|name| now.named.contains_key(&Name::Pack(name))) {
            return Ok(());
        }
        let view = View::load(&self.store, &self.options)?;
        let state = Survey::new(&self.store, &view.index).of(snapshot.root.pieces());
        ensure_undisturbed(&self.store)?;
        match state {
            State::Whole => Ok(()),
            _ => Err(self.store.error(Cause::Overtaken)),
        }
    }
}

fn preview(view: &View<'_>, job: &Backup, observer: &dyn Observer) -> Result {
    view.tell_of_flaws(observer);
    observer.start(None);
    for step in Scan::new(job, view, parent_of(&job.source_in(view)?, view), observer)? {
        if let Step::Read(file) = step {
            observer.record(
                &file.entry.path(),
                if file.is_stale {
                    Outcome::Written
                } else {
                    Outcome::UpToDate
                },
            );
        }
    }
    job.ensure_in_place()
}

impl View<'_> {
    /// Converts the state of version 1, if the backup is to go on from that. A repair tries again with one that was damaged.
    fn convert_for_backup(
        &self,
        source: &Source,
        repairs: bool,
        observer: &dyn Observer,
    ) -> Result<Option<Snapshot>> {
        let is_due = |old: &&Snapshot| {
            !self.is_revoked(old) && (repairs || parent_of(source, self) == Some(old))
        };
        let Some(old) = self.legacy.snapshot().filter(is_due) else {
            return Ok(None);
        };
        let v1::Converted { snapshot, faults } =
            v1::convert(self.store, &self.index, (old, self.index_of(old)), observer)?;
        for error in &faults {
            observer.notice(&error.path, &Notice::StoredAnew(&error.cause));
        }
        if faults.is_empty() {
            observer.notice(&self.store.path(), &Notice::Converted);
        }
        Ok(Some(snapshot))
    }

    /// Writes an index of all that the others lack, and returns whether there was anything.
    fn index_what_is_new(
        &self,
        order: u64,
        snapshot: Id,
        written: Vec<PackEntry>,
        findings: &Findings,
    ) -> Result<bool> {
        let history = History {
            present: self
                .trusted()
                .map(Snapshot::id)
                .chain([snapshot])
                .filter(|id| {
                    !self.history.present.contains(id)
                        && self.legacy.snapshot().is_none_or(|old| old.id() != *id)
                })
                .collect(),
            removed: self
                .given_up()
                .chain(findings.indexes.iter().copied())
                .collect(),
        };
        let is_new = |&number: &usize| {
            let pack = &self.index.packs[number];
            findings.packs.contains(&number) || !pack.is_indexed && pack.unreadable.is_none()
        };
        let found = Vec::from_iter((0..self.index.packs.len()).filter(is_new));
        if history == History::default() && written.is_empty() && found.is_empty() {
            return Ok(false);
        }
        let places = if found.is_empty() {
            Vec::new()
        } else {
            self.index.by_pack()
        };
        let found = found
            .into_iter()
            .map(|number| self.index.entry(&self.index.packs[number], &places[number]));
        self.store
            .write_index(order, &history, written.into_iter().chain(found))
            .map(|_| true)
    }
}
