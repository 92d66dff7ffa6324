//! Telling SQLite's files. SQLite applies a journal to whatever database lies beside it, so two of different states
//! must never be put together.

use std::ffi::{OsStr, OsString};
use std::fs::File;

use taes_file::fill_at;
use taes_file::folder::{Folder, Stat};

use crate::cursor::open_file;
use crate::foreign::name_from;

const DATABASE: &[u8] = b"SQLite format 3\0";

/// The endings of the journals that hold pages, and how each starts while it does.
const JOURNALS: [(&str, &[u8]); 2] = [
    ("-wal", b"\x37\x7f\x06"),
    ("-journal", b"\xd9\xd5\x05\xf9\x20\xa1\x63\xd7"),
];

/// A file of SQLite's, open, and its name.
pub type Found = (OsString, File, Stat);

fn open_if(folder: &Folder, name: OsString, magic: &[u8]) -> Option<Found> {
    let ((file, stat), mut start) = (open_file(folder, &name).ok()?, [0; 16]);
    let length = fill_at(&file, 0, &mut start).ok()?;
    start[..length]
        .starts_with(magic)
        .then_some((name, file, stat))
}

fn stem(name: &[u8]) -> Option<&[u8]> {
    JOURNALS
        .iter()
        .find_map(|(ending, _)| name.strip_suffix(ending.as_bytes()))
}

fn database(folder: &Folder, name: &[u8]) -> Option<Found> {
    open_if(folder, name_from(name).into_owned(), DATABASE)
}

/// Whether this would be the name of a journal, or of the index of one, for a database in the folder that `open` gives.
pub fn is_journal(name: &[u8], open: impl FnOnce() -> Option<Folder>) -> bool {
    let stem = stem(name).or(name.strip_suffix(b"-shm"));
    stem.and_then(|stem| database(&open()?, stem)).is_some()
}

/// The database to which a journal of this name would be applied.
pub fn database_for(folder: &Folder, name: &OsStr) -> Option<Found> {
    database(folder, stem(name.as_encoded_bytes())?)
}

/// The journals that would be applied to a database of this name, or to the one whose index has this name.
pub fn journals_for(folder: &Folder, name: &OsStr) -> impl Iterator<Item = Found> {
    let of_index = name.as_encoded_bytes().strip_suffix(b"-shm");
    let name = of_index.map_or(name.into(), name_from);
    JOURNALS.iter().filter_map(move |(ending, magic)| {
        open_if(
            folder,
            OsString::from_iter([&*name, OsStr::new(ending)]),
            magic,
        )
    })
}

/// Whether a folder may hold any journal.
pub fn may_be_in(folder: &Folder) -> bool {
    !folder.names().is_ok_and(|mut names| {
        names.all(|entry| entry.is_ok_and(|(name, _)| stem(name.as_encoded_bytes()).is_none()))
    })
}
