//! Sealing a vault for new secrets.

use taes::Backend;

use taes_file::sealed::Secret;
use taes_terminal::{Error, Kind, Result};

use super::change::{self, Change};
use super::copies::{INDEX, Seen};
use super::open::{self, Vault};
use super::store::{Origin, Store};
use crate::failure::Failure;
use crate::tree::Observer;

impl Vault {
    /// Seals the same vault key for `secret`.
    pub fn reseal_key(&self, secret: &Secret) -> Result {
        change::commit(change::prepare_keys(&self.root, &self.key, secret)?)
    }

    /// Rewrites everything under a new vault key, and seals that for `secret`.
    pub fn rewrite(
        &mut self,
        secret: &Secret,
        backend: Backend,
        threads: usize,
        observer: &dyn Observer,
    ) -> Result {
        let (root, index, key) = (&self.root, &mut self.index, change::draw_key()?);
        let failed = |failure: Failure| failure.about(root.display());
        let objects = open::objects(root, &key, backend);
        let change = Change::new(&objects);
        let files = index.in_stored_order(|_, _| true);
        let store = Store {
            origin: Origin::Vault(&self.objects),
            change: &change,
            threads,
            observer,
        };
        if store.move_files(index, &files).map_err(failed)? < files.len() {
            let why = "it is left as it was, since those files would be lost for good; update it with --repair first";
            return Err(Error::about(root.display(), why).of_kind(Kind::Damaged));
        }
        let unused = index.drop_unused();
        let [index, spare_index] = change.prepare(root, index).map_err(failed)?;
        let [keys, spare_keys] = change::prepare_keys(root, &key, secret)?;
        // The spares are replaced first, so a check in the index's own commit would come too late.
        let stands = |read: Seen| {
            INDEX
                .look(root)
                .is_some_and(|now| read.stat.is_unchanged(&now.stat))
        };
        if !self.index_file.take().is_none_or(stands) {
            let why = "it changed during the work, so it is left as it is; try again when it is not in use";
            return Err(Error::about(root.display(), why));
        }
        change.keep();
        // In this order, one copy of the keys always fits one copy of the index: first the old ones, and then the
        // spares.
        change::commit([spare_index, spare_keys, index, keys])?;
        change::remove(
            &self.objects,
            unused.iter().map(|object| &object.id),
            observer,
        );
        Ok(())
    }
}
