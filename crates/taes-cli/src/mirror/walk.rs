//! Lists the source tree as the work goes on, and makes the folders of the target.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs::{self, Metadata};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use taes_file::atomic::{disk, open_entry, sweep};
use walkdir::DirEntry;

use super::job::Mirror;
use super::tree::{self, MAX_DEPTH};
use super::{clash, names};
use crate::failure::Failure;
use crate::os::{self, Identity};

/// The owner's right to list a folder and write in it.
const WORKABLE: u32 = 0o700;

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
    path: PathBuf,
    /// Its source, and the permission bits that it is to get.
    original: Option<(Metadata, u32)>,
    pub device: u64,
    /// The entries of its source whose outputs it could not tell from another's.
    clashing: BTreeSet<OsString>,
    parent: Option<Arc<Folder<'a>>>,
}

impl<'a> Folder<'a> {
    /// Takes up the folder at `path`, which exists by now, for the entries of `source`.
    fn open(
        mirror: &'a Mirror<'a>,
        source: &Path,
        path: PathBuf,
        found: &Metadata,
        original: Option<(Metadata, u32)>,
        parent: Option<Arc<Folder<'a>>>,
    ) -> Result<Arc<Folder<'a>>, Failure> {
        sweep(&path, usize::MAX);
        let mut folder = Folder {
            mirror,
            path,
            original,
            device: os::device(found),
            clashing: BTreeSet::new(),
            parent,
        };
        folder.clashing = clash::find(mirror, source, &folder.path)?;
        Ok(Arc::new(folder))
    }

    /// Sets the attributes, and has the names in the folder stored.
    fn finish(&self) -> io::Result<()> {
        let folder = match open_entry(&self.path) {
            // A drop box cannot be read, nor therefore flushed.
            Err(error) if self.original.is_none() && disk::is_refusal(&error) => return Ok(()),
            opened => opened?,
        };
        if let Some((original, mode)) = &self.original {
            self.mirror.copy_attributes(original, *mode, &folder)?;
        }
        // The topmost folder on a file system is the last to finish, so it can flush for all.
        match (&self.parent, disk::flush_all_is_proof(&folder)) {
            (Some(parent), true) if parent.device == self.device => Ok(()),
            (_, true) => disk::flush_all(&folder),
            (Some(_), false) => disk::flush_folder(&self.path),
            (None, false) => disk::flush_folder(&self.path)
                .and_then(|()| disk::flush_folder(&self.path.join(".."))),
        }
    }
}

impl Drop for Folder<'_> {
    fn drop(&mut self) {
        if let Err(error) = self.finish() {
            let why = format!("cannot store the folder's entries, time and permissions: {error}");
            self.mirror.problem(&self.path, why);
        }
    }
}

pub(super) struct Walk<'a> {
    mirror: &'a Mirror<'a>,
    entries: walkdir::IntoIter,
    /// The target folders from the root down to the entry last seen.
    open: Vec<Arc<Folder<'a>>>,
    source_root: Identity,
    target_root: Identity,
}

