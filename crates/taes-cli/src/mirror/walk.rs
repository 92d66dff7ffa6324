//! Lists the source tree as the work goes on, and makes the folders of the target.

use std::collections::BTreeSet;
use std::ffi::{OsStr, OsString};
use std::fs::{self, Metadata};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use taes::Direction;
use taes_terminal::Kind;
use walkdir::DirEntry;

use super::job::Mirror;
use super::names;
use super::prune::Place;
use crate::failure::Failure;
use crate::os::{self, Identity};
use crate::tree::folders::{self, OutputFolder};
use crate::tree::{self, MAX_DEPTH, clash};

/// One regular file to convert.
pub(super) struct Task<'a> {
    pub source: PathBuf,
    pub target: PathBuf,
    pub folder: Arc<Folder<'a>>,
}

/// A folder of the target. Writing in a folder changes its time and needs permission, so it gets its source's
/// attributes only when the last task within it lets go.
pub(super) struct Folder<'a> {
    mirror: &'a Mirror<'a>,
    pub made: OutputFolder,
    original: Metadata,
    /// The entries of its source whose outputs it could not tell from another's.
    clashing: BTreeSet<OsString>,
    parent: Option<Arc<Folder<'a>>>,
}

impl Drop for Folder<'_> {
    fn drop(&mut self) {
        let (mirror, parent) = (self.mirror, self.parent.as_ref());
        let copy = |folder: &_, mode| mirror.copy_attributes(&self.original, mode, folder);
        if let Err(failure) = self
            .made
            .finish(mirror.writer, parent.map(|it| it.made.device), copy)
        {
            mirror.observer.problem(&self.made.path, &failure);
        }
    }
}

pub(super) struct Walk<'a> {
    mirror: &'a Mirror<'a>,
    /// Whether outputs may be removed, which a wrong secret forbids.
    may_remove: bool,
    entries: walkdir::IntoIter,
    /// The target folders from the root down to the entry last seen.
    open: Vec<Arc<Folder<'a>>>,
    source_root: Identity,
    target_root: Identity,
}

