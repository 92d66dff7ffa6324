//! Checking every byte of a vault.

use std::path::Path;

use taes_terminal::{Kind, Result};
use taes_tree::{Cursor, Filter, Folder, Stat};

use super::against::Against;
use super::check::{Produce, check, unreadable_from};
use super::index::Outline;
use super::object::Inventory;
use super::open::Vault;
use super::scan::Scan;
use crate::failure::Failure;
use crate::tree::Observer;

impl Vault {
    /// Tells the observer of all that is wrong, and of each difference from a `folder`. If any object is damaged,
    /// returns how many files that costs.
    pub fn verify(
        &self,
        folder: Option<(&Folder, &Filter)>,
        threads: usize,
        observer: &dyn Observer,
    ) -> Result<Option<usize>> {
        let (root, index) = (&self.root, &self.index);
        for flaw in &self.flaws {
            let why = format!(
                "{}; an update replaces it by {}",
                flaw.why,
                flaw.good.display()
            );
            match flaw.is_from_a_kill {
                true => observer.warn(&flaw.path, &why),
                false => observer.problem(&flaw.path, &Failure::Explained(Kind::Damaged, why)),
            }
        }
        match Inventory::of(root) {
            Ok(mut inventory) => {
                inventory.claim(&index.objects);
                let unused = inventory.sizes.keys().map(|id| self.objects.path(id));
                unused.for_each(|path| {
                    observer.warn(&path, "the index does not name it; an update removes it")
                });
                inventory
                    .strangers
                    .iter()
                    .for_each(|path| observer.warn(path, "it is no part of the vault"));
            }
            Err(failure) => observer.problem(&self.objects.folder, &failure),
        }

        let outline = Outline::of(&index.entries);
        let mut against = None;
        if let Some((folder, filter)) = folder {
            let scan = Scan {
                top: folder,
                filter,
                vault: Stat::at(root).ok(),
                is_thorough: false,
                observer,
            };
            against = Some(
                Against::start(&scan, index, &outline)
                    .map_err(|failure| failure.about(folder.path().display()))?,
            );
        }
        let all = index.in_stored_order(|_, _| true);
        let damages = check(self, &all, threads, observer, || {
            let mut against = against
                .as_ref()
                .map(|against| (against, Cursor::new(against.top)));
            move |number, produce: Produce<'_>| {
                against
                    .as_mut()
                    .is_some_and(|(against, cursor)| against.compare(cursor, number, produce))
            }
        });
        for damage in &damages {
            let object = self.objects.path(&damage.object.id);
            observer.problem(&object, &damage.failure);
            for &number in &damage.lost {
                let path = outline.path(&index.entries, Path::new(""), number);
                observer.problem(&path, &unreadable_from(&object, &damage.failure));
            }
        }

        Ok(damages
            .iter()
            .map(|damage| damage.lost.len())
            .reduce(|sum, lost| sum + lost))
    }
}
