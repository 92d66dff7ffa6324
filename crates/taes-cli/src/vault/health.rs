//! What an update knows to be wrong with a vault's objects.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Mutex;

use taes_file::pipeline::lock;
use taes_tree::{Cursor, Folder};

use super::check::{Produce, check};
use super::index::{Contents, Index, ObjectId, Outline};
use super::open::Vault;
use crate::tree::{self, Observer};

#[derive(Default)]
pub struct Health {
    unsound: BTreeSet<ObjectId>,
    /// The files that this costs, by object and offset: unlike their numbers, those are the same in a new index.
    lost: BTreeSet<(ObjectId, u64)>,
    /// Files whose contents have changed although their times have not, as through a memory map.
    pub stale: BTreeSet<u32>,
}

impl Health {
    /// Reads the objects that are not `present` with the right size. To repair the vault, reads them all, and compares
    /// them with that source.
    pub fn of(
        vault: &Vault,
        present: &[bool],
        repair_from: Option<&Folder>,
        threads: usize,
        observer: &dyn Observer,
    ) -> Health {
        let (index, stale) = (&vault.index, Mutex::new(BTreeSet::new()));
        let outline = &repair_from.map(|_| Outline::of(&index.entries));
        let compare = |cursor: &mut Option<Cursor>, number, produce: Produce<'_>| {
            let open = |(cursor, outline): (_, &Outline)| {
                tree::input_at(cursor, &outline.path(&index.entries, Path::new(""), number))
            };
            let file = cursor.as_mut().zip(outline.as_ref()).and_then(open);
            let same = file.and_then(|file| tree::has_contents(Some(file), produce).ok());
            lock(&stale).extend((same == Some(false)).then_some(number));
            same == Some(true)
        };
        let examiner = || {
            let (mut cursor, compare) = (repair_from.map(Cursor::new), &compare);
            move |number, produce: Produce<'_>| compare(&mut cursor, number, produce)
        };
        let suspects = index
            .in_stored_order(|_, file| repair_from.is_some() || !present[file.object as usize]);
        let mut health = Health::default();
        for damage in check(vault, &suspects, threads, observer, examiner) {
            let (id, why) = (damage.object.id, damage.failure);
            observer.mended(
                &vault.objects.path(&id),
                &format!("{why}; its files are stored anew"),
            );
            health.unsound.insert(id);
            health.lost.extend(
                damage
                    .lost
                    .iter()
                    .map(|&number| (id, index.file(number).offset)),
            );
        }
        observer.start(tree::Stage::Listing);
        health.stale = std::mem::take(&mut *lock(&stale));
        health
    }

    /// Whether a file of this index cannot be read from its object.
    pub fn has_lost(&self, index: &Index, file: &Contents) -> bool {
        self.lost
            .contains(&(index.objects[file.object as usize].id, file.offset))
    }

    /// The files to move: all that can be read from a damaged object, or from one that is less than half in use.
    pub fn files_to_move(&self, index: &Index) -> Vec<u32> {
        let in_use = index.bytes_in_use();
        index.in_stored_order(|_, file| {
            let object = index.objects[file.object as usize];
            let is_wasteful = in_use[file.object as usize] < object.length.div_ceil(2);
            (is_wasteful || self.unsound.contains(&object.id)) && !self.has_lost(index, file)
        })
    }
}
