//! The folders of an output tree: making them, and having their names stored.

use std::fs::{self, File, Metadata};
use std::io;
use std::path::{Path, PathBuf};

use taes_file::atomic::{disk, open_entry, sweep};
use taes_terminal::Kind;

use super::writer::Writer;
use crate::failure::Failure;
use crate::os;

/// The owner's right to list a folder and write in it.
pub const WORKABLE: u32 = 0o700;

/// Keeps users from removing each other's files.
const STICKY: u32 = 0o1000;

/// A folder that is ready to be written in.
pub struct OutputFolder {
    pub path: PathBuf,
    pub device: u64,
    /// Whether it may have entries already.
    pub existed: bool,
    /// Whether it is a top folder that had entries, and so keeps its owner.
    pub was_in_use: bool,
    /// The permission bits that it is to end with, unless it keeps its own attributes.
    pub mode: Option<u32>,
}

/// Makes or takes over the top of a tree. The user has named it, so it may be a link.
pub fn make_root(target: &Path, mode: u32, writer: &dyn Writer) -> Result<OutputFolder, Failure> {
    let path = fs::canonicalize(target).unwrap_or_else(|_| target.to_owned());
    // A folder that was in use before, such as /tmp, keeps its own permissions. One left by an interrupted run has the
    // bits that it was made with.
    let in_use = fs::read_dir(&path).is_ok_and(|mut entries| entries.next().is_some());
    match fs::metadata(&path) {
        Ok(found) if in_use && os::mode(&found) | WORKABLE != mode | WORKABLE => Ok(OutputFolder {
            path,
            device: os::device(&found),
            existed: true,
            was_in_use: true,
            mode: None,
        }),
        _ => make(path, mode, writer).map(|made| OutputFolder {
            was_in_use: in_use,
            ..made
        }),
    }
}

/// Makes or takes over a folder. It is to end with `mode`, but if it was there, is opened to no more users.
pub fn make(path: PathBuf, mut mode: u32, writer: &dyn Writer) -> Result<OutputFolder, Failure> {
    let existed = writer.make_folder(&path).map_err(Failure::Write)?;
    let found = match existed {
        true => Some(folder_at(&path)?),
        false => fs::symlink_metadata(&path).ok(),
    };
    let device = found.as_ref().map_or(0, os::device);
    if let Some(found) = found.filter(|_| existed) {
        mode &= os::mode(&found) | WORKABLE | STICKY;
        mode |= os::mode(&found) & STICKY;
    }
    writer
        .alter(&|| unlock(&path, mode))
        .map_err(Failure::Write)?;
    Ok(OutputFolder {
        path,
        device,
        existed,
        was_in_use: false,
        mode: Some(mode),
    })
}

fn folder_at(path: &Path) -> Result<Metadata, Failure> {
    let what = match fs::symlink_metadata(path).map_err(Failure::Write)? {
        found if found.is_dir() => return Ok(found),
        found if found.is_symlink() => "a symbolic link, which is not followed",
        _ => "not a folder",
    };
    let why = format!("its output {} is {what}; move that away", path.display());
    Err(Failure::Explained(Kind::Exists, why))
}

/// Gives a folder `mode` and the owner's right to work in it, where the file system has such things.
pub fn unlock(path: &Path, mode: u32) -> io::Result<()> {
    match os::set_path_mode(path, mode | WORKABLE) {
        Err(error) if disk::is_refusal(&error) => Ok(()),
        result => result,
    }
}

impl OutputFolder {
    /// Removes the temporary files that killed runs have left in it.
    pub fn sweep(&self, writer: &dyn Writer) {
        let _ = writer.alter(&|| {
            sweep(&self.path, usize::MAX);
            Ok(())
        });
    }

    /// Has `set_attributes` called with its mode, and then has the names in the folder stored. It comes after all within it.
    pub fn finish(
        &self,
        writer: &dyn Writer,
        parent_device: Option<u64>,
        set_attributes: impl Fn(&File, u32) -> io::Result<()>,
    ) -> Result<(), Failure> {
        let finish = || {
            let folder = match open_entry(&self.path) {
                // A drop box cannot be read, nor therefore flushed.
                Err(error) if self.mode.is_none() && disk::is_refusal(&error) => return Ok(()),
                opened => opened?,
            };
            self.mode
                .map_or(Ok(()), |mode| set_attributes(&folder, mode))?;
            // The topmost folder on a file system is the last to finish, so it can flush for all.
            match (parent_device, disk::flush_all_is_proof(&folder)) {
                (Some(device), true) if device == self.device => Ok(()),
                (_, true) => disk::flush_all(&folder),
                (Some(_), false) => disk::flush_folder(&self.path),
                (None, false) => disk::flush_folder(&self.path)
                    .and_then(|()| disk::flush_folder(&self.path.join(".."))),
            }
        };
        writer.alter(&finish).map_err(|error| {
            let why = format!("cannot store the folder's entries, time and permissions: {error}");
            Failure::Explained(Kind::Write, why)
        })
    }
}
