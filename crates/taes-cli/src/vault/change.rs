//! Changing a vault, in an order that leaves the old state or the new wherever a run is killed.
//!
//! Where a lock does not reach, as between two machines, a run still fails if the index was replaced or its new objects
//! were removed while it worked.

use std::collections::BTreeSet;
use std::fs;
use std::io::BufWriter;
use std::path::Path;
use std::sync::Mutex;
use std::time::SystemTime;

use taes_file::atomic::{AtomicFile, sweep};
use taes_file::pipeline::lock;
use taes_file::sealed::Secret;
use taes_terminal::{Error, Kind, Result};
use taes_tree::{Folder, flush_folders};

use super::copies::{self, INDEX, KEYS};
use super::index::{Index, ObjectId};
use super::object::{Inventory, Objects};
use super::open::{Key, Vault};
use crate::failure::Failure;
use crate::formats::fill_random;
use crate::tree::Observer;

/// The objects that a run has added. Unless an index comes to name them, they are removed on drop.
pub struct Change<'a> {
    pub objects: &'a Objects,
    added: Mutex<Vec<ObjectId>>,
}

impl<'a> Change<'a> {
    pub fn new(objects: &'a Objects) -> Change<'a> {
        Change {
            objects,
            added: Mutex::default(),
        }
    }

    pub fn add(&self, id: ObjectId) {
        lock(&self.added).push(id);
    }

    /// Has the names of the new objects stored, and writes the two copies of an `index` that comes after the vault's.
    pub fn prepare(&self, root: &Path, index: &mut Index) -> Result<[AtomicFile; 2], Failure> {
        if !index.is_sound() {
            return Err(Failure::Invalid(
                "a folder listed one name twice; try again when it is not in use".into(),
            ));
        }
        let mut folders = BTreeSet::new();
        for path in lock(&self.added).iter().map(|id| self.objects.path(id)) {
            if !fs::exists(&path).map_err(Failure::Write)? {
                return Err(Failure::Invalid(format!(
                    "{} was removed during the run; try again when the vault is not in use",
                    path.display()
                )));
            }
            folders.extend(path.ancestors().skip(1).take(3).map(Path::to_owned));
        }
        flush_folders(&Vec::from_iter(
            folders.iter().map(|path| Folder::named(path)),
        ))
        .map_err(Failure::Write)?;
        index.generation = index.generation.saturating_add(1);
        index.written = SystemTime::now().into();
        INDEX.prepare(root, &self.objects.key, |output| {
            index.write(BufWriter::new(output))
        })
    }

    /// From here on the new objects stay, whatever fails: an index that names them may be in place.
    pub fn keep(self) {
        lock(&self.added).clear();
    }
}

impl Drop for Change<'_> {
    fn drop(&mut self) {
        lock(&self.added)
            .iter()
            .for_each(|id| drop(self.objects.remove(id)));
    }
}

pub fn draw_key() -> Result<Key> {
    let mut key = Key::default();
    fill_random(&mut key[..]).map_err(Error::failed)?;
    Ok(key)
}

/// The two copies of `keys.taes`, which do not have their names yet.
pub fn prepare_keys(root: &Path, key: &Key, secret: &Secret) -> Result<[AtomicFile; 2]> {
    let copies = KEYS.prepare(root, secret, |output| output.write_all(&key[..]));
    copies.map_err(|failure| failure.about(root.display()))
}

/// Gives files their names, one after the other.
pub fn commit(files: impl IntoIterator<Item = AtomicFile>) -> Result {
    files.into_iter().try_for_each(|file| {
        let path = file.target();
        file.commit()
            .map_err(|error| Error::writing(path.display(), error))
    })
}

impl Vault {
    /// Brings the copies into step, and then removes what killed runs have left. Tells of each of the index's objects
    /// whether it is there, with the right size.
    pub fn tidy(&mut self, observer: &dyn Observer) -> Result<Vec<bool>> {
        let mut inventory = Inventory::of(&self.root)
            .map_err(|failure| failure.about(self.objects.folder.display()))?;
        let present = inventory.claim(&self.index.objects);
        sweep(&Folder::named(&self.root), usize::MAX);
        for flaw in std::mem::take(&mut self.flaws) {
            let (good, bad) = (flaw.good.display(), flaw.path.display());
            self.index_file = None;
            copies::mend(&flaw.good, &flaw.path).map_err(|failure| failure.between(&good, &bad))?;
            let message = format!("{}; it has been replaced by a copy of {good}", flaw.why);
            match flaw.is_from_a_kill {
                true => observer.warn(&flaw.path, &message),
                false => observer.mended(&flaw.path, &message),
            }
            self.index_file = INDEX.look(&self.root);
        }
        let folders =
            BTreeSet::from_iter(inventory.strangers.iter().filter_map(|path| path.parent()));
        folders
            .into_iter()
            .for_each(|folder| sweep(&Folder::named(folder), usize::MAX));
        remove(&self.objects, inventory.sizes.keys(), observer);
        Ok(present)
    }

    /// Lets `work` add objects and edit the index. If it says that it has, that index becomes the vault's.
    pub fn change(
        &mut self,
        observer: &dyn Observer,
        work: impl FnOnce(&Change<'_>, &mut Index) -> Result<bool, Failure>,
    ) -> Result {
        let (change, root) = (Change::new(&self.objects), self.root.display());
        let failed = |failure: Failure| failure.about(&root);
        if !work(&change, &mut self.index).map_err(failed)? {
            return Ok(());
        }
        let unused = self.index.drop_unused();
        let [mut first, spare] = change
            .prepare(&self.root, &mut self.index)
            .map_err(failed)?;
        if let Some(read) = self.index_file.take() {
            first.replace_only(read.stat);
        }
        change.keep();
        commit([first, spare])?;
        self.index_file = INDEX.look(&self.root);
        remove(
            &self.objects,
            unused.iter().map(|object| &object.id),
            observer,
        );
        Ok(())
    }
}

/// Removes objects that neither copy of the index names.
pub fn remove<'a>(
    objects: &Objects,
    ids: impl Iterator<Item = &'a ObjectId>,
    observer: &dyn Observer,
) {
    for id in ids {
        if let Err(error) = objects.remove(id) {
            let why = format!("it is no longer used, but cannot be removed: {error}");
            observer.problem(&objects.path(id), &Failure::Explained(Kind::Write, why));
        }
    }
}
