//! Going through the source beside the snapshot before, and deciding what the new one gets for each entry.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use taes_tree::{
    Attributes, Deletion, Entry, EntryKind, Folder, Gate, Outcome, Stat, is_mount_point,
};

use super::frame::{Absence, Frame};
use super::kept::placeholder;
use super::read::{ToRead, attributes_of};
use super::source::Backup;
use crate::error::{Cause, Error, Result};
use crate::format::{Body, FileBody, FolderBody, Name, Node, Piece, Snapshot};
use crate::observer::{Notice, Observer};
use crate::store::Reader;
use crate::tree::{Merge, Pair, Unfolding};
use crate::view::View;

/// What the new snapshot gets next.
pub enum Step {
    /// What follows is in a folder.
    Enter,
    /// That folder ends, and has this entry unless it is left out after all.
    Leave(Option<Node>),
    /// An entry that needs no more work.
    Add(Node),
    Read(Box<ToRead>),
}

/// Why an entry of the source gives no step.
enum Miss {
    Absent(Absence),
    Failed(Cause),
    /// No snapshot is to have it.
    Unwanted,
}

impl<E: Into<Cause>> From<E> for Miss {
    fn from(error: E) -> Miss {
        Miss::Failed(error.into())
    }
}

pub struct Scan<'a> {
    pub job: &'a Backup,
    view: &'a View<'a>,
    pub(super) observer: &'a dyn Observer,
    pub(super) merge: Merge<'a>,
    /// From the top down.
    pub(super) frames: Vec<Frame>,
    /// The number of the top's device.
    pub device: u64,
    /// The vault's folder, which a mount can put inside the tree.
    vault: Option<Stat>,
    /// The folder of this machine's memory, which every backup changes.
    memory: Option<Stat>,
    /// Whether the snapshot before is of version 1, which recorded no mounts.
    knows_no_mounts: bool,
    has_begun: bool,
    /// The packs whose loss has been told of.
    told: BTreeSet<PathBuf>,
}