impl<'a> Walk<'a> {
    pub fn start(mirror: &'a Mirror<'a>) -> Result<Walk<'a>, Failure> {
        fs::read_dir(mirror.source).map_err(Failure::Read)?;
        let source_root = fs::metadata(mirror.source).map_err(Failure::Read)?;
        // The two roots were named by the user, so they may be links.
        let resolved = fs::canonicalize(mirror.target);
        let path = resolved.as_deref().unwrap_or(mirror.target).to_owned();
        // A folder that was in use before, such as /tmp, keeps its own permissions. One left by an interrupted run
        // has the bits that it was made with.
        let in_use = fs::read_dir(&path).is_ok_and(|mut entries| entries.next().is_some());
        let foreign =
            |found: &Metadata| os::mode(found) | WORKABLE != os::mode(&source_root) | WORKABLE;
        let (target_root, original) = match fs::metadata(&path) {
            Ok(found) if in_use && foreign(&found) => (found, None),
            _ => {
                let (made, mode) = make_folder(&path, &source_root)?;
                (made, Some((source_root.clone(), mode)))
            }
        };
        let root = Folder::open(mirror, mirror.source, path, &target_root, original, None)?;
        Ok(Walk {
            mirror,
            entries: tree::entries(mirror.source),
            open: vec![root],
            source_root: Identity::at(mirror.source),
            target_root: Identity::at(mirror.target),
        })
    }

    fn enter(&mut self, entry: &DirEntry, parent: Arc<Folder<'a>>) -> Result<(), Failure> {
        if entry.depth() > MAX_DEPTH {
            return Err(Failure::Invalid(format!(
                "skipped: it is past the limit of {MAX_DEPTH} levels of folders; move it up"
            )));
        }
        let original = fs::symlink_metadata(entry.path()).map_err(Failure::Read)?;
        let path = parent.path.join(entry.file_name());
        // The source may lie inside the target, and a mount can put the target inside the source.
        if self.source_root.is(&Identity::at(&path))
            || self.target_root.is(&Identity::at(entry.path()))
        {
            return Err(Failure::Invalid(
                "skipped: its output would be inside the input; choose another output".into(),
            ));
        }
        let (made, mode) = make_folder(&path, &original)?;
        let original = Some((original, mode));
        let folder = Folder::open(
            self.mirror,
            entry.path(),
            path,
            &made,
            original,
            Some(parent),
        )?;
        self.open.push(folder);
        Ok(())
    }
}

impl<'a> Iterator for Walk<'a> {
    type Item = Task<'a>;

    fn next(&mut self) -> Option<Task<'a>> {
        let mirror = self.mirror;
        loop {
            let entry = match self.entries.next()? {
                Ok(entry) => entry,
                Err(error) => {
                    let path = error.path().unwrap_or(mirror.source).to_owned();
                    mirror.problem(
                        &path,
                        Failure::Read(error.into_io_error().unwrap_or(io::ErrorKind::Other.into())),
                    );
                    continue;
                }
            };
            self.open.truncate(entry.depth());
            let folder = self.open.last()?.clone();
            let kind = entry.file_type();
            if folder.clashing.contains(entry.file_name()) {
                if kind.is_dir() {
                    self.entries.skip_current_dir();
                }
                mirror.problem(
                    entry.path(),
                    "skipped: its name clashes with another here, since the output's file system ignores case or the \
                     like; rename one of them",
                );
            } else if kind.is_file() {
                match names::counterpart(entry.path(), mirror.direction, mirror.suffix) {
                    Ok(name) => {
                        return Some(Task {
                            source: entry.into_path(),
                            target: folder.path.join(name),
                            folder,
                        });
                    }
                    Err(why) => mirror.problem(entry.path(), why),
                }
            } else if kind.is_symlink() {
                mirror.problem(
                    entry.path(),
                    "skipped: symbolic links are not followed; to keep them, encrypt a tar archive",
                );
            } else if !kind.is_dir() {
                mirror.problem(
                    entry.path(),
                    "skipped: it is neither a regular file nor a folder",
                );
            } else if let Err(failure) = self.enter(&entry, folder) {
                self.entries.skip_current_dir();
                mirror.problem(entry.path(), failure);
            }
        }
    }
}

/// Makes or takes over a folder, and returns the permission bits that it is to end with: those of `original`, but
/// none for others that it lacked if it was there before.
fn make_folder(path: &Path, original: &Metadata) -> Result<(Metadata, u32), Failure> {
    let existed = match fs::create_dir(path) {
        Ok(()) => false,
        Err(error) if error.kind() == io::ErrorKind::AlreadyExists => true,
        Err(error) => return Err(Failure::Write(error)),
    };
    let found = fs::symlink_metadata(path).map_err(Failure::Write)?;
    if !found.is_dir() {
        let what = if found.is_symlink() {
            "a symbolic link, which is not followed"
        } else {
            "not a folder"
        };
        return Err(Failure::Invalid(format!(
            "its output {} is {what}; move that away",
            path.display()
        )));
    }
    let mut mode = os::mode(original);
    if existed {
        mode &= os::mode(&found) | WORKABLE;
    }
    match os::set_path_mode(path, mode | WORKABLE) {
        Err(error) if !disk::is_refusal(&error) => Err(Failure::Write(error)),
        _ => Ok((found, mode)),
    }
}
