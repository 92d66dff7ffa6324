//! How a folder differs from what a snapshot would restore.

use std::io;
use std::path::{Path, PathBuf};

use taes_tree::{
    Attributes, Entry, EntryKind, Filter, Folder, HAS_PERMISSIONS, Stat, name_from, step_from,
};

use crate::error::{Cause, Result};
use crate::format::{Body, Node, Snapshot};
use crate::observer::{Notice, Observer};
use crate::store::{Buffer, Reader};
use crate::tree::{Merge, Pair, has_contents};
use crate::view::View;

pub fn compare(
    view: &View<'_>,
    snapshot: &Snapshot,
    top: &Folder,
    filter: &Filter,
    observer: &dyn Observer,
) -> Result {
    observer.start(Some(snapshot.totals.bytes));
    let merge = Merge::new(top, Some(&snapshot.root), view.reader(snapshot))
        .map_err(|error| Cause::Tree(error).at(top.path()))?;
    let mut comparison = Comparison {
        merge,
        top,
        filter,
        own: [view.store.stat(), view.memory_folder()],
        observer,
        path: PathBuf::new(),
        touched: 0,
    };
    view.store.budget.share(&mut comparison, |files| {
        let (mut reader, mut buffer) = (view.reader(snapshot), Buffer::default());
        for (entry, node) in files {
            if let Err(cause) = compare_contents(&entry, &node, &mut reader, &mut buffer) {
                observer.problem(&cause.at(entry.path()));
            }
            observer.advance(node.size());
        }
    });
    if comparison.touched > 0 {
        observer.notice(top.path(), &Notice::Touched(comparison.touched));
    }
    Ok(())
}

fn compare_contents(
    entry: &Entry,
    stored: &Node,
    reader: &mut Reader<'_>,
    buffer: &mut Buffer,
) -> Result<(), Cause> {
    let (mut file, _) = entry.open()?;
    // Damage to the vault's copy has been told already, and is no difference.
    if has_contents(&file, stored.pieces(), reader, buffer).unwrap_or(true) {
        return Ok(());
    }
    // That is also the answer for a file that fails half-way.
    io::copy(&mut file, &mut io::sink()).map_err(Cause::Read)?;
    Err(Cause::Differs(
        "its contents are not those in the vault".into(),
    ))
}

/// Tells all the differences that show without reading a file, and gives out the files whose contents remain.
struct Comparison<'a> {
    merge: Merge<'a>,
    top: &'a Folder,
    filter: &'a Filter,
    /// The folders of the vault and of this machine's memory, which no snapshot has.
    own: [Option<Stat>; 2],
    observer: &'a dyn Observer,
    /// The path of the folder that it is in, below the top.
    path: PathBuf,
    touched: u64,
}

impl Comparison<'_> {
    fn tell(&self, path: &Path, cause: Cause) {
        self.observer.problem(&cause.at(self.top.path().join(path)));
    }

    fn only_stored(&mut self, path: PathBuf, stored: &Node) {
        self.tell(&path, Cause::Differs("it is only in the vault".into()));
        if stored.is_folder() {
            self.merge.enter_stored(Some(stored));
            self.path = path;
        }
    }

    /// Returns whether the entry is a file whose contents are to be compared.
    fn found(
        &mut self,
        entry: &Entry,
        path: PathBuf,
        stored: Option<&Node>,
    ) -> Result<bool, Cause> {
        let stat = entry.stat().map_err(Cause::Read)?;
        if self.own.iter().flatten().any(|own| own.is_same_file(&stat))
            || stat.kind == EntryKind::Other && stored.is_none()
        {
            return Ok(false);
        }
        let difference = match stored {
            Some(stored) => difference(entry, &stat, stored)?,
            None => Some("it is not in the vault".into()),
        };
        let is_alike = difference.is_none();
        if let Some(how) = difference {
            self.tell(&path, Cause::Differs(how));
        }
        if stat.kind == EntryKind::Folder {
            let folder = self.merge.walk.open(entry)?;
            self.merge.enter(entry, &folder, stored)?;
            self.path = path;
        } else if is_alike && let Some(stored) = stored {
            let Attributes {
                access, modified, ..
            } = stored.attributes;
            let was = (access.user, access.group, modified);
            self.touched += u64::from(was != (stat.user, stat.group, stat.modified));
        }
        Ok(is_alike && stat.kind == EntryKind::File && stat.size > 0)
    }
}

fn difference(entry: &Entry, stat: &Stat, stored: &Node) -> Result<Option<String>, Cause> {
    let was = stored.attributes.access.mode;
    // An access list narrows the permissions that are stored.
    let with_list =
        || Attributes::of(&entry.folder.file(&entry.name)?, stat).map(|found| found.access.mode);
    Ok(match &stored.body {
        _ if stored.kind() != stat.kind => Some(format!(
            "it is a {}, and in the vault a {}",
            stat.kind.name(),
            stored.kind().name()
        )),
        Body::Link(target) => {
            let found = entry.folder.read_link(&entry.name).map_err(Cause::Read)?;
            (found != name_from(target)).then(|| "it leads elsewhere than the vault's link".into())
        }
        Body::File(file) if file.size != stat.size => Some(format!(
            "it has {} bytes, and in the vault {}",
            stat.size, file.size
        )),
        _ if stat.mode == was || !HAS_PERMISSIONS => None,
        _ => Some(with_list().unwrap_or(stat.mode))
            .filter(|&is| is != was)
            .map(|is| format!("its permissions are {is:o}, and in the vault {was:o}")),
    })
}

impl Iterator for Comparison<'_> {
    type Item = (Entry, Node);

    fn next(&mut self) -> Option<(Entry, Node)> {
        loop {
            match self.merge.next()? {
                Pair::Found(entry, stored) => {
                    let stored = stored.filter(|stored| !stored.is_placeholder());
                    let path = self.path.join(&entry.name);
                    if !self.filter.excludes(&path, entry.kind == EntryKind::Folder) {
                        match self.found(&entry, path, stored.as_ref()) {
                            Ok(true) => return stored.map(|stored| (entry, stored)),
                            Ok(false) => {}
                            Err(cause) => self.observer.problem(&cause.at(entry.path())),
                        }
                    }
                }
                Pair::Missing(stored) if stored.is_placeholder() => {}
                Pair::Missing(stored) => {
                    let path = self.path.join(step_from(&stored.name));
                    if !self.filter.excludes(&path, stored.is_folder()) {
                        self.only_stored(path, &stored);
                    }
                }
                Pair::Unlisted(path, error) => self.observer.problem(&Cause::Tree(error).at(path)),
                // That has been told with the vault's losses.
                Pair::Unread(_) => {}
                Pair::End => _ = self.path.pop(),
            }
        }
    }
}
