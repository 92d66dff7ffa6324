//! Brings a vault up to date with its source.

use std::path::Path;

use taes_terminal::Result;
use taes_tree::Stat;

use super::health::Health;
use super::index::Index;
use super::object::Inventory;
use super::open::Vault;
use super::plan::Plan;
use super::prune::Kept;
use super::scan::Scan;
use super::store::{Origin, Store};
use crate::tree::{Observer, SourceTree};

pub struct Backup<'a> {
    pub source: &'a SourceTree,
    /// The vault's folder.
    pub root: &'a Path,

    /// Whether to read both sides whole, and store anew what is damaged or differs.
    pub repair: bool,
    pub threads: usize,
    pub observer: &'a dyn Observer,
}

impl Backup<'_> {
    pub fn run(&self, vault: &mut Vault) -> Result<Kept> {
        let Backup {
            source,
            threads,
            observer,
            ..
        } = *self;
        let present = vault.tidy(observer)?;
        let health = &self.health(vault, &present);
        if vault.index.generation == 0 {
            // Objects without any index would look like a vault that has lost it.
            vault.change(observer, |_, _| Ok(true))?;
        }
        let mut plan = Plan::new(source, false, observer);
        self.draw_up(&mut plan, &mut vault.index, health)?;
        vault.change(observer, |change, index| {
            plan.carry_out(change, index, threads)
        })?;
        // This comes second, so that deleting files frees room even on a disk that can take no more than the index.
        vault.change(observer, |change, index| {
            let (files, origin) = (health.files_to_move(index), Origin::Vault(change.objects));
            let store = Store {
                origin,
                change,
                threads,
                observer,
            };
            Ok(!files.is_empty() && store.move_files(index, &files)? > 0)
        })?;
        Ok(plan.kept)
    }

    /// Tells the observer what [`run`](Self::run) would do to a vault, or to a new one.
    pub fn preview(&self, vault: Option<&mut Vault>) -> Result<Kept> {
        let (mut index, mut health) = (Index::default(), Health::default());
        if let Some(vault) = vault {
            let mut inventory = Inventory::of(self.root)
                .map_err(|failure| failure.about(vault.objects.folder.display()))?;
            vault
                .flaws
                .iter()
                .for_each(|flaw| self.observer.warn(&flaw.path, &flaw.why));
            health = self.health(vault, &inventory.claim(&vault.index.objects));
            index = std::mem::take(&mut vault.index);
        }
        let mut plan = Plan::new(self.source, true, self.observer);
        self.draw_up(&mut plan, &mut index, &health)?;
        plan.prune(&index);
        Ok(plan.kept)
    }

    fn health(&self, vault: &Vault, present: &[bool]) -> Health {
        Health::of(
            vault,
            present,
            self.repair.then_some(&self.source.top),
            self.threads,
            self.observer,
        )
    }

    /// Scans the source, and turns `index` into the next one, but for the files that must be read.
    fn draw_up(&self, plan: &mut Plan<'_>, index: &mut Index, health: &Health) -> Result {
        let scan = Scan {
            top: &self.source.top,
            filter: &self.source.filter,
            vault: Stat::at(self.root).ok(),
            is_thorough: self.repair,
            observer: self.observer,
        };

        *index = plan
            .draw_up(&scan, std::mem::take(index), health)
            .map_err(|failure| failure.about(self.source.path().display()))?;
        Ok(())
    }
}