impl<'a> Scan<'a> {
    pub fn new(
        job: &'a Backup,
        view: &'a View<'a>,
        parent: Option<&Snapshot>,
        observer: &'a dyn Observer,
    ) -> Result<Scan<'a>> {
        let (top, old) = (&job.top, parent.map(|parent| &parent.root));
        let failed = |error| Cause::Read(error).at(top.path());
        let reader = parent.map_or_else(
            || Reader::new(view.store, &view.index),
            |parent| view.reader(parent),
        );
        let damaged = view.index.packs.iter().filter(|pack| pack.is_known_damaged);
        let mut scan = Scan {
            job,
            view,
            observer,
            merge: Merge::new(top, old, reader)
                .map_err(|error| Cause::Tree(error).at(top.path()))?,
            frames: Vec::new(),
            device: top.own_stat().map_err(failed)?.id.0,
            vault: view.store.stat(),
            memory: view.memory_folder(),
            knows_no_mounts: parent.is_some_and(|parent| parent.source.is_none()),
            has_begun: false,
            told: damaged
                .map(|pack| view.store.storage.path(&Name::Pack(pack.name).to_string()))
                .collect(),
        };
        let (node, _) = folder_node(top, top, ".".as_ref(), Vec::new())
            .map_err(|cause| cause.at(top.path()))?;
        scan.push_found(PathBuf::new(), node, old, top);
        Ok(scan)
    }

    /// The path of an entry for messages.
    pub(super) fn shown(&self, relative: &Path) -> PathBuf {
        match relative == Path::new("") {
            true => self.job.top.path().to_owned(),
            false => self.job.top.path().join(relative),
        }
    }

    /// Tells of an entry that cannot be looked at. What vanishes while a tree is in use is no fault.
    fn report(&self, path: PathBuf, cause: Cause) -> Absence {
        if matches!(&cause, Cause::Read(error) | Cause::Tree(taes_tree::Error::Read(error)) if error.kind() == ErrorKind::NotFound)
        {
            return Absence::Gone;
        }
        self.observer.problem(&cause.at(path));
        Absence::Unknown
    }

    fn found(&mut self, entry: Entry, old: Option<Node>) -> Option<Step> {
        let old = old.filter(|old| !old.is_placeholder());
        let (filter, is_folder) = (&self.job.filter, entry.kind == EntryKind::Folder);
        if !filter.is_empty() && filter.excludes(&self.relative(&entry), is_folder) {
            return self.absent(old?, Absence::Excluded);
        }
        if let Some(old) = old
            .as_ref()
            .filter(|old| old.kind() != entry.kind && entry.kind != EntryKind::Other)
        {
            if old.is_mount() && !self.job.allows_unmounted {
                return self.absent(old.clone(), Absence::Gone);
            }
            self.observer.notice(
                &entry.path(),
                &Notice::KindChanged(old.kind().name(), entry.kind.name()),
            );
        }
        let (path, mut old) = (entry.path(), old);
        let step = match is_folder {
            true => self.folder(&entry, old.as_ref()),
            false => self.other(&entry, &path, &mut old),
        };
        match step {
            Ok(step) => Some(step),
            Err(Miss::Unwanted) => None,
            Err(Miss::Absent(absence)) => self.absent(old?, absence),
            Err(Miss::Failed(cause)) => {
                let absence = self.report(path, cause);
                self.absent(old.unwrap_or_else(|| placeholder(&entry)), absence)
            }
        }
    }

    fn relative(&self, entry: &Entry) -> PathBuf {
        self.frame().path.join(&entry.name)
    }

    fn folder(&mut self, entry: &Entry, old: Option<&Node>) -> Result<Step, Miss> {
        let folder = self.merge.walk.open(entry)?;
        let old = old.filter(|old| old.is_folder());
        let (node, stat) = folder_node(
            &folder,
            &entry.folder,
            &entry.name,
            entry.name.as_encoded_bytes().into(),
        )?;
        if self.vault.is_some_and(|vault| vault.is_same_file(&stat)) {
            return Err(Miss::Absent(Absence::Excluded));
        } else if self.memory.is_some_and(|memory| memory.is_same_file(&stat)) {
            return Err(Miss::Unwanted);
        }
        let is_passed_over = node.is_mount() && self.job.stays_on_one_mount;
        match is_passed_over {
            true => self.merge.enter_stored(old),
            false => self.merge.enter(entry, &folder, old)?,
        }
        self.push_found(self.relative(entry), node, old, &folder);
        if is_passed_over {
            self.frame_mut().absence = Absence::Excluded;
        }
        Ok(Step::Enter)
    }

    fn push_found(&mut self, path: PathBuf, node: Node, old: Option<&Node>, folder: &Folder) {
        let above = self.frames.last();
        let has_no_disk = !node.is_mount() && !self.job.allows_unmounted;
        let is_unmounted = has_no_disk && old.is_some_and(Node::is_mount);
        let may_be_unmounted = has_no_disk
            && self.knows_no_mounts
            && self.job.deletion != Deletion::Never
            && self.job.filter.leaves_nothing(folder, &path);
        let within = |old: &Node| {
            above.map_or(Gate::Open, |above| above.gate).within(
                old.attributes.access,
                Some(node.attributes.access),
                0,
            )
        };
        self.frames.push(Frame {
            gate: old.map_or(Gate::Open, within),
            may_be_unmounted,
            is_protected: is_unmounted
                || may_be_unmounted
                || above.is_some_and(|above| above.is_protected) && !node.is_mount(),
            is_unmounted,
            ..Frame::new(path, node, Absence::Gone)
        });
    }

    /// Looks at anything but a folder. It takes `old` only if it succeeds.
    fn other(&mut self, entry: &Entry, path: &Path, old: &mut Option<Node>) -> Result<Step, Miss> {
        let stat = entry.stat().map_err(Cause::Read)?;
        let (node, outcome) = match stat.kind {
            EntryKind::Folder => return Err(Cause::Read(Stat::changed_error()).into()),
            EntryKind::Other => {
                self.observer.notice(path, &Notice::Special);
                return Err(Miss::Absent(Absence::Gone));
            }
            EntryKind::Link => {
                let target = entry
                    .folder
                    .read_link(&entry.name)
                    .map_err(Cause::Read)?
                    .into_encoded_bytes();
                let node = Node {
                    name: entry.name.as_encoded_bytes().into(),
                    attributes: Attributes::of_link(&stat),
                    body: Body::Link(target),
                };
                let outcome = if old.as_ref() == Some(&node) {
                    Outcome::UpToDate
                } else {
                    Outcome::Linked
                };
                (node, outcome)
            }
            EntryKind::File => {
                let is_stale = !old.as_ref().is_some_and(|old| self.describes(old, &stat));
                match old.take() {
                    Some(old) if !is_stale && !self.job.repairs => {
                        self.observer.skip(stat.size);
                        (old, Outcome::UpToDate)
                    }
                    old => {
                        let frame = self.frame();
                        return Ok(Step::Read(Box::new(ToRead {
                            entry: entry.clone(),
                            size: stat.size,
                            old: old.filter(|old| old.file().is_some()),
                            is_stale,
                            keeps_gone: frame.is_protected || self.job.deletion == Deletion::Never,
                            gate: frame.gate,
                        })));
                    }
                }
            }
        };
        self.observer.record(path, outcome);
        Ok(Step::Add(node))
    }

    /// Whether a file need not be read again.
    fn describes(&mut self, old: &Node, stat: &Stat) -> bool {
        let has_signs = |file: &&FileBody| {
            (file.size, file.inode, file.changed, file.mark)
                == (stat.size, stat.id.1, stat.changed, None)
        };
        if old.file().filter(has_signs).is_none() || !old.attributes.fit(stat) {
            return false;
        }
        let Err(error) = self.ensure_stored(old) else {
            return true;
        };
        if self.told.insert(error.path.clone()) {
            self.observer
                .notice(&error.path, &Notice::StoredAnew(&error.cause));
        }
        false
    }

    /// Fails unless the vault has all the contents of a file of the snapshot before.
    pub(super) fn ensure_stored(&mut self, old: &Node) -> Result {
        let (View { store, index, .. }, mut pieces) = (self.view, Unfolding::of(old.pieces()));
        while let Some(piece) = pieces.next(&mut self.merge.reader)? {
            if let Piece::Chunk(_, id, _) = piece
                && !index.has(store, &id)
            {
                return Err(index.why_lost(store, &id));
            }
        }
        Ok(())
    }

    /// Tells that part of what the snapshot before had in the present folder cannot be read.
    fn unread(&self, error: Error) {
        match self.job.deletion {
            Deletion::Never => self
                .observer
                .problem(&error.costs(self.shown(&self.frame().path))),
            _ => self
                .observer
                .notice(&error.path, &Notice::StoredAnew(&error.cause)),
        }
    }
}