impl<'a> Walk<'a> {
    pub fn start(mirror: &'a Mirror<'a>, may_remove: bool) -> Result<Walk<'a>, Failure> {
        fs::read_dir(mirror.source).map_err(Failure::Read)?;
        let original = fs::metadata(mirror.source).map_err(Failure::Read)?;
        let made = folders::make_root(mirror.target, os::mode(&original), mirror.writer)?;
        let mut walk = Walk {
            mirror,
            may_remove,
            entries: tree::entries(mirror.source),
            open: Vec::new(),
            source_root: Identity::at(mirror.source),
            target_root: Identity::at(mirror.target),
        };
        walk.prepare(mirror.source, original, made).map(|()| walk)
    }

    /// Starts on the entries of `source`, whose outputs go to `made`.
    fn prepare(
        &mut self,
        source: &Path,
        original: Metadata,
        made: OutputFolder,
    ) -> Result<(), Failure> {
        let mirror = self.mirror;
        let mut folder = Folder {
            mirror,
            made,
            original,
            clashing: BTreeSet::new(),
            parent: self.open.last().cloned(),
        };
        folder.made.sweep(mirror.writer);
        let list = || Ok(fs::read_dir(source)?.map(|entry| Ok(entry?.file_name())));
        let output = |name: &OsStr| self.output_name(&source.join(name));
        folder.clashing = clash::find(
            mirror.writer,
            &folder.made.path,
            mirror.suffix,
            list,
            output,
        )?;
        // A source that cannot be listed has lost nothing.
        if mirror.deletion.deletes()
            && self.may_remove
            && folder.made.existed
            && fs::read_dir(source).is_ok()
        {
            self.place(source, &mirror.mirrored(source)).prune();
        }
        self.open.push(Arc::new(folder));
        Ok(())
    }

    fn place<'p>(&self, source: &'p Path, target: &'p Path) -> Place<'p>
    where
        'a: 'p,
    {
        Place {
            mirror: self.mirror,
            source,
            target,
            is_gone: false,
        }
    }

    /// The name of an entry's output, if it is to have one.
    fn output_name(&self, path: &Path) -> Option<OsString> {
        let mirror = self.mirror;
        match fs::symlink_metadata(path).ok()?.file_type() {
            kind if self.is_excluded(path, kind.is_dir()) => None,
            kind if kind.is_dir() => path.file_name().map(OsStr::to_owned),
            kind if kind.is_file() => {
                names::counterpart(path, mirror.direction, mirror.suffix).ok()
            }
            _ => None,
        }
    }

    fn is_excluded(&self, path: &Path, is_folder: bool) -> bool {
        let mirror = self.mirror;
        let stem = path
            .file_name()
            .filter(|_| !is_folder && mirror.direction == Direction::Decrypt);
        match stem.and_then(|name| names::without_suffix(name, mirror.suffix)) {
            Some(stem) => mirror.excludes(&path.with_file_name(stem), false),
            None => mirror.excludes(path, is_folder),
        }
    }

    fn enter(&mut self, entry: &DirEntry, parent: &Folder<'a>) -> Result<(), Failure> {
        if entry.depth() > MAX_DEPTH {
            return Err(tree::too_deep());
        }
        let original = fs::symlink_metadata(entry.path()).map_err(Failure::Read)?;
        let path = parent.made.path.join(entry.file_name());
        // The source may lie inside the target, and a mount can put the target inside the source.
        if self.source_root.is(&Identity::at(&path))
            || self.target_root.is(&Identity::at(entry.path()))
        {
            return Err(Failure::Invalid(
                "skipped: its output would be inside the input; choose another output".into(),
            ));
        }
        self.make_way(entry, parent)?;
        let made = folders::make(path, os::mode(&original), self.mirror.writer)?;
        self.prepare(entry.path(), original, made)
    }

    /// A file and a folder of one name have outputs of two, and a mirror that held both would not decrypt.
    fn make_way(&self, entry: &DirEntry, parent: &Folder<'a>) -> Result<(), Failure> {
        let (mirror, is_folder) = (self.mirror, entry.file_type().is_dir());
        if mirror.direction == Direction::Decrypt || !parent.made.existed {
            return Ok(());
        }
        let source = entry.path().parent().unwrap_or(mirror.source);
        let target = &mirror.mirrored(source);
        let mut name = entry.file_name().to_owned();
        name.push(if is_folder { mirror.suffix } else { "" });
        let (old, place) = (target.join(&name), self.place(source, target));
        let (was, option) = match fs::symlink_metadata(&old) {
            _ if mirror.writer.has_removed(&old) => return Ok(()),
            Ok(found) if !is_folder && found.is_dir() => ("folder", "--delete"),
            Ok(found) if is_folder && found.is_file() => {
                if mirror.update
                    && self.may_remove
                    && place.is_stale_file(&name)
                    && place.remove(&name)
                {
                    return Ok(());
                }
                ("file", "--update")
            }
            _ => return Ok(()),
        };
        let remedy = match mirror.deletion.deletes() {
            true => "move that away".into(),
            false => format!("pass {option} to remove that"),
        };
        let why = format!(
            "skipped: {} is left from when it was a {was}, and only one of them could be decrypted; {remedy}",
            old.display()
        );
        Err(Failure::Explained(Kind::Exists, why))
    }

    /// The task for a file. A folder is entered.
    fn visit(
        &mut self,
        entry: &DirEntry,
        folder: Arc<Folder<'a>>,
    ) -> Result<Option<Task<'a>>, Failure> {
        let (mirror, kind) = (self.mirror, entry.file_type());
        let skipped = |why: &str| Err(Failure::Invalid(format!("skipped: {why}")));
        if folder.clashing.contains(entry.file_name()) {
            Err(clash::failure())
        } else if kind.is_dir() {
            self.enter(entry, &folder).map(|()| None)
        } else if kind.is_symlink() {
            skipped(
                "a mirrored folder has no symbolic links; --vault keeps them, and --exclude leaves them out",
            )
        } else if !kind.is_file() {
            skipped("it is neither a regular file nor a folder; --exclude leaves it out")
        } else {
            let name = names::counterpart(entry.path(), mirror.direction, mirror.suffix);
            let target = folder.made.path.join(name.map_err(Failure::Invalid)?);
            self.make_way(entry, &folder)?;
            let source = entry.path().to_owned();
            Ok(Some(Task {
                source,
                target,
                folder,
            }))
        }
    }
}

impl<'a> Iterator for Walk<'a> {
    type Item = Task<'a>;

    fn next(&mut self) -> Option<Task<'a>> {
        let observer = self.mirror.observer;
        loop {
            let entry = match self.entries.next()? {
                Ok(entry) => entry,
                Err(error) => {
                    let (path, failure) = tree::unlisted(error, self.mirror.source);
                    observer.problem(&path, &failure);
                    continue;
                }
            };
            self.open.truncate(entry.depth());
            let (folder, is_folder) = (self.open.last()?.clone(), entry.file_type().is_dir());
            if !self.is_excluded(entry.path(), is_folder) {
                match self.visit(&entry, folder) {
                    Ok(None) => continue,
                    Ok(task) => return task,
                    Err(failure) => observer.problem(entry.path(), &failure),
                }
            }
            if is_folder {
                self.entries.skip_current_dir();
            }
        }
    }
}
