//! Lists the source tree as the work goes on, and makes the folders of the target.

use std::collections::BTreeSet;
use std::ffi::{OsStr, OsString};
use std::path::PathBuf;
use std::sync::Arc;

use taes_tree::{
    Attributes, Entry, EntryKind, Error, Folder, Order, OutputFolder, Role, clashes, relative,
};

use super::job::{Mirror, is_folder};
use super::leftovers::Leftovers;
use super::names;
use crate::failure::Failure;
use crate::tree::refuse_vault;

/// One regular file to convert.
pub(super) struct Task<'a> {
    pub source: Entry,
    /// The name of its output.
    pub name: OsString,
    pub folder: Arc<Unfinished<'a>>,
}

impl Task<'_> {
    pub fn output_path(&self) -> PathBuf {
        self.folder.output.folder.path().join(&self.name)
    }
}

/// A folder of the target. Writing in a folder changes its time and needs permission, so it gets its source's
/// attributes only when the last task within it lets go.
pub(super) struct Unfinished<'a> {
    mirror: &'a Mirror<'a>,
    pub output: OutputFolder,
    original: Attributes,
    /// The entries of its source whose outputs it could not tell from another's.
    clashing: BTreeSet<OsString>,
    /// The topmost folder on the same file system, which is thus finished last, and flushes for all.
    flusher: Option<Arc<Unfinished<'a>>>,
}

impl Drop for Unfinished<'_> {
    fn drop(&mut self) {
        let Mirror {
            target, observer, ..
        } = self.mirror;
        if let Err(error) = target.finish(&self.output, &self.original, self.flusher.is_some()) {
            observer.problem(self.output.folder.path(), &error.into());
        }
    }
}

pub(super) struct Walk<'a> {
    mirror: &'a Mirror<'a>,
    entries: taes_tree::Walk,
    /// The target's top.
    pub top: Folder,
    /// The target's folders from the top down to the entry last seen.
    open: Vec<Arc<Unfinished<'a>>>,
    pub leftovers: Leftovers<'a>,
}

impl<'a> Walk<'a> {
    pub fn start(mirror: &'a Mirror<'a>, leftovers: Leftovers<'a>) -> Result<Walk<'a>, Failure> {
        let source = mirror.source;
        let (mut original, _) = Attributes::of_folder(source).map_err(Failure::Read)?;
        if !mirror.encrypts() {
            // Nothing authenticates a mirror's permissions, and a download widens them.
            (original.access, original.extended) = (original.access.private(), Vec::new());
        }
        let output = mirror.target.top(mirror.root, &original, Role::Wanted)?;
        let entries = taes_tree::Walk::new(source, Order::Listed)?;
        let top = output.folder.clone();
        let mut walk = Walk {
            mirror,
            entries,
            top,
            open: Vec::new(),
            leftovers,
        };
        walk.open.push(walk.prepare(source, original, output)?);
        Ok(walk)
    }

    /// Readies `output` for the entries of `source`.
    fn prepare(
        &self,
        source: &Folder,
        original: Attributes,
        output: OutputFolder,
    ) -> Result<Arc<Unfinished<'a>>, Error> {
        let mirror = self.mirror;
        let parent = self
            .open
            .last()
            .filter(|parent| parent.output.state.device == output.state.device);
        let flusher = parent.map(|parent| parent.flusher.as_ref().unwrap_or(parent).clone());
        let mut folder = Unfinished {
            mirror,
            output,
            original,
            clashing: BTreeSet::new(),
            flusher,
        };
        let list = || Ok(source.names()?.map(|entry| Ok(entry?.0)));
        let output_name = |name: &OsStr| match source.stat(name).ok()?.kind {
            kind if self.is_excluded(source, name, kind) => None,
            kind => names::output(source, name, kind, mirror.direction, mirror.suffix),
        };
        folder.clashing = clashes(
            mirror.target.writer(),
            &folder.output.folder,
            mirror.suffix,
            list,
            output_name,
        )?;
        Ok(Arc::new(folder))
    }

    /// The patterns go by the names of the plaintexts.
    fn is_excluded(&self, folder: &Folder, name: &OsStr, kind: EntryKind) -> bool {
        let (mirror, is_folder) = (self.mirror, kind == EntryKind::Folder);
        let stem = || {
            names::without_suffix(name, mirror.suffix).filter(|_| !is_folder && !mirror.encrypts())
        };
        let path = || relative(mirror.source, folder).join(stem().unwrap_or(name));
        !mirror.filter.is_empty() && mirror.filter.excludes(&path(), is_folder)
    }

    fn enter(&mut self, entry: &Entry, parent: &OutputFolder) -> Result<(), Failure> {
        let (mirror, source) = (self.mirror, self.entries.open(entry)?);
        let (original, stat) = Attributes::of_folder(&source).map_err(Failure::Read)?;
        // The source may lie inside the target, and a mount can put the target inside the source.
        if parent.state.existed && mirror.is_source(parent.folder.stat(&entry.name))
            || is_folder(&self.top, Ok(stat))
        {
            return Err(Failure::Invalid(
                "skipped: its output would be inside the input; choose another output".into(),
            ));
        }
        if !mirror.encrypts() {
            refuse_vault(&source)?;
        }
        self.leftovers.note(entry, parent)?;
        let output = mirror
            .target
            .folder(parent, &entry.name, &original, Role::Wanted)?;
        let folder = self.prepare(&source, original, output)?;
        self.entries.enter(entry, &source)?;
        self.open.push(folder);
        Ok(())
    }

    /// The name of a file's output. A folder is entered.
    fn visit(
        &mut self,
        entry: &Entry,
        parent: &Unfinished<'a>,
    ) -> Result<Option<OsString>, Failure> {
        let skipped = |why: &str| Err(Failure::Invalid(format!("skipped: {why}")));
        match entry.kind {
            kind if self.is_excluded(&entry.folder, &entry.name, kind) => Ok(None),
            _ if parent.clashing.contains(&entry.name) => Err(Error::Clash.into()),
            EntryKind::Folder => self.enter(entry, &parent.output).map(|()| None),
            EntryKind::Link => skipped(
                "a mirrored folder has no symbolic links; --vault keeps them, and --exclude leaves them out",
            ),
            EntryKind::Other => {
                skipped("it is neither a regular file nor a folder; --exclude leaves it out")
            }
            EntryKind::File => {
                let name = names::counterpart(
                    &entry.folder,
                    &entry.name,
                    self.mirror.direction,
                    self.mirror.suffix,
                );
                let name = name.map_err(Failure::Invalid)?;
                self.leftovers
                    .note(entry, &parent.output)
                    .map(|()| Some(name))
            }
        }
    }
}

impl<'a> Iterator for Walk<'a> {
    type Item = Task<'a>;

    fn next(&mut self) -> Option<Task<'a>> {
        while let Some(next) = self.entries.next() {
            let (path, failure) = match next {
                Err((path, error)) => (path, error.into()),
                Ok(source) => {
                    self.open.truncate(source.depth);
                    let folder = self.open.last()?.clone();
                    match self.visit(&source, &folder) {
                        Ok(None) => continue,
                        Ok(Some(name)) => {
                            return Some(Task {
                                source,
                                name,
                                folder,
                            });
                        }
                        Err(failure) => (source.path(), failure),
                    }
                }
            };
            self.mirror.observer.problem(&path, &failure);
        }
        self.open.clear();
        None
    }
}
