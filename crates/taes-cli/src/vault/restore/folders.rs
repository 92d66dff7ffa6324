//! Restoring folders: making them first, and giving them their attributes last.

use taes_tree::{Error, OutputFolder, Role, Stat, clashes, is_plain_name};

use super::{Position, Run};
use crate::failure::Failure;

impl Run<'_> {
    fn give_up(&mut self, number: u32, failure: Failure) {
        self.report(number, Err(failure));
        self.roles[self.outline.subtree(number)].fill(None);
    }

    pub(super) fn make_folders(&mut self) {
        let (vault, mut position) = (Stat::at(&self.vault.root).ok(), self.position());
        for number in 1..self.roles.len() as u32 {
            if let Some(role) =
                self.roles[number as usize].filter(|_| self.entry(number).is_folder())
            {
                if let Err(failure) = self.make_folder(&mut position, number, role, vault) {
                    self.give_up(number, failure);
                }
                self.observer.advance(1);
            }
        }
    }

    fn make_folder(
        &mut self,
        position: &mut Position,
        number: u32,
        role: Role,
        vault: Option<Stat>,
    ) -> Result<(), Failure> {
        let (parent, name) = (
            self.hold(position, self.outline.parent(number))?,
            &self.name(number),
        );
        let is_vault = |vault: Stat| {
            parent
                .folder
                .stat(name)
                .is_ok_and(|found| found.is_same_file(&vault))
        };
        if parent.state.existed && vault.is_some_and(is_vault) {
            return Err(Failure::Invalid(
                "skipped: the vault itself has this name; choose another output".into(),
            ));
        }
        let made = self.target.folder(
            parent,
            name,
            &self.entry(number).attributes.original(),
            role,
        )?;
        Ok(self.prepare(number, &made)?)
    }

    /// Readies a folder for its entries, and gives up those whose names it cannot hold.
    pub(super) fn prepare(&mut self, folder: u32, made: &OutputFolder) -> Result<(), Error> {
        let children = || {
            self.outline
                .children(folder)
                .filter(|&child| self.roles[child as usize].is_some())
        };
        let list = || Ok(children().map(|child| Ok(self.name(child).into_owned())));
        let clashing = clashes(self.target.writer(), &made.folder, "", list, |name| {
            is_plain_name(name).then(|| name.to_owned())
        })?;
        let refusal = |child| match self.name(child) {
            name if !is_plain_name(&name) => Some((
                child,
                Failure::Invalid(
                    "skipped: this system has no such names; restore it on one like its source"
                        .into(),
                ),
            )),
            name => clashing
                .contains(&*name)
                .then(|| (child, Error::Clash.into())),
        };
        for (child, failure) in Vec::from_iter(children().filter_map(refusal)) {
            self.give_up(child, failure);
        }
        self.folders.push((folder, made.state));
        Ok(())
    }

    /// Innermost first, since the way to a folder needs the permissions of those above it.
    pub(super) fn finish_folders(&self) {
        let mut position = self.position();
        for &(number, state) in self.folders.iter().rev() {
            let is_flushed_later =
                number > 0 && self.state(self.outline.parent(number)).device == state.device;
            let finish = |folder| {
                self.target.finish(
                    folder,
                    &self.entry(number).attributes.original(),
                    is_flushed_later,
                )
            };
            if let Err(error) = self.hold(&mut position, number).and_then(finish) {
                self.report(number, Err(error.into()));
            }
        }
    }
}