/// The entry for a folder, which has this `name` in `parent`, and the `Stat` that it was made from.
fn folder_node(
    folder: &Folder,
    parent: &Folder,
    name: &OsStr,
    stored_name: Vec<u8>,
) -> Result<(Node, Stat), Cause> {
    let stat = folder.own_stat().map_err(Cause::Read)?;
    let attributes = folder
        .with_file(|file| Ok(attributes_of(file, &stat)))
        .map_err(Cause::Read)??;
    let is_mount = is_mount_point(parent, name).map_err(Cause::Read)?;
    let body = Body::Folder(FolderBody {
        is_mount,
        ..FolderBody::default()
    });
    let node = Node {
        name: stored_name,
        attributes,
        body,
    };
    Ok((node, stat))
}

impl Iterator for Scan<'_> {
    type Item = Step;

    fn next(&mut self) -> Option<Step> {
        if !std::mem::replace(&mut self.has_begun, true) {
            return Some(Step::Enter);
        }
        loop {
            let step = match self.merge.next()? {
                Pair::Found(entry, old) => self.found(entry, old),
                Pair::Missing(old) => self.absent(old, self.frame().absence),
                Pair::Unlisted(path, error) => {
                    self.frame_mut().absence = self.report(path, error.into());
                    None
                }
                Pair::Unread(error) => {
                    self.unread(error);
                    None
                }
                Pair::End => Some(self.leave()),
            };
            if step.is_some() {
                return step;
            }
        }
    }
}
