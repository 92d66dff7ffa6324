//! Keeping a database and a journal of different states apart.

use std::ffi::OsStr;
use std::fs::File;

use taes_file::folder::{Stat, Time};

use super::{OutputFolder, Replace, Target, in_the_way};
use crate::error::{Error, Obstacle};
use crate::journal::{database_for, journals_for};

impl Target<'_> {
    /// Fails if a file of this name would lie beside a journal or a database that is not the backup's. `will_match`
    /// tells whether such a neighbour is as the backup has it, or is replaced by this run.
    pub fn ensure_fits_neighbours(
        &self,
        parent: &OutputFolder,
        name: &OsStr,
        mut will_match: impl FnMut(&OsStr, &File, &Stat) -> bool,
    ) -> Result<(), Error> {
        let OutputFolder { folder, state } = parent;
        if !state.existed || self.policy.is_ciphertext {
            return Ok(());
        }
        let journals = state.has_journals.then(|| journals_for(folder, name));
        let journals = journals
            .into_iter()
            .flatten()
            .map(|found| (found, Obstacle::Journal));
        let database = database_for(folder, name).map(|found| (found, Obstacle::Database));
        match journals
            .chain(database)
            .find(|((name, file, stat), _)| !will_match(name, file, stat))
        {
            Some(((name, ..), obstacle)) => Err(in_the_way(folder, &name, obstacle)),
            None => Ok(()),
        }
    }

    /// Whether a file that differs gives way to an original that was `modified` then.
    pub fn would_replace(&self, existing: &Stat, modified: Time) -> bool {
        self.is_forced() || self.policy.replace == Replace::Older && existing.modified < modified
    }
}
