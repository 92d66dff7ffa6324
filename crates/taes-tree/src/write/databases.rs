//! Keeping a database and a journal of different states apart.

use std::ffi::OsStr;
use std::fs::File;

use taes_file::folder::{Folder, Stat};

use super::{OutputFolder, Target, in_the_way};
use crate::error::{Error, Obstacle};
use crate::journal::{database_for, journals_for};

impl Target<'_> {
    /// Fails if a file of this name would lie beside a journal or a database that is not as the backup has it, which
    /// `matches` tells. That this run is to replace the neighbour is not enough, since that may fail.
    pub fn ensure_fits_neighbours(
        &self,
        parent: &OutputFolder,
        name: &OsStr,
        matches: impl FnMut(&OsStr, &File, &Stat) -> bool,
    ) -> Result<(), Error> {
        let OutputFolder { folder, state } = parent;
        if !state.existed || self.policy.is_ciphertext {
            return Ok(());
        }
        check(folder, name, state.has_journals, matches)
    }
}

/// Fails if a file of this name would lie beside any journal or database that SQLite would take to belong to it.
pub fn ensure_no_neighbour(folder: &Folder, name: &OsStr) -> Result<(), Error> {
    check(folder, name, true, |_, _, _| false)
}

fn check(
    folder: &Folder,
    name: &OsStr,
    has_journals: bool,
    mut matches: impl FnMut(&OsStr, &File, &Stat) -> bool,
) -> Result<(), Error> {
    let journals = has_journals.then(|| journals_for(folder, name));
    let journals = journals
        .into_iter()
        .flatten()
        .map(|found| (found, Obstacle::Journal));
    let database = database_for(folder, name).map(|found| (found, Obstacle::Database));
    match journals
        .chain(database)
        .find(|((name, file, stat), _)| !matches(name, file, stat))
    {
        Some(((name, ..), obstacle)) => Err(in_the_way(folder, &name, obstacle)),
        None => Ok(()),
    }
}
